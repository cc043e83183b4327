"""The visible part of a plot, and the mapping between its data and its pixels."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF

from engine.base.arrays import Bools, Floats

from ..widgets.theme import Theme
from .items import Canvas

Span = tuple[float, float]
# High-degree curves reach 1e30, where Qt draws false wedges, so pixels are clipped this many views away.
_REACH = 3
_LOG_LIMIT = 300


class Zero(NamedTuple):
    """Where a log axis sets zero apart, and where the axis breaks off before it; both in log10."""

    place: float
    edge: float

    @classmethod
    def before(cls, low: float, high: float) -> "Zero":
        """The ends of the values above zero."""
        reach = max(high - low, 0.5)
        return cls(low - 0.4 * reach, low - 0.28 * reach)


class Frame(Struct, frozen=True):
    """On a log axis the edges are in log10, while layers keep the data's own values."""

    left: float
    right: float
    bottom: float
    top: float
    width: float
    height: float
    log_x: bool = False
    log_y: bool = False
    ratio: float = 1.0  # the device's dots to a pixel
    zero: Zero | None = None  # of x

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def area_of(self, other: "Frame") -> QRectF:
        """Where another view of the same axes lies in this one."""
        left, right = (_pixels(x, self.left, self.right, self.width) for x in (other.left, other.right))
        top, bottom = (_pixels(y, self.top, self.bottom, self.height) for y in (other.top, other.bottom))
        return QRectF(left, top, right - left, bottom - top)

    def across(self, x: Floats | float) -> Any:
        return _pixels(placed(x, self.log_x, self.zero), self.left, self.right, self.width)

    def down(self, y: Floats | float) -> Any:
        return _pixels(placed(y, self.log_y), self.top, self.bottom, self.height)

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(self.across(x), self.down(y))

    def data(self, pixel: QPointF) -> tuple[float, float]:
        x = self.left + pixel.x() / self.width * (self.right - self.left)
        y = self.top - pixel.y() / self.height * (self.top - self.bottom)
        return float(_unplaced(x, self.log_x, self.zero)), float(_unplaced(y, self.log_y))

    def contains(self, x: Floats, y: Floats) -> Bools:
        left, right = _unplaced(self.left, self.log_x, self.zero), _unplaced(self.right, self.log_x)
        bottom, top = _unplaced(self.bottom, self.log_y), _unplaced(self.top, self.log_y)
        return np.asarray((x >= left) & (x <= right) & (y >= bottom) & (y <= top))

    def grid(self, spacing: float = 3) -> Floats:
        """Values of x across the view, `spacing` pixels apart."""
        positions = np.linspace(self.left, self.right, max(2, int(self.width / spacing)))
        return np.asarray(_unplaced(positions, self.log_x, self.zero))


def placed(values: Floats | float, log: bool, zero: Zero | None = None) -> Any:
    """Along an axis. On a log axis, less than zero lies far below any view, as does a zero that has no place."""
    if log and zero:
        return np.where(values == 0, zero.place, placed(values, log))[()]
    return np.log10(np.maximum(values, 1e-307)) if log else values


def _unplaced(positions: Floats | float, log: bool, zero: Zero | None = None) -> Any:
    if log and zero:
        return _unplaced(positions, log) * (positions > zero.edge)
    return 10.0 ** np.clip(positions, -_LOG_LIMIT, _LOG_LIMIT) if log else positions


def _pixels(values: Floats | float, start: float, end: float, length: float) -> Any:
    """Clipping first keeps huge values from overflowing."""
    reach = _REACH * abs(end - start)
    low, high = min(start, end) - reach, max(start, end) + reach
    if isinstance(values, np.ndarray):
        return (np.minimum(np.maximum(values, low), high) - start) * (length / (end - start))
    return (min(max(float(values), low), high) - start) * (length / (end - start))


def padded(low: float, high: float, share: float = 0.06) -> Span:
    margin = max((high - low) * share, 1e-12 * abs(high)) if high > low else abs(high) * 0.1 or 1.0
    return low - margin, high + margin


def span_of(values: Floats, share: float = 0.06) -> Span:
    finite = values[np.isfinite(values)]
    return padded(float(finite.min()), float(finite.max()), share) if len(finite) else (0.0, 1.0)


class Layer(Protocol):
    """Something on a plot, as plain values. To draw, it takes pyqtgraph items from the canvas and sets their data."""

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None: ...
