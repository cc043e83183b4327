"""A lesson as homework: each student's own sample, the file of their answers, and a class's marks.

A sample comes from the name alone, and a lesson file holds its own answers. So this is no proof against cheating.
"""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.settings import MAX_SEED
from ...data.table import Column, text_column
from ...io.save.typed_json import Count, Damaged, Header, checked, json_bytes, list_of, object_of, parsed
from .controls import CONTROLS
from .data import reseeded
from .data_entries import Number
from .lesson import Lesson
from .lesson_file import MAX_STEPS, MAX_TITLE
from .moments import opening_scene, with_controls
from .questions import MOST_SKETCH_POINTS, Response, marked

SUFFIX = ".answers"
HEADER = Header("foldlab-answers", 1)
NOT_PROOF = "Own samples make copying harder, but this is no proof against cheating."
_MOST_BYTES, _MOST_FILES = 2 * 1024**2, 5_000
_Name = Annotated[str, Meta(min_length=1, max_length=MAX_TITLE)]
_ANSWER = {
    "step": Count,
    "values": list_of(Number, 0, 2 * MOST_SKETCH_POINTS),
    "controls": object_of(dict.fromkeys(CONTROLS, Number)),
}
_FILE = {
    "format": str,
    "version": int,
    "lesson": Annotated[str, Meta(max_length=MAX_TITLE)],
    "questions": str,
    "student": _Name,
    "answers": list_of(object_of(_ANSWER, required=_ANSWER), 0, MAX_STEPS),
}
_File = object_of(_FILE, required=_FILE)


class Answers(Struct, frozen=True):
    student: str
    responses: Mapping[int, Response]  # by step, from 0


def same_name(name: str) -> str:
    """Letter case and spacing do not make another student."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def for_student(lesson: Lesson, name: str) -> Lesson:
    """Simulated rows are drawn afresh, and real ones dealt afresh. A question's sample cannot then be redrawn."""
    seed = int.from_bytes(hashlib.sha256(same_name(name).encode(errors="replace")).digest()[:4]) % MAX_SEED
    own = {data: reseeded(data, seed) for data in dict.fromkeys(step.data for step in lesson.steps)}
    steps = []
    for step in lesson.steps:
        controls = tuple(each for each in step.controls if not (step.ask and each in ("sample", "shuffle")))
        steps.append(replace(step, data=own[step.data], settings={**step.settings, "seed": seed}, controls=controls))
    return replace(lesson, steps=tuple(steps))


def questions_digest(lesson: Lesson) -> str:
    """It survives corrections to captions, keys and marks, so that work can be marked again."""
    asked = [(at, step.question, step.ask.kind) for at, step in enumerate(lesson.steps) if step.ask]
    return hashlib.sha256(json_bytes([lesson.title, asked])).hexdigest()[:16]


def answers_bytes(lesson: Lesson, answers: Answers) -> bytes:
    entries = [{"step": at, **asdict(response)} for at, response in sorted(answers.responses.items())]
    about = {"lesson": lesson.title, "questions": questions_digest(lesson), "student": answers.student}
    return json_bytes({**asdict(HEADER), **about, "answers": entries})


def answers_from_bytes(lesson: Lesson, raw: bytes) -> Answers:
    try:
        if len(raw) > _MOST_BYTES:
            raise Damaged("it is too large")
        root = parsed(raw)
        HEADER.version_of(root, "It")
        root = checked(root, _File)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        detail = error if isinstance(error, Damaged) else "it is not JSON"
        raise InputError(f"It is damaged, or is not a file of answers: {detail}.") from error
    if root["questions"] != questions_digest(lesson):
        which = "another version of this lesson" if root["lesson"] == lesson.title else f"the lesson “{root['lesson']}”"
        raise InputError(f"These are {root['student']}'s answers to {which}.")
    responses = {each["step"]: Response(each["values"], each["controls"]) for each in root["answers"]}
    return Answers(root["student"], {at: each for at, each in responses.items() if at in lesson.asked})


def marks_of(lesson: Lesson, answers: Answers, examples: Path) -> list[float]:
    """For each question, worked out again from the student's sample; NaN where there is no answer."""
    own, marks = for_student(lesson, answers.student), []
    for at, ask in lesson.asked.items():
        step, mark = own.steps[at], np.nan
        if response := answers.responses.get(at):
            moved = {name: value for name, value in response.controls.items() if name in step.movable}
            mark = ask.marks * marked(step, with_controls(step, opening_scene(step, examples), moved), response).right
        marks.append(mark)
    return marks


def graded(lesson: Lesson, folder: Path, examples: Path, progress: Progress = unreported) -> list[Column]:
    """A row for each file in the folder, or in a folder within it. One that cannot be marked says why."""
    if not lesson.asked:
        raise InputError(f"“{lesson.title}” has no marked questions. Add some in the editor, or choose another lesson.")
    paths = _files_in(folder)
    names, notes, marks = [""] * len(paths), [""] * len(paths), np.full((len(paths), len(lesson.asked)), np.nan)
    for row, path in enumerate(paths):
        progress(row / len(paths))
        try:
            with path.open("rb") as file:
                answers = answers_from_bytes(lesson, file.read(_MOST_BYTES + 1))
            names[row] = answers.student
            marks[row] = marks_of(lesson, answers, examples)
        except (InputError, OSError) as error:
            notes[row] = f"Not marked. {error.strerror if isinstance(error, OSError) else error}"
    counts = Counter(map(same_name, names))
    totals = np.where([bool(note) for note in notes], np.nan, np.nansum(marks, axis=1))
    notes = [
        note or "Another file has the same name in it." * (counts[same_name(name)] > 1)
        for name, note in zip(names, notes, strict=True)
    ]
    return [
        text_column("file", [path.relative_to(folder).as_posix() for path in paths]),
        text_column("student", names),
        *(Column(f"step {at + 1}", "number", own) for at, own in zip(lesson.asked, marks.T, strict=True)),
        Column("total", "number", totals),
        Column("out of", "number", totals * 0 + sum(ask.marks for ask in lesson.asked.values())),
        text_column("note", notes),
    ]


def _files_in(folder: Path) -> list[Path]:
    """Course sites unpack each student's work into a folder of its own."""
    found = [path for pattern in ("*", "*/*") for path in folder.glob(pattern) if path.is_file()]
    found = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    if not 0 < len(found) <= _MOST_FILES:
        count = f"has over {_MOST_FILES:,} files" if found else "has no files, or is not a folder"
        raise InputError(f"“{folder.name}” {count}. Choose the folder that holds the students' {SUFFIX} files.")
    return sorted(found)
