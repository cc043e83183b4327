"""What can be done to rows, from the menus, the table and the plot alike."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from engine.project import edits

from ...state.document import Document
from ...widgets.controls import action

if TYPE_CHECKING:
    from .table import RowTable


class RowMenu(QMenu):
    def __init__(self, document: Document, show_table: Callable[[], "RowTable"], parent: QWidget) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self.document, self._show_table = document, show_table
        self.add = action(self, "&Add a Row", "Type in a new training row.", "Ctrl+Shift+A", self._add)
        tip = "Leave the selected rows out of the fit, but keep them in the table."
        self.exclude = action(self, "E&xclude Rows", tip, "Ctrl+Shift+X", lambda: self._exclude(True))
        tip = "Use the selected rows again. With none selected, bring back every excluded row."
        self.restore = action(self, "&Bring Rows Back", tip, "Ctrl+Shift+B", lambda: self._exclude(False))
        tip = "Remove the selected rows. Undo restores them."
        self.delete = action(self, "&Delete Rows", tip, "Del; Backspace", self._delete)
        tip = "Sort the table by the column that its cursor is in: up, down, then as it was."
        self.sort = action(self, "S&ort by This Column", tip, "Ctrl+Shift+O", self._sort)
        self.document.selection_changed.connect(self._refresh)
        self.document.paced.connect(self._refresh)
        self._refresh()

    def offer(self, position: QPoint) -> None:
        self.popup(position)

    def _refresh(self) -> None:
        selected = bool(len(self.document.selection))
        self.exclude.setEnabled(selected)
        self.delete.setEnabled(selected)
        self.restore.setEnabled(bool(self.document.project.excluded))

    def _sort(self) -> None:
        self._show_table().sort_by_current_column()

    def _add(self) -> None:
        table = self._show_table()
        self.document.edit(edits.with_added_row(self.document.project, {}), "add row")
        table.edit_row(self.document.project.table.row_count - 1)

    def _exclude(self, excluded: bool) -> None:
        project = self.document.project
        rows = self.document.selection if len(self.document.selection) else project.excluded
        self.document.edit(
            edits.with_excluded(project, rows, excluded), "exclude rows" if excluded else "bring rows back"
        )
        self.document.select(np.empty(0, int))

    def _delete(self) -> None:
        self.document.edit(edits.with_deleted(self.document.project, self.document.selection), "delete rows")
