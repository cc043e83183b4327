"""A class's marks: what each student answered, and which questions were missed."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QDialog, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from engine.base.wording import capitalised, counted
from engine.data.phrases import cell_text
from engine.data.table import Column
from engine.teaching.lessons.homework import NOT_PROOF
from engine.teaching.lessons.lesson import Lesson
from engine.teaching.lessons.mark_tables import by_question, by_student, cautions
from engine.teaching.lessons.marks import Script

from ..widgets.controls import Text, button, described
from ..widgets.layouts import column, row
from ..widgets.theme import PAD

_WIDEST_LINES = 24


class MarksWindow(QDialog):
    def __init__(self, parent: QWidget, lesson: Lesson, scripts: Sequence[Script], save: Callable[[str], str]) -> None:
        """`save` writes the table of a name, and says what came of it."""
        super().__init__(parent)
        self.setWindowTitle(f"Marks: {lesson.title}")
        self._save, self.tabs = save, QTabWidget()
        columns = {own.name: own for own in by_student(lesson, scripts)}
        per_question = [f"{kind} {at + 1}" for at in lesson.marked for kind in ("step", "answer")]
        order = "id", "student", "total", "out of", *per_question, "note", "file"
        self.students = _table("Students", "A line for each file.", [columns[name] for name in order])
        self.questions = _table("Questions", "The most missed comes first.", by_question(lesson, scripts))
        for table in (self.students, self.questions):
            self.tabs.addTab(table, table.accessibleName())
        marked = counted(sum(script.counts for script in scripts), "student")
        self.summary = Text(f"{marked} marked, from {counted(len(scripts), 'file')}. {cautions(scripts)}", bold=True)
        self.status = Text(NOT_PROOF, muted=True)
        self.buttons = {
            name: button(text, tip, partial(self._write, name))
            for name, text, tip in (
                ("shown", "Save this table…", "As a CSV for a spreadsheet."),
                ("moodle", "For Moodle…", "In Grades ▸ Import, map from “ID number” to the user's ID number."),
                ("canvas", "For Canvas…", "In the Gradebook, choose Import. IDs are matched as SIS IDs or logins."),
            )
        }
        close = button("Close", "Put the marks away.", self.hide)
        column(self.summary, self.tabs, self.status, row(None, *self.buttons.values(), close), holder=self, margin=PAD)
        self.resize(1000, 560)

    def _write(self, name: str) -> None:
        table = ("students", "questions")[self.tabs.currentIndex()] if name == "shown" else name
        self.status.say(self._save(table) or NOT_PROOF)


def _table(name: str, tip: str, columns: Sequence[Column]) -> QTableWidget:
    table = described(QTableWidget(len(columns[0].values), len(columns)), name, tip)
    table.setHorizontalHeaderLabels(["ID" if own.name == "id" else capitalised(own.name) for own in columns])
    table.setEditTriggers(table.EditTrigger.NoEditTriggers)
    table.verticalHeader().hide()
    for place, own in enumerate(columns):
        for line, value in enumerate(own.values.tolist()):
            table.setItem(line, place, QTableWidgetItem(cell_text(own, value)))
    table.horizontalHeader().setMaximumSectionSize(_WIDEST_LINES * table.fontMetrics().height())
    table.resizeColumnsToContents()
    table.resizeRowsToContents()
    return table
