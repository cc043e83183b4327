"""The .lesson file: one JSON document, described in docs/teaching.md."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...base.problems import InputError
from ...io.save.atomic import atomic_write
from ...io.save.fields import Damaged, Field
from .controls import ACTIONS, CONTROLS, NEW_INPUTS
from .data import Data
from .data_entries import data_json, read_data
from .experiments import VIEWS, experiments_of
from .knobs import KNOBS
from .lesson import SHOWABLE, Lesson, Step
from .readers import Readers, list_of, members_of, names_among, number_from, text_up_to, without_repeats
from .step_settings import SETTINGS, Settings

FORMAT = "foldlab-lesson"
VERSION = 1
MAX_BYTES = 64 * 1024**2
MAX_VALUES = 200_000  # in the JSON, so that parsing it is quick
MAX_STEPS = 200
MAX_TITLE, MAX_TEXT = 120, 1_000
MAX_VIEWS, MAX_CONTROLS = 4, 6


def load_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            return lesson_from_bytes(file.read(MAX_BYTES + 1), f"“{path.name}”")
    except OSError as error:
        raise InputError(f"“{path.name}” could not be opened: {error.strerror}. Check its name and folder.") from error


def save_lesson(path: Path, lesson: Lesson) -> None:
    raw = lesson_bytes(lesson)
    try:
        lesson_from_bytes(raw)  # never write what could not be read back
    except InputError as error:
        if isinstance(error.__cause__, Damaged):
            raise InputError(f"The lesson cannot be saved: {error.__cause__}. Correct that first.") from error
        raise
    with atomic_write(path) as file:
        file.write(raw)


def lesson_from_bytes(raw: bytes, name: str = "The lesson") -> Lesson:
    if len(raw) > MAX_BYTES or sum(raw.count(mark) for mark in (b",", b"[", b"{")) > MAX_VALUES:
        limits = f"{MAX_BYTES // 1024**2} MB and {MAX_VALUES:,} values"
        raise InputError(f"{name} is larger than the limit of {limits}. Use fewer steps or smaller tables.")
    try:
        root = Field(json.loads(raw, object_pairs_hook=without_repeats))
        root["format"].among([FORMAT], f"“{FORMAT}”")
        if (version := root["version"].whole(1)) > VERSION:
            cause = f"{name} was saved by a newer Foldlab, in format {version}, and this one reads format {VERSION}."
            raise InputError(f"{cause} Update Foldlab to open it.")
        return _lesson(root)
    except InputError:
        raise
    except (Damaged, ValueError, RecursionError) as error:
        detail = error if isinstance(error, Damaged) else "it is not JSON"
        if isinstance(error, json.JSONDecodeError):
            detail = f"line {error.lineno} is not JSON"
        cause = f"{name} is damaged, or is not a Foldlab lesson: {detail}."
        raise InputError(f"{cause} Correct it, or open another copy.") from error


def _lesson(root: Field) -> Lesson:
    members_of(root, dict.fromkeys(("format", "version", "title", "data", "steps"), lambda field: field))
    entries = root["data"]
    entries.require(len(entries.names()) <= MAX_STEPS, f"an object of up to {MAX_STEPS} entries")
    data = read_data(entries)
    return Lesson(
        text_up_to(MAX_TITLE)(root["title"]), list_of(lambda step: _step(step, data), 1, MAX_STEPS)(root["steps"])
    )


_KNOBS: Readers = {name: number_from(min(knob.stops), max(knob.stops)) for name, knob in KNOBS.items()}
_STEP: Readers = {
    "title": text_up_to(MAX_TITLE),
    **dict.fromkeys(("caption", "question", "formula"), text_up_to(MAX_TEXT)),
    "views": names_among(VIEWS, 1, MAX_VIEWS),
    "show": lambda field: frozenset(names_among(SHOWABLE, 0, len(SHOWABLE))(field)),
    "controls": names_among((*CONTROLS, *ACTIONS), 0, MAX_CONTROLS),
    "settings": lambda field: members_of(field, SETTINGS),
    "knobs": lambda field: members_of(field, {**_KNOBS, **dict.fromkeys(NEW_INPUTS, number_from())}),
    "fold": lambda field: field.optional(Field.whole),
    "play": lambda field: field.optional(lambda name: name.among(CONTROLS, "a control's name")),
}


def _step(field: Field, data: Mapping[str, tuple[Data, Settings]]) -> Step:
    members = members_of(field, {**_STEP, "data": lambda f: f.among(data, "a name under “data”")}, ["title", "data"])
    source, settings = data[members["data"]]
    members.update(data=source, settings={**settings, **members.get("settings", {})})
    step = Step(**members)
    field.require(len(experiments_of(step.views)) <= 1, "a step whose views share one experiment")
    return step


def lesson_bytes(lesson: Lesson) -> bytes:
    names = {data: f"data{n}" for n, data in enumerate(dict.fromkeys(step.data for step in lesson.steps), 1)}
    steps = [
        {name: getattr(step, name) for name in _STEP} | {"show": sorted(step.show), "data": names[step.data]}
        for step in lesson.steps
    ]
    root = {"format": FORMAT, "version": VERSION, "title": lesson.title, "steps": steps}
    return json.dumps(root | {"data": {name: data_json(data) for data, name in names.items()}}, indent=1).encode()
