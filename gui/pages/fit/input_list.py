"""Tick several inputs, from up to 20,000 columns."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from engine.project import edits

from ...state.document import Document
from ...widgets.controls import button, described
from ...widgets.layouts import column, row
from ...widgets.texts import column_title

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_FILTER_FROM = 12  # columns
_VISIBLE_ROWS = 6


class _Inputs(QAbstractListModel):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.document = document
        self.names: list[str] = []
        self._ticked: frozenset[str] = frozenset()

    def refresh(self, wanted: str) -> None:
        project, wanted = self.document.project, wanted.casefold()
        names = [name for name in project.table.by_name if name != project.target and wanted in name.casefold()]
        self._ticked = frozenset(project.inputs)
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if name in self._ticked else Qt.CheckState.Unchecked
        found = self.document.project.table.by_name.get(name)
        return column_title(found) if found and role == Qt.ItemDataRole.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        name = self.names[index.row()]
        self.tick([name], name not in self._ticked)
        return True

    def tick(self, names: list[str], ticked: bool) -> None:
        """A model needs an input, so the last one stays."""
        project, chosen = self.document.project, set(names)
        inputs = [*project.inputs, *names] if ticked else [name for name in project.inputs if name not in chosen]
        self.document.edit(edits.with_inputs(project, dict.fromkeys(inputs or project.inputs[:1])), "choice of inputs")


class TickList(QListView):
    """A click anywhere on a row ticks it."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.model().setData(index, None)


class InputList(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.inputs = _Inputs(document, self)
        tip = "Type part of a name to list only those columns."
        self.filter = described(
            QLineEdit(placeholderText="Find a column", clearButtonEnabled=True), "Find a column", tip
        )
        tip = "Tick each column to predict from. Validation shows whether it helps."
        self.list = described(TickList(uniformItemSizes=True), "Inputs", tip)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setModel(self.inputs)
        self.all_button = button("All", "Tick every listed column.", lambda: self.inputs.tick(self.inputs.names, True))
        tip = "Untick every listed column. One input always stays."
        self.none_button = button("None", tip, lambda: self.inputs.tick(self.inputs.names, False))
        self._finder = row(self.filter, self.all_button, self.none_button)
        column(self._finder, self.list, holder=self)
        self.filter.textChanged.connect(self.refresh)

    def refresh(self) -> None:
        columns = len(self.inputs.document.project.table.columns)
        self._finder.setVisible(columns >= _FILTER_FROM)
        self.inputs.refresh(self.filter.text() if columns >= _FILTER_FROM else "")
        self.list.setFixedHeight(
            min(columns - 1, _VISIBLE_ROWS) * max(self.list.sizeHintForRow(0), self.fontMetrics().height()) + 4
        )
        self.list.viewport().update()
