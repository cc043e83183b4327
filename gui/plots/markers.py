"""The symbols that points are drawn with."""

from functools import cache, lru_cache
from typing import Any

from msgspec import Struct
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QPainterPath, QPen, QPolygonF, QTransform

from ..widgets.theme import SHAPES, Theme

# In units of a marker's size, and of about the area of a circle that wide.
_CORNERS = {
    "triangle": [(0, -0.68), (0.64, 0.45), (-0.64, 0.45)],
    "wedge": [(0, 0.68), (0.64, -0.45), (-0.64, -0.45)],
    "square": [(-0.46, -0.46), (0.46, -0.46), (0.46, 0.46), (-0.46, 0.46)],
    "frame": [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    "diamond": [(0, -0.65), (0.65, 0), (0, 0.65), (-0.65, 0)],
    "up": [(0, -0.7), (0.6, 0), (0.2, 0), (0.2, 0.7), (-0.2, 0.7), (-0.2, 0), (-0.6, 0)],
    "down": [(0, 0.7), (0.6, 0), (0.2, 0), (0.2, -0.7), (-0.2, -0.7), (-0.2, 0), (-0.6, 0)],
}
_STROKES = {"cross": [(0.5, 0.5), (0.5, -0.5)], "plus": [(0.6, 0), (0, 0.6)]}  # each runs through the middle
_HOLLOW = ("ring", "frame", "open-triangle", "open-wedge", "open-diamond", *_STROKES)
_ROOM = 1.8  # pyqtgraph cuts a symbol off at its size, and the corners reach further
_OUTLINE = 1.6


class Marker(Struct, frozen=True):
    """The shape is "circle", or one of `_CORNERS` or `_HOLLOW`; by default, the role's own."""

    role: str
    size: float = 8.0
    shape: str | None = None
    opacity: float = 1.0

    @property
    def symbol(self) -> str:
        return self.shape or SHAPES.get(self.role, "circle")

    def style(self, theme: Theme) -> dict[str, Any]:
        """As `ScatterPlotItem` takes it."""
        return _style(self, theme)


@lru_cache(maxsize=512)  # pyqtgraph finds a sprite again by the identity of its pen and brush
def _style(marker: Marker, theme: Theme) -> dict[str, Any]:
    shape, colour = marker.symbol, theme.colour(marker.role, marker.opacity)
    pen, brush = QPen(Qt.PenStyle.NoPen), QBrush(colour)
    if shape in _HOLLOW:
        pen, brush = QPen(brush, _OUTLINE / (_ROOM * marker.size), c=Qt.PenCapStyle.FlatCap), QBrush()
    return {
        "symbol": _symbol(shape.removeprefix("open-")),
        "size": _ROOM * marker.size * theme.scale,
        "pen": pen,
        "brush": brush,
    }


@cache
def _symbol(shape: str) -> QPainterPath:
    path = QPainterPath()
    if shape in _CORNERS:
        path.addPolygon(QPolygonF([QPointF(*corner) for corner in _CORNERS[shape]]))
        path.closeSubpath()
    elif shape in _STROKES:
        for end in _STROKES[shape]:
            path.moveTo(QPointF(*end))
            path.lineTo(-QPointF(*end))
    else:
        path.addEllipse(QPointF(), 0.5, 0.5)
    return QTransform.fromScale(1 / _ROOM, 1 / _ROOM).map(path)
