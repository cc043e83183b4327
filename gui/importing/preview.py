"""The first rows of a table as they were read, with each column's kind in its heading."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QFontMetrics

from engine.data.table import Table
from gui.widgets.texts import tooltip

from .options_form import KINDS

PREVIEW_ROWS = 1000
WIDEST_COLUMN = 260
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class PreviewModel(QAbstractTableModel):
    def __init__(self, metrics: QFontMetrics, parent: QObject) -> None:
        super().__init__(parent)
        self._metrics, self._table = metrics, Table(())

    def show_table(self, table: Table) -> None:
        self.beginResetModel()
        self._table = table
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else min(self._table.row_count, PREVIEW_ROWS)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        column = self._table.columns[index.column()]
        if role == Role.DisplayRole:
            return column.text(column.values[index.row()]) or "—"
        if role == Role.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if column.kind == "number" else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = self._table.columns[section]
        if role == Role.ToolTipRole:
            return tooltip(column.described)
        if role != Role.DisplayRole:
            return None
        # The header's own eliding would cut off the second line. It needs room for margins and a bold font.
        name = self._metrics.elidedText(column.name, Qt.TextElideMode.ElideRight, int(0.8 * WIDEST_COLUMN))
        return f"{name}\n{KINDS[column.kind].lower()}"
