"""The .lesson file: one JSON document, described in docs/teaching.md."""

import base64
import json
from collections.abc import Callable, Collection, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from ..looks import Looks
from ..problems import InputError
from ..storage.atomic import atomic_write
from ..storage.fields import Damaged, Field
from ..storage.project_file import project_bytes, project_from_bytes
from ..synthetic import Synthetic
from .controls import ACTIONS, CONTROLS, KNOBS, NEW_INPUTS
from .data import Bundled, Data, Generated, Prices, Saved, Typed
from .experiments import MOST_ROWS, VIEWS, experiments_of
from .lesson import SHOWABLE, Lesson, Step
from .step_settings import SETTINGS, Settings

FORMAT = "foldlab-lesson"
VERSION = 1
MAX_BYTES = 64 * 1024**2
MAX_UNPACKED_BYTES = 256 * 1024**2
MAX_VALUES = 200_000  # in the JSON, so that parsing it is quick
MAX_STEPS = 200
MAX_TITLE, MAX_TEXT = 120, 1_000
MAX_VIEWS, MAX_CONTROLS = 4, 6

_ZIP_ENTRY, _MOST_ZIP_ENTRIES = b"PK\x01\x02", 100

Readers = Mapping[str, Callable[[Field], Any]]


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
        root = Field(json.loads(raw, object_pairs_hook=_without_repeats))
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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise Damaged("an object has the same name twice")
    return members


def _keys(field: Field) -> list[str]:
    field.require(isinstance(field._value, dict), "an object")
    return list(field._value)


def _members(field: Field, readers: Readers, required: Collection[str] = ()) -> dict[str, Any]:
    """An unknown name is refused, because a misspelt one would silently do nothing."""
    for name in _keys(field):
        field[name].require(name in readers, f"one of {', '.join(readers)}")
    return {name: readers[name](field[name]) for name in dict.fromkeys([*required, *_keys(field)])}


def _text(most: int) -> Callable[[Field], str]:
    def read(field: Field) -> str:
        field.require(len(field.text()) <= most, f"text of up to {most:,} characters")
        return field.text()

    return read


def _list(read: Callable[[Field], Any], fewest: int, most: int) -> Callable[[Field], tuple[Any, ...]]:
    def items(field: Field) -> tuple[Any, ...]:
        field.require(fewest <= len(field.items()) <= most, f"a list of {fewest} to {most:,} items")
        return tuple(map(read, field.items()))

    return items


def _names(known: Collection[str], fewest: int, most: int) -> Callable[[Field], tuple[str, ...]]:
    read = _list(lambda item: item.among(known, f"one of {', '.join(known)}"), fewest, most)
    return lambda field: tuple(dict.fromkeys(read(field)))


def _number(low: float = -1e50, high: float = 1e50) -> Callable[[Field], float]:
    return lambda field: field.number(low, high)


def _lesson(root: Field) -> Lesson:
    _members(root, dict.fromkeys(("format", "version", "title", "data", "steps"), lambda field: field))
    entries = root["data"]
    entries.require(len(_keys(entries)) <= MAX_STEPS, f"an object of up to {MAX_STEPS} entries")
    packed = [_packed(entries[name]["project"]) for name in _keys(entries) if "project" in _keys(entries[name])]
    if sum(map(_unpacked_size, packed)) > MAX_UNPACKED_BYTES:
        limit = f"the limit of {MAX_UNPACKED_BYTES // 1024**2} MB"
        raise InputError(f"The lesson's tables unpack to more than {limit}. Use smaller tables.")
    data = {name: _data(entries[name]) for name in _keys(entries)}
    return Lesson(_text(MAX_TITLE)(root["title"]), _list(lambda step: _step(step, data), 1, MAX_STEPS)(root["steps"]))


def _packed(field: Field) -> bytes:
    try:
        return base64.b64decode(field.text(), validate=True)
    except ValueError as error:
        raise Damaged("a project in it is not base64") from error


def _unpacked_size(raw: bytes) -> int:
    if raw.count(_ZIP_ENTRY) > _MOST_ZIP_ENTRIES:  # merely listing a million would take seconds
        raise Damaged("a project in it has too many parts")
    try:
        with ZipFile(BytesIO(raw)) as archive:
            return sum(entry.file_size for entry in archive.infolist())
    except (BadZipFile, ValueError, RuntimeError, OSError, OverflowError) as error:
        raise Damaged("a project in it cannot be unpacked") from error


def _data(field: Field) -> tuple[Data, Settings]:
    members = _members(
        field,
        {
            "sample": _sample,
            "prices": lambda f: Prices(**_members(f, {"seed": Field.whole})),
            "example": lambda f: Bundled(**_members(f, {"key": _text(MAX_TITLE), "rows": _rows}, ["key"])),
            "points": _points,
            "project": lambda f: Saved(project_from_bytes(_packed(f))[0]),
            "settings": lambda f: _members(f, SETTINGS),
        },
    )
    settings = members.pop("settings", {})
    field.require(len(members) == 1, "exactly one of sample, prices, example, points and project")
    return members.popitem()[1], settings


def _rows(field: Field) -> int:
    return field.whole(2, MOST_ROWS)


def _sample(field: Field) -> Generated:
    readers: Readers = {"truth": _text(MAX_TEXT), "rows": _rows, "noise": _number(0), "seed": Field.whole}
    members = _members(field, {**readers, "low": _number(), "high": _number(), "even": Field.flag}, readers)
    even = members.pop("even", False)
    return Generated(Synthetic(**members), even)


def _points(field: Field) -> Typed:
    points = Typed(**_members(field, dict.fromkeys("xy", _list(_number(), 2, MOST_ROWS)), "xy"))
    field.require(len(points.x) == len(points.y), "as many x as y")
    return points


_KNOBS: Readers = {name: _number(min(knob.stops), max(knob.stops)) for name, knob in KNOBS.items()}
_STEP: Readers = {
    "title": _text(MAX_TITLE),
    **dict.fromkeys(("caption", "question", "formula"), _text(MAX_TEXT)),
    "views": _names(VIEWS, 1, MAX_VIEWS),
    "show": lambda field: frozenset(_names(SHOWABLE, 0, len(SHOWABLE))(field)),
    "controls": _names((*CONTROLS, *ACTIONS), 0, MAX_CONTROLS),
    "settings": lambda field: _members(field, SETTINGS),
    "knobs": lambda field: _members(field, {**_KNOBS, **dict.fromkeys(NEW_INPUTS, _number())}),
    "fold": lambda field: field.optional(Field.whole),
    "play": lambda field: field.optional(lambda name: name.among(CONTROLS, "a control's name")),
}


def _step(field: Field, data: Mapping[str, tuple[Data, Settings]]) -> Step:
    members = _members(field, {**_STEP, "data": lambda f: f.among(data, "a name under “data”")}, ["title", "data"])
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
    return json.dumps(root | {"data": {name: _data_json(data) for data, name in names.items()}}, indent=1).encode()


def _data_json(data: Data) -> dict[str, Any]:
    match data:
        case Generated(source, even):
            names = ("truth", "rows", "noise", "seed", "low", "high")
            return {"sample": {name: getattr(source, name) for name in names} | {"even": even}}
        case Prices(seed):
            return {"prices": {"seed": seed}}
        case Bundled(key, rows):
            return {"example": {"key": key} | ({} if rows is None else {"rows": rows})}
        case Typed(x, y):
            return {"points": {"x": x, "y": y}}
        case Saved(project):
            return {"project": base64.b64encode(project_bytes(project, Looks())).decode()}
