"""The mouse on the fit plot: read, select, move, add and paint points. What it leaves alone pans and zooms."""

import math
from typing import TYPE_CHECKING, Literal

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from engine.base.arrays import Ints
from engine.base.wording import rounded
from engine.data.table import SECONDS_PER_DAY
from engine.project import edits
from engine.project.project import Project

from ..widgets.texts import cell_text
from .frame import Frame
from .layers import Box
from .points import Marker, Points

if TYPE_CHECKING:
    from .fit_plot import FitPlot

_DRAG_PIXELS = 3
_PAINT_PIXELS = 14
_LIVE_ROWS = 3000  # with more, the refit lags the mouse, so a ring shows where the point is going


class PointEditor(QObject):
    menu_requested = Signal(QPoint)

    def __init__(self, plot: "FitPlot") -> None:
        super().__init__(plot)
        self.drawing = False
        self._action: Literal["press", "move", "paint", "box"] | None = None
        self._row = 0
        self._start = QPointF()
        self._grip = QPointF()  # from the mouse to the centre of the held point
        plot.viewport().installEventFilter(self)

    @property
    def plot(self) -> "FitPlot":
        return self.parent()  # type: ignore[return-value]

    @property
    def active(self) -> bool:
        return self._action is not None

    def set_drawing(self, drawing: bool) -> None:
        self.drawing = drawing
        self.plot.viewport().setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseMove:
            return self._moved(event)
        if event.type() == QEvent.Type.MouseButtonRelease:
            return self._released(event)
        return self._pressed(event)

    def _editable(self) -> Project | None:
        """The project, if the plot shows its own columns and not those of an earlier one."""
        project, drawn = self.plot.document.project, self.plot.drawn_project
        same = drawn and (drawn.source, drawn.inputs, drawn.target) == (project.source, project.inputs, project.target)
        return project if same else None

    def _pressed(self, event: QMouseEvent) -> bool:
        plot, position = self.plot, event.position()
        plot.readout.hide()
        project, hit = self._editable(), plot.point_at(position)
        self._start = position
        if self.active or project is None or not plot.box.rect().contains(plot.pixel_at(position)):
            return self.active
        row = int(hit[0].rows[hit[1]]) if hit else -1
        if row >= project.table.row_count:
            return True
        if event.button() == Qt.MouseButton.RightButton:
            if hit and row not in plot.document.selection:
                plot.document.select(np.array([row]))
            self.menu_requested.emit(event.globalPosition().toPoint())
            return True
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        if event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier):
            self._action = "box"
            if hit:
                plot.document.select(np.setxor1d(plot.document.selection, [row]))
        elif hit:
            group, index = hit
            plot.document.select(np.array([row]))
            self._grip = plot.position_of(group.points.x[index], group.points.y[index]) - position
            self._action, self._row = None if group.role == "test" else "press", row
        elif self.drawing or event.type() == QEvent.Type.MouseButtonDblClick:
            self._action = "paint"
            self._add(project, position)
        else:
            return False
        return True

    def _moved(self, event: QMouseEvent) -> bool:
        position, project = event.position(), self._editable()
        if not event.buttons():
            self._finish()
            self._hover(position)
            return True
        travelled = math.dist((position.x(), position.y()), (self._start.x(), self._start.y()))
        if self._action == "press" and travelled >= _DRAG_PIXELS:
            self._action = "move"
        if self._action == "move" and project and self._row < project.table.row_count:
            self._move(project, position + self._grip)
        elif self._action == "paint" and project and travelled >= _PAINT_PIXELS * self.plot.theme.scale:
            self._start = position
            self._add(project, position)
        elif self._action == "box":
            area = self._boxed(position)
            self.plot.marks = [Box(area.left, area.right, "training", 0.15, area.bottom, area.top)]
            self.plot.redraw()
        return self.active

    def _released(self, event: QMouseEvent) -> bool:
        action, document = self._action, self.plot.document
        still = (event.position() - self._start).manhattanLength() < _DRAG_PIXELS
        clicked = still and event.button() == Qt.MouseButton.LeftButton
        if action == "box" and not still:
            area = self._boxed(event.position())
            inside: list[Ints] = [g.rows[area.contains(g.points.x, g.points.y)] for g in self.plot.groups]
            document.select(np.unique(np.concatenate([document.selection, *inside])))
        elif action is None and clicked and not self.plot.point_at(event.position()):
            document.select(np.empty(0, int))
        self._finish()
        return action is not None

    def _finish(self) -> None:
        if self.active:
            self._action, self.plot.marks = None, []
            self.plot.document.end_gesture()
            self.plot.redraw()

    def _boxed(self, position: QPointF) -> Frame:
        corners = [self.plot.frame.data(self.plot.pixel_at(corner)) for corner in (self._start, position)]
        (left, bottom), (right, top) = np.sort(corners, axis=0).tolist()
        return Frame(left, right, bottom, top, 1, 1)

    def _cells(self, project: Project, position: QPointF) -> dict[str, float]:
        """The values under the mouse, with no more digits than a pixel can tell apart."""
        frame, pixel, column = (
            self.plot.frame,
            self.plot.pixel_at(position),
            project.table.column(project.plotted_input),
        )
        # A little inside the edge, or rounding could put the point out of view.
        x, y = frame.data(QPointF(min(max(pixel.x(), 3), frame.width - 3), min(max(pixel.y(), 3), frame.height - 3)))
        if column.kind == "category":
            x = min(max(round(x), 0), len(column.levels) - 1)
        elif column.kind == "date":
            x = round(x * SECONDS_PER_DAY) / SECONDS_PER_DAY if column.has_times else round(x)
        else:
            x = round(x, -math.floor(math.log10((frame.right - frame.left) / frame.width)))
        y = round(y, -math.floor(math.log10((frame.top - frame.bottom) / frame.height)))
        return {column.name: float(x), project.target: float(y)}

    def _move(self, project: Project, position: QPointF) -> None:
        cells = self._cells(project, position)
        settings, name = project.validation, project.plotted_input
        # Where x decides a row's role, the point moves only up and down.
        if name == (settings.column or (project.inputs[0] if settings.method == "time" else None)):
            cells[name] = float(project.table.column(name).values[self._row])
        self.plot.document.edit(edits.with_cells(project, self._row, cells), "move point", gesture="move point")
        if project.table.row_count > _LIVE_ROWS:
            x, y = (np.array([value]) for value in cells.values())
            self.plot.marks = [Points(x, y, Marker("model", 14, "ring"))]
            self.plot.redraw()

    def _add(self, project: Project, position: QPointF) -> None:
        analysis = self.plot.analysis
        cells = (analysis.typical_row() if analysis else {}) | self._cells(project, position)
        self.plot.document.edit(edits.with_added_row(project, cells), "add points", gesture="add points")

    def _hover(self, position: QPointF) -> None:
        plot, hit, project = self.plot, self.plot.point_at(position), self.plot.drawn_project
        idle = Qt.CursorShape.CrossCursor if self.drawing else Qt.CursorShape.ArrowCursor
        plot.viewport().setCursor(Qt.CursorShape.OpenHandCursor if hit and hit[0].role != "test" else idle)
        lines = []
        if hit and project:
            group, row = hit[0], int(hit[0].rows[hit[1]])
            lines = [f"Row {row + 1:,}, {group.title.lower()}"]
            for column in map(project.table.column, (project.plotted_input, project.target)):
                lines.append(f"{column.name}: {cell_text(column, column.values[row])}")
            if plot.analysis:
                fitted = plot.analysis.model.fit.predict(plot.analysis.inputs_of(np.array([row])))[0]
                lines.append(f"model: {rounded(fitted, 4)}")
        plot.show_readout("\n".join(lines), position)
