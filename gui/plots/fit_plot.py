"""The data and the fitted curve."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.prediction import predict
from engine.base.arrays import Floats
from engine.project.project import Project

from ..state.document import Document
from ..widgets.theme import Appearance
from .fit_curves import Overlays, backdrop, curve_keys, curves
from .fit_points import Group, groups_of, sketch_of
from .frame import Frame, Layer
from .layers import InView, Sticks
from .legend import Key
from .plot import Plot, Span, padded, span_of
from .point_editor import PointEditor
from .points import Marker, Points

_CANVAS: Span = (0.0, 10.0)


class FitPlot(Plot):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(appearance, parent)
        self.document = document
        self.overlays = Overlays()
        self.groups: list[Group] = []
        self.drawn_project: Project | None = None
        self.marks: list[Layer] = []  # drawn on top, such as a selection box
        self._grouped_for: object = None
        self._framed_for: object = None
        self._selected: list[Layer] = []
        self._home = _CANVAS, _CANVAS  # the view that holds the points
        self._steered = False  # the user has zoomed or panned
        self.setAccessibleName("Data and fitted curve")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.box.setMouseEnabled(True, True)
        self.box.sigRangeChangedManually.connect(self._steer)
        self.editor = PointEditor(self)
        document.analysed.connect(self._analysed)
        document.selection_changed.connect(self._selection_changed)
        document.probe_changed.connect(self._analysed)
        self._analysed()

    def show_overlays(self, **shown: bool) -> None:
        self.overlays = replace(self.overlays, **shown)
        self.redraw()

    def reset_view(self) -> None:
        self._framed_for = None
        self._analysed()

    def zoom(self, factor: float) -> None:
        self._steer()
        self.box.scaleBy((1 / factor, 1 / factor))

    def pan(self, right: float, up: float) -> None:
        """By shares of the view."""
        frame = self.frame
        self._steer()
        self.box.translateBy((right * (frame.right - frame.left), up * (frame.top - frame.bottom)))

    def point_at(self, position: QPointF) -> tuple[Group, int] | None:
        for group in reversed(self.groups):
            index = group.points.nearest(self.frame, self.pixel_at(position), 9 * self.theme.scale)
            if index is not None:
                return group, index
        return None

    def redraw(self) -> None:
        analysis, points = self.analysis, [group.points for group in self.groups]
        if self.drawn_project is None:
            self.explain(str(self.document.problem or ""))
            return
        if analysis is None:
            hint = "Click or drag here to add points." if self.editor.drawing else "Double-click here to add points."
            self.draw([*points, *self._selected, *self.marks], (), hint if len(points[0].x) < 2 else "")
            return
        layers: list[Layer] = [InView(partial(backdrop, analysis, self.overlays))]
        if self.overlays.residuals or analysis.fold:
            layers.append(InView(partial(_residual_sticks, analysis, self.groups, self.overlays.residuals)))
        layers += [*points, InView(partial(curves, analysis, self.overlays)), *self._selected, *self.marks]
        keys = [Key(group.title, group.role, group.points.marker.shape or "marker") for group in self.groups]
        keys += curve_keys(analysis, self.overlays)
        if probe := self._probe():
            x, value, low, high = probe
            layers += [Sticks(x, low, high, "model", 2), Points(x, value, Marker("model", 13, "diamond"))]
            keys.append(Key("Prediction", "model", "diamond"))
        self.draw(layers, keys)

    @property
    def analysis(self) -> Analysis | None:
        """The analysis whose points are drawn, unless they are only a sketch."""
        return None if self._grouped_for is None else self.document.analysis

    def _analysed(self) -> None:
        analysis, project = self.document.analysis, self.document.project
        sketch = sketch_of(project) if self.document.problem else None
        if analysis is None or sketch is not None:
            self.groups, self._grouped_for = sketch or [], None
            self.drawn_project = None if sketch is None else project
        else:
            self.drawn_project = analysis.project
            # The points stay as they are while only the complexity moves: at a million rows that is the whole cost.
            grouping = analysis.profile, analysis.fold and analysis.fold.index, analysis.assessment is None
            if grouping != self._grouped_for:
                self.groups, self._grouped_for = groups_of(analysis), grouping
            elif self._framed_for is not None and self.document.probe is None:
                self.redraw()
                return
        if self.drawn_project:
            self._frame(self.drawn_project)
        self._selection_changed()

    def _frame(self, project: Project) -> None:
        """Fit the view to new data. For the same data it only grows, and not while the user is steering."""
        column, truth = project.table.column(project.plotted_input), project.truth
        self.x_axis.describe(column.name, column.kind, column.levels)
        self.y_axis.describe(project.target)
        data = replace(truth, seed=0, rows=0) if truth else project.source.identity
        fresh = (data, column.name, project.target) != self._framed_for
        if not fresh and (self._steered or self.editor.active):
            return
        points = [group.points for group in self.groups if group.title != "Excluded" and len(group.rows)]
        xs = [np.array([np.fmin.reduce(item.x), np.fmax.reduce(item.x)]) for item in points]
        ys = [np.array([np.fmin.reduce(item.y), np.fmax.reduce(item.y)]) for item in points]
        if truth and fresh:
            xs.append(np.array([truth.low, truth.high]))
            true_values = truth.true_values(truth.quadrature()[0])
            ys += [true_values - 2 * truth.noise, true_values + 2 * truth.noise]
        x, y = np.concatenate([[], *xs]), np.concatenate([[], *ys])
        if fresh:
            self._framed_for, self._steered = (data, column.name, project.target), False
            across = (-0.5, len(column.levels) - 0.5) if column.levels else span_of(x, 0.04)
            self._home = (across, span_of(y)) if project.dealt_rows or len(points) else (_CANVAS, _CANVAS)
        else:
            self._home = _grown(self._home[0], x), _grown(self._home[1], y)
        across, up = self._home
        if probe := self._probe():
            across, up = _reaching(across, probe[0]), _reaching(up, probe[1])
        self.set_range(across, up)

    def _probe(self) -> tuple[Floats, Floats, Floats, Floats] | None:
        analysis, inputs = self.analysis, self.document.probe
        if analysis is None or inputs is None or len(inputs) != len(analysis.project.inputs):
            return None
        found = predict(analysis.model, inputs[None])
        return inputs[[analysis.profile.along]], found.values, found.low, found.high

    def _selection_changed(self) -> None:
        self._mark_selection()
        self.redraw()

    def _mark_selection(self) -> None:
        self._selected = []
        for group in self.groups if len(self.document.selection) else ():
            chosen = np.isin(group.rows, self.document.selection, kind="table")
            ring = Marker("model", group.points.marker.size + 7, "ring")
            self._selected.append(Points(group.points.x[chosen], group.points.y[chosen], ring))

    def _steer(self) -> None:
        self._steered = True


def _grown(span: Span, values: Floats) -> Span:
    values = values[np.isfinite(values)]
    low, high = values.min(initial=span[0]), values.max(initial=span[1])
    wider = padded(low, high, 0.04)
    return wider[0] if low < span[0] else span[0], wider[1] if high > span[1] else span[1]


def _reaching(span: Span, values: Floats) -> Span:
    """Towards a prediction, but not so far that a wild one flattens the data."""
    reach = span[1] - span[0]
    return _grown(span, np.clip(values, span[0] - reach, span[1] + reach))


def _residual_sticks(analysis: Analysis, groups: list[Group], every_row: bool, frame: Frame) -> list[Layer]:
    """From each point to its prediction. A fold's held-out rows always have them: they are its error."""
    fit = analysis.fold.fit if analysis.fold else analysis.model.fit
    layers: list[Layer] = []
    for group in groups:
        visible = group.points.visible(frame)
        if fit and visible is not None and group.role != "muted" and (every_row or group.role == "validation"):
            fitted = fit.predict(analysis.inputs_of(group.rows[visible]))
            layers.append(Sticks(group.points.x[visible], group.points.y[visible], fitted, group.role, 1, 0.7))
    return layers
