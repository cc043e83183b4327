"""A series and its forecast, in y's own units; and the total of several."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...models.fit import Fit
from ...models.forecast.forecaster import Forecaster
from ...models.forecast.intervals import Backtest, spread_of

# Between the errors of series that cannot be backtested together. It errs on the wide side, as stores share a market.
ASSUMED_CORRELATION = 0.5


class Projection(Struct, frozen=True, eq=False):
    name: str
    past_times: Floats
    past: Floats  # NaN in a gap
    values: Floats
    low: Floats  # of the 95% prediction interval
    high: Floats


class Member(Struct, frozen=True, eq=False):
    """One group, or the only series, with what it was forecast from."""

    code: int  # of its level
    projection: Projection
    forecaster: Forecaster
    x: Floats  # (steps, inputs) of the steps to come, as in the table
    prepared: Floats  # the same, as the forecaster takes them
    assumed: Bools  # (steps, inputs after the time): nothing was planned


def in_y_units(fit: Fit, values: Floats) -> Floats:
    scale = fit.preparation.scale
    return scale.back(values) if scale else values


def projection_of(name: str, fit: Fit, forecaster: Forecaster, prepared: Floats) -> Projection:
    series, values = forecaster.series, fit.restored(forecaster.predict(prepared))
    low, high = in_y_units(fit, forecaster.limits(prepared))
    past = series.times(np.arange(len(series))), in_y_units(fit, series.y)
    return Projection(name, *past, values, np.minimum(low, values), np.maximum(high, values))


def total_of(name: str, fit: Fit, members: Sequence[Member], ended: Sequence[Forecaster], share: float) -> Projection:
    """Bottom up, so that the groups add up to it. Each counts by `share`, which is 1 for a sum.

    Its interval comes from the sum of their errors from the same origins, and so allows for errors that go together.
    """
    forecasters = [member.forecaster for member in members]
    times, past = _past_total(fit, [*forecasters, *ended], len(forecasters), averages=share != 1)
    values = share * np.sum([member.projection.values for member in members], axis=0)
    steps = forecasters[0].series.calendar.steps(members[0].prepared[:, 0])
    cohorts: dict[tuple[int, ...], list[Member]] = {}
    for member in members:
        cohorts.setdefault(tuple(member.forecaster.backtest.origins[-2:].tolist()), []).append(member)
    margins = share * np.nan_to_num([_margins(fit, cohort, steps) for cohort in cohorts.values()])
    below, above = added_margins(margins)
    floor = 0.0 if np.nanmin(past) >= 0 else -np.inf
    return Projection(name, times, past, values, np.maximum(values - below, floor), values + above)


def added_margins(margins: Floats, correlation: float = ASSUMED_CORRELATION) -> Floats:
    """Along the first axis."""
    together, apart = margins.sum(0) ** 2, (margins**2).sum(0)
    return np.asarray(np.sqrt(correlation * together + (1 - correlation) * apart))


def _margins(fit: Fit, cohort: Sequence[Member], steps: Ints) -> Floats:
    """(2, steps): how far the sum of series that share their origins may fall below its forecast, and rise above."""
    values = np.sum([member.projection.values for member in cohort], axis=0)
    if len(cohort) == 1:
        return np.abs([cohort[0].projection.low - values, cohort[0].projection.high - values])
    backtests, series = [member.forecaster.backtest for member in cohort], cohort[0].forecaster.series
    shared = slice(-min(len(backtest.origins) for backtest in backtests), None)
    forecasts = in_y_units(fit, np.array([backtest.forecasts[shared] for backtest in backtests]))
    outcomes = in_y_units(fit, np.array([backtest.outcomes[shared] for backtest in backtests]))
    totals = np.where(np.isnan(outcomes), forecasts, outcomes).sum(0)
    totals[np.isnan(outcomes).all(0)] = np.nan
    summed = Backtest(backtests[0].origins[shared], forecasts.sum(0), totals)
    spread = spread_of(summed, positive=not (totals <= 0).any())
    return np.asarray(np.abs(spread.limits(values, steps - series.first - len(series) + 1) - values))


def _past_total(fit: Fit, forecasters: Sequence[Forecaster], running: int, averages: bool) -> tuple[Floats, Floats]:
    """A gap in one series is bridged, and so is a late report of the first `running`, so that neither is a dip."""
    every = [forecaster.series for forecaster in forecasters]
    first, end = min(series.first for series in every), max(series.first + len(series) for series in every)
    totals, counts, seen = np.zeros((3, end - first))
    for at, series in enumerate(every):
        known, start = np.flatnonzero(series.weights), series.first - first
        places = np.arange(end - series.first if at < running else len(series))
        totals[start + places] += np.interp(places, known, in_y_units(fit, series.y[known]))
        counts[start + places] += 1
        seen[start + known] = 1
    past = totals / np.maximum(counts, 1) if averages else totals
    return every[0].calendar.times(np.arange(first, end)), np.where(seen > 0, past, np.nan)
