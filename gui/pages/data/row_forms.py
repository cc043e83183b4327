"""Excluding rows with a reason, and stacking columns into more rows."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QWidget

from engine.base.problems import InputError
from engine.base.wording import counted
from engine.project import edits
from engine.project.stacking import with_stacked

from ...state.document import Document
from ...widgets.controls import Text, described, primary_button
from ...widgets.layouts import column, field, row
from ...widgets.messages import Message
from ...widgets.theme import Appearance

_REASONS = ("Measurement error", "Typing mistake", "Outside the scope of the study", "Duplicate record")


class ExcludeForm(QWidget):
    done = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.about = document, Text(muted=True)
        self.reason = described(QComboBox(editable=True), "Reason", "Choose one, or type your own.")
        self.reason.addItems(_REASONS)
        self.exclude = primary_button(
            "Exclude", "Leave these rows out of the fit. They stay in the table.", self._exclude
        )
        column(self.about, self.reason, row(None, self.exclude), holder=self)
        if line := self.reason.lineEdit():
            line.setPlaceholderText("Why?")
            line.returnPressed.connect(self._exclude)

    def showEvent(self, event: QShowEvent) -> None:
        self.about.say(f"Exclude {counted(len(self.document.selection), 'row')}. The report will say which, and why.")
        self.reason.setCurrentIndex(-1)

    def _exclude(self) -> None:
        document = self.document
        excluded = edits.with_excluded(document.project, document.selection, reason=self.reason.currentText())
        document.edit(excluded, "exclude rows")
        self.done.emit()


class StackForm(QWidget):
    done = Signal()

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document = document
        about = "Pick the columns that were typed side by side, such as replicates. They become one column, y."
        self.list = described(QListWidget(), "Columns to stack", "Click each one, or press Space.")
        self.list.setUniformItemSizes(True)
        self.list.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.values = described(QLineEdit("value"), "Name of the values", "The column that will hold their values.")
        self.label = described(QLineEdit("replicate"), "Name of the label", "It will say which column each came from.")
        self.stack = primary_button("Stack", "Each row becomes one row for each of these columns.", self._stack)
        self.mistake = Message(appearance)
        names = field("Values", self.values), field("Label", self.label)
        column(Text(about, muted=True), self.list, *names, row(None, self.stack), self.mistake, holder=self)

    def showEvent(self, event: QShowEvent) -> None:
        self.mistake.clear()
        self.list.clear()
        stored = (each for each in self.document.project.table.columns if not each.formula)
        self.list.addItems([each.name for each in stored if each.kind == "number"])

    def _stack(self) -> None:
        names = [index.data() for index in sorted(self.list.selectedIndexes(), key=lambda index: index.row())]
        try:
            stacked = with_stacked(self.document.project, names, self.values.text(), self.label.text())
        except InputError as error:
            self.mistake.say(str(error))
        else:
            self.document.edit(stacked, "stacking")
            self.done.emit()
