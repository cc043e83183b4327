"""The data and the fitted curve, as a chart."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.checks.replicates import MOST_MEANS, Replicates, replicates_of
from engine.analysis.checks.shares import shares_along
from engine.base.arrays import Floats
from engine.project.figure_style import Spread
from engine.project.project import Project
from engine.sections.forecast.words import seal_note

from .axis import Axis
from .chart import Chart
from .fit_curves import Overlays, backdrop, curve_keys, curve_notes, curves, residual_sticks
from .fit_points import Cloud, cloud_of
from .forecast_chart import forecast_drawing, forecast_spans
from .frame import Layer, Span, placed, span_of
from .layers import ErrorBars, InView
from .legend import Key
from .points import Marker, Points

CANVAS: Span = (0.0, 10.0)
_MOST_BARS = 2_000


def whole_fit_chart(analysis: Analysis, overlays: Overlays | None = None) -> Chart:
    cloud, overlays = cloud_of(analysis), overlays or Overlays()
    return fit_chart(analysis, cloud, overlays, whole_spans(analysis, cloud, overlays))


def whole_spans(analysis: Analysis, cloud: Cloud, overlays: Overlays) -> tuple[Span, Span]:
    if analysis.forecast:
        return forecast_spans(analysis.forecast, cloud)
    across, up = home_spans(analysis.project, cloud)
    if overlays.means and (found := replicates_of(analysis, MOST_MEANS)):  # an SD can reach beyond the rows
        up = _holding(up, found.bars(overlays.spread), cloud.logs[1])
    return across, up


def _holding(span: Span, ends: Sequence[Floats | None], log: bool) -> Span:
    values = np.concatenate([[], *(each for each in ends if each is not None)])
    values = values[np.isfinite(values) & (values > 0 if log else True)]
    reached = span_of(placed(values, log), 0.02) if len(values) else span
    return min(span[0], reached[0]), max(span[1], reached[1])


def _error_bars(project: Project, cloud: Cloud) -> list[ErrorBars]:
    """Among thousands of rows they would only blot the plot."""
    if not project.y_error or sum(len(group.rows) for group in cloud.groups) > _MOST_BARS:
        return []
    bars = []
    for group in cloud.groups:
        x, y, up = group.points.x, group.points.y, project.table.column(project.y_error).values[group.rows]
        across = project.table.column(project.x_error).values[group.rows] if project.x_error else None
        sideways = (None, None) if across is None else (x - across, x + across)
        bars.append(ErrorBars(x, y, group.points.marker.role, y - up, y + up, *sideways))
    return bars


def fit_chart(analysis: Analysis, cloud: Cloud, overlays: Overlays, spans: tuple[Span, Span]) -> Chart:
    if forecast := analysis.forecast:
        drawing = forecast_drawing(analysis, forecast, cloud, overlays)
        drawn = [*drawing.under, *(group.points for group in cloud.groups), *drawing.over]
        keys, note = [*cloud.keys, *drawing.keys], " ".join(filter(None, [seal_note(forecast), *cloud.notes]))
        return Chart(*fit_axes(analysis.project, cloud), spans, drawn, keys, note, cloud.logs, cloud.groups)
    layers: list[Layer] = [InView(partial(backdrop, analysis, cloud, overlays))]
    if overlays.residuals or analysis.fold:
        layers.append(InView(partial(residual_sticks, analysis, cloud, overlays.residuals)))
    keys, notes = list(cloud.keys), curve_notes(analysis, cloud, overlays) + cloud.notes
    if overlays.means and (replicates := replicates_of(analysis, MOST_MEANS)):
        layers += _means(cloud, replicates, overlays.spread)
        words = f"Mean ± {overlays.spread.upper()}"
        if cloud.by is None or len(cloud.levels) == 1:
            keys = [Key(words, "training")]
        else:
            keys = [key for key in keys if key.look in ("heading", "series")]
        fewest, most = replicates.counts.min(), replicates.counts.max()
        notes.append(f"{words} of {fewest if fewest == most else f'{fewest} to {most}'} replicates.")
    else:
        layers += [*_error_bars(analysis.project, cloud), *(group.points for group in cloud.groups)]
    if cloud.by is None and (shares := shares_along(analysis)):
        layers.append(ErrorBars(shares.predicted, shares.observed, "muted", shares.low, shares.high))
        layers.append(Points(shares.predicted, shares.observed, Marker("muted", 8, "diamond")))
        keys.append(Key("Share" if len(analysis.project.inputs) == 1 else "Raw share", "muted", "diamond"))
    layers += [*cloud.guides, InView(partial(curves, analysis, cloud, overlays))]
    keys += curve_keys(analysis, cloud, overlays)
    return Chart(*fit_axes(analysis.project, cloud), spans, layers, keys, " ".join(notes), cloud.logs, cloud.groups)


def _means(cloud: Cloud, found: Replicates, spread: Spread) -> list[Layer]:
    """In the colour and symbol of their level, where the plot has a curve for each."""
    x, (low, high), shapes = found.inputs[:, 0], found.bars(spread), {key.role: key.shape for key in cloud.keys}
    parts = [("training", np.full(len(x), True))]
    if cloud.by is not None:
        alone = len(cloud.levels) == 1
        parts = [("training" if alone else role, found.inputs[:, -1] == level.code) for level, role in cloud.levels]
    layers: list[Layer] = [ErrorBars(x[own], found.means[own], role, low[own], high[own]) for role, own in parts]
    return layers + [Points(x[own], found.means[own], Marker(role, 8, shapes.get(role))) for role, own in parts]


def fit_axes(project: Project, cloud: Cloud) -> tuple[Axis, Axis]:
    x, y = project.table.column(project.plotted_input), project.table.column(project.target)
    x_title, y_title = x.described, f"{y.described}, adjusted" if cloud.adjusted else y.described
    return (
        Axis(f"{x_title}, log scale", "log", zero=cloud.zero) if cloud.logs[0] else Axis(x_title, x.kind, x.levels),
        Axis(f"{y_title}, log scale", "log") if cloud.logs[1] else Axis(y_title),
    )


def home_spans(project: Project, cloud: Cloud) -> tuple[Span, Span]:
    """The view that holds the points, and most of any others that the generator might give."""
    (x, y), levels, truth = cloud.extent, project.table.column(project.plotted_input).levels, project.truth
    if not (project.dealt_rows or len(x)):
        return CANVAS, CANVAS
    if truth and not any(cloud.logs):
        true_values = truth.true_values(truth.quadrature()[0])
        x = np.append(x, [truth.low, truth.high])
        y = np.concatenate([y, true_values - 2 * truth.noise, true_values + 2 * truth.noise])
    across, up = (-0.5, len(levels) - 0.5) if levels else span_of(x, 0.04), span_of(y)
    if bars := _error_bars(project, cloud):
        up = _holding(up, [end for each in bars for end in (each.y_low, each.y_high)], cloud.logs[1])
        across = _holding(across, [end for each in bars for end in (each.x_low, each.x_high)], cloud.logs[0])
    return across, up
