"""A plot with a point for each row of the table. Every such plot shows, and changes, the one selection."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.levels import row_name
from engine.base.arrays import Ints
from engine.base.wording import rounded

from ..state.document import Document
from ..widgets.theme import Appearance
from .chart import Chart
from .frame import Layer, Span
from .lasso import Lasso
from .plot import Plot
from .points import Group, Marker, Points

DRAG_PIXELS = 4
ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_REACH_PIXELS = 9
_MOST_RINGS = 1500  # more are a dark patch


class RowPlot(Plot):
    """Hover to read a point, click or circle to select, and drag the right button to pan."""

    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(appearance, parent)
        self.document = document
        self.groups: Sequence[Group] = ()
        self.marks: list[Layer] = []  # what the mouse is doing. Like the selection, it is no part of a figure
        self._rings: tuple[Sequence[Group], object, list[Layer]] | None = None
        self._path: list[QPointF] = []  # since a button went down, in the frame's pixels
        self._dragged = False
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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.readout.hide()
        inside = self.arrangement.inside.contains(event.position())
        self._path, self._dragged = [self.pixel_at(event.position())] if inside else [], False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            hit = self.point_at(event.position())
            self.show_readout(self.reading(*hit) if hit else "", event.position())
        elif self._path:
            self._moved(self.pixel_at(event.position()), bool(event.buttons() & Qt.MouseButton.LeftButton))

    def _moved(self, pixel: QPointF, circling: bool) -> None:
        step = pixel - self._path[-1]
        self._dragged = self._dragged or step.manhattanLength() >= DRAG_PIXELS
        if self._dragged:
            self._path.append(pixel)
            if circling:
                self.show_marks([Lasso(self._path)])
            elif all(self.box.mouseEnabled()):
                self.plot_item.canvas.hurried = True
                self.pan(-step.x() / self.frame.width, step.y() / self.frame.height)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        path, selection = self._path, self.document.selection
        self._path, self.plot_item.canvas.hurried = [], False
        self.show_marks([])
        if not path:
            return
        hit = self.point_at(path[0] + self.arrangement.inside.topLeft())
        clicked: Ints = hit[0].rows[[hit[1]]] if hit else np.empty(0, int)
        adding = event.modifiers() & ADDING
        if event.button() == Qt.MouseButton.LeftButton:
            circled = self._circled(Lasso(path)) if self._dragged else clicked[:0]
            if len(circled):
                self._select(np.union1d(selection, circled) if adding else circled)
            else:  # a hand that slips on a point still means that point
                self._select(np.setxor1d(selection, clicked) if adding else clicked)
        elif event.button() == Qt.MouseButton.RightButton and not self._dragged:
            if hit and not self.document.is_selected(int(clicked[0])):
                self._select(clicked)
            self.document.row_menu_requested.emit(event.globalPosition().toPoint())

    def _circled(self, lasso: Lasso) -> Ints:
        chosen = np.zeros(max((int(group.rows.max(initial=0)) for group in self.groups), default=0) + 1, bool)
        for group in self.groups:
            chosen[group.rows[lasso.holds(self.frame, group.points.x, group.points.y)]] = True
        return np.flatnonzero(chosen)

    def _select(self, rows: Ints) -> None:
        """The plot may still show a row whose adding has just been undone."""
        self.document.select(rows[rows < self.document.project.table.row_count])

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
