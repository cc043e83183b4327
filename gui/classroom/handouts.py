"""The files that pass between an instructor and a class: slides, worksheets, answers and marks."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import counted
from engine.io.export.csv_file import save_csv
from engine.io.save.atomic import write_bytes
from engine.teaching.lessons import homework
from engine.teaching.lessons.lesson import Lesson
from resources import EXAMPLES

from ..state.runner import Runner
from .player import Player
from .slides import Printer


def ask_path(parent: QWidget, title: str, name: str | Path, suffix: str) -> Path | None:
    """`name` is suggested: a path as it is, or a title without what a file's name cannot hold."""
    suggested = str(name) if isinstance(name, Path) else re.sub(r"[^\w -]+", " ", name).strip() + suffix
    chosen = QFileDialog.getSaveFileName(parent, title, suggested, f"*{suffix}")[0]
    if not chosen or chosen.casefold().endswith(suffix):
        return Path(chosen) if chosen else None
    if (path := Path(chosen + suffix)).exists():  # the dialog has not asked about this one
        raise InputError(f"“{path.name}” already exists. Choose it by its full name to replace it.")
    return path


class Handouts(QObject):
    said = Signal(str)
    playing = Signal(Player)  # a lesson is being played out of sight, and may look at test rows

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._runner = window, Runner(self)
        self._printer: Printer | None = None

    @property
    def busy(self) -> bool:
        return self._runner.busy or (self._printer is not None and self._printer.busy)

    def print(self, lesson: Lesson, worksheet: bool, answers: bool) -> None:
        kind = "answer key" if answers else "worksheet" if worksheet else "slides"
        if path := self._ask(f"Save the {kind}", f"{lesson.title} - {kind}", ".pdf"):
            if self._printer:
                self._printer.deleteLater()
            self._printer = printer = Printer(lesson, worksheet, answers, self)
            printer.progressed.connect(lambda done: self.said.emit(f"Drawing step {done} of {len(lesson.steps)}…"))
            printer.finished.connect(partial(self._write, path, ""))
            self.playing.emit(printer.player)

    def save_answers(self, lesson: Lesson, answers: homework.Answers) -> None:
        if path := self._ask("Save your answers", f"{lesson.title} - {answers.student}", homework.SUFFIX):
            words = f"It has {len(answers.responses)} of {counted(len(lesson.asked), 'answer')}. Hand in that file."
            self._write(path, words, homework.answers_bytes(lesson, answers))

    def grade(self, lesson: Lesson) -> None:
        folder = QFileDialog.getExistingDirectory(self._window, "Choose the folder of students' answers")
        if folder and (path := self._ask("Save the marks", f"{lesson.title} - marks", ".csv")):
            self.said.emit("Marking…")
            self._run(partial(_grade, lesson, Path(folder), path))

    def close(self) -> None:
        self._runner.close()
        if self._printer:
            self._printer.close()

    def _ask(self, title: str, name: str, suffix: str) -> Path | None:
        try:
            if self.busy:
                raise InputError("Another file is still being written. Try again when it is done.")
            return ask_path(self._window, title, name, suffix)
        except InputError as error:
            self.said.emit(str(error))
            return None

    def _write(self, path: Path, words: str, content: bytes) -> None:
        def work(_: Progress) -> str:
            write_bytes(path, content)
            return f"Saved {path.name}. {words}".strip()

        self._run(work)

    def _run(self, work: Callable[[Progress], str]) -> None:
        self._runner.submit(work, self.said.emit, lambda error: self.said.emit(str(error)))


def _grade(lesson: Lesson, folder: Path, path: Path, progress: Progress) -> str:
    columns = homework.graded(lesson, folder, EXAMPLES, progress)
    save_csv(path, columns)
    notes = columns[-1].levels
    noted = f" Read the note on {sum(map(bool, notes)):,} of them." * any(notes)
    return f"Saved {path.name}, with a line for each of {counted(len(notes), 'file')}.{noted} {homework.NOT_PROOF}"
