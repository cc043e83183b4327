"""Points as markers or, when too many are in view, as a density image."""

from functools import lru_cache

import numpy as np
from msgspec import Struct
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QPainterPath, QPixmap, QPolygonF

from engine.base.arrays import Floats, Ints

from ..widgets.theme import SHAPES, Theme
from .density import ROWS_AT_ONCE, density_image
from .frame import Frame

MOST_MARKERS = 4000
_MOST_APART = 30
_CORNERS = {
    "triangle": [(0, -0.68), (0.64, 0.45), (-0.64, 0.45)],
    "square": [(-0.46, -0.46), (0.46, -0.46), (0.46, 0.46), (-0.46, 0.46)],
    "frame": [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    "diamond": [(0, -0.65), (0.65, 0), (0, 0.65), (-0.65, 0)],
    "up": [(0, -0.7), (0.6, 0), (0.2, 0), (0.2, 0.7), (-0.2, 0.7), (-0.2, 0), (-0.6, 0)],
    "down": [(0, 0.7), (0.6, 0), (0.2, 0), (0.2, -0.7), (-0.2, -0.7), (-0.2, 0), (-0.6, 0)],
}


class Marker(Struct, frozen=True):
    """The shape is a key of `_CORNERS`, "circle", "ring" or "cross"; by default, the role's own."""

    role: str
    size: float = 8.0
    shape: str | None = None
    opacity: float = 1.0

    def draw(self, painter: QPainter, centres: Floats, theme: Theme) -> None:
        """`centres` is (markers, 2), in pixels."""
        on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster and not painter.transform().isScaling()
        if not on_screen:
            self._draw_outlines(painter, centres.tolist(), theme)
            return
        sprite = _sprite(self, theme, painter.device().devicePixelRatioF())
        # In one call: each call to Qt lets a busy worker take the interpreter, and then waits to get it back.
        fragments, shrink = PrimitiveArray(QPainter.PixmapFragment, 10), 1 / sprite.devicePixelRatio()
        fragments.resize(len(centres))
        fields = fragments.ndarray()
        fields[:, :2], fields[:, 2:] = centres, (0, 0, sprite.width(), sprite.height(), shrink, shrink, 0, 1)
        first, count = fragments.drawargs()
        painter.drawPixmapFragments(first, count, sprite)

    def _draw_outlines(self, painter: QPainter, centres: list[list[float]], theme: Theme) -> None:
        size, shape = self.size * theme.scale, self.shape or SHAPES.get(self.role, "circle")
        path = QPainterPath()
        if shape in _CORNERS:
            path.addPolygon(QPolygonF([QPointF(x * size, y * size) for x, y in _CORNERS[shape]]))
            path.closeSubpath()
        elif shape == "cross":
            for sign in (1, -1):
                path.moveTo(-size / 2, sign * size / 2)
                path.lineTo(size / 2, -sign * size / 2)
        else:
            path.addEllipse(QPointF(), size / 2, size / 2)
        hollow = shape in ("ring", "cross", "frame")
        painter.setPen(theme.pen(self.role, 1.6, self.opacity) if hollow else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else theme.colour(self.role, self.opacity))
        for across, down in centres:
            painter.drawPath(path.translated(across, down))


@lru_cache(maxsize=256)
def _sprite(marker: Marker, theme: Theme, ratio: float) -> QPixmap:
    side = 2 * int((0.75 * marker.size + 2) * theme.scale)
    sprite = QPixmap(round(side * ratio), round(side * ratio))
    sprite.setDevicePixelRatio(ratio)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker._draw_outlines(painter, [[side / 2, side / 2]], theme)
    return sprite


class Points:
    """Keep the same object between frames where the points are many: it remembers its image.

    A figure may be drawn from it on another thread, so each memory is read once.
    """

    def __init__(self, x: Floats, y: Floats, marker: Marker, most_markers: int = MOST_MARKERS) -> None:
        self.x, self.y, self.marker, self._most = x, y, marker, most_markers
        self._visible: tuple[Frame, Ints | None] | None = None
        self._image: tuple[Frame, Theme, QImage] | None = None

    def visible(self, frame: Frame) -> Ints | None:
        """The indices of the points in view, or None when they are too many to draw one by one."""
        if len(self.x) <= self._most:
            return frame.contains(self.x, self.y).nonzero()[0]
        known = self._visible
        if known is None or known[0] != frame:
            found: list[Ints] = [np.empty(0, int)]
            for start in range(0, len(self.x), ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                found.append(start + np.flatnonzero(frame.contains(self.x[rows], self.y[rows])))
                if sum(map(len, found)) > self._most:
                    break
            indices = np.concatenate(found)
            self._visible = known = frame, indices if len(indices) <= self._most else None
        return known[1]

    def nearest(self, frame: Frame, pixel: QPointF, reach: float) -> tuple[int, float] | None:
        """Its index and distance. In a density image, only a point that stands apart can be meant."""
        near = self.visible(frame)
        if near is None:
            left, bottom = frame.data(pixel - QPointF(reach, -reach))
            right, top = frame.data(pixel + QPointF(reach, -reach))
            near = np.flatnonzero((self.x >= left) & (self.x <= right))
            near = near[(self.y[near] >= bottom) & (self.y[near] <= top)]
            near = near if len(near) <= _MOST_APART else near[:0]
        distances = np.hypot(frame.across(self.x[near]) - pixel.x(), frame.down(self.y[near]) - pixel.y())
        if not len(near) or distances.min() > reach:
            return None
        return int(near[distances.argmin()]), float(distances.min())

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        visible, image = self.visible(frame), self._image
        if visible is not None:
            centres = np.array([frame.across(self.x[visible]), frame.down(self.y[visible])]).T
            self.marker.draw(painter, centres, theme)
            return
        if image is None or image[:2] != (frame, theme):
            self._image = image = frame, theme, density_image(self.x, self.y, frame, theme.colour(self.marker.role))
        painter.drawImage(QRectF(0, 0, frame.width, frame.height), image[2])


class Group(Struct, frozen=True, eq=False):
    """Points that are rows of the table."""

    title: str
    role: str
    rows: Ints
    points: Points


def marker_for(role: str, count: int) -> Marker:
    """Smaller and fainter as points crowd."""
    return Marker(
        role, *((9.0, None, 0.9) if count <= 150 else (7.0, None, 0.7) if count <= 800 else (5.0, None, 0.55))
    )
