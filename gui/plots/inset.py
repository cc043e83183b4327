"""A few lines of text in a corner of a plot, where they cover no data."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF

from engine.base.arrays import Floats
from engine.base.problems import InputError

from ..widgets.theme import Theme
from .chart import Chart, Layout
from .frame import Frame, Layer
from .items import BoxItem, Canvas, WordsItem
from .layers import ErrorBars, Lines
from .legend import KEY_SIZE
from .lettering import metrics_of, wrapped
from .points import Points

_MARGIN, _CLEARANCE = 8, 6
_MOST_HEADROOM = 0.5  # of the view's height
_MOST_POINTS, _ALONG_A_LINE = 20_000, 400


class Inset(Struct, frozen=True, eq=False):
    lines: Sequence[str]
    area: QRectF  # in the frame's pixels

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        canvas.take(BoxItem).fill(self.area, theme.colour("background", 0.75))
        text, font = "\n".join(self.lines), theme.font(KEY_SIZE)
        canvas.take(WordsItem).write(self.area.topLeft(), text, font, theme.colour("text"))


def with_inset(chart: Chart, texts: Sequence[str], layout: Layout, may_grow: bool) -> Chart:
    """In the first free corner. If there is none and the y axis `may_grow`, it makes room at the top."""
    frame, metrics = layout.frame, metrics_of(layout.theme, KEY_SIZE)
    lines = [line for text in texts for line in wrapped(text, metrics, frame.width - 2 * _MARGIN, 2)]
    width, height = max(map(metrics.horizontalAdvance, lines)), len(lines) * metrics.height()
    if height > frame.height:
        raise InputError("There is no room for the result. Make the figure taller, or untick the result.")
    corners = [
        QRectF(left, top, width, height)
        for top in (_MARGIN / 2, frame.height - height - _MARGIN)
        for left in (_MARGIN, frame.width - width - _MARGIN)
    ]
    ink = np.hstack([np.empty((2, 0)), *(_ink(layer, frame) for layer in chart.layers_in(frame))])
    covered = [_under(corner, ink) for corner in corners]
    best = min(range(4), key=lambda corner: len(covered[corner]))
    if len(covered[best]) and may_grow:
        best = max(range(2), key=lambda corner: covered[corner].min())
        # The highest ink under the text is brought down to just below it.
        kept = (frame.height - corners[best].bottom() - _CLEARANCE) / (frame.height - covered[best].min())
        top = frame.bottom + (frame.top - frame.bottom) / max(kept, _MOST_HEADROOM)
        chart = replace(chart, spans=(chart.spans[0], (frame.bottom, top)))
    return replace(chart, layers=[*chart.layers, Inset(lines, corners[best])])


def _under(area: QRectF, ink: Floats) -> Floats:
    """How far down each place lies that the area would cover."""
    clearance = QPointF(_CLEARANCE, _CLEARANCE)
    low, high = (
        np.array(corner.toTuple())[:, None] for corner in (area.topLeft() - clearance, area.bottomRight() + clearance)
    )
    return np.asarray(ink[1, ((ink >= low) & (ink <= high)).all(axis=0)])


def _ink(layer: Layer, frame: Frame) -> Floats:
    """(2, places) in pixels. Text may lie on a band, so that has none."""
    if isinstance(layer, Points):
        some = slice(None, None, len(layer.x) // _MOST_POINTS + 1)
        return np.array([frame.across(layer.x[some]), frame.down(layer.y[some])])
    if isinstance(layer, ErrorBars) and layer.y_low is not None and layer.y_high is not None:
        return np.array([frame.across(np.tile(layer.x, 2)), frame.down(np.append(layer.y_low, layer.y_high))])
    if isinstance(layer, Lines) and layer.y.ndim == 1 and len(layer.x):
        steps, known = np.linspace(0, len(layer.x) - 1, _ALONG_A_LINE), np.arange(len(layer.x))
        return np.array([np.interp(steps, known, each) for each in (frame.across(layer.x), frame.down(layer.y))])
    return np.empty((2, 0))
