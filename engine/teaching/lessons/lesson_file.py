"""The .lesson file: one JSON document, described in docs/teaching.md."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from msgspec import Meta
from msgspec.structs import asdict, replace

from ...base.problems import InputError
from ...io.save.atomic import atomic_write
from ...io.save.typed_json import Count, Damaged, Header, checked, json_bytes, list_of, object_of, parsed, require
from .controls import ACTIONS, CONTROLS, NEW_INPUTS
from .data import Data
from .data_entries import Number, data_json, read_data
from .experiments import VIEWS, experiments_of
from .knobs import KNOBS
from .lesson import SHOWABLE, Ask, Lesson, Line, Step
from .step_settings import Settings, read_settings

HEADER = Header("foldlab-lesson", 3)
MAX_BYTES = 64 * 1024**2
MAX_VALUES = 200_000  # in the JSON, so that parsing it is quick
MAX_STEPS = 200
MAX_TITLE, MAX_TEXT = 120, 1_000
MAX_VIEWS, MAX_CONTROLS, MAX_OPTIONS, MAX_LINES, MAX_RIVALS = 4, 6, 5, 8, 3

_Title, _Text = (Annotated[str, Meta(max_length=most)] for most in (MAX_TITLE, MAX_TEXT))
_KNOBS = {name: Annotated[float, Meta(ge=min(knob.stops), le=max(knob.stops))] for name, knob in KNOBS.items()}
_Shown = list_of(Literal[*SHOWABLE], 0, len(SHOWABLE))
_ASK = {
    "kind": get_type_hints(Ask)["kind"],
    "answer": _Text,
    "why": _Text,
    "options": list_of(_Title, 0, MAX_OPTIONS),
    "tolerance": Annotated[float, Meta(ge=0, le=10)] | None,
    "reveals": _Shown,
    "marks": Annotated[int, Meta(ge=0, le=100)],
}
_STEP = {
    "title": _Title,
    "data": str,
    **dict.fromkeys(("caption", "question", "formula", "notes"), _Text),
    "views": list_of(Literal[*VIEWS], 0, MAX_VIEWS),
    "show": _Shown,
    "controls": list_of(Literal[*CONTROLS, *ACTIONS], 0, MAX_CONTROLS),
    "settings": Any,
    "knobs": object_of(_KNOBS | dict.fromkeys(NEW_INPUTS, Number)),
    "fold": Count | None,
    "play": Literal[*CONTROLS] | None,
    "ask": object_of(_ASK, required=("kind", "answer")) | None,
    "derivation": list_of(object_of({"formula": _Text, "why": _Text}, required=["formula"]), 0, MAX_LINES),
    "keeps": list_of(Literal[*CONTROLS], 0, MAX_CONTROLS),
    "rivals": list_of(Any, 0, MAX_RIVALS),
    "zoom": tuple[Number, Number, Number, Number] | None,
}
_Steps = list_of(object_of(_STEP, required=("title", "data")), 1, MAX_STEPS)
_LESSON = {"format": str, "version": int, "title": _Title, "steps": _Steps, "data": dict[str, Any]}
_Lesson = object_of(_LESSON | {"homework": bool}, required=_LESSON)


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
        root = parsed(raw)
        HEADER.version_of(root, name)  # earlier versions only have fewer fields, and earlier projects
        return _lesson(checked(root, _Lesson))
    except InputError:
        raise
    except (Damaged, ValueError, RecursionError) as error:
        detail = error if isinstance(error, Damaged) else "it is not JSON"
        if isinstance(error, json.JSONDecodeError):
            detail = f"line {error.lineno} is not JSON"
        cause = f"{name} is damaged, or is not a Foldlab lesson: {detail}."
        raise InputError(f"{cause} Correct it, or open another copy.") from error


def _lesson(root: dict[str, Any]) -> Lesson:
    require(len(root["data"]) <= MAX_STEPS, "data", f"an object of up to {MAX_STEPS} entries")
    data = read_data(root["data"])
    steps = tuple(_step(step, data, f"steps[{n}]") for n, step in enumerate(root["steps"]))
    return Lesson(root["title"], steps, root.get("homework", False))


def _step(entry: dict[str, Any], data: Mapping[str, tuple[Data, Settings]], path: str) -> Step:
    require(entry["data"] in data, f"{path}.data", "a name under “data”")
    source, settings = data[entry["data"]]
    entry.update(data=source, settings={**settings, **read_settings(entry.get("settings", {}), f"{path}.settings")})
    entry["rivals"] = tuple(read_settings(each, f"{path}.rivals") for each in entry.get("rivals", ()))
    entry["derivation"] = tuple(Line(**each) for each in entry.get("derivation", ()))
    entry["ask"] = entry.get("ask") and Ask(**entry["ask"])
    step = Step(**entry)
    require(
        step.zoom is None or min(step.zoom[1] - step.zoom[0], step.zoom[3] - step.zoom[2]) > 0,
        f"{path}.zoom",
        "a range",
    )
    require(len(experiments_of(step.views)) <= 1, path, "a step whose views share one experiment")
    views, controls = tuple(dict.fromkeys(step.views)), tuple(dict.fromkeys(step.controls))
    return replace(step, views=views, controls=controls, show=frozenset(step.show))


def lesson_bytes(lesson: Lesson) -> bytes:
    names = {data: f"data{n}" for n, data in enumerate(dict.fromkeys(step.data for step in lesson.steps), 1)}
    steps = [asdict(step) | {"show": sorted(step.show), "data": names[step.data]} for step in lesson.steps]
    data = {name: data_json(data) for data, name in names.items()}
    return json_bytes(
        {**asdict(HEADER), "title": lesson.title, "homework": lesson.homework, "steps": steps, "data": data}
    )
