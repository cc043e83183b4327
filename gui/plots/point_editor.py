"""Moving, adding and painting points on the fit plot, while editing is on. It sees the mouse before the plot."""

import math
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from engine.analysis.analysis import Analysis
from engine.data.phrases import cell_text
from engine.data.table import SECONDS_PER_DAY
from engine.project import edits
from engine.project.outcomes import entered_table
from engine.project.project import Project

from ..state.document import MOVE_POINT
from .points import Marker, Points
from .row_plot import ADDING, DRAG_PIXELS, RowPlot

_PAINT_PIXELS = 14
_LIVE_ROWS = 3000  # with more, the refit lags the mouse, so a ring shows where the point is going


class PointEditor(QObject):
    def __init__(self, plot: RowPlot) -> None:
        super().__init__(plot)
        self.drawing = False
        self.always = False  # in a lesson, whose data is nobody's own
        self.locked = False
        self.previews = True  # not where other marks on the plot come from the whole analysis
        self._action: Literal["press", "move", "paint"] | None = None
        self._row = 0
        self._before: Project | None = None
        self._start = QPointF()
        self._grip = QPointF()  # from the mouse to the centre of the held point
        self._adjustment = 0.0  # from the held point's height to its y
        self.follow(None, None, False)
        plot.viewport().installEventFilter(self)

    @property
    def plot(self) -> RowPlot:
        return self.parent()  # type: ignore[return-value]

    @property
    def enabled(self) -> bool:
        return not self.locked and (self.always or self.plot.document.editing)

    @property
    def active(self) -> bool:
        return self._action is not None

    @property
    def invitation(self) -> str:
        if not self.enabled:
            return "Turn on Edit points to add some here."
        return "Click or drag here to add points." if self.drawing else "Double-click here to add points."

    def follow(self, project: Project | None, analysis: Analysis | None, adjusted: bool) -> None:
        """What the plot shows, which may lag the document. `adjusted` points are partial residuals."""
        self._drawn, self._analysis, self._adjusted = project, analysis, adjusted

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseMove:
            return self._moved(event)
        if event.type() == QEvent.Type.MouseButtonRelease:
            return self._finish()
        return self.active or self._pressed(event)

    def _editable(self) -> Project | None:
        """The project, if editing is on and the plot shows its own columns and not those of an earlier one."""
        project, drawn = self.plot.document.project, self._drawn
        if not (self.enabled and drawn and _layout(drawn) == _layout(project)):
            return None
        # A height stands for a level only once y has been fitted as a yes or no.
        is_number = project.table.column(project.target).kind == "number"
        return project if is_number or (self._analysis and self._analysis.response) else None

    def _pressed(self, event: QMouseEvent) -> bool:
        plot, position, project = self.plot, event.position(), self._editable()
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers() & ADDING
        if project is None or not plain or not plot.arrangement.inside.contains(position):
            return False
        self._start, self._before = position, project
        if hit := plot.point_at(position):
            group, index = hit
            row, x, y = int(group.rows[index]), group.points.x[index], group.points.y[index]
            if group.role == "test" or row >= project.table.row_count:
                return False
            plot.document.select(np.array([row]))
            self._action, self._row, self._grip = "press", row, plot.position_of(x, y) - position
            self._adjustment = (
                (self._drawn or project).table.column(project.target).values[row] - y if self._adjusted else 0
            )
        elif self.drawing or event.type() == QEvent.Type.MouseButtonDblClick:
            self._action, self._adjustment = "paint", 0
            self._add(project, position)
        plot.readout.hide()
        return self.active

    def _moved(self, event: QMouseEvent) -> bool:
        position, project = event.position(), self._editable()
        if not event.buttons():
            self._finish()
            self._show_cursor(position)
            return False
        travelled = math.dist(position.toTuple(), self._start.toTuple())
        if self._action == "press" and travelled >= DRAG_PIXELS:
            self._action = "move"
        if self._action == "move" and project and self._row < project.table.row_count:
            self._move(project, position + self._grip)
        elif self._action == "paint" and project and travelled >= _PAINT_PIXELS * self.plot.theme.scale:
            self._start = position
            self._add(project, position)
        return self.active

    def _finish(self) -> bool:
        action, self._action, document = self._action, None, self.plot.document
        if action is not None:
            self.plot.show_marks([])
            document.end_gesture()
            if action != "press" and self._before and not self._before.invented and not self.always:
                self._report(self._before, document.project)
        return action is not None

    def _report(self, before: Project, after: Project) -> None:
        changes = [f"Added row {after.table.row_count:,}"]
        if after.table.row_count > before.table.row_count + 1:
            changes = [f"Added rows {before.table.row_count + 1:,} to {after.table.row_count:,}"]
        elif after.table.row_count <= before.table.row_count:
            row, changes = self._row, []
            for name in (before.plotted_input, before.target) if row < after.table.row_count else ():
                old, new = before.table.column(name), after.table.by_name.get(name)
                if new and old.values[row] != new.values[row]:
                    values = f"from {cell_text(old, old.values[row])} to {cell_text(new, new.values[row])}"
                    changes.append(f"Changed {name} in row {row + 1:,} {values}")
        if changes:
            self.plot.document.reported.emit(". ".join([*changes, "Undo takes it back."]))

    def _show_cursor(self, position: QPointF) -> None:
        hit, shapes = self.plot.point_at(position) if self.enabled else None, Qt.CursorShape
        idle = shapes.CrossCursor if self.drawing and self.enabled else shapes.ArrowCursor
        self.plot.viewport().setCursor(shapes.OpenHandCursor if hit and hit[0].role != "test" else idle)

    def _cells(self, project: Project, position: QPointF) -> dict[str, float]:
        """The values under the mouse, with no more digits than a pixel can tell apart."""
        frame, pixel = self.plot.frame, self.plot.pixel_at(position)
        column = project.table.column(project.plotted_input)
        # A little inside the edge, or rounding could put the point out of view.
        pixel = QPointF(min(max(pixel.x(), 3), frame.width - 3), min(max(pixel.y(), 3), frame.height - 3))
        (x, y), (next_x, next_y) = frame.data(pixel), frame.data(pixel + QPointF(1, -1))
        if column.kind == "category":
            x = min(max(round(x), 0), len(column.levels) - 1)
        elif column.kind == "date":
            x = round(x * SECONDS_PER_DAY) / SECONDS_PER_DAY if column.has_times else round(x)
        else:
            x = _rounded_to(x, next_x - x)
        y = _rounded_to(float(y + self._adjustment), next_y - y)
        if self._analysis and (response := self._analysis.response):
            y = response.cell(y, self._row if self._action == "move" else None)
        return {column.name: float(x), project.target: y}

    def _move(self, project: Project, position: QPointF) -> None:
        cells = self._cells(project, position)
        settings, name = project.validation, project.plotted_input
        # Where x decides a row's role, the point moves only up and down.
        if name == (settings.column or (project.inputs[0] if settings.method == "time" else None)):
            cells[name] = float(project.table.column(name).values[self._row])
        self.plot.document.edit(edits.with_cells(project, self._row, cells), MOVE_POINT, MOVE_POINT, self.previews)
        if project.table.row_count > _LIVE_ROWS:
            x, y = (np.array([value]) for value in cells.values())
            self.plot.show_marks([Points(x, y - self._adjustment, Marker("model", 14, "ring"))])

    def _add(self, project: Project, position: QPointF) -> None:
        analysis = self._analysis
        cells = (analysis.typical_row() if analysis else {}) | self._cells(project, position)
        self.plot.document.edit(edits.with_added_row(project, cells), "add points", gesture="add points")


def _layout(project: Project) -> object:
    columns = map(entered_table(project).column, (*project.inputs, project.target))
    return project.source, [(column.name, column.kind, column.levels) for column in columns]


def _rounded_to(value: float, step: float) -> float:
    return round(value, -math.floor(math.log10(step))) if step > 0 else value
