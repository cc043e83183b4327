"""The prediction over two inputs, with the others at stated values."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...data.table import Column
from ..explain.what_if import Input, WhatIf
from .optimum import Optimum
from .space import Space

_POINTS = 61  # along each side
_MOST_LEVELS = 60


class Surface(Struct, frozen=True, eq=False):
    target: Column
    across: Input
    up: Input
    x: Floats
    y: Floats
    z: Floats  # (len(y), len(x)); NaN where the prediction is undefined or wild
    others: tuple[tuple[Input, float], ...]
    rows: Ints  # of the table
    points: Floats  # (rows, 2)
    optimum: Optimum | None


def mappable(space: Space) -> list[Input]:
    return [item for item in space.inputs if item.low < item.high and len(item.levels) <= _MOST_LEVELS]


def surface_of(what_if: WhatIf, space: Space, optimum: Optimum | None, chosen: tuple[str, ...]) -> Surface | None:
    """Through the optimum, or else through the typical case. None with fewer than two inputs."""
    offered = mappable(space)
    if len(offered) < 2:
        return None
    axes = [item for name in dict.fromkeys(chosen) for item in offered if item.column.name == name]
    if len(axes) != 2:
        ranked = [item for item in what_if.ranked if item in offered] if len(offered) > 2 else offered
        leading = sorted(ranked, key=lambda item: (item.index in space.held, item not in space.numbers))[:2]
        axes = sorted(leading, key=lambda item: (bool(item.levels), item.index))
    across, up = axes
    x, y = (np.array(own.levels, float) if own.levels else np.linspace(own.low, own.high, _POINTS) for own in axes)
    case, sample = space.case if optimum is None else optimum.case, what_if.model.sample
    grid = np.tile(case, (len(x) * len(y), 1))
    grid[:, across.index], grid[:, up.index] = np.tile(x, len(y)), np.repeat(y, len(x))
    z = space.predict(grid).reshape(len(y), len(x))
    # A curve that runs wild in an empty corner would take all the colours.
    seen = np.append(sample.y, [] if optimum is None else optimum.value)
    is_wild = np.abs(z - (seen.min() + seen.max()) / 2) > 2 * np.ptp(seen)
    others = tuple((item, float(case[item.index])) for item in space.inputs if item not in axes)
    points = sample.x[:, [across.index, up.index]]
    z = z if is_wild.all() else np.where(is_wild, np.nan, z)
    return Surface(what_if.target, across, up, x, y, z, others, what_if.fitted_rows, points, optimum)
