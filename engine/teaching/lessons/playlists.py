"""A lecture: steps from several lessons, in one lesson. The built-in ones name their steps, and hold no copies."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ...base.problems import InputError
from .answers_file import load_answers
from .catalogue import LECTURE_SUFFIX, SUFFIX, find_lesson, list_lectures, list_lessons
from .lesson import Lesson, Step
from .lesson_file import load_lesson

_MOST_NEIGHBOURS = 50


def title_slide(title: str, words: str = "", notes: str = "") -> Step:
    return Step(title, caption=words, views=("title",), notes=notes)


def load_any(path: Path, folder: Path) -> Lesson:
    """A lesson file, or one of the lectures in `folder`."""
    return _lecture(path) if path.suffix == LECTURE_SUFFIX and path.parent == folder else load_lesson(path)


def lesson_answered(answers: Path, folder: Path) -> Lesson:
    """The lesson that a file of answers belongs to: one that lies beside it, or else a built-in one."""
    built_in = [entry.path for entry in list_lessons(folder) + list_lectures(folder)]
    for path in (*sorted(answers.parent.glob(f"*{SUFFIX}"))[:_MOST_NEIGHBOURS], *built_in):
        with suppress(InputError):
            if not load_answers(lesson := load_any(path, folder), answers).note:
                return lesson
    remedy = "Open the lesson, and choose Open my answers."
    raise InputError(f"No lesson beside “{answers.name}” is the one that it answers. {remedy}")


def _lecture(path: Path) -> Lesson:
    root, steps = json.loads(path.read_bytes()), list[Step]()
    lesson_named = cache(lambda name: load_lesson(find_lesson(name, path.parent)))  # so that steps share their data
    for part in root["parts"]:
        if "lesson" in part:
            steps += _chosen(lesson_named(part["lesson"]), part["lesson"], part.get("steps"))
        else:
            steps.append(title_slide(**part))
    return Lesson(root["title"], tuple(steps), id=path.stem)


def _chosen(lesson: Lesson, name: str, titles: Iterable[str] | None) -> list[Step]:
    steps = {step.title: step for step in lesson.steps}
    chosen = (steps[title] for title in titles or steps)
    return [replace(step, ask=step.ask and replace(step.ask, id=f"{name} {step.ask.id}")) for step in chosen]
