"""The data and the fitted curve, as a chart."""

from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.checks.replicates import Replicates, replicates_of
from engine.project.project import Project

from .axis import Axis
from .chart import Chart
from .fit_curves import Overlays, backdrop, curve_keys, curve_notes, curves, residual_sticks
from .fit_points import Cloud, cloud_of
from .forecast_layers import forecast_drawing, forecast_spans
from .frame import Layer, Span, span_of
from .layers import InView, Sticks
from .legend import Key
from .points import Marker, Points

CANVAS: Span = (0.0, 10.0)


def whole_fit_chart(analysis: Analysis, overlays: Overlays | None = None) -> Chart:
    cloud = cloud_of(analysis)
    spans = forecast_spans(analysis.outlook, cloud) if analysis.outlook else home_spans(analysis.project, cloud)
    return fit_chart(analysis, cloud, overlays or Overlays(), spans)


def fit_chart(analysis: Analysis, cloud: Cloud, overlays: Overlays, spans: tuple[Span, Span]) -> Chart:
    if outlook := analysis.outlook:
        drawing = forecast_drawing(analysis, outlook, overlays)
        drawn = [*drawing.under, *(group.points for group in cloud.groups), *drawing.over]
        keys, note = [*cloud.keys, *drawing.keys], " ".join(filter(None, [outlook.seal_note, *cloud.notes]))
        return Chart(*fit_axes(analysis.project, cloud), spans, drawn, keys, note, cloud.logs, cloud.groups)
    layers: list[Layer] = [InView(partial(backdrop, analysis, cloud, overlays))]
    if overlays.residuals or analysis.fold:
        layers.append(InView(partial(residual_sticks, analysis, cloud, overlays.residuals)))
    replicates = replicates_of(analysis) if overlays.means else None
    layers += _means(analysis, cloud, replicates) if replicates else [group.points for group in cloud.groups]
    layers += [*cloud.guides, InView(partial(curves, analysis, cloud, overlays))]
    keys = [*cloud.keys, *curve_keys(analysis, cloud, overlays)]
    if replicates:
        keys = [
            Key("Mean ± SE", "training" if cloud.by is None else "muted"),
            *keys[len(cloud.keys) * (cloud.by is None) :],
        ]
    note = " ".join(curve_notes(analysis, cloud, overlays) + cloud.notes)
    return Chart(*fit_axes(analysis.project, cloud), spans, layers, keys, note, cloud.logs, cloud.groups)


def _means(analysis: Analysis, cloud: Cloud, found: Replicates) -> list[Layer]:
    roles = {level.code: role for level, role in cloud.levels} if cloud.by == analysis.project.group else {}
    own_roles = np.array([roles.get(code, "training") for code in found.inputs[:, -1].tolist()])
    layers: list[Layer] = []
    for role in dict.fromkeys(own_roles.tolist()):
        x, means, errors = (
            each[own_roles == role] for each in (found.inputs[:, 0], found.means, found.standard_errors)
        )
        layers += [Sticks(x, means - errors, means + errors, role, 2), Points(x, means, Marker(role, 8))]
    return layers


def fit_axes(project: Project, cloud: Cloud) -> tuple[Axis, Axis]:
    x, y = project.table.column(project.plotted_input), project.table.column(project.target)
    y_title = y.title + ", adjusted" * cloud.adjusted
    return (
        Axis(f"{x.title}, log scale", "log", zero=cloud.zero) if cloud.logs[0] else Axis(x.title, x.kind, x.levels),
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
    return (-0.5, len(levels) - 0.5) if levels else span_of(x, 0.04), span_of(y)
