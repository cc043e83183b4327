"""A legend in a strip above the plot, where it hides no data."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ..widgets.theme import Theme
from .lettering import metrics_of, wrapped
from .points import Marker

LINE_LOOKS = ("line", "dashed", "thin")
_GAP = 12
_SIZE, _NOTE_SIZE = 0.92, 0.85


class Key(Struct, frozen=True):
    """`look`: one of LINE_LOOKS, a shape, "band", "marker" (the role's), "series" (on a line) or "heading"."""

    text: str
    role: str
    look: str = "marker"


class Legend:
    """The keys in rows `width` wide, and under them a note on how to read the plot."""

    def __init__(self, keys: Sequence[Key], note: str, width: float, theme: Theme) -> None:
        self.keys, self._theme = tuple(keys), theme
        self.placed: list[tuple[Key, list[str], QPointF]] = []
        metrics, left, top, self.height = metrics_of(theme, _SIZE), 0.0, 0.0, 0.0
        for key in keys:
            indent = self._swatch(key) + 4 * theme.scale
            lines = wrapped(key.text, metrics, width - indent, 2)
            needed = indent + max(map(metrics.horizontalAdvance, lines), default=0)
            if left and left + needed > width:
                left, top = 0, self.height
            self.placed.append((key, lines, QPointF(left, top)))
            left += needed + _GAP * theme.scale
            self.height = max(self.height, top + metrics.height() * (len(lines) + 0.2))
        self._note_top = self.height
        self.note_lines = wrapped(note, metrics_of(theme, _NOTE_SIZE), width, 4)
        self.height += len(self.note_lines) * metrics_of(theme, _NOTE_SIZE).height()

    def _swatch(self, key: Key) -> float:
        if key.look == "heading":
            return -4 * self._theme.scale
        return (20 if key.look in (*LINE_LOOKS, "series") else 13) * self._theme.scale

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        theme, metrics = self._theme, metrics_of(self._theme, _SIZE)
        painter.setFont(theme.font(_SIZE))
        for key, lines, place in self.placed:
            left, top = corner.x() + place.x(), corner.y() + place.y()
            self._paint_swatch(painter, key, left, top + metrics.ascent() - metrics.capHeight() / 2)
            painter.setPen(theme.colour("text"))
            for index, text in enumerate(lines):
                baseline = top + metrics.ascent() + index * metrics.height()
                painter.drawText(QPointF(left + self._swatch(key) + 4 * theme.scale, baseline), text)
        metrics = metrics_of(theme, _NOTE_SIZE)
        painter.setFont(theme.font(_NOTE_SIZE))
        painter.setPen(theme.colour("muted"))
        for index, text in enumerate(self.note_lines):
            painter.drawText(corner + QPointF(0, self._note_top + metrics.ascent() + index * metrics.height()), text)

    def _paint_swatch(self, painter: QPainter, key: Key, left: float, middle: float) -> None:
        theme, width = self._theme, self._swatch(key)
        if key.look == "band":
            painter.fillRect(QRectF(left, middle - width * 0.4, width, width * 0.8), theme.colour(key.role, 0.2))
        elif key.look in (*LINE_LOOKS, "series"):
            painter.setPen(theme.pen(key.role, 1 if key.look == "thin" else 2.2, dashed=key.look == "dashed"))
            painter.drawLine(QPointF(left, middle), QPointF(left + width, middle))
        if key.look not in (*LINE_LOOKS, "band", "heading"):
            marker = Marker(key.role, 9, None if key.look in ("marker", "series") else key.look)
            marker.draw(painter, np.array([[left + width / 2, middle]]), theme)
