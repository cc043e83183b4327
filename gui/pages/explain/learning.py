"""The learning curve: error against the number of rows fitted."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.metrics import METRIC_TITLES, in_metric
from engine.analysis.resampling import LearningCurve, learning_curve
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.project.project import Metric

from ...plots.frame import Layer
from ...plots.legend import Key
from ...plots.log_scale import LogScale
from ...plots.plot import span_of
from .view import PlotView, Work


class LearningView(PlotView[LearningCurve]):
    reading = "While a gap remains, more rows would help. Once the curves meet, only a better model will."

    def work(self, analysis: Analysis) -> Work[LearningCurve]:
        return partial(_curve, analysis)

    def present(self, result: LearningCurve, analysis: Analysis) -> None:
        # A sum would grow with the rows, and hide what the curve is for.
        metric: Metric = "rmse" if analysis.project.metric == "rmse" else "mse"
        series = {
            role: in_metric(np.where(mse <= analysis.study.sweep.rounding, 0, mse), metric, 1)
            for role, mse in (("training", result.train_mse), ("validation", result.cv_mse))
        }
        # With the fewest rows the errors are wild, so the scale is set by where the curves end.
        decades, errors = 1 if metric == "rmse" else 2, np.concatenate(list(series.values()))
        logs = np.log10(errors[np.isfinite(errors) & (errors > 0)])
        end = np.log10(np.nanmin(series["validation"][series["validation"] > 0]))
        low, high = max(logs.min(), end - decades), min(logs.max(), end + decades)
        scale, x = LogScale(low, max(high, low + 0.02)), np.log10(result.rows)
        self.plot.x_axis.describe("Rows fitted (log scale)", "log")
        self.plot.y_axis.describe(f"{METRIC_TITLES[metric]} (log scale)", "log")
        self.plot.set_range(span_of(x), scale.span)
        layers: list[Layer] = [layer for role, values in series.items() for layer in scale.series(x, values, role)]
        keys = [Key(role.capitalize(), role) for role in series]
        self.plot.draw(layers, keys + [Key("Off scale", "muted", "up")] * any(map(scale.off_scale, series.values())))


def _curve(analysis: Analysis, progress: Progress) -> Iterator[LearningCurve]:
    curve = learning_curve(analysis.study, analysis.complexity, progress)
    scored = curve.cv_mse[np.isfinite(curve.cv_mse)]
    if len(scored) < 2:
        raise InputError("This model needs nearly every row, so it cannot be fitted to fewer. Try a simpler one.")
    if scored.max() <= analysis.study.sweep.rounding:
        raise InputError("This model predicts exactly, however few rows it is fitted to, so there is no curve.")
    yield curve
