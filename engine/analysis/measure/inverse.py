"""x from y: where the curve meets a reading, with limits where its 95% prediction band does."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats
from ...base.problems import InputError
from ...base.progress import batches
from ..analysis import Analysis
from ..inference.model import FittedModel
from ..inference.prediction import Predictions, predict

MOST_READINGS = 10_000
_GRID_POINTS, _HALVINGS, _REACH = 1000, 40, 1000  # limits are sought up to this many spans beyond the data
_MOST_CROSSINGS = 10


class Solution(Struct, frozen=True):
    """NaN for a value that lies outside the data, and for a side with no limit."""

    y: float
    value: float
    low: float
    high: float
    group: str | None
    remark: str


def can_solve(analysis: Analysis) -> bool:
    project = analysis.project
    own = project.ungrouped_inputs
    return len(own) == 1 and project.table.column(own[0]).kind != "category" and analysis.forecast is None


def solutions_of(analysis: Analysis, readings: Sequence[float]) -> list[Solution]:
    """In the order of the readings."""
    return [each for own in solutions_by_reading(analysis, readings) for each in own]


def solutions_by_reading(analysis: Analysis, readings: Sequence[float], replicates: int = 1) -> list[list[Solution]]:
    """One gets a solution for each crossing, and for each group. Each reading is the mean of so many `replicates`."""
    if not can_solve(analysis):
        raise InputError("To read x from y, the model needs a single number or date as x. Choose one.", "model")
    if len(readings) > MOST_READINGS:
        raise InputError(f"There are {len(readings):,} readings, and the limit is {MOST_READINGS:,}. Give fewer.")
    if not np.isfinite(readings).all():
        raise InputError("Every reading must be a finite number. Correct those that are not.")
    model, y = analysis.model, np.array(readings, float)
    by_group = analysis.project.recipe.grouping in ("shifted", "separate")
    along = analysis.project.inputs.index(analysis.project.ungrouped_inputs[0])
    codes = np.unique(model.sample.x[:, 1 - along]).tolist() if by_group else [None]
    found: list[list[Solution]] = [[] for _ in readings]
    for code in codes if len(y) else ():
        for at, solution in _solve(model, y, along, code, replicates):
            found[at].append(solution)
    return found


def _band(model: FittedModel, x: Floats, replicates: int) -> Predictions:
    """Averaging shrinks the noise's share of the band, and leaves that of the curve's own uncertainty."""
    band = predict(model, x)
    if replicates == 1:
        return band
    with np.errstate(all="ignore"):
        whole = np.array([band.values - band.low, band.high - band.values]) ** 2
        curve = np.fmin(np.array([band.values - band.fit_low, band.fit_high - band.values]) ** 2, whole)
        below, above = np.sqrt(curve + (whole - curve) / replicates)
    return replace(band, low=band.values - below, high=band.values + above)


def _solve(
    model: FittedModel, y: Floats, along: int, code: float | None, replicates: int
) -> Iterator[tuple[int, Solution]]:
    sample = model.sample
    own = sample.x[:, along] if code is None else sample.x[sample.x[:, 1 - along] == code, along]
    group = None if code is None else sample.variables[1 - along].levels[int(code)]

    def inputs(x: Floats) -> Floats:
        rows = np.tile(sample.typical if code is None else np.full(2, code), (len(x), 1))
        rows[:, along] = x
        return rows

    def outside(x: Floats, y: Floats) -> Bools:
        band = _band(model, inputs(x), replicates)
        return (band.low > y) | (band.high < y)

    low, high = float(np.nanmin(own)), float(np.nanmax(own))
    inner, wide = _grids(own[~np.isnan(own)], low, high)
    curve, band = model.fit.predict(inputs(inner)), _band(model, inputs(wide), replicates)
    for some in batches(len(y), len(wide)):
        above = np.sign(curve - y[some, None])
        meets = (above[:, :-1] * above[:, 1:] < 0) | (above[:, :-1] == 0)
        meets[:, -1] |= above[:, -1] == 0
        which, cells = np.nonzero(meets & (meets.cumsum(axis=1) <= _MOST_CROSSINGS))
        wanted, side = y[some][which], above[which, cells]
        values = _edge(lambda x: np.sign(model.fit.predict(inputs(x)) - wanted) != side, inner[cells], inner[cells + 1])  # noqa: B023
        values = np.where(side == 0, inner[cells], values)
        beyond, limits = (band.low > wanted[:, None]) | (band.high < wanted[:, None]), []
        for way in (-1, 1):
            grid, past = wide[::way], (beyond & (way * (wide - values[:, None]) > 0))[:, ::way]
            first = past.argmax(axis=1)
            inside = way * np.maximum(way * grid[np.maximum(first - 1, 0)], way * values)
            limit = _edge(lambda x: outside(x, wanted), inside, grid[first])  # noqa: B023
            limits.append(np.where(past.any(axis=1), limit, np.nan))
        counts = np.bincount(which, minlength=len(above))
        for at, value, *ends in zip(which.tolist(), values.tolist(), *(each.tolist() for each in limits), strict=True):
            remark = _remark(ends[0], ends[1], low, high, int(counts[at]))
            yield some.start + at, Solution(float(y[some][at]), value, ends[0], ends[1], group, remark)
        for at in np.flatnonzero(counts == 0).tolist():
            remark = f"{'below' if np.nanmax(above[at]) > 0 else 'above'} the fitted range"
            yield some.start + at, Solution(float(y[some][at]), np.nan, np.nan, np.nan, group, remark)


def _grids(x: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    """Points within the data, dense also where the rows are; then those with more that run far beyond both ends."""
    steps = np.linspace(0, 1, _GRID_POINTS)
    inner = np.unique(np.append(low + (high - low) * steps[:-1], np.quantile(np.unique(x), steps)))
    far = (high - low or 1) * np.geomspace(1 / _GRID_POINTS, _REACH, 200)
    inner = inner if len(inner) > 1 else np.repeat(inner, 2)
    return inner, np.concatenate([low - far[::-1], inner, high + far])


def _edge(is_past: Callable[[Floats], Bools], before: Floats, past: Floats) -> Floats:
    """By bisection."""
    for _ in range(_HALVINGS if len(before) else 0):
        middle = (before + past) / 2
        passed = is_past(middle)
        before, past = np.where(passed, before, middle), np.where(passed, middle, past)
    return (before + past) / 2


def _remark(lower: float, upper: float, low: float, high: float, crossings: int) -> str:
    words = [f"one of {crossings} places where the curve has this value"] * (crossings > 1)
    words += [f"no {side} limit" for side, limit in (("lower", lower), ("upper", upper)) if np.isnan(limit)]
    return "; ".join(words + ["a limit lies beyond the data"] * (lower < low or upper > high))
