"""The sheet's tall headings: each column's name, kind, role, histogram and gaps."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView

from engine.analysis.column_shape import ColumnShape

from ...widgets.theme import TIGHT
from ..fit.flags import InputFlags
from .model import RowModel

_TEXT_LINES, _BAR_LINES = 4, 1.6


class ColumnHeadings(QHeaderView):
    def __init__(self, rows: RowModel, flags: InputFlags) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._rows, self._flags = rows, flags
        self.marked = ""  # the column whose settings are on show
        self.setSectionsClickable(True)
        flags.changed.connect(self.repaint_all)

    def repaint_all(self) -> None:
        self.viewport().update()

    def sizeHint(self) -> QSize:
        return QSize(0, round((_TEXT_LINES + _BAR_LINES) * self.fontMetrics().height()) + 4 * TIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        rows, theme, line = self._rows, self._rows.appearance.theme, self.fontMetrics().height()
        column = rows.column_at(section) if 0 < section <= len(rows.names) else None
        painter.fillRect(rect, theme.colour("tint" if column and column.name == self.marked else "panel"))
        painter.setPen(theme.colour("edge"))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        area = rect.adjusted(2 * TIGHT, TIGHT, -2 * TIGHT, -TIGHT)

        def write(text: str, top: float, role: str, bold: bool = False) -> None:
            font = self.font()
            font.setBold(bold)
            painter.setFont(font)
            painter.setPen(theme.colour(role))
            shortened = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
            painter.drawText(QRectF(area.left(), top, area.width(), line), Qt.TextFlag.TextSingleLine, shortened)

        ascending = self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        arrow = (" ▴" if ascending else " ▾") * (self.sortIndicatorSection() == section)
        write((column.title if column else "" if section else "Role") + arrow, area.top(), "text", bold=True)
        if column is None:
            return
        role, shape, flag = rows.role_of(column.name), rows.shape_of(column), self._flags.by_name.get(column.name)
        write(" · ".join(filter(None, [column.kind, role])), area.top() + line, "accent" if role else "muted")
        bars = QRectF(area.left(), area.top() + 2 * line + TIGHT, area.width(), _BAR_LINES * line)
        self._paint_bars(painter, bars, shape, "accent" if role else "faint")
        write(shape.spread, bars.bottom() + TIGHT, "muted")
        remarks = [f"⚠ {flag.label}"] if flag else []
        remarks += [shape.gap_text] * bool(shape.gaps or not flag)
        write(", ".join(remarks), bars.bottom() + TIGHT + line, "validation" if flag or shape.gaps else "muted")

    def _paint_bars(self, painter: QPainter, area: QRectF, shape: ColumnShape, role: str) -> None:
        width = area.width() / max(len(shape.bars), 4)
        for position, share in enumerate(shape.bars.tolist()):
            height = max(share * area.height(), share > 0)
            bar = QRectF(area.left() + position * width, area.bottom() - height, max(width - 1, 1), height)
            painter.fillRect(bar, self._rows.appearance.theme.colour(role))
