"""Residuals against fitted values, the normal Q-Q plot, and predicted against actual, as charts."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.checks.residuals import normal_quantiles, row_results
from engine.base.arrays import Floats, Ints
from engine.base.problems import InputError
from engine.base.progress import Progress, unreported
from engine.data.table import titled

from .axis import Axis
from .chart import Chart
from .frame import Layer, Span, padded, span_of
from .layers import Lines
from .legend import Key
from .points import Group, Marker, Points, marker_for

# Predictions further than this many ranges of y away are drawn as arrows at the edge.
_FARTHEST = 1.0


def residuals_chart(analysis: Analysis, progress: Progress = unreported) -> Chart:
    study, residuals, target = analysis.study, _residuals(analysis, progress), _target(analysis)
    fitted, reach = study.sample.y - residuals, float(np.abs(residuals).max())
    # The mean's fitted values differ only by rounding, which must not be spread across the plot.
    across = span_of(fitted) if np.ptp(fitted) > 1e-9 * reach else padded(fitted[0] - reach, fitted[0] + reach)
    group = _training(study.split.training_rows, fitted, residuals)
    spans = across, span_of(np.array([residuals.min(), 0, residuals.max()]))
    layers: list[Layer] = [group.points, _line(across, (0, 0))]
    return Chart(Axis(f"Fitted {target}"), Axis(titled("Residual", analysis.unit)), spans, layers, groups=[group])


def quantiles_chart(analysis: Analysis, progress: Progress = unreported) -> Chart:
    expected, found, positions = normal_quantiles(_residuals(analysis, progress))
    across, group = span_of(expected), _training(analysis.study.split.training_rows[positions], expected, found)
    layers: list[Layer] = [group.points, _line(across, across)]
    spans = across, span_of(np.append(found, expected))
    return Chart(Axis("Normal quantile"), Axis("Scaled residual"), spans, layers, groups=[group])


def actual_chart(analysis: Analysis, progress: Progress = unreported) -> Chart:
    study, results = analysis.study, row_results(analysis.study, analysis.complexity, progress)
    rows, y = study.split.training_rows, study.sample.y
    series = [("Training", "training", rows, y, results.fitted), ("Held out", "validation", rows, y, results.held_out)]
    if test := analysis.assessment:
        series.append(("Test", "test", test.rows, test.sample.y, test.predictions))
    across = span_of(np.concatenate([actual for *_, actual, _ in series]))
    low, high = span_of(np.concatenate([across, *(predicted for *_, predicted in series)]), 0)
    floor, ceiling = padded(*across, _FARTHEST)
    groups, arrows = [], []
    for title, role, indices, actual, predicted in series:
        groups.append(Group(title, role, indices, Points(actual, predicted, marker_for(role, len(rows)))))
        for beyond, edge, shape in ((predicted > ceiling, ceiling, "up"), (predicted < floor, floor, "down")):
            if beyond.any():
                arrows.append(Points(actual[beyond], np.full(beyond.sum(), edge), Marker(role, 11, shape)))
    keys = [*(Key(group.title, group.role) for group in groups), Key("Perfect", "model", "dashed")]
    keys += [Key("Off scale", "muted", "up")] * bool(arrows)
    layers: list[Layer] = [*(group.points for group in groups), *arrows, _line(across, across)]
    spans, target = (across, padded(max(low, floor), min(high, ceiling), 0.05)), _target(analysis)
    return Chart(Axis(f"Actual {target}"), Axis(f"Predicted {target}"), spans, layers, keys, groups=groups)


def _target(analysis: Analysis) -> str:
    return analysis.project.table.column(analysis.project.target).title


def _residuals(analysis: Analysis, progress: Progress) -> Floats:
    sweep = analysis.study.sweep
    if sweep.train_mse[analysis.complexity] <= sweep.rounding:
        raise InputError("This model passes through every training row, so it has no residuals. Try a simpler one.")
    return analysis.study.evaluation.residuals(analysis.complexity, progress)


def _training(rows: Ints, x: Floats, y: Floats) -> Group:
    return Group("Training", "training", rows, Points(x, y, marker_for("training", len(rows))))


def _line(across: Span, up: Span) -> Lines:
    return Lines(np.array(across), np.array(up), "model", 1.2, dashed=True)
