"""The project's rows, as a table that can be edited. Sealed test rows show no values."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from engine.analysis.column_shape import ColumnShape, shape_of
from engine.analysis.seal.row_roles import RowRoles
from engine.base.arrays import Ints
from engine.base.problems import InputError
from engine.data.phrases import cell_text
from engine.data.table import Column
from engine.io.export.clipboard import Block, copied
from engine.io.typed_cells import Cells, takes_headings, with_typed
from engine.project.project import Project
from engine.project.sheet import filled, is_typed, with_blank_rows, with_block

from ...state.document import Document
from ...widgets.texts import tooltip
from ...widgets.theme import GLYPHS, Appearance

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_SEALED = "sealed"
_FEWEST_TYPED_ROWS = 40  # so that a new sheet looks like one
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RowModel(QAbstractTableModel):
    """Column 0 is each row's role, and the table's columns follow. `order` holds the table row at each position.

    After the last row comes a blank one, and in a typed sheet a blank column too. Typing there adds it to the table.
    """

    refused = Signal(str)  # empty once a cell is accepted

    def __init__(self, document: Document, appearance: Appearance, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.appearance = document, appearance
        self.project = document.project
        self.roles = RowRoles(self.project, None)
        self.order: Ints = np.empty(0, int)
        self.names: list[str] = []
        self.shades_rows = False  # whole selected rows, and not only their roles
        self.is_searched = False  # then there is no blank row
        self._counts = 0, 1  # rows and columns, as the view has been told
        self._inputs: frozenset[str] = frozenset()
        self._shapes: WeakKeyDictionary[Column, ColumnShape] = WeakKeyDictionary()

    def refresh(self) -> bool:
        """Rows keep their places, as in a spreadsheet, and new ones come last. Returns whether it was reset."""
        old, project, analysis = self.project, self.document.project, self.document.analysis
        other_data = project.source != old.source or not self.names
        other_rows = other_data or project.table.row_count != old.table.row_count or project.deleted != old.deleted
        other_columns = other_data or len(project.table.columns) != len(self.names)
        # Growing disturbs no selection and no open editor.
        grows = not other_data and project.deleted == old.deleted and project.table.row_count >= old.table.row_count
        resets = (other_rows or other_columns) and not (grows and len(project.table.columns) >= len(self.names))
        if resets:
            self.beginResetModel()
        roles = RowRoles(project, analysis, self.document.problem is None)
        if other_rows or not roles.seals_like(self.roles):
            self._shapes.clear()
        self.project, self.roles, self.names = project, roles, list(project.table.by_name)
        self._inputs = frozenset(project.inputs)
        if other_rows:
            self.order = _in_place(self.order[:0] if other_data else self.order, project)
        rows, columns = self._wanted_counts()
        if resets:
            self._counts = rows, columns
            self.endResetModel()
        if rows > self._counts[0]:
            self.beginInsertRows(_ROOT, self._counts[0], rows - 1)
            self._counts = rows, self._counts[1]
            self.endInsertRows()
        if columns > self._counts[1]:
            self.beginInsertColumns(_ROOT, self._counts[1], columns - 1)
            self._counts = self._counts[0], columns
            self.endInsertColumns()
        return other_rows or other_columns

    def reorder(self, order: Ints) -> None:
        self.beginResetModel()
        self.order = order
        self._counts = self._wanted_counts()
        self.endResetModel()

    def _wanted_counts(self) -> tuple[int, int]:
        rows, columns = len(self.order) + (not self.is_searched), 1 + len(self.names)
        if is_typed(self.project) and not self.is_searched:
            return max(rows + 10, _FEWEST_TYPED_ROWS), columns + 1
        return rows, columns

    def is_blank(self, index: Index) -> bool:
        return index.row() >= len(self.order) or index.column() > len(self.names)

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
        if name in (self.project.y_error, self.project.x_error):
            return "error bar"
        return "input" if name in self._inputs else "split" * (name == self.project.validation.column)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._counts[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self._counts[1]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Vertical:
            beyond = section - len(self.order)
            return str((self.order[section] if beyond < 0 else self.project.table.row_count + beyond) + 1)
        if section > len(self.names):
            return "" if role == Role.DisplayRole else "Type here to add a column."
        title = self.column_at(section).title if 0 < section <= len(self.names) else "Role"
        if role == Role.ToolTipRole and 0 < section <= len(self.names):
            title = self.column_at(section).described
        return title if role == Role.DisplayRole else tooltip(f"{title}: click to sort by it, and to see its settings.")

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not (index.isValid() and index.column()):
            return _READ_ONLY
        is_sealed = index.row() < len(self.order) and self.roles.sealed(int(self.order[index.row()]))
        is_computed = index.column() <= len(self.names) and self.column_at(index.column()).formula
        return _READ_ONLY if is_sealed or is_computed else _EDITABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.is_blank(index):
            return "" if role in (Role.DisplayRole, Role.EditRole) else None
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
        if role == Role.BackgroundRole and (self.shades_rows or not section) and self.document.is_selected(row):
            return self.appearance.theme.colour("training", 0.25)
        if role == Role.BackgroundRole and section and self._remark(row, section):
            return self.appearance.theme.colour("validation", 0.22)
        return (
            _RIGHT if role == Role.TextAlignmentRole and section and self.column_at(section).kind == "number" else None
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        return self.type_in(index.row(), index.column(), [[str(value)]])

    def type_in(self, position: int, section: int, cells: Cells, step: str = "edit cell") -> bool:
        """A block of text, from this cell rightwards and down. Returns whether it was accepted."""
        shown = self.data(self.index(position, section), Role.EditRole)
        if len(cells) == len(cells[0]) == 1 and cells[0][0].strip() == shown:
            return True
        rows = self.order[position : position + len(cells)]
        step = "name column" if takes_headings(self.project, section - 1, cells) else step
        return self._apply(rows, step, lambda project: with_typed(project, rows, section - 1, cells))

    def clear(self, positions: range, sections: range) -> None:
        rows, columns = self.order[positions.start : positions.stop], self._stored(sections)
        gaps = [(column, np.full(len(rows), np.nan)) for column in columns]
        if len(rows) and columns:
            self._apply(rows, "clear cells", lambda project: with_block(project, rows, gaps))

    def fill(self, positions: range, sections: range) -> None:
        """Down from the top of the block or, for a single row, from the one above."""
        start = positions.start - (len(positions) == 1)
        rows, more = self.order[max(start, 0) : positions.stop], max(positions.stop - len(self.order), 0)

        def done(project: Project) -> Project:
            every, project = np.append(rows, np.arange(more) + project.table.row_count), with_blank_rows(project, more)
            columns = [project.table.column(column.name) for column in self._stored(sections)]
            return with_block(
                project, every, [(own, filled(own.values[every], own.kind != "category")) for own in columns]
            )

        if start >= 0 and len(rows):
            self._apply(rows, "fill down", done)

    def copied(self, positions: range, sections: range) -> str | None:
        """Without any sealed row."""
        rows = [row for row in self.order[positions.start : positions.stop].tolist() if not self.roles.sealed(row)]
        columns = self.project.table.columns[sections.start - 1 : sections.stop - 1]
        try:
            return copied([Block(columns, rows, headed=False)]).text
        except InputError as error:
            self.refused.emit(str(error))
            return None

    def _stored(self, sections: range) -> list[Column]:
        return [own for own in self.project.table.columns[sections.start - 1 : sections.stop - 1] if not own.formula]

    def _apply(self, rows: Ints, step: str, change: Callable[[Project], Project]) -> bool:
        project = self.document.project
        if project.source != self.project.source:
            return False
        try:
            if any(map(self.roles.sealed, rows.tolist())):
                raise InputError("Those cells include a sealed test row, which cannot be changed. Leave it out.")
            edited = change(project)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        self.refused.emit("")
        self.document.edit(edited, step)
        return True

    def _remark(self, row: int, section: int) -> str:
        """What the user did to this cell or, in the first column, to its row."""
        changes = self.project.changes
        if section == 0:
            return changes.reason_for(row)
        if row in changes.added:
            return "" if is_typed(self.project) else "This row was added by hand."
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
