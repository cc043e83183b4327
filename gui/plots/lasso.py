"""The area that the mouse has drawn around some points."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from engine.base.arrays import Floats, Ints

from ..widgets.theme import Theme
from .frame import Frame
from .items import Canvas, PolygonsItem

_STRAIGHT = 0.97  # of the path's length, from end to end


class Lasso:
    """The path is in the frame's pixels. A straight one encloses nothing, so it stands for the box on its diagonal."""

    def __init__(self, path: Sequence[QPointF]) -> None:
        corners = [point.toTuple() for point in path]
        straight = math.dist(corners[0], corners[-1]) >= _STRAIGHT * sum(map(math.dist, corners, corners[1:]))
        self.outline = QPolygonF(QRectF(path[0], path[-1]).normalized()) if straight else QPolygonF(path)

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        across, down = np.array([corner.toTuple() for corner in [*self.outline.toList(), self.outline.first()]]).T
        canvas.take(PolygonsItem).fill(across, down, theme.colour("training", 0.12), theme.pen("model", 1, dashed=True))

    def holds(self, frame: Frame, x: Floats, y: Floats) -> Ints:
        """The indices of the points inside. They are looked up in a picture of it, which is quick for a million."""
        mask = QImage(int(frame.width) + 1, int(frame.height) + 1, QImage.Format.Format_Grayscale8)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(self.outline, Qt.FillRule.WindingFill)
        filled = np.frombuffer(mask.constBits(), np.uint8).reshape(mask.height(), -1) > 0
        visible = np.flatnonzero(frame.contains(x, y))
        return np.asarray(visible[filled[frame.down(y[visible]).astype(int), frame.across(x[visible]).astype(int)]])
