"""The project's rows, as a table that can be edited. Sealed test rows show no values."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from engine.analysis.column_shape import ColumnShape, shape_of
from engine.analysis.seal.row_roles import RowRoles
from engine.base.arrays import Ints
from engine.base.problems import InputError
from engine.data.table import Column
from engine.io.read.cells import parse_cell
from engine.project import edits
from engine.project.project import Project

from ...state.document import Document
from ...widgets.texts import cell_text, tooltip
from ...widgets.theme import GLYPHS, Appearance

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_SEALED = "sealed"
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RowModel(QAbstractTableModel):
    """Column 0 is each row's role, and the table's columns follow. `order` holds the table row at each position."""

    refused = Signal(str)  # empty once a cell is accepted

    def __init__(self, document: Document, appearance: Appearance, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.appearance = document, appearance
        self.project = document.project
        self.roles = RowRoles(self.project, None)
        self.order: Ints = np.empty(0, int)
        self.names: list[str] = []
        self._inputs: frozenset[str] = frozenset()
        self._shapes: WeakKeyDictionary[Column, ColumnShape] = WeakKeyDictionary()

    def refresh(self) -> bool:
        """Rows keep their places, as in a spreadsheet, and new ones come last. Returns whether it was reset."""
        old, project, analysis = self.project, self.document.project, self.document.analysis
        other_data = project.source != old.source or not self.names
        other_rows = other_data or project.table.row_count != old.table.row_count or project.deleted != old.deleted
        other_columns = other_data or len(project.table.columns) != len(self.names)
        if other_rows or other_columns:
            self.beginResetModel()
        roles = RowRoles(project, analysis, self.document.problem is None)
        if other_rows or not roles.seals_like(self.roles):
            self._shapes.clear()
        self.project, self.roles, self.names = project, roles, list(project.table.by_name)
        self._inputs = frozenset(project.inputs)
        if other_rows:
            self.order = _in_place(self.order[:0] if other_data else self.order, project)
        if other_rows or other_columns:
            self.endResetModel()
        return other_rows or other_columns

    def reorder(self, order: Ints) -> None:
        self.beginResetModel()
        self.order = order
        self.endResetModel()

    def column_at(self, section: int) -> Column:
        return self.project.table.column(self.names[section - 1])

    def shape_of(self, column: Column) -> ColumnShape:
        """Worked out only for the columns in view."""
        if column not in self._shapes:
            self._shapes[column] = shape_of(column, self.roles.shown_rows)
        return self._shapes[column]

    def role_of(self, name: str) -> str:
        if name == self.project.target:
            return "y"
        return "input" if name in self._inputs else "split" * (name == self.project.validation.column)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 1 + len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.order[section] + 1) if section < len(self.order) else None
        title = self.column_at(section).title if 0 < section <= len(self.names) else "Role"
        if role == Role.ToolTipRole and 0 < section <= len(self.names):
            title = self.column_at(section).described
        return title if role == Role.DisplayRole else tooltip(f"{title}: click to sort by it, and to see its settings.")

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and index.column() and not self.roles.sealed(int(self.order[index.row()]))
        return _EDITABLE if editable and not self.column_at(index.column()).formula else _READ_ONLY

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, section = int(self.order[index.row()]), index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return self._text(row, section, exact=role == Role.EditRole)
        if role == Role.ForegroundRole:
            kind = self.roles.of(row)[0]
            if section == 0 and kind in GLYPHS:
                return self.appearance.theme.colour(kind)
            return self.appearance.theme.colour("muted") if kind not in GLYPHS or self.roles.sealed(row) else None
        if role == Role.ToolTipRole:
            return tooltip(remark) if (remark := self._remark(row, section)) else None
        if role == Role.BackgroundRole and self.document.is_selected(row):
            return self.appearance.theme.colour("training", 0.25)
        if role == Role.BackgroundRole and section and self._remark(row, section):
            return self.appearance.theme.colour("validation", 0.22)
        return (
            _RIGHT if role == Role.TextAlignmentRole and section and self.column_at(section).kind == "number" else None
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column, text = int(self.order[index.row()]), self.column_at(index.column()), str(value).strip()
        project = self.document.project
        if project.source != self.project.source or self.roles.sealed(row) or text == column.text(column.values[row]):
            return False
        try:
            edited = edits.with_cells(project, row, {column.name: parse_cell(column, text)})
        except InputError as error:
            if column.kind != "category":
                self.refused.emit(f"Row {row + 1:,} is unchanged. {error}")
                return False
            edited = edits.with_new_level(project, row, column.name, text)
        self.refused.emit("")
        self.document.edit(edited, "edit cell")
        return True

    def _remark(self, row: int, section: int) -> str:
        """What the user did to this cell or, in the first column, to its row."""
        changes = self.project.changes
        if section == 0:
            return changes.reason_for(row)
        if row in changes.added:
            return "This row was added by hand."
        edit = None if self.roles.sealed(row) else changes.edit_of(row, self.names[section - 1])
        return f"Edited by hand. It was {edit.was or 'a gap'}." if edit else ""

    def _text(self, row: int, section: int, exact: bool) -> str:
        if section == 0:
            kind, title = self.roles.of(row)
            return f"{GLYPHS[kind]} {title}" if kind in GLYPHS else title
        if self.roles.sealed(row):
            return _SEALED
        column = self.column_at(section)
        return column.text(column.values[row]) if exact else cell_text(column, column.values[row])


def _in_place(order: Ints, project: Project) -> Ints:
    """The project's undeleted rows: those of `order` as they stand, then the rest."""
    unplaced = np.ones(project.table.row_count, bool)
    unplaced[project.deleted.array] = False
    order = order[order < len(unplaced)]
    staying = order[unplaced[order]]
    unplaced[staying] = False
    return np.concatenate([staying, np.flatnonzero(unplaced)])
