"""Points as markers or, when too many are in view, as a density image."""

from typing import Any

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QPointF

from engine.base.arrays import Floats, Ints

from ..widgets.theme import Theme
from .density import ROWS_AT_ONCE, density_image
from .frame import Frame
from .items import Canvas, PictureItem, ScatterItem
from .markers import Marker

__all__ = ["FEW_POINTS", "MOST_MARKERS", "Group", "Marker", "Points", "marker_for"]

FEW_POINTS, MOST_MARKERS = 150, 4000
_MOST_APART = 30


class Points:
    """Keep the same object between frames where the points are many: it remembers its image.

    A worker may ask it about another frame, so each memory is read once.
    """

    def __init__(self, x: Floats, y: Floats, marker: Marker, most_markers: int = MOST_MARKERS) -> None:
        self.x, self.y, self.marker, self._most = x, y, marker, most_markers
        self._visible: tuple[Frame, Ints | None] | None = None
        self._image: tuple[Frame, Theme, Any] | None = None

    def marked(self, marker: Marker) -> "Points":
        return Points(self.x, self.y, marker, self._most)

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

    def prepare(self, frame: Frame, theme: Theme) -> None:
        """Make the image, if this frame needs one. It is the slow part of drawing, and any thread may do it."""
        image = self._image
        if self.visible(frame) is None and (image is None or image[:2] != (frame, theme)):
            self._image = frame, theme, density_image(self.x, self.y, frame, theme.colour(self.marker.role))

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        if (visible := self.visible(frame)) is None:
            if not (canvas.hurried and self._image):
                self.prepare(frame, theme)
            if image := self._image:
                canvas.take(PictureItem).cover(frame.area_of(image[0]), image[2])
        elif len(visible):
            across, down = frame.across(self.x[visible]), frame.down(self.y[visible])
            canvas.take(ScatterItem).scatter(across, down, self.marker, theme)


class Group(Struct, frozen=True, eq=False):
    """Points that are rows of the table."""

    title: str
    role: str
    rows: Ints
    points: Points


def marker_for(role: str, count: int) -> Marker:
    """Smaller and fainter as points crowd."""
    return Marker(
        role, *((9.0, None, 0.9) if count <= FEW_POINTS else (7.0, None, 0.7) if count <= 800 else (5.0, None, 0.55))
    )
