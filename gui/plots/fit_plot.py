"""The data and the fitted curve, on screen: it follows the document, and keeps its view steady."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.inference.prediction import predict
from engine.analysis.levels import colour_column
from engine.base.arrays import Floats
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.base.wording import rounded
from engine.data.phrases import cell_text
from engine.project.project import Project
from engine.project.sheet import is_typed

from ..state.document import Document
from ..state.runner import Runner
from ..widgets.theme import Appearance
from .chart import Chart, Layout
from .fit_chart import CANVAS, fit_axes, fit_chart, home_spans
from .fit_curves import Overlays
from .fit_figure import FitFigure
from .fit_points import Cloud, cloud_of, sketch_of, subject_of
from .forecast_chart import forecast_spans
from .frame import Layer, Span, padded, placed
from .layers import Sticks
from .legend import Key
from .point_editor import PointEditor
from .points import Group, Marker, Points
from .row_plot import RowPlot

_QUICK_CELLS = 5000  # more partial residuals than this are worked out in the background


class FitPlot(RowPlot):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(document, appearance, parent)
        self.overlays = Overlays()
        self.analysis: Analysis | None = None  # whose points are drawn, unless they are only a sketch
        self.drawn_project: Project | None = None
        self.cloud = Cloud(())
        self._subject: tuple[Hashable, Hashable] | None = None  # of the cloud
        self._asked: tuple[Hashable, Hashable] | None = None
        self._framed_for: object = None
        self._home = CANVAS, CANVAS  # the view that holds the points
        self._steered = False  # the user has zoomed or panned
        self._runner = Runner(document)
        self.destroyed.connect(self._runner.cancel)
        self.setAccessibleName("Data and fitted curve")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.box.setMouseEnabled(True, True)
        self.box.sigRangeChangedManually.connect(self._steer)
        self.editor = PointEditor(self)
        document.analysed.connect(self._analysed)
        document.previewed.connect(self._analysed)
        document.probe_changed.connect(self._reframe)
        self._analysed()

    @property
    def arrangement(self) -> Layout:
        """A legend that grew during a stroke would move the plot under the mouse."""
        return self._laid_out[1] if self._laid_out and self.editor.active else super().arrangement

    @property
    def zoomed(self) -> tuple[float, float, float, float] | None:
        """The edges of the view, if the user has chosen them."""
        return (*self.spans[0], *self.spans[1]) if self._steered else None

    @property
    def exported(self) -> Chart | FitFigure:
        if self.analysis is None:
            return self.chart
        marks = self._probe_marks()
        return FitFigure(self.analysis, self.overlays, self.spans if self._steered or marks[0] else None, marks)

    def show_overlays(self, **shown: bool) -> None:
        self.overlays = replace(self.overlays, **shown)
        self.document.expect_bands(self.overlays.confidence_band or self.overlays.prediction_band)
        self.redraw()

    def reset_view(self) -> None:
        self._framed_for = None
        self._reframe()

    def zoom(self, factor: float) -> None:
        self._steer()
        self.box.scaleBy((1 / factor, 1 / factor))

    def pan(self, right: float, up: float) -> None:
        frame = self.frame
        self._steer()
        self.box.translateBy((right * (frame.right - frame.left), up * (frame.top - frame.bottom)))

    def redraw(self) -> None:
        self.editor.follow(self.drawn_project, self.analysis, self.cloud.adjusted)
        if self.drawn_project is None:
            self.explain(str(self.document.problem or ""))
            return
        self.groups, self.logs, self.note = self.cloud.groups, self.cloud.logs, ""
        if self.analysis is None:
            self.x_axis, self.y_axis = fit_axes(self.drawn_project, self.cloud)
            hint = self.editor.invitation if len(self.groups[0].rows) < 2 else ""
            self.draw([group.points for group in self.groups], (), hint)
            return
        chart = fit_chart(self.analysis, self.cloud, self.overlays, self.spans)
        self.x_axis, self.y_axis, self.note = chart.x_axis, chart.y_axis, chart.note
        layers, keys = self._probe_marks()
        self.draw([*chart.layers, *layers], [*chart.keys, *keys])

    def _probe_marks(self) -> tuple[tuple[Layer, ...], tuple[Key, ...]]:
        if (probe := self._probe()) is None:
            return (), ()
        x, value, low, high = probe
        layers = Sticks(x, low, high, "model", 2), Points(x, value, Marker("model", 13, "diamond"))
        return layers, (Key("Prediction", "model", "diamond"),)

    def values(self, group: Group, index: int) -> list[str]:
        project, row = self.drawn_project, int(group.rows[index])
        assert project is not None
        columns = [*map(project.table.column, (project.plotted_input, project.target)), colour_column(project)]
        lines = [f"{column.name}: {cell_text(column, column.values[row])}" for column in columns if column]
        if self.cloud.adjusted:
            lines.append(f"adjusted: {rounded(group.points.y[index], 4)}")
        if self.analysis:
            fitted = self.analysis.model.fit.predict(self.analysis.inputs_of(np.array([row])))[0]
            lines.append(f"model: {rounded(fitted, 4)}")
        return list(dict.fromkeys(lines))

    def _analysed(self) -> None:
        analysis, project = self.document.preview or self.document.analysis, self.document.project
        sketch = sketch_of(project) if self.document.problem else None
        if analysis is None or sketch is not None:
            self._runner.cancel()
            self.analysis = self._subject = self._asked = None
            self.cloud, self.drawn_project = sketch or Cloud(()), None if sketch is None else project
            self._reframe()
            return
        subject, sample = subject_of(analysis), analysis.study.sample
        same_points = self._subject is not None and subject[0] == self._subject[0]
        if subject != self._subject and (subject[1] is None or sample.x.size <= _QUICK_CELLS):
            self._runner.cancel()
            self._asked = subject
            self._received(analysis, cloud_of(analysis))
            return
        if subject != self._asked:
            self._asked = subject
            self._runner.submit(partial(_cloud, analysis), partial(self._received, analysis), self._refused)
        if same_points:  # the curve need not wait: at a million rows, the points are the whole cost
            self.analysis, self.drawn_project = analysis, analysis.asked
            self.redraw() if self.document.probe is None and not analysis.forecast else self._reframe()

    def _received(self, analysis: Analysis, cloud: Cloud) -> None:
        self.cloud, self._subject = cloud, subject_of(analysis)
        latest = self.document.preview or self.document.analysis
        self.analysis = latest if latest and subject_of(latest)[0] == self._subject[0] else analysis
        self.drawn_project = self.analysis.asked
        self._reframe()

    def _refused(self, problem: InputError) -> None:
        self.analysis = self.drawn_project = self._subject = self._asked = None
        self.editor.follow(None, None, False)
        self.explain(str(problem))

    def _reframe(self) -> None:
        if self.drawn_project:
            self._frame(self.drawn_project)
        self.redraw()

    def _frame(self, project: Project) -> None:
        """Fit the view to new data. For the same data it only grows, and not while the user is steering."""
        cloud, truth = self.cloud, project.truth
        data = replace(truth, seed=0, rows=0) if truth else project.source.identity
        forecast = self.analysis.forecast if self.analysis else None
        response = self.analysis.response if self.analysis else None
        ahead = forecast and forecast.time.values[-1]
        typed = project.table if is_typed(project) and not self.document.editing else None  # each entry is new data
        framing = (
            data,
            typed,
            project.y_error,
            project.x_error,
            project.plotted_input,
            project.target,
            response and response.title,  # the same y as a rate or a chance has another scale
            cloud.logs,
            cloud.adjusted,
            ahead,
        )
        if framing != self._framed_for:
            self._framed_for, self._steered = framing, False
            self._home = forecast_spans(forecast, cloud) if forecast else home_spans(project, cloud)
        elif self._steered or self.editor.active:
            return
        elif forecast:
            self._home = forecast_spans(forecast, cloud)
        else:
            self._home = _grown(self._home[0], cloud.extent[0]), _grown(self._home[1], cloud.extent[1])
            if cloud.adjusted:  # a wild model throws its partial residuals far, and the view must come back
                wanted = home_spans(project, cloud)[1]
                self._home = self._home[0], wanted if np.ptp(wanted) < 0.7 * np.ptp(self._home[1]) else self._home[1]
        across, up = self._home
        if probe := self._probe():
            across = _reaching(across, placed(probe[0], cloud.logs[0], cloud.zero))
            up = _reaching(up, placed(probe[1], cloud.logs[1]))
        self.set_range(across, up)

    def _probe(self) -> tuple[Floats, Floats, Floats, Floats] | None:
        analysis, inputs = self.analysis, self.document.probe
        if analysis is None or inputs is None or len(inputs) != len(analysis.project.inputs):
            return None
        found = predict(analysis.model, inputs[None])
        return inputs[[analysis.profile.along]], found.values, found.low, found.high

    def _steer(self) -> None:
        self._steered = True


def _cloud(analysis: Analysis, progress: Progress) -> Cloud:
    with pulsing(progress):
        return cloud_of(analysis)


def _grown(span: Span, values: Floats) -> Span:
    values = values[np.isfinite(values)]
    low, high = values.min(initial=span[0]), values.max(initial=span[1])
    wider = padded(low, high, 0.04)
    return wider[0] if low < span[0] else span[0], wider[1] if high > span[1] else span[1]


def _reaching(span: Span, values: Floats) -> Span:
    """Towards a prediction, but not so far that a wild one flattens the data."""
    reach = span[1] - span[0]
    return _grown(span, np.clip(values, span[0] - reach, span[1] + reach))
