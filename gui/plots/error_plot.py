"""Error against complexity. Clicking a complexity shows it."""

import textwrap

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.metrics import METRIC_TITLES, in_metric
from engine.base.arrays import Floats
from engine.base.wording import capitalised, rounded

from ..state.document import Document
from ..widgets.theme import Appearance
from .frame import Layer
from .layers import Band, Box, Label
from .legend import Key
from .log_scale import LogScale
from .plot import Plot
from .points import Marker, Points

_TITLES = {"training": "Training", "validation": "Validation", "truth": "True error", "test": "Test (peeking!)"}


class ErrorPlot(Plot):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(appearance, parent)
        self.document = document
        self.hidden_series: set[str] = set()  # roles to leave out; call `redraw` after changing it
        self._scale: LogScale | None = None
        self.setAccessibleName("Error against complexity")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        document.analysed.connect(self.redraw)
        self.redraw()

    def redraw(self) -> None:
        analysis = self.document.analysis
        if analysis is None:
            self.explain("Errors appear here once a model can be fitted." if self.document.problem else "")
            return
        axis, curves, metric = analysis.study.axis, analysis.curves, analysis.project.metric
        series = self._series(analysis)
        test = analysis.assessment if analysis.test_curve is None else None
        test_error = in_metric(np.array([test.mse]), metric, len(test.rows)) if test else np.empty(0)
        band = np.array([curves.low, curves.high])[:, analysis.study.sweep.best]
        scale = LogScale.around(curves.validation, [*series.values(), test_error, band[band > 0]], metric != "rmse")
        self._scale = scale = scale.steadied(self._scale)
        self.x_axis.describe(axis.title, "category", axis.ticks)
        self.y_axis.describe(f"{METRIC_TITLES[metric]} (log scale)", "log")
        self.set_range((-0.5, len(axis) - 0.5), scale.span)

        x, shown = np.arange(len(axis), dtype=float), analysis.complexity
        layers: list[Layer] = [Box(shown - 0.5, shown + 0.5, "model", 0.08)]
        keys = [Key(_TITLES[role], role, "dashed" if role == "truth" else "marker") for role in series]
        if "validation" in series:
            layers.append(Band(x, scale.place(curves.low, 0.5), scale.place(curves.high, 0.5), "validation"))
            keys.insert(list(series).index("validation") + 1, Key("±1 SE", "validation", "band"))
        for role in sorted(series, key=lambda role: role != "truth"):  # its arrows must not hide the others
            layers += scale.series(x, series[role], role, dashed=role == "truth")
        if "validation" in series:
            layers += self._marks(analysis, scale)
        if test:
            layers += scale.series(x[[shown]], test_error, "test")
            keys.append(Key("Test", "test"))
        if scale.off_scale(np.concatenate([test_error, *series.values()])):
            keys.append(Key("Off scale", "muted", "up"))
        self.draw(layers, keys)

    def _series(self, analysis: Analysis) -> dict[str, Floats]:
        curves, test = analysis.curves, analysis.test_curve
        if test is not None:
            test = in_metric(test, analysis.project.metric, len(analysis.study.split.test_rows))
        series = {"training": curves.training, "validation": curves.validation, "truth": curves.true, "test": test}
        return {
            role: errors for role, errors in series.items() if errors is not None and role not in self.hidden_series
        }

    def _marks(self, analysis: Analysis, scale: LogScale) -> list[Layer]:
        sweep, placed = analysis.study.sweep, scale.place(analysis.curves.validation)
        chosen = np.unique([sweep.best, sweep.one_se])
        layers: list[Layer] = [Points(chosen.astype(float), placed[chosen], Marker("model", 17, "ring"))]
        if sweep.best == sweep.one_se:
            layers.append(Label(sweep.best, placed[sweep.best], "best = one-SE", lift=1.4))
        else:
            close = sweep.best - sweep.one_se < len(placed) / 10
            layers.append(Label(sweep.best, placed[sweep.best], "best", lift=1.4))
            layers.append(Label(sweep.one_se, placed[sweep.one_se], "one-SE", lift=2.4 if close else 1.4))
        unscored = np.flatnonzero(np.isnan(placed))
        if len(unscored):
            layers.insert(0, Box(unscored[0] - 0.5, unscored[-1] + 0.5, "problem", 0.07, text="cannot be scored"))
        return layers

    def _pointed_at(self, event: QMouseEvent) -> int | None:
        analysis = self.document.analysis
        complexity = round(self.frame.data(self.pixel_at(event.position()))[0])
        return complexity if analysis and 0 <= complexity < len(analysis.study.axis) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        complexity = self._pointed_at(event)
        pressed = event.buttons() & Qt.MouseButton.LeftButton
        if pressed and complexity is not None:
            self.document.show_complexity(complexity, gesture="error plot")
        self.show_readout("" if pressed or complexity is None else self._reading(complexity), event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.document.end_gesture()

    def _reading(self, complexity: int) -> str:
        analysis = self.document.analysis
        assert analysis is not None
        lines = [capitalised(analysis.study.axis.names[complexity])]
        for role, errors in self._series(analysis).items():
            if not np.isnan(errors[complexity]):
                lines.append(f"{_TITLES[role]}: {rounded(errors[complexity], 4)}")
        return "\n".join([*lines, *textwrap.wrap(analysis.study.sweep.unavailable[complexity] or "", 45)])
