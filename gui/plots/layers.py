"""Lines, areas and text for a plot. Colours are theme roles; sizes are pixels at scale 1."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from msgspec import Struct
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPolygonF

from engine.base.arrays import Bools, Floats

from ..widgets.theme import Theme
from .frame import Frame, Layer


def polygon(across: Floats, down: Floats) -> QPolygonF:
    shape: QPolygonF = pg.functions.create_qpolygonf(len(across))
    points = pg.functions.ndarray_from_qpolygonf(shape)
    points[:, 0], points[:, 1] = across, down
    return shape


def _runs(present: Bools) -> list[slice]:
    """The stretches without a gap."""
    if present.all():
        return [slice(None)] if len(present) else []
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]


class Lines(Struct, frozen=True, eq=False):
    """`y` is (points,), or (lines, points) for many lines. NaN breaks a line. Width 0 is a fast hairline."""

    x: Floats
    y: Floats
    role: str
    width: float = 2.0
    opacity: float = 1.0
    dashed: bool = False
    edged: bool = False  # with the background's colour, to stand out from points of its own

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        if self.edged:
            Lines(self.x, self.y, "background", self.width + 2.5, 0.85).paint(painter, frame, theme)
        painter.setPen(theme.pen(self.role, self.width, self.opacity, self.dashed))
        across, downs = frame.across(self.x), np.atleast_2d(frame.down(self.y))
        if len(across) and not np.isnan((downs + across).sum()):
            line = polygon(across, across)
            points = pg.functions.ndarray_from_qpolygonf(line)
            for down in downs:
                points[:, 1] = down  # refilling one polygon is quicker than making many
                painter.drawPolyline(line)
            return
        for down in downs:
            for run in _runs(~np.isnan(down + across)):
                painter.drawPolyline(polygon(across[run], down[run]))


class Band(Struct, frozen=True, eq=False):
    x: Floats
    low: Floats
    high: Floats
    role: str
    opacity: float = 0.18

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(self.role, self.opacity))
        # A faint edge does not need antialiasing, which would triple the cost of the fill.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        across, low, high = frame.across(self.x), frame.down(self.low), frame.down(self.high)
        for run in _runs(~np.isnan(across + low + high)):
            outline = np.append(across[run], across[run][::-1]), np.append(low[run], high[run][::-1])
            painter.drawPolygon(polygon(*outline))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class Sticks(Struct, frozen=True, eq=False):
    """Vertical lines from `start` to `end`. An infinite end reaches the edge of the view."""

    x: Floats
    start: Floats
    end: Floats
    role: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        painter.setPen(theme.pen(self.role, self.width, self.opacity, self.dashed))
        ends = np.clip([frame.down(self.start), frame.down(self.end)], -1, frame.height + 1)
        sticks = np.column_stack([frame.across(self.x), *ends])[~np.isnan(ends).any(axis=0)]
        painter.drawLines([QLineF(across, start, across, end) for across, start, end in sticks.tolist()])


class Box(Struct, frozen=True):
    """A filled rectangle. By default it spans the view's height. Give it a key: it has no label to cover data."""

    left: float
    right: float
    role: str
    opacity: float = 1.0
    bottom: float = -np.inf
    top: float = np.inf

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        area = QRectF(frame.pixel(self.left, self.top), frame.pixel(self.right, self.bottom)).normalized()
        area &= QRectF(0, 0, frame.width, frame.height)
        painter.fillRect(area, theme.colour(self.role, self.opacity))


class Label(Struct, frozen=True):
    """Plain text centred `lift` line heights above a point (below, if negative), and kept inside the view."""

    x: float
    y: float
    text: str
    role: str = "text"
    lift: float = 1.0
    bold: bool = False

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        font = theme.font(bold=self.bold)
        area = QRectF(QPointF(), QFontMetricsF(font).size(0, self.text)).adjusted(-2, 0, 2, 0)
        area.moveCenter(frame.pixel(self.x, self.y) - QPointF(0, self.lift * QFontMetricsF(font).height()))
        area.moveTo(
            max(0, min(area.x(), frame.width - area.width())), max(0, min(area.y(), frame.height - area.height()))
        )
        painter.fillRect(area, theme.colour("background", 0.75))
        painter.setFont(font)
        painter.setPen(theme.colour(self.role))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.text)


class Explanation(Struct, frozen=True):
    text: str

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        painter.setFont(theme.font(1.1))
        painter.setPen(theme.colour("muted"))
        area = QRectF(frame.width * 0.1, 0, frame.width * 0.8, frame.height)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text)


class InView:
    """Layers made for the visible range, such as a curve that must follow panning and zooming."""

    def __init__(self, make: Callable[[Frame], list[Layer]]) -> None:
        self._make = make
        self._made: tuple[Frame, list[Layer]] | None = None

    def layers(self, frame: Frame) -> list[Layer]:
        made = self._made  # a figure may be drawn from it on another thread
        if made is None or made[0] != frame:
            self._made = made = frame, self._make(frame)
        return made[1]

    def paint(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        for layer in self.layers(frame):
            layer.paint(painter, frame, theme)
