"""Error against complexity, and against the number of rows fitted, as charts."""

from collections.abc import Collection

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.checks.resampling import LearningCurve, learning_curve
from engine.analysis.metrics import METRIC_TITLES, in_metric
from engine.base.arrays import Floats
from engine.base.problems import InputError
from engine.base.progress import Progress, unreported
from engine.data.table import titled
from engine.project.project import Metric

from .axis import Axis
from .callouts import Callouts
from .chart import Chart
from .frame import Layer, span_of
from .layers import Band, Box
from .legend import Key
from .log_scale import LogScale
from .points import Marker, Points

TITLES = {"training": "Training", "validation": "Validation", "truth": "True error", "test": "Test (peeking!)"}
_OFF_SCALE = Key("Off scale", "muted", "up")


class Errors:
    """The curves of an analysis, less the roles that are `hidden`."""

    def __init__(self, analysis: Analysis, hidden: Collection[str] = ()) -> None:
        self.analysis = analysis
        curves, peeked, metric = analysis.curves, analysis.test_curve, analysis.project.metric
        if peeked is not None:
            peeked = in_metric(peeked, metric, len(analysis.study.split.test_rows))
        series = {"training": curves.training, "validation": curves.validation, "truth": curves.true, "test": peeked}
        self.series = {role: errors for role, errors in series.items() if errors is not None and role not in hidden}
        test = analysis.assessment if peeked is None else None
        self._test_error = in_metric(np.array([test.mse]), metric, len(test.rows)) if test else np.empty(0)
        band = np.array([curves.low, curves.high])[:, analysis.study.sweep.best]
        others = [*self.series.values(), self._test_error, band[band > 0]]
        self.scale = LogScale.around(curves.validation, others, metric != "rmse")

    def chart(self) -> Chart:
        analysis, series, scale = self.analysis, self.series, self.scale
        axis, curves, shown = analysis.study.axis, analysis.curves, analysis.complexity
        x = np.arange(len(axis), dtype=float)
        layers: list[Layer] = [Box(shown - 0.5, shown + 0.5, "model", 0.08)]
        keys = [Key(TITLES[role], role, "dashed" if role == "truth" else "marker") for role in series]
        if "validation" in series:
            layers.append(Band(x, scale.place(curves.low, 0.5), scale.place(curves.high, 0.5), "validation"))
            keys.insert(list(series).index("validation") + 1, Key("±1 SE", "validation", "band"))
        for role in sorted(series, key=lambda role: role != "truth"):  # its arrows must not hide the others
            layers += scale.series(x, series[role], role, dashed=role == "truth")
        if len(self._test_error):
            layers += scale.series(x[[shown]], self._test_error, "test")
            keys.append(Key("Test", "test"))
        if "validation" in series:
            self._mark_choices(x, layers, keys)
        if axis.labels:
            order = list(dict.fromkeys([shown, analysis.chosen, *range(len(axis))]))
            heights = scale.place(np.fmax(curves.validation, curves.training))
            layers.append(Callouts(x[order], heights[order], [axis.labels[at] for at in order]))
        keys.append(Key("Shown", "model", "band"))
        keys += [_OFF_SCALE] * scale.off_scale(np.concatenate([self._test_error, *series.values()]))
        spans = (-0.5, len(axis) - 0.5), scale.span
        x_axis = Axis(axis.title, "steps", axis.ticks)
        return Chart(x_axis, _error_axis(analysis, analysis.project.metric), spans, layers, keys)

    def _mark_choices(self, x: Floats, layers: list[Layer], keys: list[Key]) -> None:
        """They are named in the legend, since a label beside them would cover the curves."""
        sweep, placed = self.analysis.study.sweep, self.scale.place(self.analysis.curves.validation)
        ring, marks = Marker("model", 16, "ring"), [("One-SE", sweep.one_se, Marker("model", 22, "frame"))]
        is_auto = self.analysis.project.rule == "auto"
        for text, chosen, marker in (
            [("Chosen", self.analysis.chosen, ring)] if is_auto else [("Best", sweep.best, ring), *marks]
        ):
            layers.append(Points(x[[chosen]], placed[[chosen]], marker))
            keys.append(Key(text, "model", marker.shape or ""))
        if len(unscored := np.flatnonzero(np.isnan(placed))):
            layers.insert(0, Box(unscored[0] - 0.5, unscored[-1] + 0.5, "problem", 0.07))
            keys.append(Key("Cannot be scored", "problem", "band"))


def _error_axis(analysis: Analysis, metric: Metric) -> Axis:
    return Axis(f"{titled(METRIC_TITLES[metric], analysis.unit * (metric == 'rmse'))}, log scale", "log")


def scored_learning_curve(analysis: Analysis, progress: Progress = unreported) -> LearningCurve:
    curve = learning_curve(analysis.study, analysis.complexity, progress)
    scored = curve.cv_mse[np.isfinite(curve.cv_mse)]
    if len(scored) < 2:
        raise InputError("This model needs nearly every row, so it cannot be fitted to fewer. Try a simpler one.")
    if scored.max() <= analysis.study.sweep.rounding:
        raise InputError("This model predicts exactly, however few rows it is fitted to, so there is no curve.")
    return curve


def learning_chart(analysis: Analysis, curve: LearningCurve) -> Chart:
    # A sum would grow with the rows, and hide what the curve is for.
    metric: Metric = "mse" if analysis.project.metric == "sse" else analysis.project.metric
    series = {
        role: in_metric(np.where(mse <= analysis.study.sweep.rounding, 0, mse), metric, 1)
        for role, mse in (("training", curve.train_mse), ("validation", curve.cv_mse))
    }
    # With the fewest rows the errors are wild, so the scale is set by where the curves end.
    decades, errors = 1 if metric == "rmse" else 2, np.concatenate(list(series.values()))
    logs = np.log10(errors[np.isfinite(errors) & (errors > 0)])
    end = np.log10(np.nanmin(series["validation"][series["validation"] > 0]))
    low, high = max(logs.min(), end - decades), min(logs.max(), end + decades)
    scale, x = LogScale(low, max(high, low + 0.02)), np.log10(curve.rows)
    layers = [layer for role, values in series.items() for layer in scale.series(x, values, role)]
    keys = [Key(TITLES[role], role) for role in series] + [_OFF_SCALE] * any(map(scale.off_scale, series.values()))
    axes = (
        Axis(f"{'Latest rows' if analysis.forecast else 'Rows'} fitted, log scale", "log"),
        _error_axis(analysis, metric),
    )
    return Chart(*axes, (span_of(x), scale.span), layers, keys)
