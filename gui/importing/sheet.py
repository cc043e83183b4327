"""The file's cells as they lie, with the chosen table marked. A click picks another table, and a drag any range."""

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPalette
from PySide6.QtWidgets import QTableView

from engine.io.read.ranges import CellRange, column_letters
from engine.io.read.sheet_map import Role as Part
from engine.io.read.sheet_map import SheetMap

from .preview import ROOT, Index, Role

_WORDS = {Part.PREAMBLE: "above the table", Part.HEADER: "header", Part.SUMMARY: "summary", Part.NOTE: "note"}
_ROWS_IN_VIEW = 12


class SheetModel(QAbstractTableModel):
    def __init__(self, palette: QPalette, parent: QObject) -> None:
        super().__init__(parent)
        self.map, self._palette = SheetMap(), palette

    def show_map(self, sheet_map: SheetMap) -> None:
        self.beginResetModel()
        self.map = sheet_map
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.map.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() or not self.map.rows else len(self.map.rows[0].cells)

    def other_at(self, row: int, column: int) -> CellRange | None:
        return next((each for each in self.map.others if each.holds(row, column)), None)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column, chosen = self.map.rows[index.row()], index.column(), self.map.chosen
        read = row.role in (Part.HEADER, Part.DATA) and chosen is not None and chosen.holds(row.index, column)
        other = not read and self.other_at(row.index, column)
        if role == Role.DisplayRole:
            return row.cells[column]
        if role == Role.BackgroundRole and (read or other):
            colour = QColor(self._palette.color(QPalette.ColorRole.Highlight if read else QPalette.ColorRole.Text))
            colour.setAlpha(20 if other else 90 if row.role == Part.HEADER else 36)
            return colour
        if role == Role.ForegroundRole and not read:
            return self._palette.color(QPalette.ColorRole.PlaceholderText)
        if role == Role.FontRole and read and row.role == Part.HEADER:
            font = QFont()
            font.setBold(True)
            return font
        return f"Click to read the table in {other}." if role == Role.ToolTipRole and other else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return column_letters(section)
        row = self.map.rows[section]
        starts = any(each.top == row.index for each in self.map.others)
        return f"{row.index + 1}  {_WORDS.get(row.role, 'another table' * starts)}".strip()


class SheetView(QTableView):
    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cells = SheetModel(self.palette(), self)
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)

    def show_chosen(self) -> None:
        """Scroll to a table that starts far down, with a few of the rows above it."""
        chosen = self.cells.map.chosen
        above = sum(row.index < chosen.top for row in self.cells.map.rows) if chosen else 0
        if above > _ROWS_IN_VIEW:
            self.scrollTo(self.cells.index(above - 3, 0), QTableView.ScrollHint.PositionAtTop)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._pick(self.selectionModel().selection())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._pick(self.selectionModel().selection())
        else:
            super().keyPressEvent(event)

    def _pick(self, selection: QItemSelection) -> None:
        if selection.isEmpty():
            return
        cells, rows = selection.at(0), self.cells.map.rows
        top, bottom = rows[cells.top()].index, rows[cells.bottom()].index
        dragged = CellRange(top, cells.left(), bottom, cells.right())
        if area := dragged if bottom > top else self.cells.other_at(top, cells.left()):
            self.picked.emit(str(area))
