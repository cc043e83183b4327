"""Residuals against fitted values, the normal Q-Q plot, and predicted against actual."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostics import normal_quantiles, row_results
from engine.base.arrays import Floats
from engine.base.problems import InputError
from engine.base.progress import Progress

from ...plots.fit_points import Group
from ...plots.frame import Layer
from ...plots.layers import Lines
from ...plots.legend import Key
from ...plots.plot import Span, padded, span_of
from ...plots.points import Marker, Points, marker_for
from ...state.document import Document
from ...widgets.theme import Appearance
from .row_plot import RowPlot, Scatter
from .view import PlotView, Work

# Predictions further than this many ranges of y away are drawn as arrows at the edge.
_FARTHEST = 1.0


class _ScatterView(PlotView[Scatter]):
    live = True
    plot: RowPlot

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance, RowPlot(document, appearance))

    def present(self, result: Scatter, analysis: Analysis) -> None:
        self.plot.show_scatter(result)


class ResidualsView(_ScatterView):
    reading = "Hope for a level, even band. A bend means a missing term; a funnel means uneven noise."

    def work(self, analysis: Analysis) -> Work[Scatter]:
        return partial(_against_fitted, analysis)


class QuantilesView(_ScatterView):
    reading = "Points on the line mean normal noise, as the intervals assume. Bent ends mean skew or outliers."

    def work(self, analysis: Analysis) -> Work[Scatter]:
        return partial(_against_normal, analysis)


class ActualView(_ScatterView):
    reading = "Nearer the diagonal is better. Held-out points much further off than training ones mean overfitting."

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study, analysis.complexity, analysis.assessment is not None

    def work(self, analysis: Analysis) -> Work[Scatter]:
        return partial(_against_actual, analysis)


def _residuals(analysis: Analysis, progress: Progress) -> Floats:
    sweep = analysis.study.sweep
    if sweep.train_mse[analysis.complexity] <= sweep.rounding:
        raise InputError("This model passes through every training row, so it has no residuals. Try a simpler one.")
    return analysis.study.evaluation.residuals(analysis.complexity, progress)


def _line(across: Span, up: Span) -> Lines:
    return Lines(np.array(across), np.array(up), "model", 1.2, dashed=True)


def _against_fitted(analysis: Analysis, progress: Progress) -> Iterator[Scatter]:
    study, residuals = analysis.study, _residuals(analysis, progress)
    fitted, reach = study.sample.y - residuals, float(np.abs(residuals).max())
    # The mean's fitted values differ only by rounding, which must not be spread across the plot.
    across = span_of(fitted) if np.ptp(fitted) > 1e-9 * reach else padded(fitted[0] - reach, fitted[0] + reach)
    points = Points(fitted, residuals, marker_for("training", len(fitted)))
    groups = [Group("Training", "training", study.split.training_rows, points)]
    titles = f"Fitted {study.project.target}", "Residual"
    yield Scatter(
        titles, (across, span_of(np.array([residuals.min(), 0, residuals.max()]))), groups, [_line(across, (0, 0))], ()
    )


def _against_normal(analysis: Analysis, progress: Progress) -> Iterator[Scatter]:
    expected, found = normal_quantiles(_residuals(analysis, progress))
    across = span_of(expected)
    layers: list[Layer] = [Points(expected, found, marker_for("training", len(found))), _line(across, across)]
    yield Scatter(("Normal quantile", "Scaled residual"), (across, span_of(np.append(found, expected))), (), layers, ())


def _against_actual(analysis: Analysis, progress: Progress) -> Iterator[Scatter]:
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
    spans = across, padded(max(low, floor), min(high, ceiling), 0.05)
    yield Scatter(
        (f"Actual {study.project.target}", "Predicted"), spans, groups, [*arrows, _line(across, across)], keys
    )
