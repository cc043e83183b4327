"""The mouse on a plot of rows: hover to read a point, click or circle to select, and drag the right button to pan."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from engine.base.arrays import Ints

from .lasso import Lasso

if TYPE_CHECKING:
    from .row_plot import RowPlot

DRAG_PIXELS = 4
ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Picker(QObject):
    def __init__(self, plot: "RowPlot") -> None:
        super().__init__(plot)
        self._path: list[QPointF] = []  # since a button went down, in the frame's pixels
        self._dragged = False
        plot.viewport().installEventFilter(self)

    @property
    def plot(self) -> "RowPlot":
        return self.parent()  # type: ignore[return-value]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        plot, pixel = self.plot, self.plot.pixel_at(event.position())
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._released(event)
        elif event.type() != QEvent.Type.MouseMove:
            plot.readout.hide()
            self._path, self._dragged = [pixel] * plot.arrangement.inside.contains(event.position()), False
        elif not event.buttons():
            hit = plot.point_at(event.position())
            plot.show_readout(plot.reading(*hit) if hit else "", event.position())
        elif self._path:
            self._moved(pixel, bool(event.buttons() & Qt.MouseButton.LeftButton))
        return True

    def _moved(self, pixel: QPointF, circling: bool) -> None:
        plot, step = self.plot, pixel - self._path[-1]
        self._dragged = self._dragged or step.manhattanLength() >= DRAG_PIXELS
        if self._dragged:
            self._path.append(pixel)
            if circling:
                plot.show_marks([Lasso(self._path)])
            elif all(plot.box.mouseEnabled()):
                plot.pan(-step.x() / plot.frame.width, step.y() / plot.frame.height)

    def _released(self, event: QMouseEvent) -> None:
        plot, path, selection = self.plot, self._path, self.plot.document.selection
        self._path = []
        plot.show_marks([])
        if not path:
            return
        hit = plot.point_at(path[0] + plot.arrangement.inside.topLeft())
        clicked: Ints = hit[0].rows[[hit[1]]] if hit else np.empty(0, int)
        adding = event.modifiers() & ADDING
        if event.button() == Qt.MouseButton.LeftButton:
            circled = self._circled(Lasso(path)) if self._dragged else clicked[:0]
            if len(circled):
                self._select(np.union1d(selection, circled) if adding else circled)
            else:  # a hand that slips on a point still means that point
                self._select(np.setxor1d(selection, clicked) if adding else clicked)
        elif event.button() == Qt.MouseButton.RightButton and not self._dragged:
            if hit and not plot.document.is_selected(int(clicked[0])):
                self._select(clicked)
            plot.document.row_menu_requested.emit(event.globalPosition().toPoint())

    def _circled(self, lasso: Lasso) -> Ints:
        chosen = np.zeros(max((int(group.rows.max(initial=0)) for group in self.plot.groups), default=0) + 1, bool)
        for group in self.plot.groups:
            chosen[group.rows[lasso.holds(self.plot.frame, group.points.x, group.points.y)]] = True
        return np.flatnonzero(chosen)

    def _select(self, rows: Ints) -> None:
        """The plot may still show a row whose adding has just been undone."""
        document = self.plot.document
        document.select(rows[rows < document.project.table.row_count])
