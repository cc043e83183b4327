"""A class's marks as tables: by student, by question, and as a gradebook imports them."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from ...base.wording import counted, listed
from ...data.table import Column, text_column
from .captions import Writer
from .homework import Answers
from .lesson import Lesson
from .marks import Script
from .questions import answer_words

_NOBODY = Answers("")


def by_student(lesson: Lesson, scripts: Sequence[Script]) -> list[Column]:
    marks = np.array([script.marks or [math.nan] * len(lesson.asked) for script in scripts])
    return [
        text_column("file", [script.file for script in scripts]),
        text_column("student", _names(scripts)),
        *(_numbers(f"step {at + 1}", own) for at, own in zip(lesson.asked, marks.T.tolist(), strict=True)),
        _numbers("total", [script.total for script in scripts]),
        _numbers("out of", [_out_of(lesson) if script.marks else math.nan for script in scripts]),
        text_column("note", [script.note for script in scripts]),
        text_column("id", _ids(scripts)),
        *(text_column(f"answer {at + 1}", [_given(lesson, at, each) for each in scripts]) for at in lesson.marked),
    ]


def by_question(lesson: Lesson, scripts: Sequence[Script]) -> list[Column]:
    """The most missed comes first."""
    scripts, rows = [script for script in scripts if script.counts], []
    for place, (at, ask) in enumerate(lesson.asked.items()):
        if ask.marks:
            wrong = Counter(_given(lesson, at, script) for script in scripts if script.marks[place] == 0)
            right = sum(script.marks[place] > 0 for script in scripts)
            commonest = "".join(f"{words} ({count:,})" for words, count in wrong.most_common(1))
            rows.append((right, at, wrong.total(), commonest))
    rows.sort()
    questions = [Writer(lesson.steps[at]).plain(lesson.steps[at].question) for _, at, _, _ in rows]
    return [
        _numbers("step", [at + 1 for _, at, _, _ in rows]),
        text_column("question", questions),
        _numbers("% right", [round(100 * right / len(scripts)) if scripts else math.nan for right, *_ in rows]),
        _numbers("right", [right for right, *_ in rows]),
        _numbers("wrong", [wrong for _, _, wrong, _ in rows]),
        _numbers("unanswered", [len(scripts) - right - wrong for right, _, wrong, _ in rows]),
        text_column("commonest wrong answer", [commonest for *_, commonest in rows]),
    ]


def for_moodle(lesson: Lesson, scripts: Sequence[Script]) -> list[Column]:
    """Its importer stops at a row that it cannot match, so a file with no ID is left out."""
    scripts = [script for script in scripts if script.counts and script.answers and script.answers.id]
    return [
        text_column("ID number", _ids(scripts)),
        text_column("Full name", _names(scripts)),
        _numbers(lesson.title, [script.total for script in scripts]),
        text_column(f"{lesson.title} (Feedback)", [_feedback(lesson, script) for script in scripts]),
    ]


def for_canvas(lesson: Lesson, scripts: Sequence[Script]) -> list[Column]:
    """Its importer needs these five columns in this order. It tries the SIS ID, then the login, then the name.

    “ID” is Canvas's own number for a user, so a student's ID there would mark someone else.
    """
    scripts = [script for script in scripts if script.counts]
    ids, blank = ["", *_ids(scripts)], [""] * (len(scripts) + 1)
    return [
        text_column("Student", ["Points Possible", *_names(scripts)]),
        text_column("ID", blank),
        text_column("SIS User ID", ids),
        text_column("SIS Login ID", ids),
        text_column("Section", blank),
        _numbers(lesson.title, [_out_of(lesson), *(script.total for script in scripts)]),
    ]


TABLES: dict[str, Callable[[Lesson, Sequence[Script]], list[Column]]] = {
    "students": by_student,
    "questions": by_question,
    "moodle": for_moodle,
    "canvas": for_canvas,
}


def cautions(scripts: Sequence[Script]) -> str:
    """What a gradebook's file does not show."""
    said = []
    if noted := [script.file for script in scripts if script.note]:
        said.append(f"Read the note on {counted(len(noted), 'file')}: {listed(noted, 3)}.")
    if unnamed := sum(script.counts and not (script.answers or _NOBODY).id for script in scripts):
        said.append(f"With no student ID, {counted(unnamed, 'file')} must go into Moodle by hand.")
    return " ".join(said)


def _feedback(lesson: Lesson, script: Script) -> str:
    words = []
    marks = (mark for ask, mark in zip(lesson.asked.values(), script.marks, strict=True) if ask.marks)
    for number, mark in enumerate(marks, 1):  # not by step, since a student's copy may have fewer of those
        words.append(f"Question {number}: {'no answer' if math.isnan(mark) else 'right' if mark else 'wrong'}.")
    return " ".join(words)


def _given(lesson: Lesson, at: int, script: Script) -> str:
    response = (script.answers or _NOBODY).responses.get(at)
    return answer_words(lesson.steps[at], response) if response else ""


def _names(scripts: Sequence[Script]) -> list[str]:
    return [(script.answers or _NOBODY).student for script in scripts]


def _ids(scripts: Sequence[Script]) -> list[str]:
    return [(script.answers or _NOBODY).id for script in scripts]


def _out_of(lesson: Lesson) -> int:
    return sum(ask.marks for ask in lesson.asked.values())


def _numbers(name: str, values: Sequence[float]) -> Column:
    return Column(name, "number", np.array(values, float))
