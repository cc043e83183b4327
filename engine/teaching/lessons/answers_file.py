"""The .answers file that a student hands in: one JSON document, described in docs/lesson-format.md."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from ...base.problems import InputError
from ...io.save.typed_json import Count, Damaged, Header, checked, json_bytes, list_of, object_of, parsed
from .controls import CONTROLS
from .data_entries import Number
from .homework import Answers
from .lesson import Lesson
from .lesson_file import MAX_STEPS, MAX_TITLE, lesson_id
from .questions import AS_WRITTEN, BY_NAME, MOST_DRAWS, Response
from .sketches import MOST_SKETCH_POINTS

HEADER = Header("foldlab-answers", 2)
_MOST_BYTES = 2 * 1024**2
_Short = Annotated[str, Meta(max_length=MAX_TITLE)]
_GIVEN = {"values": list_of(Number, 0, 2 * MOST_SKETCH_POINTS), "controls": object_of(dict.fromkeys(CONTROLS, Number))}
_ABOUT = {
    "format": str,
    "version": int,
    "lesson": _Short,
    "student": Annotated[str, Meta(min_length=1, max_length=MAX_TITLE)],
}


def _file_of(about: dict[str, Any], answer: dict[str, Any]) -> Any:
    members = _ABOUT | about | {"answers": list_of(object_of(_GIVEN | answer, required=_GIVEN | answer), 0, MAX_STEPS)}
    return object_of(members, required=members)


_FILES = {
    1: _file_of({"questions": str}, {"step": Count}),
    2: _file_of(
        {"lesson_id": _Short, "student_id": _Short, "handed_in": bool, "saved": _Short},
        {"question": _Short, "text": _Short, "draw": Annotated[int, Meta(ge=AS_WRITTEN, le=2 * MOST_DRAWS)]},
    ),
}


def answers_bytes(lesson: Lesson, answers: Answers) -> bytes:
    ids = lesson.question_ids
    entries = [{"question": ids[at], **asdict(response)} for at, response in sorted(answers.responses.items())]
    about = {"lesson": lesson.title, "lesson_id": lesson_id(lesson), "student": answers.student}
    state = {"student_id": answers.id, "handed_in": answers.handed_in, "saved": answers.saved}
    return json_bytes({**asdict(HEADER), **about, **state, "answers": entries})


def load_answers(lesson: Lesson, path: Path) -> Answers:
    try:
        with path.open("rb") as file:
            return answers_from_bytes(lesson, file.read(_MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"It could not be opened: {error.strerror}.") from error


def answers_from_bytes(lesson: Lesson, raw: bytes) -> Answers:
    root, places = _read(raw), {name: at for at, name in lesson.question_ids.items()}
    given, note = {each.pop("question"): Response(**each) for each in root["answers"]}, ""
    if root["lesson_id"] != lesson_id(lesson):
        # A file without ids that was corrected by hand: only its title and its steps' numbers tie it to the answers.
        if root["lesson"] != lesson.title or not given.keys() <= places.keys():
            which = "another lesson of this title" if root["lesson"] == lesson.title else f"“{root['lesson']}”"
            raise InputError(f"These are {root['student']}'s answers to {which}.")
        note = "It answers another version of this lesson, so check that the questions are in the same places."
    responses = {places[name]: response for name, response in given.items() if name in places}
    return Answers(root["student"], root["student_id"], responses, root["handed_in"], root["saved"], note)


def _read(raw: bytes) -> dict[str, Any]:
    try:
        if len(raw) > _MOST_BYTES:
            raise Damaged("it is too large")
        root = parsed(raw)
        version = HEADER.version_of(root, "It")
        found: dict[str, Any] = checked(root, _FILES[version])
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        detail = error if isinstance(error, Damaged) else "it is not JSON"
        raise InputError(f"It is damaged, or is not a file of answers: {detail}.") from error
    return _from_version_1(found) if version == 1 else found


def _from_version_1(root: dict[str, Any]) -> dict[str, Any]:
    """Its digest and step numbers are the ids that its lesson gets on being read."""
    for each in root["answers"]:
        each.update(question=str(each.pop("step") + 1), draw=BY_NAME)
    return root | {"lesson_id": root["questions"], "student_id": "", "handed_in": False, "saved": ""}
