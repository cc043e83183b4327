"""A class's marks, worked out from a folder of answers."""

import math
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from .answers_file import load_answers
from .catalogue import ANSWERS_SUFFIX
from .copies import refuse_copy
from .data import project_of
from .fairness import Standard
from .homework import Answers, on_draw, same_id, same_name
from .lesson import Lesson, Step
from .moments import asked_scene
from .questions import BY_NAME, Response, is_right, right_on_any_sample, was_right

_MOST_FILES = 5_000


class Script(Struct, frozen=True):
    """One file that was handed in."""

    file: str
    answers: Answers | None = None  # None if it could not be read
    marks: tuple[float, ...] = ()  # for each question; NaN where there is no answer, and none if it is not marked
    note: str = ""
    counts: bool = False  # it is the one that stands for its student

    @property
    def total(self) -> float:
        return math.fsum(mark for mark in self.marks if not math.isnan(mark)) if self.marks else math.nan


def marks_of(lesson: Lesson, answers: Answers, examples: Path) -> list[float]:
    """For each question, worked out again on the student's sample; NaN where there is no answer."""
    return [
        ask.marks * _earns(lesson.steps[at], answers, answers.responses[at], examples)
        if at in answers.responses
        else math.nan
        for at, ask in lesson.asked.items()
    ]


def _earns(step: Step, answers: Answers, response: Response, examples: Path) -> bool:
    if (right := right_on_any_sample(step, response)) is not None:
        return right
    (own,) = on_draw([step], answers, response.draw)
    scene = asked_scene(own, examples)
    if is_right(own, scene, response):
        return True
    if response.draw != BY_NAME:
        return False
    # Version 1 samples were never checked. Where one misled, what is right for everyone else is right too.
    rows = project_of(own.data, examples)
    misled = not Standard([step], examples).is_met([own], rows, rows)
    return was_right(own, scene, response) or (misled and is_right(step, asked_scene(step, examples), response))


def marked_folder(lesson: Lesson, folder: Path, examples: Path, progress: Progress = unreported) -> list[Script]:
    """Each file in the folder, or in a folder within it. One that cannot be marked says why."""
    refuse_copy(lesson)
    if not lesson.asked:
        raise InputError(f"“{lesson.title}” has no marked questions. Add some in the editor, or choose another lesson.")
    paths, scripts = _files_in(folder), []
    for done, path in enumerate(paths):
        progress(done / len(paths))
        script = Script(path.relative_to(folder).as_posix())
        try:
            script = replace(script, answers=(answers := load_answers(lesson, path)))
            script = replace(script, marks=tuple(marks_of(lesson, answers, examples)), note=answers.note, counts=True)
        except InputError as error:
            script = replace(script, note=f"Not marked. {error}")
        scripts.append(script)
    return _one_each(scripts)


def _one_each(scripts: Sequence[Script]) -> list[Script]:
    """Of the files of one student, the last to be saved counts."""
    rivals: dict[tuple[str, str], list[tuple[str, int, int, str]]] = {}
    for row, script in enumerate(scripts):
        if script.counts and (answers := script.answers):
            name = same_name(answers.student)
            who = ("ID", same_id(answers.id)) if answers.id else ("name", name)
            rivals.setdefault(who, []).append((answers.saved, len(answers.responses), row, name))
    settled = list(scripts)
    for (kind, _), files in rivals.items():
        last, differ = max(files)[2], len({name for *_, name in files}) > 1
        for *_, row, _ in files if len(files) > 1 else ():
            words = [
                scripts[row].note,
                f"Another file has the same {kind} in it{', with another name' if differ else ''}.",
            ]
            words.append("This one counts." if row == last else f"The one that counts is {scripts[last].file}.")
            settled[row] = replace(scripts[row], note=" ".join(filter(None, words)), counts=row == last)
    return settled


def _files_in(folder: Path) -> list[Path]:
    """Course sites unpack each student's work into a folder of its own."""
    found = [path for pattern in ("*", "*/*") for path in folder.glob(pattern) if path.is_file()]
    found = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    if not 0 < len(found) <= _MOST_FILES:
        count = f"has over {_MOST_FILES:,} files" if found else "has no files, or is not a folder"
        raise InputError(f"“{folder.name}” {count}. Choose the folder that holds the students' {ANSWERS_SUFFIX} files.")
    return sorted(found)
