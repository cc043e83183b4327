"""A plot that can show its way from one beat to the next."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF

from engine.project.figure_style import SeriesStyle

from ...plots.chart import Chart, Head, Layout
from ...plots.frame import Layer
from ...plots.legend import Key
from ...plots.series import restyled
from .tokens import Spot, Spots, Tokens
from .transition import Transition, eased

if TYPE_CHECKING:
    from ...plots.plot import Plot as _Base
else:
    _Base = object  # PySide crashes on a class that has a widget on two of its lines of descent

# The parts that a step can hide, by the look of their keys.
_DETAIL_KEYS = {
    ("muted", "band"): "extrapolation",
    ("validation", "band"): "error_band",
    ("model", "ring"): "best",
    ("model", "frame"): "one_se",
}


def taught(chart: Chart, drawn: frozenset[str]) -> Chart:
    """One of the workbench's charts, less the parts that the step hides."""
    details = {key.text: _DETAIL_KEYS.get((key.role, key.look)) for key in chart.keys}
    hidden = (text for text, name in details.items() if name and name not in drawn)
    return restyled(chart, tuple(SeriesStyle(text, hidden=True) for text in hidden))


class Moving(_Base):
    """A mixin for a `Plot`. Between `hold` and `rest`, it shows the way from what it showed to what is drawn on it."""

    room: Sequence[Key] = ()  # the legend keeps room for these, so that the plot holds still as keys are added
    waits_for_tokens = False  # the rest of it changes only as they land
    _start: Chart | None = None
    _share: float | None = None  # None while the destination is unknown
    _backwards = False
    _way: tuple[Sequence[Layer], Transition] | None = None
    _own_layout: tuple[object, Layout] | None = None

    def hold(self, backwards: bool, afresh: bool = False) -> None:
        """`afresh` is for a plot that was not on show."""
        chart = self.chart
        layers = [] if afresh or not self.layers else chart.layers_in(self.frame)
        self._start, self._share, self._backwards, self._way = replace(chart, layers=layers), None, backwards, None

    def move_to(self, share: float) -> None:
        self._share = share
        self.viewport().update()

    def rest(self) -> None:
        self._start = self._way = None
        self.viewport().update()

    def tokens(self) -> list[Tokens]:
        return [layer for layer in self.chart.layers_in(self.frame) if isinstance(layer, Tokens)]

    def spots(self) -> Spots:
        """Where its tokens rest, among the views."""
        start, self._start = self._start, None
        layout, found = self.arrangement, dict[Hashable, Spot]()
        corner = QPointF(self.pos()) + layout.inside.topLeft()
        for own in self.tokens():
            across, down = layout.frame.across(own.x) + corner.x(), layout.frame.down(own.y) + corner.y()
            found |= {name: Spot(x, y, own.marker) for name, x, y in zip(own.names, across, down, strict=True)}
        self._start = start
        return found

    @property
    def arrangement(self) -> Layout:
        plain, start = super().arrangement, self._start
        if not (self.room or start):
            return plain
        chart = self.chart
        if start and self._share is None:
            chart = start
        elif start and self._continues(start) and start.spans != chart.spans:
            x, y = np.add(start.spans, np.subtract(chart.spans, start.spans) * eased(self._share)).tolist()
            chart = replace(chart, spans=(tuple(x), tuple(y)))
        state = plain, chart.spans, chart.keys, self.room
        if self._own_layout is None or self._own_layout[0] != state:
            self._own_layout = state, self._with_room(chart, plain)
        return self._own_layout[1]

    @property
    def painted(self) -> Sequence[Layer]:
        start = self._start
        if start is None or (self.message and self._share is not None):
            return super().painted
        if self._share is None:
            return start.layers
        if self._way is None or self._way[0] is not self.layers:
            frame = super().arrangement.frame
            ends = [start.layers if self._continues(start) else [], self.chart.layers_in(frame)]
            before, after = ([each for each in end if not isinstance(each, Tokens)] for end in ends)
            self._way = (
                self.layers,
                Transition(after, before, frame) if self._backwards else Transition(before, after, frame),
            )
        return self._way[1].at(1 - self._share if self._backwards else self._share)

    @property
    def _blank(self) -> bool:
        return not self._start.layers if self._start and self._share is None else super()._blank

    def _with_room(self, chart: Chart, plain: Layout) -> Layout:
        size, roomy = (plain.width, plain.height, self.theme, self.devicePixelRatioF()), replace(chart, keys=self.room)
        layout = plain if (chart.spans, chart.keys) == (self.spans, self.keys) else Layout(chart, *size)
        if Head(roomy, layout.head.corner, plain.width - 2 * plain.margin, self.theme).height > layout.head.height:
            head, layout = layout.head, Layout(roomy, *size)
            layout.head = head
        return layout

    def _continues(self, start: Chart) -> bool:
        """Whether what was on show was in the same units."""
        titles = (start.x_axis.title, start.y_axis.title) == (self.x_axis.title, self.y_axis.title)
        return titles and bool(start.layers) and start.logs == self.logs
