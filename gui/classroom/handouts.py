"""The files that an instructor makes of a lesson: slides, worksheets, the students' copy, and marks."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress, unreported
from engine.io.export.csv_file import save_csv, write_csv
from engine.io.save.atomic import atomic_write, write_bytes
from engine.teaching.lessons.catalogue import SUFFIX
from engine.teaching.lessons.copies import advice_on_copy, refuse_copy, refuse_unmarked, save_copy, student_copy
from engine.teaching.lessons.lesson import Lesson
from engine.teaching.lessons.mark_tables import TABLES
from engine.teaching.lessons.marks import Script, marked_folder
from resources import EXAMPLES

from ..state.runner import Runner
from .marks_window import MarksWindow
from .player import Player
from .slides import Printer

_TABLE_NAMES = {"students": "marks", "questions": "questions", "moodle": "Moodle", "canvas": "Canvas"}


def ask_path(parent: QWidget, title: str, name: str | Path, suffix: str) -> Path | None:
    """`name` is suggested: a path as it is, or a title without what a file's name cannot hold."""
    suggested = str(name)
    if isinstance(name, str):
        suggested = re.sub(r"[^\w -]+", " ", unicodedata.normalize("NFC", name)).strip() + suffix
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
        self.marks: MarksWindow | None = None

    @property
    def busy(self) -> bool:
        return self._runner.busy or (self._printer is not None and self._printer.busy)

    def make(self, kind: str, lesson: Lesson) -> None:
        try:
            if self.busy:
                raise InputError("Another file is still being written. Try again when it is done.")
            if kind not in ("slides", "worksheet"):
                refuse_copy(lesson)
            if kind == "marks":
                self._grade(lesson)
            elif kind.startswith("copy"):
                self._copy(lesson, held_back=kind == "copy")
            else:
                self._print(lesson, kind)
        except InputError as error:
            self.said.emit(str(error))

    def close(self) -> None:
        self._runner.close()
        if self._printer:
            self._printer.close()

    def _print(self, lesson: Lesson, kind: str) -> None:
        name = "answer key" if kind == "key" else kind
        if path := ask_path(self._window, f"Save the {name}", f"{lesson.title} - {name}", ".pdf"):
            if self._printer:
                self._printer.deleteLater()
            # Slides are for the hall, so they reveal each answer, unless the lesson is homework.
            reveals = kind == "key" or (kind == "slides" and not (lesson.homework or lesson.student_copy))
            self._printer = printer = Printer(lesson, kind != "slides", reveals, self)
            printer.progressed.connect(lambda done: self.said.emit(f"Drawing step {done} of {len(lesson.steps)}…"))
            printer.finished.connect(lambda content: self._write(path, lambda _: write_bytes(path, content)))
            self.playing.emit(printer.player)

    def _copy(self, lesson: Lesson, held_back: bool) -> None:
        refuse_unmarked(lesson)
        if path := ask_path(self._window, "Save the students' copy", f"{lesson.title} - homework", SUFFIX):
            self.said.emit("Finding samples that suit the questions…")
            self._write(
                path,
                lambda progress: save_copy(path, student_copy(lesson, held_back, EXAMPLES, progress)),
                advice_on_copy(lesson),
            )

    def _grade(self, lesson: Lesson) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Choose the folder of students' answers"):
            self.said.emit("Marking…")
            work: Callable[[Progress], list[Script]] = partial(marked_folder, lesson, Path(folder), EXAMPLES)
            self._runner.submit(work, partial(self._marked, lesson), self._refused)

    def _marked(self, lesson: Lesson, scripts: list[Script]) -> None:
        if self.marks:
            self.marks.deleteLater()
        self.marks = MarksWindow(self._window, lesson, scripts, partial(self._save_table, lesson, scripts))
        self.marks.show()
        self.said.emit("")

    def _save_table(self, lesson: Lesson, scripts: list[Script], table: str) -> str:
        """A gradebook wants commas and points, whatever this computer's spreadsheet does."""
        try:
            if not (
                path := ask_path(self._window, "Save the marks", f"{lesson.title} - {_TABLE_NAMES[table]}", ".csv")
            ):
                return ""
            if table in ("students", "questions"):
                save_csv(path, TABLES[table](lesson, scripts))
            else:
                with atomic_write(path) as file:
                    write_csv(file, TABLES[table](lesson, scripts), unreported)
        except InputError as error:
            return str(error)
        return f"Saved {path.name}."

    def _write(self, path: Path, write: Callable[[Progress], None], words: str = "") -> None:
        self._runner.submit(write, lambda _: self.said.emit(f"Saved {path.name}. {words}".strip()), self._refused)

    def _refused(self, error: InputError) -> None:
        self.said.emit(str(error))
