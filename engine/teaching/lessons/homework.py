"""A lesson as homework: the copy that students get, and each student's own sample.

A sample comes from the student's ID alone, and anyone can type another's. So this is no proof against cheating.
"""

import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.settings import MAX_SEED
from .data import Data, project_of, reseeded
from .fairness import MOST_DRAWS, Standard
from .lesson import Ask, Lesson, Step
from .lesson_file import load_lesson, save_lesson, with_ids
from .questions import AS_WRITTEN, BY_NAME, Response

NOT_PROOF = "Own samples make copying harder, but this is no proof against cheating."


class Answers(Struct, frozen=True):
    student: str
    id: str = ""  # version 1 answers have none
    responses: Mapping[int, Response] = field(default_factory=dict)  # by step, from 0
    handed_in: bool = False
    saved: str = ""  # the time, in ISO 8601
    note: str = ""  # anything odd about the file that they came from


class Assignment(Struct, frozen=True):
    """The lesson on one student's samples."""

    lesson: Lesson
    draws: tuple[int, ...]  # for each step


def normalised(text: str) -> str:
    """Letter case and spacing do not make another student."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def same_id(text: str) -> str:
    return normalised(text).replace(" ", "")


def same_name(name: str) -> str:
    """Nor do accents."""
    return "".join(each for each in unicodedata.normalize("NFKD", normalised(name)) if not unicodedata.combining(each))


def assigned(lesson: Lesson, answers: Answers, examples: Path, progress: Progress = unreported) -> Assignment:
    """A sample that has been answered on stays. Any other is drawn again until it suits the lesson."""
    steps, draws = list(lesson.steps), [AS_WRITTEN] * len(lesson.steps)
    answered = {lesson.steps[at].data: response.draw for at, response in answers.responses.items()}
    places: dict[Data, list[int]] = {}
    for at, step in enumerate(lesson.steps):
        places.setdefault(step.data, []).append(at)
    for data, own in places.items():
        sharing = [lesson.steps[at] for at in own]
        draw = answered[data] if data in answered else suitable_draw(sharing, answers, examples, progress)
        for at, step in zip(own, on_draw(sharing, answers, draw), strict=True):
            steps[at], draws[at] = step, draw
    # A question is marked on the sample that was dealt, so that sample cannot be changed.
    fixed = {lesson.steps[at].data for at in lesson.marked}
    for at, step in enumerate(steps):
        if lesson.steps[at].data in fixed:
            steps[at] = replace(step, controls=tuple(n for n in step.controls if n not in ("sample", "shuffle")))
    return Assignment(replace(lesson, steps=tuple(steps)), tuple(draws))


def suitable_draw(steps: Sequence[Step], answers: Answers, examples: Path, progress: Progress = unreported) -> int:
    """The student's first that suits these steps. Should none, the author's own sample is the fair one."""
    standard = Standard(steps, examples)
    for draw in range(1, MOST_DRAWS + 1):
        progress(draw / MOST_DRAWS)
        own = on_draw(steps, answers, draw)
        try:
            rows = project_of(own[0].data, examples)
        except InputError:  # the step will say so when it is shown
            break
        if standard.is_met(own, rows, rows):
            return draw
    return AS_WRITTEN


def on_draw(steps: Sequence[Step], answers: Answers, draw: int) -> list[Step]:
    """Steps that share their data. Simulated rows are drawn afresh, and real ones dealt afresh."""
    if draw == AS_WRITTEN:
        return list(steps)
    key = normalised(answers.student) if draw == BY_NAME else f"{same_id(answers.id)}\n{draw}"
    seed = int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest()[:4]) % MAX_SEED
    data = reseeded(steps[0].data, seed)
    return [replace(step, data=data, settings={**step.settings, "seed": seed}) for step in steps]


def student_copy(lesson: Lesson, held_back: bool) -> Lesson:
    """It has no speaker's notes. Where feedback is held back, it has no answer to a marked question either."""
    if not lesson.marked:
        raise InputError(f"“{lesson.title}” has no marked questions. Add some in the editor, or choose another lesson.")
    refuse_copy(lesson)
    lesson = with_ids(lesson)
    steps = (
        replace(step, notes="", ask=_without_key(step.ask) if step.ask and step.ask.marks and held_back else step.ask)
        for step in lesson.steps
    )
    return replace(lesson, steps=tuple(steps), homework=True, student_copy=True, held_back=held_back)


def _without_key(ask: Ask) -> Ask:
    """A sketch's curve and a challenge's goal are part of the question, and decide which samples suit it."""
    if ask.kind in ("sketch", "challenge"):
        return replace(ask, why="", hint="", at={} if ask.kind == "challenge" else ask.at)
    return replace(ask, answer="", why="", hint="", reveals=(), options=ask.options if ask.kind == "choice" else ())


def save_copy(path: Path, copy: Lesson) -> None:
    """Never over an author's lesson, which may hold the only key."""
    if path.exists() and not load_lesson(path).student_copy:
        raise InputError(f"“{path.name}” is a lesson with its key, and would be lost. Give the copy another name.")
    save_lesson(path, copy)


def refuse_copy(lesson: Lesson) -> None:
    if lesson.student_copy:
        raise InputError(f"This is a student's copy of “{lesson.title}”. Use the lesson that it was made from.")
