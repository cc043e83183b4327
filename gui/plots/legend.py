"""A legend in a strip above the plot, where it hides no data."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from ..widgets.theme import Theme
from .points import Marker

_SWATCH, _GAP, _LONGEST_TEXT = 22, 14, 300


@dataclass(frozen=True)
class Key:
    """`look` is "line", "dashed", "thin", "band", "marker" (the role's own shape) or a marker shape."""

    text: str
    role: str
    look: str = "marker"


class Legend(pg.GraphicsWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: tuple[Key, ...] = ()
        self._theme = Theme()
        self._placed: list[tuple[Key, str, QRectF]] = []

    def show_keys(self, keys: Sequence[Key], theme: Theme) -> bool:
        """Returns whether it needs repainting. The scene's own update would come a frame late."""
        if changed := (tuple(keys), theme) != (self.keys, self._theme):
            self.keys, self._theme = tuple(keys), theme
            self._place()
        return changed

    def resizeEvent(self, event: object) -> None:
        self._place()

    def _place(self) -> None:
        metrics, scale = QFontMetricsF(self._theme.font()), self._theme.scale
        line, corner = metrics.height() * 1.25, QPointF()
        self._placed = []
        for key in self.keys:
            text = metrics.elidedText(key.text, Qt.TextElideMode.ElideMiddle, _LONGEST_TEXT * scale)
            width = (_SWATCH + 4) * scale + metrics.horizontalAdvance(text)
            if corner.x() and corner.x() + width > self.width():
                corner = QPointF(0, corner.y() + line)
            self._placed.append((key, text, QRectF(corner.x(), corner.y(), width + 2, line)))
            corner += QPointF(width + _GAP * scale, 0)
        height = corner.y() + line + 2
        if height != self.maximumHeight():
            self.setMinimumHeight(height)
            self.setMaximumHeight(height)

    def paint(self, painter: QPainter, *_: object) -> None:
        theme, swatch = self._theme, _SWATCH * self._theme.scale
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font())
        for key, text, area in self._placed:
            left, middle = area.left(), area.center().y()
            if key.look == "band":
                painter.fillRect(QRectF(left, middle - swatch / 4, swatch, swatch / 2), theme.colour(key.role, 0.25))
            elif key.look in ("line", "dashed", "thin"):
                painter.setPen(theme.pen(key.role, 1 if key.look == "thin" else 2.2, dashed=key.look == "dashed"))
                painter.drawLine(QPointF(left, middle), QPointF(left + swatch, middle))
            else:
                marker = Marker(key.role, 10, None if key.look == "marker" else key.look)
                marker.draw(painter, [[left + swatch * 0.65, middle]], theme)
            painter.setPen(theme.colour("text"))
            painter.drawText(area.adjusted(swatch + 4 * theme.scale, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
