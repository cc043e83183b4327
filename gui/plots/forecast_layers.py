"""What the fit plot draws for a forecast, in place of a curve."""

import numpy as np
from msgspec import Struct, field

from engine.analysis.analysis import Analysis
from engine.analysis.outlook import Outlook
from engine.base.arrays import Floats
from engine.base.wording import capitalised

from ..widgets.theme import pin_role
from .fit_curves import Overlays
from .fit_points import Cloud
from .frame import Layer, Span, placed, span_of
from .layers import Band, Lines
from .legend import Key

_HORIZONS_IN_VIEW, _FEWEST_STEPS_IN_VIEW = 12, 150


class Drawing(Struct):
    under: list[Layer] = field(default_factory=list)  # the points
    over: list[Layer] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)

    def line(self, text: str, lines: Lines) -> None:
        if len(lines.x):
            self.over.append(lines)
            self.keys.append(Key(text, lines.role, "line" if lines.width >= 2 else "thin"))


def forecast_drawing(analysis: Analysis, outlook: Outlook, overlays: Overlays) -> Drawing:
    times, history = outlook.history
    drawing = Drawing([Lines(times, history, "training", 0, 0.5)])
    if analysis.fold and analysis.fold.fit:
        drawing.line("This origin's forecast", Lines(*outlook.forecasts_by([analysis.fold.fit]), "validation", 2.5))
    elif overlays.fold_curves:
        drawing.line("From earlier origins", Lines(*outlook.forecasts_by(analysis.fold_fits), "validation", 1.3))
    if test := analysis.assessment:
        order = np.argsort(test.sample.x[:, 0])
        if analysis.refitted or len(order) > len(outlook.values):
            drawing.line(
                "Forecast of the test rows", Lines(test.sample.x[order, 0], test.predictions[order], "test", 1.3)
            )
    ahead = outlook.time.values
    for index, pinned in enumerate(analysis.pins):
        if pinned.model and (profile := analysis.pin_profiles[index]):
            drawing.line(pinned.label, Lines(ahead, pinned.model.fit.predict(profile.inputs(ahead)), pin_role(index)))
    if overlays.curve:  # from the last value, so that a single step has a length too
        x, y, low, high = (
            np.append(last[-1], values)
            for last, values in (
                (times, ahead),
                (history, outlook.values),
                (history, outlook.low),
                (history, outlook.high),
            )
        )
        drawing.under.append(Band(x, low, high, "model", 0.16))
        drawing.line(capitalised(outlook.name(analysis.complexity).removeprefix("the ")), Lines(x, y, "model", 2.2))
        drawing.keys.append(Key("95% prediction", "model", "band"))
    return drawing


def forecast_spans(outlook: Outlook, cloud: Cloud) -> tuple[Span, Span]:
    """Of a long series only the latest part, or the forecast would be a sliver."""
    times = outlook.history[0]
    start = times[-max(_HORIZONS_IN_VIEW * len(outlook.values), _FEWEST_STEPS_IN_VIEW) :][0]
    points = [group.points for group in cloud.groups if group.title != "Excluded"]
    x = np.concatenate([outlook.time.values, *(each.x[each.x >= start] for each in points)])
    y = np.concatenate([outlook.values, *(each.y[each.x >= start] for each in points)])
    limits = np.clip([*outlook.low, *outlook.high], y.min() - np.ptp(y), y.max() + np.ptp(y))
    return span_of(_drawn(x, cloud.logs[0]), 0.02), span_of(_drawn(np.append(y, limits), cloud.logs[1]))


def _drawn(values: Floats, log: bool) -> Floats:
    return np.asarray(placed(values[values > 0] if log else values, log))
