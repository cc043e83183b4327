"""A lesson as homework: who a student is, and their own sample.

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
from .fairness import Standard
from .lesson import Lesson, Step
from .questions import AS_WRITTEN, BY_NAME, MOST_DRAWS, SHARED_SAMPLES, Response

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
    for data, own in steps_by_data(lesson).items():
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


def steps_by_data(lesson: Lesson) -> dict[Data, list[int]]:
    places: dict[Data, list[int]] = {}
    for at, step in enumerate(lesson.steps):
        places.setdefault(step.data, []).append(at)
    return places


def suitable_draw(steps: Sequence[Step], answers: Answers, examples: Path, progress: Progress = unreported) -> int:
    """The student's first that suits these steps, unless a copy lists them."""
    for step in steps:
        if step.ask and len(step.ask.draws) == SHARED_SAMPLES:
            return step.ask.draws[_share_of(answers)]
    return _first_to_suit(steps, same_id(answers.id), Standard(steps, examples), examples, progress)


def shared_draws(steps: Sequence[Step], examples: Path, progress: Progress = unreported) -> tuple[int, ...]:
    """One that suits these steps for each share of the class, so that a copy needs no claims to search by."""
    standard, draws = Standard(steps, examples), list[int]()
    for share in range(SHARED_SAMPLES):
        progress(share / SHARED_SAMPLES)
        draw = _first_to_suit(steps, f"share {share}", standard, examples, unreported)
        if draw == AS_WRITTEN:  # so rare a sample is not worth searching for again
            break
        draws.append(MOST_DRAWS + draw)
    return (*draws, *[AS_WRITTEN] * (SHARED_SAMPLES - len(draws)))


def on_draw(steps: Sequence[Step], answers: Answers, draw: int) -> list[Step]:
    """Steps that share their data. Simulated rows are drawn afresh, and real ones dealt afresh."""
    if draw == AS_WRITTEN:
        return list(steps)
    if draw == BY_NAME:
        return _seeded(steps, normalised(answers.student))
    if draw > MOST_DRAWS:
        return _seeded(steps, f"share {_share_of(answers)}\n{draw - MOST_DRAWS}")
    return _seeded(steps, f"{same_id(answers.id)}\n{draw}")


def _first_to_suit(steps: Sequence[Step], who: str, standard: Standard, examples: Path, progress: Progress) -> int:
    """Should none suit, the author's own sample is the fair one."""
    for draw in range(1, MOST_DRAWS + 1):
        progress(draw / MOST_DRAWS)
        own = _seeded(steps, f"{who}\n{draw}")
        try:
            rows = project_of(own[0].data, examples)
        except InputError:  # the step will say so when it is shown
            break
        if standard.is_met(own, rows, rows):
            return draw
    return AS_WRITTEN


def _seeded(steps: Sequence[Step], key: str) -> list[Step]:
    seed = _digest(key) % MAX_SEED
    data = reseeded(steps[0].data, seed)
    return [replace(step, data=data, settings={**step.settings, "seed": seed}) for step in steps]


def _share_of(answers: Answers) -> int:
    return _digest(same_id(answers.id)) % SHARED_SAMPLES


def _digest(key: str) -> int:
    return int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest()[:4])
