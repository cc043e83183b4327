"""Charts that explain a model: an input's effect, and a case's what-if curve."""

import numpy as np

from engine.analysis.effects import Effect
from engine.analysis.what_if import Curve, Input
from engine.base.arrays import Floats
from engine.data.table import Column

from .axis import Axis
from .chart import Chart
from .frame import Layer, Span, padded, span_of
from .layers import Band, Lines, Sticks
from .legend import Key
from .points import Group, Marker, Points, marker_for

_JITTER, _DODGE = 0.5, 0.7
_SHAPES = ("circle", "triangle", "square", "diamond")


def effect_chart(effect: Effect) -> Chart:
    item, several, groups, keys = effect.input, len(effect.strands) > 1, [], []
    curves: list[Layer] = []
    count, heights = sum(len(strand.rows) for strand in effect.strands), [strand.y for strand in effect.strands]
    for position, strand in enumerate(effect.strands):
        role, x, grid = f"level{position}" if several else "training", strand.x, effect.grid
        if item.levels:
            width = _DODGE / len(effect.strands)
            offset = (position + 0.5) * width - _DODGE / 2
            x, grid = _places(item, x) + offset + _JITTER * width * _scatter(len(x)), _places(item, grid) + offset
            ends = (grid[:, None] + np.array([-width / 2, width / 2, np.nan])).ravel()
            curves.append(Lines(ends, np.repeat(strand.curve, 3), role if several else "model", 2.6))
        else:
            curves.append(Lines(grid, strand.curve, role if several else "model", 2.4))
        usual = marker_for(role, count)
        marker = Marker(role, usual.size, _SHAPES[position], usual.opacity * (0.6 if several else 1))
        groups.append(Group(strand.label or "Training", role, strand.rows, Points(x, strand.y, marker)))
        keys += [Key(strand.label, role, "line")] * several
    rows = "Rows" if effect.alone else "Rows, adjusted for the other inputs"
    keys = keys or [Key("Prediction", "model", "line"), Key(rows, "training")]
    points = span_of(np.concatenate(heights))
    reach = padded(*points, 0.5)  # a wild curve must not flatten the rows
    up = span_of(np.clip(np.concatenate([points, *(strand.curve for strand in effect.strands)]), *reach), 0.01)
    across = (-0.6, len(item.levels) - 0.4) if item.levels else span_of(effect.grid, 0.03)
    layers = [*(group.points for group in groups), *curves]
    return Chart(_axis(item), Axis(effect.target.title), (across, up), layers, keys, groups=groups)


def what_if_chart(curve: Curve, target: Column, at: float, value: float) -> Chart:
    """The case lies `at` one value of the curve's input, and is predicted as `value`."""
    item, found, x = curve.input, curve.predictions, curve.x
    layers: list[Layer]
    if item.levels:
        x, at, across = _places(item, x), float(_places(item, np.array([at]))[0]), (-0.6, len(x) - 0.4)
        layers = [Sticks(x, found.low, found.high, "accent", 9, 0.25), Points(x, found.values, Marker("model", 7))]
    else:
        across = span_of(x, 0.03)
        fitted = (x >= item.low) & (x <= item.high)
        layers = [Band(x, found.low, found.high, "accent"), Lines(x, np.where(fitted, found.values, np.nan), "model")]
        layers += [Lines(x, found.values, "model", 1.2, dashed=True)] * (not fitted.all())
    keys = [Key("This case", "validation", "diamond"), Key("95% interval", "accent", "band")]
    keys += [Key("Beyond the data", "model", "dashed")] * (len(layers) > 2)
    layers.append(Points(np.array([at]), np.array([value]), Marker("validation", 14, "diamond")))
    up: Span = span_of(np.concatenate([found.low, found.high, found.values, [value]]))
    return Chart(_axis(item), Axis(target.title), (across, up), layers, keys)


def _axis(item: Input) -> Axis:
    column = item.column
    return Axis(column.title, column.kind, tuple(column.levels[level] for level in item.levels))


def _places(item: Input, codes: Floats) -> Floats:
    """Only the levels that were fitted have a place on the axis."""
    return np.where(np.isnan(codes), np.nan, np.searchsorted(item.levels, codes))


def _scatter(count: int) -> Floats:
    """Evenly from -0.5 to 0.5, in no visible order."""
    return np.arange(count) * 0.618034 % 1 - 0.5
