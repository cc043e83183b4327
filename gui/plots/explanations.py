"""Charts that explain a model: an input's effect, a case's what-if curve, and the path of a penalty."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.explain.effects import Effect
from engine.analysis.explain.penalty_path import PenaltyPath
from engine.analysis.explain.what_if import Curve, Input
from engine.base.arrays import Floats
from engine.data.table import Column
from engine.project.outcomes import Response

from .axis import Axis
from .chart import Chart
from .frame import Layer, Span, padded, span_of
from .layers import Band, Box, Lines, Sticks
from .legend import Key
from .points import Group, Marker, Points, marker_for

_JITTER, _DODGE = 0.5, 0.7
_MOST_NAMED, _MOST_DRAWN, _STEPS_AHEAD = 6, 300, 5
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
            x, grid = (
                level_places(item, x) + offset + _JITTER * width * _scatter(len(x)),
                level_places(item, grid) + offset,
            )
            ends = (grid[:, None] + np.array([-width / 2, width / 2, np.nan])).ravel()
            curves.append(Lines(ends, np.repeat(strand.curve, 3), role if several else "model", 2.6))
        else:
            curves.append(Lines(grid, strand.curve, role if several else "model", 2.4))
        usual = marker_for(role, count)
        marker = Marker(role, usual.size, _SHAPES[position], usual.opacity * (0.6 if several else 1))
        groups.append(Group(strand.label or "Training", role, strand.rows, Points(x, strand.y, marker)))
        keys += [Key(strand.label, role, "line")] * several
    is_yes_or_no = isinstance(effect.target, Response) and effect.target.yes  # which no adjustment moves
    rows = "Rows" if effect.alone or is_yes_or_no else "Rows, adjusted for the other inputs"
    keys = keys or [Key("Prediction", "model", "line"), Key(rows, "training")]
    points = span_of(np.concatenate(heights))
    reach = padded(*points, 0.5)  # a wild curve must not flatten the rows
    up = span_of(np.clip(np.concatenate([points, *(strand.curve for strand in effect.strands)]), *reach), 0.01)
    across = (-0.6, len(item.levels) - 0.4) if item.levels else span_of(effect.grid, 0.03)
    layers = [*(group.points for group in groups), *curves]
    return Chart(input_axis(item), Axis(effect.target.title), (across, up), layers, keys, groups=groups)


def what_if_chart(curve: Curve, target: Column, at: float, value: float) -> Chart:
    """The case lies `at` one value of the curve's input, and is predicted as `value`."""
    item, found, x = curve.input, curve.predictions, curve.x
    layers: list[Layer]
    if item.levels:
        x, at, across = level_places(item, x), float(level_places(item, np.array([at]))[0]), (-0.6, len(x) - 0.4)
        layers = [Sticks(x, found.low, found.high, "accent", 9, 0.25), Points(x, found.values, Marker("model", 7))]
    else:
        across = span_of(x, 0.03)
        fitted = (x >= item.low) & (x <= item.high)
        layers = [Band(x, found.low, found.high, "accent"), Lines(x, np.where(fitted, found.values, np.nan), "model")]
        layers += [Lines(x, found.values, "model", 1.2, dashed=True)] * (not fitted.all())
    keys = [Key("This case", "validation", "diamond")]
    if np.isfinite(found.low).any():
        keys.append(Key("95% interval", "accent", "band"))
    keys += [Key("Beyond the data", "model", "dashed")] * (len(layers) > 2)
    layers.append(Points(np.array([at]), np.array([value]), Marker("validation", 14, "diamond")))
    up: Span = span_of(np.concatenate([found.low, found.high, found.values, [value]]))
    return Chart(input_axis(item), Axis(target.title), (across, up), layers, keys)


def penalty_chart(analysis: Analysis, path: PenaltyPath) -> Chart:
    axis, at, sizes = analysis.study.axis, analysis.complexity, path.sizes
    x, named = np.arange(len(axis), dtype=float), min(len(sizes), _MOST_NAMED)
    layers: list[Layer] = [Box(at - 0.5, at + 0.5, "accent", 0.15)]
    layers += [Lines(x, sizes[named:_MOST_DRAWN], "muted", 0, 0.4)] * (len(sizes) > named)
    roles = [f"level{rank}" for rank in path.places[:named].argsort().argsort()]
    layers += [Lines(x, sizes[term], roles[term], 2.4) for term in reversed(range(named))]
    keys = [Key(term, role, "line") for term, role in zip(path.terms, roles, strict=False)]
    keys += [Key("Other terms", "muted", "line")] * (len(sizes) > named) + [Key("Shown", "accent", "band")]
    # Under the weakest penalties, terms that nearly repeat each other grow huge and cancel.
    settled = sizes[:, : max(at, analysis.study.sweep.best) + _STEPS_AHEAD]
    cap = 2 * np.nanmax(np.abs(settled), initial=0)
    up = span_of(np.concatenate([settled.ravel(), sizes[:named].ravel().clip(-cap, cap), [0]]), 0.05)
    y_axis = Axis("Coefficient × the term's SD")
    return Chart(Axis(axis.title, "steps", axis.ticks), y_axis, ((-0.5, len(axis) - 0.5), up), layers, keys)


def input_axis(item: Input) -> Axis:
    column = item.column
    return Axis(column.title, column.kind, tuple(column.levels[level] for level in item.levels))


def level_places(item: Input, codes: Floats) -> Floats:
    """Only the levels that were fitted have a place on the axis."""
    return np.where(np.isnan(codes), np.nan, np.searchsorted(item.levels, codes))


def _scatter(count: int) -> Floats:
    """Evenly from -0.5 to 0.5, in no visible order."""
    return np.arange(count) * 0.618034 % 1 - 0.5
