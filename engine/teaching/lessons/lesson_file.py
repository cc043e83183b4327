"""The .lesson file: one JSON document, described in docs/lesson-format.md."""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from msgspec import Meta
from msgspec.structs import asdict, replace

from ...base.problems import InputError
from ...io.save.atomic import atomic_write
from ...io.save.typed_json import Count, Damaged, Header, checked, json_bytes, list_of, object_of, parsed, require
from .beats import showing
from .claims import Comparison
from .controls import ACTIONS, CONTROLS, NEW_INPUTS
from .data import NO_DATA, Data
from .data_entries import Number, data_json, read_data
from .experiments import SLIDE_VIEWS, VIEWS, experiments_of
from .knobs import KNOBS
from .lesson import DETAILS, SHOWABLE, Ask, Beat, Lesson, Line, Step
from .questions import AS_WRITTEN, MOST_DRAWS, SHARED_SAMPLES
from .step_settings import Settings, read_settings

HEADER = Header("foldlab-lesson", 4)
MAX_BYTES = 64 * 1024**2
MAX_VALUES = 200_000  # in the JSON, so that parsing it is quick
MAX_STEPS = 200
MAX_TITLE, MAX_TEXT = 120, 1_000
MAX_VIEWS, MAX_CONTROLS, MAX_OPTIONS, MAX_LINES, MAX_RIVALS = 4, 6, 5, 8, 3
MAX_BEATS, MAX_CLAIMS, MAX_PICTURE_BYTES = 30, 8, 8 * 1024**2
PICTURE_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")

_Title, _Text = (Annotated[str, Meta(max_length=most)] for most in (MAX_TITLE, MAX_TEXT))
_KNOBS = {name: Annotated[float, Meta(ge=min(knob.stops), le=max(knob.stops))] for name, knob in KNOBS.items()}
_Shown = list_of(Literal[*SHOWABLE], 0, len(SHOWABLE))
_Hidden = list_of(Literal[*DETAILS], 0, len(DETAILS))
_Claims = list_of(_Title, 0, MAX_CLAIMS)
_Whole = Annotated[float, Meta(ge=0, le=5_000)]
_POSITIONS = dict.fromkeys(CONTROLS, Number) | _KNOBS | dict.fromkeys(("folds", "rows"), _Whole)
_Positions = object_of(_POSITIONS | dict.fromkeys(("degree", "fold"), _Whole | None))
_BEAT = {
    **dict.fromkeys(("say", "invite"), _Text),
    "formula": _Text | None,
    **dict.fromkeys(("show", "hide"), _Shown),
    "set": _Positions,
    "settings": Any,
    "press": get_type_hints(Beat)["press"],
    "claims": _Claims,
    "slide": bool,
}
_ASK = {
    "kind": get_type_hints(Ask)["kind"],
    "answer": _Text,
    "why": _Text,
    "options": list_of(_Title, 0, MAX_OPTIONS),
    "tolerance": Annotated[float, Meta(ge=0, le=10)] | None,
    "reveals": _Shown,
    "marks": Annotated[int, Meta(ge=0, le=100)],
    "id": _Title,
    "hint": _Text,
    "at": _Positions,
    "on_paper": bool,
    "draws": list_of(Annotated[int, Meta(ge=AS_WRITTEN, le=2 * MOST_DRAWS)], 0, SHARED_SAMPLES),
}
_STEP = {
    "title": _Title,
    "data": str,
    **dict.fromkeys(("caption", "question", "formula", "notes", "invite"), _Text),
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
    "beats": list_of(object_of(_BEAT), 0, MAX_BEATS),
    "hide": _Hidden,
    "claims": _Claims,
    "slide": bool,
    "picture": str,
    "spoiler": bool,
}
_Steps = list_of(object_of(_STEP, required=["title"]), 1, MAX_STEPS)
_LESSON = {"format": str, "version": int, "title": _Title, "steps": _Steps, "data": dict[str, Any]}
_FLAGS = ("homework", "student_copy", "held_back")
_Lesson = object_of(_LESSON | dict.fromkeys(_FLAGS, bool) | {"id": _Title, "hide": _Hidden}, required=_LESSON)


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
    steps = tuple(_step(step, data, root.get("hide", ()), f"steps[{n}]") for n, step in enumerate(root["steps"]))
    lesson = with_ids(Lesson(root["title"], steps, **{name: root[name] for name in ("id", *_FLAGS) if name in root}))
    require(len(set(lesson.question_ids.values())) == len(lesson.asked), "steps", "a list whose questions' ids differ")
    return lesson


def lesson_id(lesson: Lesson) -> str:
    """One that was given none goes by a digest of its questions, which is what version 1 answers hold."""
    asked = [(at, step.question, step.ask.kind) for at, step in enumerate(lesson.steps) if step.ask]
    return lesson.id or hashlib.sha256(json_bytes([lesson.title, asked])).hexdigest()[:16]


def with_ids(lesson: Lesson) -> Lesson:
    """From then on, rewording and moving questions leaves their answers tied to them."""
    ids = lesson.question_ids
    steps = (replace(step, ask=step.ask and replace(step.ask, id=ids[at])) for at, step in enumerate(lesson.steps))
    return replace(lesson, steps=tuple(steps), id=lesson_id(lesson))


def _step(entry: dict[str, Any], data: Mapping[str, tuple[Data, Settings]], hidden: tuple[str, ...], path: str) -> Step:
    is_slide = set(entry.get("views", ["fit"])) <= set(SLIDE_VIEWS)
    require(entry.get("data") in data or (is_slide and "data" not in entry), f"{path}.data", "a name under “data”")
    source, settings = data[entry["data"]] if "data" in entry else (NO_DATA, {})
    entry.update(data=source, settings={**settings, **read_settings(entry.get("settings", {}), f"{path}.settings")})
    entry["beats"] = tuple(_beat(each, f"{path}.beats[{n}]") for n, each in enumerate(entry.get("beats", ())))
    entry["picture"] = _picture(entry.get("picture", ""), f"{path}.picture")
    _check_claims(entry.get("claims", ()), path)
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
    plain = replace(step, views=views, controls=controls, show=frozenset(), hide=frozenset(hidden))
    return showing(plain, tuple(step.show), tuple(step.hide))


def _beat(entry: dict[str, Any], path: str) -> Beat:
    _check_claims(entry.get("claims", ()), path)
    entry["settings"] = read_settings(entry.get("settings", {}), f"{path}.settings")
    return Beat(**entry)


def _check_claims(claims: tuple[str, ...], path: str) -> None:
    try:
        for claim in claims:
            Comparison.of(claim)
    except InputError as error:
        raise Damaged(f"“{path}.claims” is not a list of comparisons, such as cv_rmse < 0.3") from error


def _picture(text: str, path: str) -> bytes:
    what = f"a PNG or JPEG of up to {MAX_PICTURE_BYTES // 1024**2} MB, in base64"
    try:
        raw = base64.b64decode(text, validate=True)
    except ValueError as error:
        raise Damaged(f"“{path}” is not {what}") from error
    require(not raw or (raw.startswith(PICTURE_SIGNATURES) and len(raw) <= MAX_PICTURE_BYTES), path, what)
    return raw


def lesson_bytes(lesson: Lesson) -> bytes:
    lesson = with_ids(lesson)
    used = dict.fromkeys(step.data for step in lesson.steps if not _is_slide(step))
    names = {data: f"data{n}" for n, data in enumerate(used, 1)}
    steps = []
    for step in lesson.steps:
        steps.append(
            asdict(step) | {"show": sorted(step.show), "hide": sorted(step.hide), "data": names.get(step.data)}
        )
        if step.data not in names:
            del steps[-1]["data"]
    data = {name: data_json(data) for data, name in names.items()}
    return json_bytes({**asdict(HEADER), **asdict(lesson), "steps": steps, "data": data})


def _is_slide(step: Step) -> bool:
    return step.data is NO_DATA and set(step.views) <= set(SLIDE_VIEWS)
