"""The table of rows: sorting, searching, and a selection that is shared with the plot."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from engine.analysis.seal.row_roles import RowRoles
from engine.base.arrays import Ints
from engine.base.progress import Progress, pulsing
from engine.data.phrases import cell_text

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import described, quietly
from ...widgets.layouts import column
from ...widgets.messages import Floating, Message
from ...widgets.theme import Appearance
from ..fit.flags import InputFlags
from .grid import Grid
from .header import ColumnHeadings
from .model import RowModel

_MOST_RANGES = 200  # Qt's selection is slow with more, so the model's shading alone shows them
_SIZED_COLUMNS = 100
_USUAL_LINES, _WIDEST_LINES = 9, 14  # a column's width, in line heights


class RowTable(QWidget):
    menu_requested = Signal(object)
    column_chosen = Signal(str)
    listed = Signal()  # the rows on show have changed

    def __init__(self, document: Document, appearance: Appearance, flags: InputFlags) -> None:
        super().__init__()
        self.document = document
        self.runner = Runner(self)
        self.rows = RowModel(document, appearance, self)
        self._sorted_by: tuple[int, bool] | None = None  # a section, and whether descending
        self._wanted = ""
        self._syncing = False
        tip = "Type or paste as in a spreadsheet; right-click to exclude or delete rows. Your file is never changed."
        self.view = view = described(Grid(self.rows), "Rows", tip)
        self.headings = ColumnHeadings(self.rows, flags)
        view.setHorizontalHeader(self.headings)
        view.setModel(self.rows)
        view.setFrameShape(QTableView.Shape.NoFrame)
        view.setCornerButtonEnabled(False)
        view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.setTabKeyNavigation(False)
        view.setWordWrap(False)
        view.setMinimumHeight(96)
        view.setSizePolicy(view.sizePolicy().horizontalPolicy(), view.sizePolicy().Policy.Ignored)
        side, top = view.verticalHeader(), view.horizontalHeader()
        side.setMinimumSectionSize(1)
        side.setDefaultSectionSize(self.fontMetrics().height() + 5)
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        top.setDefaultSectionSize(_USUAL_LINES * self.fontMetrics().height())
        top.setSortIndicatorShown(True)
        top.setSortIndicatorClearable(True)
        top.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        top.sectionPressed.disconnect()  # a click on a heading sorts, and selects nothing
        for header in (side, top):
            # Given the real selection, a header asks every cell of a selected column whether it is selectable.
            header.setSelectionModel(QItemSelectionModel(self.rows, self))
        self.problem = Message(appearance)
        column(view, holder=self)
        Floating(self, self.problem)
        top.sectionPressed.connect(self._choose_section)
        view.selectionModel().currentColumnChanged.connect(self._cursor_moved)
        top.sortIndicatorChanged.connect(self._sort_chosen)
        view.selectionModel().selectionChanged.connect(self._selected_here)
        self.rows.refused.connect(self.problem.say)
        document.selection_changed.connect(self.show_selection)
        document.paced.connect(self._refresh)
        self._refresh()

    def sort_by_current_column(self) -> None:
        """Ascending, then descending, then in the file's order."""
        top, section = self.view.horizontalHeader(), max(self.view.currentIndex().column(), 0)
        again = top.sortIndicatorSection() == section
        descending = again and top.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        top.setSortIndicator(-1 if again and not descending else section, order)

    def search(self, text: str) -> None:
        """A column's name goes to that column. Other text lists only the rows that hold it."""
        if column := self.rows.project.table.find(text.strip()):
            self.go_to(column.name)
        self._wanted = "" if column else text.strip()
        self.rows.is_searched = bool(self._wanted)
        self._sort()

    def go_to(self, name: str) -> None:
        self.view.updateGeometries()
        self.view.horizontalScrollBar().setValue(self.headings.sectionPosition(self.rows.names.index(name) + 1))
        self.column_chosen.emit(name)

    def start_a_row(self) -> None:
        """Put the cursor in the blank row at the end."""
        self.view.setFocus(Qt.FocusReason.OtherFocusReason)
        self.view.setCurrentIndex(self.rows.index(len(self.rows.order), 1))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.view.state() == QTableView.State.EditingState or self.rows.is_blank(self.view.currentIndex()):
            self.view.scrollTo(self.view.currentIndex())

    def _refresh(self) -> None:
        old, names, cursor = self.rows.roles, self.rows.names, self._cursor()
        if reset := self.rows.refresh():
            self._restore_cursor(*cursor, follow=old.project.source == self.rows.project.source)
        if len(self.rows.names) != len(names) or old.project.source != self.rows.project.source:
            self.problem.clear()
            self._size_columns()
            self._sorted_by = None
            with quietly(top := self.view.horizontalHeader()):
                top.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._sort()
        elif self.rows.names != names:
            self._size_columns()
        elif reset and (self.runner.busy or old.project.deleted != self.rows.project.deleted):
            self._sort()  # but an added row stays last, where it is being typed
        elif (self._sorted_by or self._wanted) and not self.rows.roles.seals_like(old):
            self._sort()  # a sealed row's place in a sorted column would give its value away
        if self.document.history.gesture is None:
            self.view.viewport().update()
            self.headings.repaint_all()
        elif len(self.document.selection) == 1:  # a dragged point; the whole table would cost the drag a frame
            self.view.viewport().update(self.view.visualRegionForSelection(self.view.selectionModel().selection()))

    def _size_columns(self) -> None:
        metrics, model = self.fontMetrics(), self.rows
        self.view.setColumnWidth(0, metrics.horizontalAdvance("Filtered out") + 16)
        for section in range(1, min(len(model.names) + 1, _SIZED_COLUMNS)):
            shown = model.column_at(section)
            cells = [cell_text(shown, value) for value in shown.values[:40]]
            widest = max(map(metrics.horizontalAdvance, [*cells, shown.title + " ▴▴▴"]))
            line = metrics.height()
            self.view.setColumnWidth(section, min(max(widest + line, _USUAL_LINES * line), _WIDEST_LINES * line))

    def _cursor_moved(self, current: QModelIndex) -> None:
        self._choose_section(current.column())

    def _choose_section(self, section: int) -> None:
        if 0 < section <= len(self.rows.names):
            self.column_chosen.emit(self.rows.names[section - 1])

    def _sort_chosen(self, section: int, order: Qt.SortOrder) -> None:
        self._sorted_by = (
            None if not 0 <= section <= len(self.rows.names) else (section, order == Qt.SortOrder.DescendingOrder)
        )
        self._sort(follow=False)

    def _sort(self, follow: bool = True) -> None:
        """The cursor can `follow` its row, or keep its place."""
        reorder = partial(self._reorder, follow)
        self.runner.cancel()
        project = self.rows.project
        if self._sorted_by or self._wanted:
            work = partial(_listed, self.rows.roles, self._sorted_by, self._wanted)
            self.runner.submit(work, reorder, lambda problem: self.problem.say(str(problem)))
            return
        every = project.deleted.others(project.table.row_count)
        if self.rows.rowCount() == len(every) or not np.array_equal(
            self.rows.order, every
        ):  # a search hid the blank row
            reorder(every)

    def _reorder(self, follow: bool, order: Ints) -> None:
        cursor = self._cursor()
        self.rows.reorder(order)
        self._restore_cursor(*cursor, follow)
        self.listed.emit()

    def _cursor(self) -> tuple[int, int, int]:
        """Its table row, position and section, each -1 if there is no cursor."""
        index = self.view.currentIndex()
        return (
            int(self.rows.order[index.row()]) if 0 <= index.row() < len(self.rows.order) else -1,
            index.row(),
            index.column(),
        )

    def _restore_cursor(self, row: int, position: int, section: int, follow: bool) -> None:
        if follow and len(found := np.flatnonzero(self.rows.order == row)):
            position = int(found[0])
        index = self.rows.index(min(position, self.rows.rowCount() - 1), min(section, self.rows.columnCount() - 1))
        self.view.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.show_selection(scroll=False)

    def _selected_here(self) -> None:
        if not self._syncing:
            self._syncing, self.rows.shades_rows = True, False
            self.document.select(self._selected_rows())
            self._syncing = False

    def _selected_rows(self) -> Ints:
        """Those with any cell selected."""
        ranges = self.view.selectionModel().selection().toList()
        spans = [self.rows.order[span.top() : span.bottom() + 1] for span in ranges]
        chosen = np.zeros(self.rows.project.table.row_count, bool)
        chosen[np.concatenate([np.empty(0, int), *spans])] = True
        return np.flatnonzero(chosen)

    def show_selection(self, scroll: bool = True) -> None:
        self.view.viewport().update()
        if self._syncing or (not scroll and np.array_equal(self._selected_rows(), self.document.selection)):
            return
        selection, last = QItemSelection(), self.rows.columnCount() - 1
        if len(self.document.selection):
            chosen = np.isin(self.rows.order, self.document.selection, kind="table")
            spans = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
            self.rows.shades_rows = len(spans) > _MOST_RANGES
            for start, end in () if self.rows.shades_rows else spans.tolist():
                selection.select(self.rows.index(start, 0), self.rows.index(end - 1, last))
            if scroll and len(spans):
                self.view.scrollTo(self.rows.index(int(spans[0, 0]), max(self.view.columnAt(0), 0)))
        self._syncing = True
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False


def _listed(roles: RowRoles, sorted_by: tuple[int, bool] | None, wanted: str, progress: Progress) -> Ints:
    with pulsing(progress):
        if sorted_by is None:
            return roles.rows_holding(wanted)
        section, descending = sorted_by
        rows = roles.sorted_rows(roles.project.table.columns[section - 1].name if section else None, descending)
        return rows[np.isin(rows, roles.rows_holding(wanted), kind="table")] if wanted else rows
