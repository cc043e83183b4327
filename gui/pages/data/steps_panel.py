"""Everything that has been done to the data, with a way to take each step back."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QWidget

from engine.analysis.seal.row_roles import RowRoles
from engine.base.problems import InputError
from engine.project.steps import DataStep, data_steps

from ...state.document import Document
from ...widgets.controls import Text, button, described, heading
from ...widgets.layouts import column, row

_MOST_LISTED = 500
_NONE = "Nothing has been changed. Your file never is: each step is kept here, and disclosed in the report."


class StepsPanel(QWidget):
    said = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.steps: list[DataStep] = []
        self.list = described(QListWidget(), "Steps", "Click a step to select its rows.")
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setFrameShape(QListWidget.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.empty = Text(_NONE, muted=True)
        self.take_back = button("Take back", "Undo the chosen step, and keep the others.", self._take_back, "undo")
        column(row(heading("Steps"), None, self.take_back), self.empty, self.list, holder=self)
        self.list.currentRowChanged.connect(self._chosen)
        document.paced.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document = self.document
        roles = RowRoles(document.project, document.analysis, document.problem is None)
        old, self.steps = self.steps, data_steps(document.project, roles.hidden_rows, 5)[:_MOST_LISTED]
        if (texts := [step.text for step in self.steps]) != [step.text for step in old]:
            self.list.clear()
            self.list.addItems(texts)
        self.empty.setVisible(not texts)
        self._enable()

    def _step(self) -> DataStep | None:
        return self.steps[at] if 0 <= (at := self.list.currentRow()) < len(self.steps) else None

    def _enable(self) -> None:
        self.take_back.setEnabled(bool((step := self._step()) and step.undone))

    def _chosen(self) -> None:
        self._enable()
        if (step := self._step()) and step.rows and self.list.hasFocus():
            self.document.select(step.rows.array)

    def _take_back(self) -> None:
        if (step := self._step()) and step.undone:
            try:
                self.document.edit(step.undone(), "taking back a step")
            except InputError as error:
                self.said.emit(str(error))
