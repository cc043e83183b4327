"""What the fit plot draws for a forecast, in place of a curve; and a small chart for each group."""

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from engine.analysis.analysis import Analysis
from engine.analysis.forecast.projection import Projection
from engine.analysis.forecast.result import ForecastResult
from engine.base.arrays import Floats
from engine.base.wording import capitalised
from engine.sections.forecast.words import method_name

from ..widgets.theme import pin_role
from .axis import Axis
from .chart import Chart
from .fit_curves import Overlays
from .fit_points import Cloud
from .frame import Layer, Span, placed, span_of
from .layers import Band, Lines
from .legend import Key
from .plate import Plate
from .points import Marker, Points

_HORIZONS_IN_VIEW, _FEWEST_STEPS_IN_VIEW = 12, 150
_MOST_IN_A_FIGURE = 8
_SMALL_HORIZONS, _FEWEST_SMALL_STEPS = 4, 36


class Drawing(Struct):
    under: list[Layer] = field(default_factory=list)  # the points
    over: list[Layer] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)

    def line(self, text: str, lines: Lines) -> None:
        if len(lines.x):
            self.over.append(lines)
            self.keys.append(Key(text, lines.role, "line" if lines.width >= 2 else "thin"))


def forecast_drawing(analysis: Analysis, found: ForecastResult, cloud: Cloud, overlays: Overlays) -> Drawing:
    overall, record, ahead = found.overall, found.record, found.time.values
    drawing = Drawing([Lines(overall.past_times, overall.past, "training", 0, 0.5)])
    if not cloud.groups:  # its steps are no rows of the table
        drawing.under.append(Points(overall.past_times, overall.past, Marker("training", 5)))
        drawing.keys.append(Key(overall.name if found.is_grouped else "So far", "training"))
    if analysis.fold:
        own = record.folds == analysis.fold.index
        drawing.line("This origin's forecast", Lines(record.times[own], record.forecasts[own], "validation", 2.5))
    elif overlays.fold_curves:
        breaks = np.flatnonzero(np.diff(record.folds)) + 1
        x, y = (np.insert(values, breaks, np.nan) for values in (record.times, record.forecasts))
        drawing.line("From earlier origins", Lines(x, y, "validation", 1.3))
    if (test := analysis.assessment) and not found.is_grouped:
        order = np.argsort(test.sample.x[:, 0])
        if analysis.refitted or len(order) > found.horizon:
            lines = Lines(test.sample.x[order, 0], test.predictions[order], "test", 1.3)
            drawing.line("Forecast of the test rows", lines)
    for index, pinned in enumerate(() if found.is_grouped else analysis.pins):
        if pinned.model and (profile := analysis.pin_profiles[index]):
            x = found.members[0].x if pinned.pin.inputs == analysis.project.inputs else profile.inputs(ahead)
            drawing.line(pinned.label, Lines(ahead, pinned.model.fit.predict(x), pin_role(index)))
    if overlays.curve:
        band, line = _ahead(found, overall)
        drawing.under.append(band)
        drawing.line(capitalised(method_name(found, found.method).removeprefix("the ")), line)
        drawing.keys.append(Key("95% prediction", "model", "band"))
    return drawing


def forecast_spans(found: ForecastResult, cloud: Cloud) -> tuple[Span, Span]:
    steps = max(_HORIZONS_IN_VIEW * found.horizon, _FEWEST_STEPS_IN_VIEW)
    tested = [group.points for group in cloud.groups if group.title == "Test"]
    return _spans(found, found.overall, steps, cloud.logs, tested)


def small_chart(found: ForecastResult, projection: Projection) -> Chart:
    """On a scale of its own, since groups may differ tenfold."""
    steps = max(_SMALL_HORIZONS * found.horizon, _FEWEST_SMALL_STEPS)
    band, line = _ahead(found, projection)
    layers: list[Layer] = [band, Lines(projection.past_times, projection.past, "training", 1.2), line]
    spans = _spans(found, projection, steps, (False, False), [])
    return Chart(Axis("", found.time.kind), Axis(), spans, layers, title=projection.name)


def small_plate(found: ForecastResult, whole: Chart) -> Plate:
    """The total and the largest groups, under the legend and the axes' titles of the whole chart."""
    shown = largest_first(found)[:_MOST_IN_A_FIGURE]
    note = f"The largest {len(shown)} of {len(found.groups):,} groups." if len(shown) < len(found.groups) else ""
    keys = [Key("So far", "training", "thin"), *(key for key in whole.keys if key.role == "model")]
    panels = [small_chart(found, each) for each in (found.overall, *shown)]
    return Plate(
        replace(whole, keys=keys, note=note, y_axis=replace(whole.y_axis, numbered=False)),
        panels=panels,
        own_scales=True,
    )


def largest_first(found: ForecastResult) -> list[Projection]:
    return sorted(found.groups, key=lambda group: -abs(float(group.values.mean())))


def _ahead(found: ForecastResult, own: Projection) -> tuple[Band, Lines]:
    """From the last value, so that a single step has a length too."""
    x = np.append(own.past_times[-1], found.time.values)
    y, low, high = (np.append(own.past[-1], values) for values in (own.values, own.low, own.high))
    return Band(x, low, high, "model", 0.16), Lines(x, y, "model", 2.2)


def _spans(
    found: ForecastResult, own: Projection, steps: int, logs: tuple[bool, bool], others: list[Points]
) -> tuple[Span, Span]:
    """Of a long series only the latest steps, or the forecast would be a sliver."""
    x = np.concatenate([found.time.values, own.past_times[-steps:], *(points.x for points in others)])
    y = np.concatenate([own.values, own.past[-steps:], *(points.y for points in others)])
    y = y[np.isfinite(y)]
    limits = np.clip([*own.low, *own.high], y.min() - np.ptp(y), y.max() + np.ptp(y))
    return span_of(_drawn(x, logs[0]), 0.02), span_of(_drawn(np.append(y, limits[np.isfinite(limits)]), logs[1]))


def _drawn(values: Floats, log: bool) -> Floats:
    return np.asarray(placed(values[values > 0] if log else values, log))
