"""An axis whose ticks read well for numbers, logarithms, dates and names."""

import html
import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from engine.data.table import SECONDS_PER_DAY, date_text

from ..widgets.theme import Theme

Scale = Literal["number", "log", "date", "category"]
Ticks = list[tuple[float, str]]
_CLOCK_SECONDS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
_CALENDAR_DAYS = 3_000_000  # beyond this, a date has no ordinary spelling


class Axis(pg.AxisItem):
    """On a log scale the plotted values are already log10. Category i sits at position i."""

    def __init__(self, side: str) -> None:
        self._title, self._scale, self._names, self._theme = "", "number", tuple[str, ...](), Theme()
        self._shown_title = ""
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self._texts: dict[float, str] = {}

    @property
    def description(self) -> tuple[str, Any, tuple[str, ...]]:
        """The arguments of `describe` that make another axis read the same."""
        return self._title, self._scale, self._names

    def describe(self, title: str, scale: Scale = "number", names: Sequence[str] = ()) -> None:
        if (title, scale, tuple(names)) != (self._title, self._scale, self._names):
            self._title, self._scale, self._names = title, scale, tuple(names)
            self.restyle(self._theme)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self.setPen(theme.colour("muted"))
        self.setTextPen(theme.colour("text"))
        self.setStyle(tickFont=theme.font(0.92), hideOverlappingLabels=False, tickTextOffset=4, textFillLimits=[(0, 9)])
        self.label.setFont(theme.font())
        self._show_title()
        if self.orientation == "bottom":
            self.setHeight(QFontMetricsF(theme.font()).height() * (2.3 if self._title else 1.2) + 8)
        else:
            self.fit_width(self.range, 300)

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        if event is not None and self._fitted_title() != self._shown_title:
            self._show_title()

    def _fitted_title(self) -> str:
        length = self.size().height() if self.orientation == "left" else self.size().width()
        return QFontMetricsF(self._theme.font()).elidedText(self._title, Qt.TextElideMode.ElideRight, max(length, 120))

    def _show_title(self) -> None:
        self._shown_title = self._fitted_title()
        self.setLabel(html.escape(self._shown_title), color=self._theme.colour("text").name())

    def fit_width(self, limits: Sequence[float], length: float) -> None:
        """Wide enough for the ticks of this range, in steps, so that the plot does not shift with each digit."""
        metrics = QFontMetricsF(self._theme.font(0.92))
        widest = max(
            (metrics.horizontalAdvance(text) for _, text in self.ticks(limits[0], limits[1], length)), default=0
        )
        step = metrics.horizontalAdvance("00")
        self.setWidth(max(2, math.ceil(widest / step)) * step + metrics.height() * 1.5 + 6)

    def ticks(self, low: float, high: float, length: float) -> Ticks:
        metrics = QFontMetricsF(self._theme.font(0.92))
        upright = self.orientation == "left"
        if self._scale == "category":
            return self._named_ticks(low, high, length, metrics)
        make = {"number": number_ticks, "log": log_ticks, "date": date_ticks}[self._scale]
        most = max(2.0, length / (metrics.height() * (2.2 if upright else 4.5)))
        while True:
            ticks = make(low, high, most)
            crowded = not upright and sum(metrics.horizontalAdvance(text + "00") for _, text in ticks) > length
            if not crowded or most < 1.5:
                return ticks
            most *= 0.7

    def _named_ticks(self, low: float, high: float, length: float, metrics: QFontMetricsF) -> Ticks:
        shown = range(max(0, math.ceil(low)), min(len(self._names) - 1, math.floor(high)) + 1)
        room = max(length, 1) / (high - low)
        most_letters = max(8, int(room / metrics.averageCharWidth()) - 1)
        texts = [name if len(name) <= most_letters else name[: most_letters - 1] + "…" for name in self._names]
        widest = max((metrics.horizontalAdvance(texts[index] + "0") for index in shown[:200]), default=1)
        stride = math.ceil(widest / room)
        return [(index, texts[index]) for index in shown if index % stride == 0]

    def boundingRect(self) -> Any:
        """A tick's text is drawn only if it fits in here, and the first may be a whole date and time."""
        area = super().boundingRect()
        area.setLeft(min(area.left(), -self.x()))
        return area

    def tickValues(self, low: float, high: float, length: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self.ticks(low, high, length))
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: Any) -> list[str]:
        return [self._texts[value] for value in values]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(lead * power for lead in (1, 2, 5, 10) if lead * power >= least * (1 - 1e-9))


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _text(value: float, step: float, largest: float) -> str:
    """Just the digits that tell ticks `step` apart. Years get no thousands separator."""
    places = -math.floor(math.log10(step) + 1e-9)
    if value and (largest < 1e-4 or (largest >= 1e8 and step >= 1e5)):
        mantissa, exponent = f"{value:.{max(0, math.floor(math.log10(abs(value))) + places)}e}".split("e")
        text = f"{mantissa}e{int(exponent)}"
    else:
        text = f"{value:{',' if largest >= 1e4 else ''}.{max(0, places)}f}" if value else "0"
    return text.replace("-", "−")


def number_ticks(low: float, high: float, most: float) -> Ticks:
    step = _round_step((high - low) / most)
    return [(value, _text(value, step, max(-low, high))) for value in _multiples(low, high, step)]


def log_ticks(low: float, high: float, most: float) -> Ticks:
    low, high = max(low, -300), min(high, 300)
    if high - low < 0.7:
        ticks = number_ticks(10**low, 10**high, max(most * 1.2, 3))
        return [(math.log10(value), text) for value, text in ticks]
    per_decade = most / (high - low)
    leads = (1, 2, 5) if per_decade >= 2.2 else (1, 3) if per_decade >= 1.4 else (1,)
    stride = max(1, math.ceil(0.8 / per_decade))
    powers = [power for power in range(math.floor(low), math.ceil(high) + 1) if power % stride == 0]
    ticks = [
        (power + math.log10(lead), _text(lead * 10.0**power, 10.0**power, lead * 10.0**power))
        for power in powers
        for lead in leads
    ]
    return [(position, text) for position, text in ticks if low <= position <= high]


def date_ticks(low: float, high: float, most: float) -> Ticks:
    days = (high - low) / most
    if max(-low, high) > _CALENDAR_DAYS:
        return number_ticks(low, high, most)
    if days <= 0.5:
        step = next(step for step in _CLOCK_SECONDS if step >= days * SECONDS_PER_DAY)
        values = [
            seconds / SECONDS_PER_DAY for seconds in _multiples(low * SECONDS_PER_DAY, high * SECONDS_PER_DAY, step)
        ]
        texts = [date_text(value, with_time=True).replace("T", " ")[: 19 if step < 60 else 16] for value in values]
        # The day is spelled out once, and again where it changes.
        return [
            (value, text[11:] if text[:10] == before[:10] else text)
            for value, text, before in zip(values, texts, ["", *texts], strict=False)
        ]
    if days <= 14:
        step = next(step for step in (1, 2, 7, 14) if step >= days)
        return [(value, date_text(value)) for value in _multiples(low, high, step)]
    months = next((step for step in (1, 2, 3, 6) if step * 30.5 >= days), 12 * max(1, round(_round_step(days / 365))))
    first, last = (np.datetime64(math.floor(value), "D").astype("datetime64[M]").astype(int) for value in (low, high))
    starts = [
        np.datetime64(int(month) - 1970 * 12, "M") for month in _multiples(first + 1970 * 12, last + 1970 * 12, months)
    ]
    ticks = [
        (float(start.astype("datetime64[D]").astype(int)), str(start)[: -3 if months >= 12 else None])
        for start in starts
    ]
    return [(value, text) for value, text in ticks if value >= low]
