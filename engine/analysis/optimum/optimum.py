"""The settings of the inputs that give the highest y, the lowest, or a given value, within their fitted ranges."""

from collections.abc import Hashable
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...project.seek import Aim
from ..analysis import Analysis
from ..explain.encoding import some_positions
from ..explain.what_if import Input, WhatIf, varied
from ..inference.model import FittedModel
from ..inference.prediction import predict
from ..study import Study
from . import location
from .ascent import Score, candidates, centred, highest, nearest_root
from .selection import cautious_limit
from .space import Space, values_of
from .support import is_far_from

# "flat" is an input that could be almost anywhere in its range and do as well, for all that the rows can tell.
Standing = Literal["inside", "lowest", "highest", "flat", "held"]

_MOST_ROWS = 1_000
_MOST_COMPARED = 16  # levels, over all the categories
_MOST_WITH_IDLE = 8  # inputs; of more, those that change nothing are not listed
_MOST_REMEMBERED = 30
_FLAT_SHARE = 0.8  # of an input's range, within its interval
_FLAT_SWING = 0.1  # of the residuals' size
_AT_AN_END = 1e-6


class Setting(Struct, frozen=True, eq=False):
    input: Input
    value: float
    standing: Standing = "inside"
    low: float = np.nan  # of the 95% interval for where its best value lies
    high: float = np.nan
    rivals: tuple[float, ...] = ()  # other levels that the rows cannot tell from this one


class Optimum(Struct, frozen=True, eq=False):
    aim: Aim
    case: Floats  # a value for each of the model's inputs
    settings: tuple[Setting, ...]
    value: float
    low: float  # of the 95% interval for the mean of y there; NaN if the model has no band
    high: float
    run_low: float  # of that for one new row
    run_high: float
    reached: bool  # False where no settings give the value that was sought, and these come nearest
    one_of_many: bool
    saddle: bool
    far: bool  # from every row
    best_row: int  # of the table: the row whose own settings do best
    best_row_value: float  # the prediction at those
    unsearched: int  # inputs that were left at their typical values

    @property
    def limits(self) -> tuple[float, float]:
        """Of its value. A model with no band has only the wider interval, for one row."""
        return (self.low, self.high) if np.isfinite(self.high - self.low) else (self.run_low, self.run_high)

    def standing(self, *standings: Standing) -> list[Setting]:
        return [setting for setting in self.settings if setting.standing in standings]


_found: WeakKeyDictionary[Study, dict[Hashable, Optimum]] = WeakKeyDictionary()


def optimum_of(analysis: Analysis) -> Optimum | None:
    """None where nothing is sought. Remembered, since the headline, the map and the report each ask."""
    seek, model = analysis.project.seek, analysis.model
    if seek.aim is None:
        return None
    known = _found.setdefault(analysis.study, {})
    key = analysis.complexity, analysis.refitted, model.intervals, model.below_zero, model.errors, seek.aim, seek.held
    if (optimum := known.get(key)) is None:
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        what_if, aim = WhatIf(analysis), seek.aim
        if not isinstance(aim, str) and aim > 1 and model.loss.outcome == "yes-no":
            aim /= 100  # chances are shown as percentages, so they are typed as such
        known[key] = optimum = _optimum(what_if, Space.of(what_if, seek), aim)
    return optimum


def typical_settings(space: Space) -> tuple[Setting, ...]:
    """Where the inputs stand while nothing is sought."""
    return tuple(
        Setting(item, float(space.case[item.index]), "held" if item.index in space.held else "inside")
        for item in space.inputs
    )


def _optimum(what_if: WhatIf, space: Space, aim: Aim) -> Optimum:
    model = what_if.model
    positions = np.sort(some_positions(len(model.sample), _MOST_ROWS))
    rows, sign = model.sample.take(positions), -1.0 if aim == "min" else 1.0

    @np.errstate(over="ignore")  # an aim may be far out of reach
    def score(x: Floats) -> Floats:
        return sign * space.predict(x) if isinstance(aim, str) else -((space.predict(x) - aim) ** 2)

    tried = candidates(space, rows.x)
    case, reached = highest(space, score, tried), True
    if not isinstance(aim, str):
        tolerance = 1e-6 * float(np.ptp(model.sample.y))
        case = nearest_root(space, aim, tried, case, tolerance)
        reached = bool(abs((value := space.predict(case[None])[0]) - aim) <= tolerance)
        sign = 0.0 if reached else float(np.sign(aim - value))
    case, idle = centred(space, case)
    if len(space.inputs) > _MOST_WITH_IDLE and len(idle) < len(space.inputs):
        space = space.without(idle)
    noise = float(np.std(rows.y - space.predict(rows.x)))
    settings = _numbers(model, space, case, sign, noise) + _choices(model, space, case, sign, score, tried)
    settings += [setting for setting in typical_settings(space) if setting.standing == "held"]
    own = tried[1 : len(rows) + 1]
    best = int(np.nan_to_num(score(own), nan=-np.inf).argmax())
    is_on_an_edge = any(min(share, 1 - share) < _AT_AN_END for share in space.shares(case))
    saddle, case = (
        bool(sign) and is_on_an_edge and location.is_saddle(space, case, noise),
        space.completed(case[None])[0],
    )
    found = predict(model, case[None])
    low, high = float(found.fit_low[0]), float(found.fit_high[0])
    if isinstance(aim, str) and location.has_covariance(model) and not model.separate_levels and high > low:
        limit = cautious_limit(model, case, space.completed(tried), sign)
        low, high = float(np.fmin(low, limit)), float(np.fmax(high, limit))
    return Optimum(
        aim,
        case,
        tuple(sorted(settings, key=lambda setting: setting.input.index)),
        value=float(found.values[0]),
        low=low,
        high=high,
        run_low=min(float(found.low[0]), low),
        run_high=max(float(found.high[0]), high),
        reached=reached,
        one_of_many=not sign and len(space.numbers) > 1,
        saddle=saddle,
        far=is_far_from(rows, [item.index for item in space.inputs], case),
        best_row=int(what_if.fitted_rows[positions[best]]),
        best_row_value=float(space.predict(own[[best]])[0]),
        unsearched=space.unsearched,
    )


def _numbers(model: FittedModel, space: Space, case: Floats, sign: float, noise: float) -> list[Setting]:
    """`sign` is 1 at a maximum, -1 at a minimum, and 0 at a value that was hit."""
    model, count = location.own_model(model, case), len(space.numbers)
    limits = np.full((count, 2), np.nan)
    if location.has_covariance(model) and 0 < count <= location.MOST_LOCATED:
        if sign:
            limits = location.optimum_limits(model, space, case, sign)
        elif count == 1:
            limits = location.root_limits(model, space, case, float(space.predict(case[None])[0]))
    settings = []
    for item, share, (low, high) in zip(space.numbers, space.shares(case), limits, strict=True):
        if np.isnan(low):
            swing = np.ptp(space.predict(varied(case, item.index, np.linspace(item.low, item.high, 21))))
            is_flat = swing <= _FLAT_SWING * noise
        else:
            is_flat = high - low > _FLAT_SHARE
        edge: Standing = "lowest" if share < _AT_AN_END else "highest" if share > 1 - _AT_AN_END else "inside"
        start, end = ((1 - own) * item.low + own * item.high for own in (float(low), float(high)))
        settings.append(Setting(item, float(case[item.index]), "flat" if is_flat else edge, start, end))
    return settings


def _choices(model: FittedModel, space: Space, case: Floats, sign: float, score: Score, tried: Floats) -> list[Setting]:
    """Each other level is compared at its own best settings."""
    is_compared = sign and location.has_covariance(model)
    is_compared = is_compared and sum(len(values_of(item)) for item in space.choices) <= _MOST_COMPARED
    settings = []
    for item in space.choices:
        rivals = []
        for level in values_of(item).tolist() if is_compared else ():
            if level != case[item.index]:
                starts = np.vstack([case, tried[::5]])
                starts[:, item.index] = level
                other = highest(space.holding(item.index, level), score, starts)
                if not _beats(model, space.completed(np.array([case, other])), sign):
                    rivals.append(level)
        settings.append(Setting(item, float(case[item.index]), rivals=tuple(rivals)))
    return settings


def _beats(model: FittedModel, pair: Floats, sign: float) -> bool:
    """Whether the first of two cases is clearly the better."""
    if model.separate_levels:  # fitted apart, so their errors are independent
        found = predict(model, pair)
        return bool(abs(found.values[0] - found.values[1]) > np.hypot(*(found.fit_high - found.fit_low) / 2))
    low, high = location.differences(model, pair[:1], pair[1:])
    return bool(low[0] > 0 if sign > 0 else high[0] < 0)
