"""Errors and costs as bars."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF

from engine.base.wording import rounded
from engine.teaching.lessons.facts import Moment
from engine.teaching.simulations.bias_variance import Decomposition
from engine.teaching.simulations.cost import FOLDS, Cost, duration
from engine.teaching.simulations.future import Forecasts

from ...plots.frame import Frame, Layer
from ...plots.items import Canvas, WordsItem
from ...plots.layers import Box
from ...plots.legend import Key
from ...plots.points import Marker, Points
from ...widgets.theme import Theme
from .picture import Picture

Bar = tuple[str, float, str, str]  # its title, length, value in words and colour


class RowTitle(Struct, frozen=True):
    """Text at the left edge, standing on the line y. It is larger where the rows are few, and always fits."""

    y: float
    text: str
    value: str = ""

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        metrics = QFontMetricsF(theme.font(bold=True))
        room = 0.45 * frame.height / (frame.top - frame.bottom)
        size = min(1.25, room / metrics.height(), frame.width / metrics.horizontalAdvance(f"{self.text}  {self.value}"))
        left, baseline = 2.0, frame.down(self.y) - 4 * theme.scale
        for text, bold in ((self.text + "  ", False), (self.value, True)):
            metrics = QFontMetricsF(font := theme.font(max(size, 0.5), bold))
            canvas.take(WordsItem).write(QPointF(left, baseline - metrics.ascent()), text, font, theme.colour("text"))
            left += metrics.horizontalAdvance(text)


def _bars(title: str, bars: Sequence[Bar], places: int = 0) -> Picture:
    """Lying bars on a plain scale: how small the small ones are is the point."""
    longest = max((length for _, length, _, _ in bars if math.isfinite(length)), default=0) or 1.0
    layers: list[Layer] = []
    for row, (text, length, value, role) in enumerate(bars):
        if math.isfinite(length):
            layers.append(Box(0, max(length, longest / 300), role, 1, -row - 0.88, -row - 0.52))
        layers.append(RowTitle(-row - 0.52, text, value))
    return Picture(title, (-0.012 * longest, 1.04 * longest), None, (-max(len(bars), places), 0), layers)


def budget(moment: Moment) -> Picture:
    fits = {f"{FOLDS}-fold": FOLDS, "Leave-one-out": moment.result}
    bars = [(f"{name}: {count:,} fits", count, duration(count), "validation") for name, count in fits.items()]
    return _bars("Fits, at one second each", bars)


def timing(moment: Moment) -> Picture:
    cost: Cost = moment.result
    times = (
        (f"Leave-one-out: {cost.refits:,} refits", cost.refit_seconds, "validation"),
        (f"{FOLDS}-fold: {FOLDS} refits", cost.folds_seconds, "training"),
        ("Leave-one-out by the shortcut: one fit", cost.shortcut_seconds, "truth"),
    )
    return _bars("Seconds, timed just now", [(text, time, duration(time), role) for text, time, role in times])


def _forecasts(moment: Moment, warned: bool) -> Picture:
    found: Forecasts = moment.result
    errors = [("Shuffled folds", found.shuffled, "training")]
    if warned and "scores" in moment.drawn:
        errors.append(("Time-ordered folds", found.ordered, "validation"))
    if warned and "average" in moment.drawn:
        errors.append(("Repeating the last value", found.last_value, "muted"))
    if test := moment.analysis.assessment:
        errors.append(("The future", test.mse, "test"))
    return _bars(
        "RMSE", [(text, mse**0.5, rounded(float(f"{mse**0.5:.3g}")), role) for text, mse, role in errors], 3 + warned
    )


def forecasts(moment: Moment) -> Picture:
    return _forecasts(moment, False)


def warnings(moment: Moment) -> Picture:
    return _forecasts(moment, True)


def decomposition(moment: Moment) -> Picture:
    found: Decomposition = moment.result
    degrees, shown = np.arange(len(found.total), dtype=float), moment.analysis.complexity
    parts = [("Noise", "muted", np.full(len(degrees), found.noise))]
    if "bias" in moment.drawn:
        parts.append(("Bias²", "pin0", found.bias_squared))
    if "variance" in moment.drawn:
        parts.append(("Variance", "pin2", found.variance))
    layers: list[Layer] = [Box(shown - 0.5, shown + 0.5, "model", 0.12)]
    for degree in range(len(degrees)):
        edges = np.cumsum([0, *(sizes[degree] for *_, sizes in parts)])
        for (_, role, _), bottom, top in zip(parts, edges, edges[1:], strict=False):
            layers.append(Box(degree - 0.36, degree + 0.36, role, 0.45 if role == "muted" else 0.9, bottom, top))
    keys = [Key(title, role, "square") for title, role, _ in parts]
    if "scores" in moment.drawn:
        layers.append(Points(degrees, found.measured, Marker("model", 10, "diamond")))
        keys.append(Key("Measured", "model", "diamond"))
    top = 1.12 * min(found.total.max(), 3 * found.total[0])
    names = [str(degree) for degree in range(len(degrees))]
    return Picture("Degree", (-0.5, len(degrees) - 0.5), "MSE", (0, top), layers, keys, "category", names, "degree")
