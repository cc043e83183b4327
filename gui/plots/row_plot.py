"""A plot with a point for each row of the table. Every such plot shows, and changes, the one selection."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from engine.analysis.levels import row_name
from engine.base.wording import rounded

from ..state.document import Document
from ..widgets.theme import Appearance
from .chart import Chart
from .frame import Layer, Span
from .picker import Picker
from .plot import Plot
from .points import Group, Marker, Points

_REACH_PIXELS = 9
_MOST_RINGS = 1500  # more are a dark patch


class RowPlot(Plot):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(appearance, parent)
        self.document = document
        self.groups: Sequence[Group] = ()
        self.marks: list[Layer] = []  # what the mouse is doing. Like the selection, it is no part of a figure
        self._rings: tuple[Sequence[Group], object, list[Layer]] | None = None
        self.picker = Picker(self)
        document.selection_changed.connect(self._repaint)

    @property
    def painted(self) -> Sequence[Layer]:
        return [*super().painted, *self._selected(), *self.marks]

    def show_chart(self, chart: Chart) -> None:
        if self.groups and self.document.history.gesture is not None:
            across, up = (_steadied(wanted, shown) for wanted, shown in zip(chart.spans, self.spans, strict=True))
            chart = replace(chart, spans=(across, up))
        self.groups = chart.groups
        super().show_chart(chart)

    def explain(self, reason: str) -> None:
        self.groups = ()
        super().explain(reason)

    def show_marks(self, marks: list[Layer]) -> None:
        self.marks = marks
        self.viewport().update(self.arrangement.inside.toRect())

    def pan(self, right: float, up: float) -> None:
        """By shares of the view. Only a plot that zooms has anywhere to go."""

    def point_at(self, position: QPointF) -> tuple[Group, int] | None:
        """The nearest point within reach; of two in one place, the one on top."""
        frame, pixel, hit = self.frame, self.pixel_at(position), None
        reach = _REACH_PIXELS * self.theme.scale
        for group in self.groups:
            if found := group.points.nearest(frame, pixel, reach):
                hit, reach = (group, found[0]), found[1]
        return hit

    def reading(self, group: Group, index: int) -> str:
        row, table = int(group.rows[index]), self.document.project.table
        name = row_name(table, row) if row < table.row_count else ""
        return "\n".join(
            filter(None, [name[:60], f"Row {row + 1:,}, {group.title.lower()}", *self.values(group, index)])
        )

    def values(self, group: Group, index: int) -> list[str]:
        """What the readout says of a point, under its row."""
        pairs = (self.x_axis, group.points.x[index]), (self.y_axis, group.points.y[index])
        return [f"{axis.title}: {rounded(value, 4)}" for axis, value in pairs if axis.scale in ("number", "log")]

    def _selected(self) -> list[Layer]:
        selection = self.document.selection
        if self._rings is None or self._rings[0] is not self.groups or self._rings[1] is not selection:
            rings: list[Layer] = []
            for group in self.groups if len(selection) else ():
                chosen, points = np.isin(group.rows, selection, kind="table"), group.points
                if chosen.any():
                    ring = Marker("model", points.marker.size + 6, "ring")
                    rings.append(Points(points.x[chosen], points.y[chosen], ring, _MOST_RINGS))
            self._rings = self.groups, selection, rings
        return self._rings[2]


def _steadied(wanted: Span, shown: Span) -> Span:
    """During a drag an axis only grows, so that the points that move are the ones that changed."""
    return min(wanted[0], shown[0]), max(wanted[1], shown[1])
