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
    "square": [(-0.46, -0.46), (0.46, -0.46), (0.46, 0.46), (-0.46, 0.46)],
    "frame": [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    "diamond": [(0, -0.65), (0.65, 0), (0, 0.65), (-0.65, 0)],
    "up": [(0, -0.7), (0.6, 0), (0.2, 0), (0.2, 0.7), (-0.2, 0.7), (-0.2, 0), (-0.6, 0)],
    "down": [(0, 0.7), (0.6, 0), (0.2, 0), (0.2, -0.7), (-0.2, -0.7), (-0.2, 0), (-0.6, 0)],
}
_HOLLOW = ("ring", "cross", "frame")
_ROOM = 1.6  # pyqtgraph cuts a symbol off at its size, and the corners reach further
_OUTLINE = 1.6


class Marker(Struct, frozen=True):
    """The shape is a key of `_CORNERS`, "circle", "ring" or "cross"; by default, the role's own."""

    role: str
    size: float = 8.0
    shape: str | None = None
    opacity: float = 1.0

    def style(self, theme: Theme) -> dict[str, Any]:
        """As `ScatterPlotItem` takes it."""
        return _style(self, theme)


@lru_cache(maxsize=512)  # pyqtgraph finds a sprite again by the identity of its pen and brush
def _style(marker: Marker, theme: Theme) -> dict[str, Any]:
    shape, colour = marker.shape or SHAPES.get(marker.role, "circle"), theme.colour(marker.role, marker.opacity)
    pen, brush = QPen(Qt.PenStyle.NoPen), QBrush(colour)
    if shape in _HOLLOW:
        pen, brush = QPen(brush, _OUTLINE / (_ROOM * marker.size), c=Qt.PenCapStyle.FlatCap), QBrush()
    return {"symbol": _symbol(shape), "size": _ROOM * marker.size * theme.scale, "pen": pen, "brush": brush}


@cache
def _symbol(shape: str) -> QPainterPath:
    path = QPainterPath()
    if shape in _CORNERS:
        path.addPolygon(QPolygonF([QPointF(*corner) for corner in _CORNERS[shape]]))
        path.closeSubpath()
    elif shape == "cross":
        for end in (0.5, -0.5):
            path.moveTo(-0.5, end)
            path.lineTo(0.5, -end)
    else:
        path.addEllipse(QPointF(), 0.5, 0.5)
    return QTransform.fromScale(1 / _ROOM, 1 / _ROOM).map(path)
