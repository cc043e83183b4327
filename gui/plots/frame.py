"""The visible part of a plot, and the mapping between its data and its pixels."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from engine.base.arrays import Bools, Floats

from ..widgets.theme import Theme

# High-degree curves reach 1e30, where Qt draws false wedges, so pixels are clipped this many views away.
_REACH = 3


@dataclass(frozen=True)
class Frame:
    left: float
    right: float
    bottom: float
    top: float
    width: float
    height: float

    def across(self, x: Floats | float) -> Any:
        return _pixels(x, self.left, self.right, self.width)

    def down(self, y: Floats | float) -> Any:
        return _pixels(y, self.top, self.bottom, self.height)

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(self.across(x), self.down(y))

    def data(self, pixel: QPointF) -> tuple[float, float]:
        x = self.left + pixel.x() / self.width * (self.right - self.left)
        return x, self.top - pixel.y() / self.height * (self.top - self.bottom)

    def contains(self, x: Floats, y: Floats) -> Bools:
        return (x >= self.left) & (x <= self.right) & (y >= self.bottom) & (y <= self.top)

    def grid(self, spacing: float = 3) -> Floats:
        """Values of x across the view, `spacing` pixels apart."""
        return np.linspace(self.left, self.right, max(2, int(self.width / spacing)))


def _pixels(values: Floats | float, start: float, end: float, length: float) -> Any:
    """Clipping first keeps huge values from overflowing."""
    reach = _REACH * abs(end - start)
    low, high = min(start, end) - reach, max(start, end) + reach
    if isinstance(values, np.ndarray):
        return (np.minimum(np.maximum(values, low), high) - start) * (length / (end - start))
    return (min(max(float(values), low), high) - start) * (length / (end - start))


class Layer(Protocol):
    """Something drawn on a plot. Layers paint in pixels, which keeps timestamps exact and exports true."""

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None: ...
