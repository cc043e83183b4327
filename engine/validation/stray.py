"""Where a curve turns or runs wild with hardly a row near it. Validation scores rows, so it cannot see this."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats
from ..data.sample import Sample, Variable
from ..models.fit import Fit

MOST_INPUTS = 30  # beyond this the curves are not checked
_ROWS_READ, _POINTS = 5000, 221
_MARGIN = 0.05  # how far past the rows the curve is followed, as a share of their range
_NEAR = 0.08  # a row within this share of the range is near
_FEW_SHARE, _FEW_ROWS = 0.03, 50  # fewer near rows than both is few
_LEAST_SWING = 0.05  # of y's range
_CYCLE_TURNS = 10  # with more turns among the rows, it is a cycle, which is meant to go on turning


class Stray(Struct, frozen=True):
    variable: Variable
    at: float
    wild: bool  # it goes far outside y's range; otherwise it turns


def stray_of(fit: Fit, sample: Sample) -> Stray | None:
    """Along each number or date in turn, with the other inputs as in a row whose y is typical."""
    if len(sample.variables) > MOST_INPUTS:
        return None
    step = -(-len(sample) // _ROWS_READ)
    x, y = sample.x[::step], sample.y[::step]
    found = _stray_through(fit, sample, x, step, x[np.argsort(y)[len(y) // 2]])
    if not (found and found.wild) or len(numeric := sample.numeric()) < 2:
        return found
    # That row may lie at the end of another input, and the curve through it then runs to an empty corner.
    offsets = (x - sample.typical)[:, numeric] / np.maximum(np.ptp(sample.extremes, axis=0)[numeric], 1e-300)
    return _stray_through(fit, sample, x, step, x[np.nan_to_num(offsets**2, nan=1).sum(axis=1).argmin()])


def _stray_through(fit: Fit, sample: Sample, x: Floats, step: int, typical: Floats) -> Stray | None:
    """`x` holds every `step`th row."""
    y_range = float(sample.y.min()), float(sample.y.max())
    for index in sample.numeric():
        low, high = sample.extremes[:, index]
        values = np.sort(x[:, index])
        if not (high > low and y_range[1] > y_range[0]):
            continue
        grid = low + (high - low) * np.linspace(-_MARGIN, 1 + _MARGIN, _POINTS)
        reach = _NEAR * (high - low)
        near = values.searchsorted(grid + reach) - values.searchsorted(grid - reach)
        bare = (near < _FEW_SHARE * len(values)) & (near * step < _FEW_ROWS) | (grid < low) | (grid > high)
        inputs = np.tile(typical, (_POINTS, 1))
        inputs[:, index] = grid
        with np.errstate(all="ignore"):
            curve = fit.predict(inputs)
        if found := _stray_point(np.where(np.isfinite(curve), curve, np.nan), bare, y_range):
            return Stray(sample.variables[index], float(grid[found[0]]), found[1])
    return None


def _stray_point(curve: Floats, bare: Bools, y_range: tuple[float, float]) -> tuple[int, bool] | None:
    """Its place on the curve, and whether it runs wild there."""
    low, high = y_range
    beyond = np.where(bare, np.nan_to_num(np.maximum(curve - high, low - curve)), 0)
    if beyond.max() > (high - low) / 2:
        return int(beyond.argmax()), True
    rises = np.sign(np.diff(curve))
    turns = np.flatnonzero(rises[:-1] * rises[1:] < 0) + 1
    if np.count_nonzero(~bare[turns]) > _CYCLE_TURNS:
        return None
    swings = np.abs(np.diff(curve[[0, *turns, -1]]))
    stray = turns[bare[turns] & (np.minimum(swings[:-1], swings[1:]) > _LEAST_SWING * (high - low))]
    return (int(stray[0]), False) if len(stray) else None
