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
    from .page import DataPage


class RowMenu(QMenu):
    def __init__(self, document: Document, show_page: Callable[[], "DataPage"], parent: QWidget) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self.document, self._show_page = document, show_page
        self.add = action(self, "&Add a Row", "Type in a new training row.", "Ctrl+Shift+A", self._add)
        tip = "Copy the top selected cell down, or continue a series such as 1, 2 or 1, 10, 100. In the sheet, Ctrl+D."
        self.fill = action(self, "Fill Down", tip, "", lambda: show_page().table.view.fill())
        tip = "Go to the selected rows on the Data page."
        self.locate = action(
            self, "Show in the S&heet", tip, "Ctrl+Shift+F", lambda: show_page().table.show_selection()
        )
        tip = "Leave the selected rows out of the fit, and say why. They stay in the table."
        self.exclude = action(self, "E&xclude Rows…", tip, "Ctrl+Shift+X", lambda: show_page().exclude_button.click())
        tip = "Use the selected rows again. With none selected, bring back every excluded row."
        self.restore = action(self, "&Bring Rows Back", tip, "Ctrl+Shift+B", self._restore)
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
        for entry in (self.locate, self.exclude, self.delete):
            entry.setEnabled(selected)
        self.restore.setEnabled(bool(self.document.project.excluded))

    def _sort(self) -> None:
        self._show_page().table.sort_by_current_column()

    def _add(self) -> None:
        self._show_page().start_a_row()

    def _restore(self) -> None:
        project = self.document.project
        rows = self.document.selection if len(self.document.selection) else project.excluded
        self.document.edit(edits.with_excluded(project, rows, False), "bring rows back")
        self.document.select(np.empty(0, int))

    def _delete(self) -> None:
        self.document.edit(edits.with_deleted(self.document.project, self.document.selection), "delete rows")
