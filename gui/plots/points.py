"""Points as markers or, when too many are in view, as a density image."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QPainterPath, QPixmap, QPolygonF

from engine.base.arrays import Floats, Ints

from ..widgets.theme import SHAPES, Theme
from .frame import Frame

MOST_MARKERS = 4000
_CELL_PIXELS = 2
_ROWS_AT_ONCE = 65_536
_CORNERS = {
    "triangle": [(0, -0.68), (0.64, 0.45), (-0.64, 0.45)],
    "square": [(-0.46, -0.46), (0.46, -0.46), (0.46, 0.46), (-0.46, 0.46)],
    "diamond": [(0, -0.65), (0.65, 0), (0, 0.65), (-0.65, 0)],
    "up": [(0, -0.7), (0.6, 0), (0.2, 0), (0.2, 0.7), (-0.2, 0.7), (-0.2, 0), (-0.6, 0)],
    "down": [(0, 0.7), (0.6, 0), (0.2, 0), (0.2, -0.7), (-0.2, -0.7), (-0.2, 0), (-0.6, 0)],
}


@dataclass(frozen=True)
class Marker:
    """The shape is a key of `_CORNERS`, "circle", "ring" or "cross"; by default, the role's own."""

    role: str
    size: float = 8.0
    shape: str | None = None
    opacity: float = 1.0

    def draw(self, painter: QPainter, centres: list[list[float]], theme: Theme) -> None:
        on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster and not painter.transform().isScaling()
        if not on_screen:
            self._draw_outlines(painter, centres, theme)
            return
        sprite = _sprite(self, theme, painter.device().devicePixelRatioF())
        half = sprite.deviceIndependentSize().width() / 2
        draw = painter.drawPixmap
        for across, down in centres:
            draw(QPointF(across - half, down - half), sprite)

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
        hollow = shape in ("ring", "cross")
        painter.setPen(theme.pen(self.role, 1.8, self.opacity) if hollow else Qt.PenStyle.NoPen)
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
    """Keep the same object between frames where the points are many: it remembers its image."""

    def __init__(self, x: Floats, y: Floats, marker: Marker) -> None:
        self.x, self.y, self.marker = x, y, marker
        self._visible: tuple[Frame, Ints | None] | None = None
        self._image: tuple[Frame, Theme, QImage] | None = None

    def visible(self, frame: Frame) -> Ints | None:
        """The indices of the points in view, or None when they are too many to draw one by one."""
        if len(self.x) <= MOST_MARKERS:
            return frame.contains(self.x, self.y).nonzero()[0]
        if self._visible is None or self._visible[0] != frame:
            found: list[Ints] = [np.empty(0, int)]
            for start in range(0, len(self.x), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                found.append(start + np.flatnonzero(frame.contains(self.x[rows], self.y[rows])))
                if sum(map(len, found)) > MOST_MARKERS:
                    break
            indices = np.concatenate(found)
            self._visible = frame, indices if len(indices) <= MOST_MARKERS else None
        return self._visible[1]

    def nearest(self, frame: Frame, pixel: QPointF, reach: float) -> int | None:
        visible = self.visible(frame)
        if visible is None or not len(visible):
            return None
        distances = np.hypot(frame.across(self.x[visible]) - pixel.x(), frame.down(self.y[visible]) - pixel.y())
        return int(visible[distances.argmin()]) if distances.min() <= reach else None

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        visible = self.visible(frame)
        if visible is not None:
            centres = np.array([frame.across(self.x[visible]), frame.down(self.y[visible])]).T
            self.marker.draw(painter, centres.tolist(), theme)
            return
        if self._image is None or self._image[:2] != (frame, theme):
            self._image = frame, theme, self._density(frame, theme)
        painter.drawImage(QRectF(0, 0, frame.width, frame.height), self._image[2])

    def _density(self, frame: Frame, theme: Theme) -> QImage:
        cell = _CELL_PIXELS * theme.scale
        columns, rows = max(1, int(frame.width / cell)), max(1, int(frame.height / cell))
        cells = np.empty(len(self.x), np.int32)
        for start in range(0, len(self.x), _ROWS_AT_ONCE):
            chunk = slice(start, start + _ROWS_AT_ONCE)
            # A border of one cell catches everything outside the view.
            across = (self.x[chunk] - frame.left) * (columns / (frame.right - frame.left)) + 1
            down = (frame.top - self.y[chunk]) * (rows / (frame.top - frame.bottom)) + 1
            across, down = np.fmax(np.fmin(across, columns + 1), 0), np.fmax(np.fmin(down, rows + 1), 0)
            cells[chunk] = down.astype(np.int32) * (columns + 2) + across.astype(np.int32)
        counts = np.bincount(cells, minlength=(rows + 2) * (columns + 2)).reshape(rows + 2, -1)[1:-1, 1:-1]
        # Logarithmic, and never fainter than this, so that a lone outlier still shows.
        shade = np.where(counts > 0, 0.35 + 0.65 * np.log(np.maximum(counts, 1)) / np.log(max(counts.max(), 2)), 0)
        pixels = (shade * 255).astype(np.uint32) << 24 | theme.colour(self.marker.role).rgb() & 0xFFFFFF
        image = QImage(np.ascontiguousarray(pixels).data, columns, rows, QImage.Format.Format_ARGB32)
        return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def marker_for(role: str, count: int) -> Marker:
    """Smaller and fainter as points crowd."""
    return Marker(
        role, *((9.0, None, 0.9) if count <= 150 else (7.0, None, 0.7) if count <= 800 else (5.0, None, 0.55))
    )
