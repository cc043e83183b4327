"""Tick several inputs, from up to 20,000 columns, each with its kind, its gaps and any warning."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.base.wording import counted
from engine.data.table import Column
from engine.project import edits
from engine.project.bookkeeping import paradata_in

from ...state.document import Document
from ...widgets.controls import Line, button, described, search_box
from ...widgets.layouts import column, row
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, TIGHT, Appearance
from .flags import InputFlags

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_VISIBLE_ROWS = 14


class _Inputs(QAbstractListModel):
    cleared = Signal()  # or ticked again

    def __init__(self, document: Document, warnings: InputFlags, parent: QWidget) -> None:
        super().__init__(parent)
        self.document, self.warnings = document, warnings
        self._facts: WeakKeyDictionary[Column, str] = WeakKeyDictionary()
        self.names: list[str] = []
        self._ticked: frozenset[str] = frozenset()
        self._cleared: tuple[str, ...] | None = None  # the inputs, while they are shown unticked

    def refresh(self, wanted: str) -> None:
        project, wanted = self.document.project, wanted.casefold()
        found = (own.name for own in project.table.columns if wanted in f"{own.name}\n{own.label}".casefold())
        names = [name for name in found if name != project.target]
        names.sort(key=lambda name: name.casefold() != wanted)  # an exact match comes first
        self._cleared = self._cleared if self._cleared == project.inputs else None
        self._ticked = frozenset(() if self._cleared else project.inputs)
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
        if role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole):
            flag = self.warnings.by_name.get(name)
            column = self.document.project.table.by_name.get(name)
            text = flag.message if flag else f"{column.described if column else name}: {self.facts(name)}"
            return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text
        if role == Qt.ItemDataRole.DisplayRole:
            column = self.document.project.table.by_name.get(name)
            return f"{name}: {column.label}" if column and column.label else name
        return None

    def facts(self, name: str) -> str:
        """Worked out only for the rows in view."""
        if (found := self.document.project.table.by_name.get(name)) is None:
            return ""
        if found not in self._facts:
            kind = f"text, {counted(len(found.levels), 'level')}" if found.kind == "category" else found.kind
            gaps = int(np.count_nonzero(np.isnan(found.values)))
            self._facts[found] = f"{counted(gaps, 'gap')} · {kind}" if gaps else kind
        return self._facts[found]

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        name = self.names[index.row()]
        self.tick([name], name not in self._ticked)
        return True

    def tick(self, names: list[str], ticked: bool) -> None:
        """A model needs an input, so with none ticked the last model stays until one is."""
        project, chosen = self.document.project, set(names)
        before = [name for name in project.inputs if name in self._ticked]
        inputs = [*before, *names] if ticked else [name for name in before if name not in chosen]
        self._cleared = None if inputs else project.inputs
        if inputs:
            self.document.edit(edits.with_inputs(project, dict.fromkeys(inputs)), "choice of inputs")
        self.cleared.emit()

    def tick_all(self) -> None:
        unwanted = self.warnings.by_name.keys() | paradata_in(self.document.project.table.columns[:200])
        self.tick([name for name in self.names if name not in unwanted] or self.names, True)

    @property
    def ticked_count(self) -> int:
        return len(self._ticked)

    def forget_clearing(self) -> None:
        self._cleared = None


class _Rows(QStyledItemDelegate):
    """A tick box and a name, with the column's facts or its warning at the right."""

    def __init__(self, inputs: _Inputs, appearance: Appearance) -> None:
        super().__init__(inputs)
        self._inputs, self._appearance = inputs, appearance

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name = self._inputs.names[index.row()]
        flag = self._inputs.warnings.by_name.get(name)
        text, area = f"⚠ {flag.label}" if flag else self._inputs.facts(name), option.rect.adjusted(0, 0, -TIGHT, 0)
        left = QStyleOptionViewItem(option)
        left.rect = area.adjusted(0, 0, -option.fontMetrics.horizontalAdvance(text) - GAP, 0)
        super().paint(painter, left, index)
        painter.setPen(self._appearance.theme.colour("validation" if flag else "muted"))
        painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)


class TickList(QListView):
    """A click anywhere on a row ticks it."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.model().setData(index, None)


class InputPicker(QWidget):
    def __init__(self, document: Document, appearance: Appearance, flags: InputFlags) -> None:
        super().__init__()
        self.inputs = _Inputs(document, flags, self)
        tip = "Type part of a name to list only those columns. Enter ticks the first."
        self.search = search_box("Find a column", tip)
        tip = "Tick every listed column, but for those with a warning, and a survey's records of how it was filled in."
        self.all_button = button("All", tip, self.inputs.tick_all)
        tip = "Untick every listed column, to start again."
        self.none_button = button("None", tip, lambda: self.inputs.tick(self.inputs.names, False))
        tip = "Tick each column to predict from. Validation shows whether it helps."
        self.list = described(TickList(uniformItemSizes=True), "Inputs", tip)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # a survey's questions often differ only at the end
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setModel(self.inputs)
        self.list.setItemDelegate(_Rows(self.inputs, appearance))
        self.total = Line(muted=True)
        column(row(self.search, self.all_button, self.none_button, spacing=TIGHT), self.list, self.total, holder=self)
        for signal in (self.search.textChanged, document.paced, flags.changed, self.inputs.cleared):
            signal.connect(self._refresh)
        document.loaded.connect(self.search.clear)

    def showEvent(self, event: QShowEvent) -> None:
        self.inputs.forget_clearing()
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that the search box has no use for go to the list."""
        searching = self.search.hasFocus() and self.inputs.names
        if searching and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.inputs.tick(self.inputs.names[:1], True)
            self.search.selectAll()
        elif searching and event.key() == Qt.Key.Key_Down:
            self.list.setFocus()
            self.list.setCurrentIndex(self.inputs.index(0))
        else:
            event.ignore()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        project = self.inputs.document.project
        offered = len(project.table.columns) - 1
        self.inputs.refresh(self.search.text())
        if (height := self.list.sizeHintForRow(0)) > 0:
            self.list.setFixedHeight(min(offered, _VISIBLE_ROWS) * height)
        listed = f"; {len(self.inputs.names):,} listed" * bool(self.search.text())
        count = self.inputs.ticked_count
        self.total.setText(
            f"{count:,} of {counted(offered, 'column')} ticked{listed}" if count else "Tick at least one."
        )
        self.list.viewport().update()
