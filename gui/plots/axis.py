"""What an axis says, and which ticks and how much title fit along one side of a plot."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from ..widgets.theme import Theme
from .frame import Span, Zero
from .lettering import metrics_of, wrapped
from .ticks import Ticks, date_ticks, log_ticks, number_ticks

# Every name of a "category" is written, slanted if need be. "steps" are in order, so some names may be skipped.
Scale = Literal["number", "log", "date", "category", "steps"]
TICK, GAP = 4, 3
_TICK_SIZES = (1.0, 0.85, 0.7)  # the smaller ones are for crowded categories
_LEAST_SLANT = math.radians(35)
_LONGEST_NAME = 15  # line heights, beside an upright axis
_SLANTED_SHARE = 0.34  # of the plot's height


class Axis(Struct):
    """On a log scale the span is in log10. Name i sits at position i."""

    title: str = ""
    scale: Scale = "number"
    names: tuple[str, ...] = ()
    visible: bool = True
    zero: Zero | None = None
    numbered: bool = True  # off for a panel that shares its neighbour's

    def describe(self, title: str, scale: Scale = "number", names: Sequence[str] = ()) -> None:
        self.title, self.scale, self.names = title, scale, tuple(names)


class Ruler:
    def __init__(self, axis: Axis, span: Span, length: float, theme: Theme) -> None:
        self.span, self.length, self.theme = span, max(length, 1), theme
        self.titles = wrapped(axis.title, metrics_of(theme), self.length, 2)
        self.ticks: Ticks = []
        self.size, self.slant, self.zero = _TICK_SIZES[0], 0.0, axis.zero
        self.thickness, self.numbered = 0.0, axis.numbered
        self.title_only = False  # of the page that holds panels
        self._line = metrics_of(theme).height()
        self._reach = (TICK + GAP) * theme.scale  # from the axis line to the ticks' text

    @property
    def _metrics(self) -> QFontMetricsF:
        return metrics_of(self.theme, self.size)

    def along(self, value: float) -> float:
        return (value - self.span[0]) / (self.span[1] - self.span[0]) * self.length

    def _widest(self) -> float:
        return max((self._metrics.horizontalAdvance(text) for _, text in self.ticks), default=0)

    def _measured(self, scale: Scale, most: float) -> Ticks:
        make = {"number": number_ticks, "log": log_ticks, "date": date_ticks}.get(scale)
        ticks = make(*self.span, most) if make else []
        return (
            number_ticks(*self.span, 2.5 * most) if scale == "number" and len(ticks) < 2 else ticks
        )  # one is no scale


class UprightRuler(Ruler):
    def __init__(self, axis: Axis, span: Span, length: float, theme: Theme) -> None:
        super().__init__(axis, span, length, theme)
        self.ticks = self._measured(axis.scale, max(2.0, length / (self._metrics.height() * 2.2)))
        if axis.scale == "category":
            longest = _LONGEST_NAME * self._metrics.height()
            names = (self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, longest) for name in axis.names)
            stride = math.ceil(0.8 * len(axis.names) * self._line / self.length)
            self.ticks = [(place, name) for place, name in enumerate(names) if place % stride == 0]
        step = self._metrics.horizontalAdvance("00")  # it widens in steps, so that the plot does not shift with a digit
        text_width = max(2, math.ceil(self._widest() / step)) * step
        if axis.visible:
            self.thickness = round(text_width + self._reach + self._line * (len(self.titles) + 0.2))


class LevelRuler(Ruler):
    """`left` is the room beside the plot, and `height` that of the whole picture: slanted names take some of each."""

    def __init__(self, axis: Axis, span: Span, length: float, theme: Theme, left: float, height: float) -> None:
        super().__init__(axis, span, length, theme)
        if axis.scale in ("category", "steps"):
            self._name(axis, left, height)
        else:
            most = max(2.0, length / (self._metrics.height() * 4.5))
            self.ticks = self._measured(axis.scale, most)
            while most >= 1.5 and sum(self._metrics.horizontalAdvance(text + "00") for _, text in self.ticks) > length:
                most *= 0.7
                self.ticks = self._measured(axis.scale, most)
        if zero := axis.zero:
            beyond = [tick for tick in self.ticks if self.along(tick[0]) > self.along(zero.edge) + self._line / 2]
            self.ticks = [(zero.place, "0")] * (span[0] <= zero.place <= span[1]) + beyond
        depth = self._widest() * math.sin(self.slant) + self._metrics.height() * math.cos(self.slant)
        if axis.visible:
            self.thickness = round(self._reach + depth + GAP * theme.scale + self._line * len(self.titles))

    def _name(self, axis: Axis, left: float, height: float) -> None:
        low, high = self.span
        shown = range(max(0, math.ceil(low)), min(len(axis.names) - 1, math.floor(high)) + 1)
        room = self.length / (high - low)
        widest = max((self._metrics.horizontalAdvance(axis.names[index] + "0") for index in shown[:200]), default=1)
        if widest <= room or axis.scale == "steps":
            stride = math.ceil(widest / room)
            self.ticks = [(index, axis.names[index]) for index in shown if index % stride == 0]
            return
        self.size = next((size for size in _TICK_SIZES if self._pitch(size) <= room), _TICK_SIZES[-1])
        pitch = self._pitch(self.size)
        stride = math.ceil(pitch / room)
        if stride > 1:
            self.titles = wrapped(f"{axis.title} (1 in {stride:,} named)", metrics_of(self.theme), self.length, 2)
        self.slant = max(_LEAST_SLANT, math.asin(min(1, 1.15 * pitch / (room * stride))))
        for index in shown[-shown.start % stride :: stride]:
            beside = (left + self.along(index) - pitch / 2) / max(math.cos(self.slant), 1e-6)
            longest = min(_SLANTED_SHARE * height / math.sin(self.slant), beside)
            name = " ".join(axis.names[index].split())
            self.ticks.append((index, self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, longest)))

    def _pitch(self, size: float) -> float:
        """The closest that upright names can stand."""
        return self.theme.font(size).pixelSize()
