"""Each group's parameters against the first group's, and their spread across the groups."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ...models.predictor import Coefficient
from ..inference.model import FittedModel

_MOST_COMPARED = 14  # rows of a level's table


class Comparison(Struct, frozen=True):
    """The limits are the ratio's or, where that is NaN, the difference's. The p-value is for this pair alone."""

    parameter: str
    level: str
    against: str
    difference: float
    ratio: float
    low: float
    high: float
    p_value: float


class Spread(Struct, frozen=True):
    """Of one parameter, across the groups in which it is estimated. The geometric mean needs them all positive."""

    parameter: str
    count: int
    mean: float
    sd: float
    low: float  # of the mean's 95% interval
    high: float
    geometric_mean: float
    median: float
    minimum: float
    maximum: float
    noise_sd: float  # what `sd` would be if the groups were all alike: the root mean square of their standard errors


def varying(model: FittedModel) -> dict[str, dict[str, Coefficient]]:
    """By name, then by level: the estimates that are not shared. Those of a large table are left out."""
    found: dict[str, dict[str, Coefficient]] = {}
    for level, own in model.described_levels.items():
        for row in own.terms if len(own.terms) <= _MOST_COMPARED or own.predictor.expression else ():
            is_wanted = not row.derived or row.headline or row.beside or row.is_users
            if is_wanted and not row.shared:
                found.setdefault(row.name, {})
                if row.standing == "estimated" and math.isfinite(row.standard_error) and row.loading is not None:
                    found[row.name][level] = row
    return {name: rows for name, rows in found.items() if len(rows) > 1}


def comparisons_of(model: FittedModel) -> list[Comparison]:
    return [each for rows in varying(model).values() for each in _against_the_first(model, rows)]


def _against_the_first(model: FittedModel, rows: dict[str, Coefficient]) -> Iterator[Comparison]:
    """By the delta method: in logarithms for a ratio, and with Welch's degrees of freedom for groups fitted apart."""
    from scipy.special import stdtr, stdtrit

    (against, first), *others = rows.items()
    is_ratio = first.term is None and first.unit != "place" and all(row.low > 0 for row in rows.values())
    for level, row in others:
        assert row.loading is not None and first.loading is not None
        own, theirs = (
            (row.loading / row.value, first.loading / first.value) if is_ratio else (row.loading, first.loading)
        )
        if model.separate_levels:
            pairs = (model.levels[level], own), (model.levels[against], theirs)
            errors, freedoms = np.hstack([each.covariance.errors(loading[None]) for each, loading in pairs])
            error = float(np.hypot(*errors))
            with np.errstate(all="ignore"):
                freedom = 1 / np.sum((errors / error) ** 4 / freedoms)
        else:
            error, freedom = np.ravel(model.covariance.errors((own - theirs)[None])).tolist()
        change = math.log(row.value / first.value) if is_ratio else row.value - first.value
        limits = change + np.array([-1, 1]) * error * stdtrit(freedom, 0.975)
        with np.errstate(over="ignore"):
            low, high = (np.exp(limits) if is_ratio else limits).tolist()
        p_value = float(2 * stdtr(freedom, -abs(change) / error)) if error else math.nan
        ratio = row.value / first.value if is_ratio else math.nan
        yield Comparison(row.name, level, against, row.value - first.value, ratio, low, high, p_value)


def spreads_of(model: FittedModel) -> list[Spread]:
    return [_spread(name, list(rows.values())) for name, rows in varying(model).items()]


def _spread(name: str, rows: Sequence[Coefficient]) -> Spread:
    from scipy.special import stdtrit

    values = np.array([row.value for row in rows])
    noise = math.hypot(*(row.standard_error for row in rows)) / math.sqrt(len(rows))
    mean, sd = float(values.mean()), float(values.std(ddof=1))
    margin = float(stdtrit(len(values) - 1, 0.975)) * sd / math.sqrt(len(values))
    geometric = float(np.exp(np.log(values).mean())) if values.min() > 0 else math.nan
    median, least, most = np.quantile(values, [0.5, 0, 1]).tolist()
    return Spread(name, len(values), mean, sd, mean - margin, mean + margin, geometric, median, least, most, noise)
