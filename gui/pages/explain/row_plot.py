"""A plot with a point for each row of the table, linked to the selection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from engine.base.wording import rounded

from ...plots.fit_points import Group
from ...plots.frame import Layer
from ...plots.legend import Key
from ...plots.plot import Plot, Span
from ...plots.points import MOST_MARKERS, Marker, Points
from ...state.document import Document
from ...widgets.theme import Appearance

_REACH_PIXELS = 10


@dataclass(frozen=True, eq=False)
class Scatter:
    """Plain data, so that the worker thread can make it."""

    titles: tuple[str, str]
    spans: tuple[Span, Span]
    groups: Sequence[Group]
    guides: Sequence[Layer]
    keys: Sequence[Key]


class RowPlot(Plot):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.document = document
        self.scatter: Scatter | None = None
        document.selection_changed.connect(self._redraw)

    def show_scatter(self, scatter: Scatter) -> None:
        spans = scatter.spans
        if self.scatter and self.document.history.gesture is not None:
            across, up = self.box.state["viewRange"]
            spans = _steadied(spans[0], across), _steadied(spans[1], up)
        self.scatter = scatter
        self.x_axis.describe(scatter.titles[0])
        self.y_axis.describe(scatter.titles[1])
        self.set_range(*spans)
        self._redraw()

    def explain(self, reason: str) -> None:
        self.scatter = None
        super().explain(reason)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.show_readout(self._pointed_at(event)[1], event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.scatter:
            self.document.select(np.array(self._pointed_at(event)[0], int))

    def _redraw(self) -> None:
        if self.scatter is None:
            return
        layers = [*(group.points for group in self.scatter.groups), *self.scatter.guides]
        if 0 < len(self.document.selection) <= MOST_MARKERS:
            for group in self.scatter.groups:
                chosen = np.isin(group.rows, self.document.selection)
                layers.append(Points(group.points.x[chosen], group.points.y[chosen], Marker("model", 15, "ring")))
        self.draw(layers, self.scatter.keys)

    def _pointed_at(self, event: QMouseEvent) -> tuple[list[int], str]:
        """The row under the mouse, if any, and what to say about it."""
        for group in reversed(self.scatter.groups if self.scatter else ()):
            index = group.points.nearest(self.frame, self.pixel_at(event.position()), _REACH_PIXELS * self.theme.scale)
            if self.scatter and index is not None:
                row, values = int(group.rows[index]), (group.points.x[index], group.points.y[index])
                lines = (
                    f"{name}: {rounded(value, 4)}" for name, value in zip(self.scatter.titles, values, strict=True)
                )
                return [row], "\n".join([f"Row {row + 1:,} ({group.title.lower()})", *lines])
        return [], ""


def _steadied(wanted: Span, shown: Span) -> Span:
    """During a drag an axis only grows, so that the points that move are the ones that changed."""
    return min(wanted[0], shown[0]), max(wanted[1], shown[1])
