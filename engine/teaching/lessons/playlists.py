"""A lecture: steps from several lessons, in one lesson. The built-in ones name their steps, and hold no copies."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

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
            steps += _chosen(lesson_named(part["lesson"]), part)
        else:
            steps.append(title_slide(**part))
    return Lesson(root["title"], tuple(steps), id=path.stem)


def _chosen(lesson: Lesson, part: dict[str, Any]) -> list[Step]:
    """A part is kept off the worksheet where its pictures would answer another lesson's question."""
    by_title, chosen = {step.title: step for step in lesson.steps}, []
    for step in (by_title[title] for title in part.get("steps", by_title)):
        if ask := step.ask:
            ask = replace(ask, id=f"{part['lesson']} {ask.id}", on_paper=ask.on_paper and part.get("on_paper", True))
        chosen.append(replace(step, ask=ask))
    return chosen
