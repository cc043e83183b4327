"""A line that is moved by hand, with the Gaussian around it or its squared residuals."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from engine.base.arrays import Floats
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.knobs import KNOBS
from engine.teaching.simulations.likelihood import Likelihood, NoisyLine

from ...plots.frame import Frame, Layer
from ...plots.layers import Area, Band, InView, Lines, Sticks
from ...plots.legend import Key
from ...plots.points import Marker, Points
from ...widgets.theme import Appearance
from ..player import Player
from .marked_fit import MarkedFit, Marks


def _squares(x: Floats, y: Floats, fitted: Floats, frame: Frame) -> Area:
    """Each residual as the side of a square, so that the total area is the sum of squares."""
    far = x + (fitted - y) * (frame.height / (frame.top - frame.bottom)) * ((frame.right - frame.left) / frame.width)
    gap = np.full(len(x), np.nan)
    across, up = np.column_stack([x, x, far, far, gap]), np.column_stack([fitted, y, y, fitted, gap])
    return Area(across.ravel(), up.ravel(), "validation", 0.22, outline=True)


def _handles(frame: Frame) -> Floats:
    return np.interp([0.1, 0.9], [0, 1], [frame.left, frame.right])


def _line(line: NoisyLine, frame: Frame) -> list[Layer]:
    ends, handles = np.array([frame.left, frame.right]), _handles(frame)
    return [Lines(ends, line.at(ends), "model", 2.5), Points(handles, line.at(handles), Marker("model", 14, "diamond"))]


def _bells(line: NoisyLine, usual_sigma: float, frame: Frame) -> list[Layer]:
    """All have the same area, so a wide one is low."""
    ends, width = np.array([frame.left, frame.right]), frame.right - frame.left
    layers: list[Layer] = [Band(ends, line.at(ends) - line.sigma, line.at(ends) + line.sigma, "validation", 0.14)]
    residuals = np.linspace(-3, 3, 41) * line.sigma
    for x in frame.left + width * np.array([[0.2], [0.45], [0.7]]):
        y = line.at(x) + residuals
        layers.append(Sticks(x, y[:1], y[-1:], "validation", 0))
        layers.append(Lines(x + 0.17 * width * usual_sigma * line.density(residuals), y, "validation", 1.6))
    return layers


def _heights(found: Likelihood, frame: Frame) -> list[Layer]:
    """A bell at each point's x, and a bar from the point out to it."""
    line, reach = found.line, 0.24 * (frame.right - frame.left) * found.best.sigma
    misses = np.append(np.linspace(-3, 3, 31) * line.sigma, np.nan)
    bells = (found.x[:, None] + reach * line.density(misses)).ravel(), (line.at(found.x)[:, None] + misses).ravel()
    ends = found.x + reach * line.density(found.y - line.at(found.x))
    bars = np.column_stack([found.x, ends, np.full(len(ends), np.nan)]).ravel(), np.repeat(found.y, 3)
    return [Lines(*bells, "muted", 0, 0.7), Lines(*bars, "validation", 3.5)]


_LINE_KEY = Key("The line", "model", "line")


def gaussians(moment: Moment) -> Marks:
    found: Likelihood = moment.result
    layers, keys = list[Layer](), list[Key]()
    if "heights" in moment.drawn:
        layers.append(InView(partial(_heights, found)))
        keys.append(Key("Height of its bell", "validation", "line"))
    elif "bells" in moment.drawn:
        layers.append(InView(partial(_bells, found.line, found.best.sigma)))
        keys.append(Key("±σ", "validation", "band"))
    return _with_line(moment, layers, keys)


def squares(moment: Moment) -> Marks:
    found: Likelihood = moment.result
    if "squares" not in moment.drawn:
        return _with_line(moment, [], [])
    layers = InView(lambda frame: [_squares(found.x, found.y, found.line.at(found.x), frame)])
    return _with_line(moment, [layers], [Key("Squared misses", "validation", "band")])


def _with_line(moment: Moment, layers: list[Layer], keys: list[Key]) -> Marks:
    if "line" not in moment.drawn:
        return layers, keys
    return [*layers, InView(partial(_line, moment.result.line))], [_LINE_KEY, *keys]


class HandLine(MarkedFit):
    """Dragging one handle pivots the line about the other. The points can still be dragged too."""

    _held: int | None = None

    def __init__(self, player: Player, appearance: Appearance, mark: Callable[[Moment], Marks]) -> None:
        super().__init__(player, appearance, mark)
        self.viewport().installEventFilter(_Grip(self))

    def handles(self) -> list[QPointF]:
        moment, x = self.player.moment, _handles(self.frame)
        if moment is None or "line" not in moment.drawn:
            return []
        return [self.position_of(*point) for point in zip(x, moment.result.line.at(x), strict=True)]

    def grip(self, event: QMouseEvent) -> bool:
        """Whether the mouse was on a handle."""
        reach = 22 * self.theme.scale
        near = [i for i, at in enumerate(self.handles()) if (at - event.position()).manhattanLength() < reach]
        if event.type() == QEvent.Type.MouseButtonPress and near:
            self._held = near[0]
        elif self._held is not None and event.buttons() and self.player.moment:
            x = _handles(self.frame)
            y = self.player.moment.result.line.at(x)
            y[self._held] = self.frame.data(self.pixel_at(event.position()))[1]
            slope = (y[1] - y[0]) / (x[1] - x[0])
            wanted = {"slope": slope, "offset": y[0] - slope * x[0]}
            if all(KNOBS[name].stops[0] <= value <= KNOBS[name].stops[-1] for name, value in wanted.items()):
                for name, value in wanted.items():
                    self.player.turn(name, float(value), "line")
        elif self._held is not None or (near and not event.buttons() and not self.editor.active):
            self._held = None
            self.player.end_gesture()
            self.viewport().setCursor(Qt.CursorShape.SizeVerCursor)
        else:
            return False
        return True


class _Grip(QObject):
    """A filter installed after the point editor's, which therefore sees the mouse first."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return isinstance(event, QMouseEvent) and isinstance(plot := self.parent(), HandLine) and plot.grip(event)
