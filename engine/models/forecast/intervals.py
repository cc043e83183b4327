"""Prediction intervals from a method's own errors, from origins at which it knew only the steps before."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from .series import Series

_MOST_ORIGINS, _FEWEST_LEADS = 20, 4
_GROWTHS = np.linspace(0.05, 2.5, 50)
_GROWTH_PRIOR, _GROWTH_PRIOR_SD = 0.7, 0.4  # a random walk has 1, and noise about a level 0
_UNTRIED_GROWTH = 1.5  # between a random walk's and a wrong slope's
_LEAST_FREEDOM = 2


@dataclass(frozen=True, eq=False)
class Backtest:
    origins: Ints  # the calendar's step that each forecast began with
    forecasts: Floats  # (origins, leads)
    outcomes: Floats  # the same, and NaN in a gap or after the end


@dataclass(frozen=True)
class Spread:
    """A 95% interval is ± t · sd · lead^(growth / 2), in y or in its logarithm."""

    sd: float
    growth: float
    freedom: float
    logged: bool
    reach: int  # the longest lead that was tried

    def limits(self, values: Floats, leads: Ints) -> Floats:
        """(2, values)"""
        from scipy.special import stdtrit

        tried, beyond = np.clip(leads, 1, self.reach), np.maximum(leads / self.reach, 1)
        sds = self.sd * np.sqrt(tried**self.growth * beyond ** max(self.growth, _UNTRIED_GROWTH))
        half = np.outer([-1, 1], stdtrit(self.freedom, 0.975) * sds)
        if self.logged:  # a gamma's limits, by Wilson and Hilferty (1931), since exp of a t has no bounds to speak of
            return np.asarray(values * np.maximum(1 + half / 3, 0) ** 3)
        return np.asarray(values + half)


def backtest_leads(horizon: int) -> int:
    return max(horizon, _FEWEST_LEADS)


def backtest_origins(series: Series, horizon: int) -> Ints:
    """As places in the series. They overlap, unlike validation's, since an interval needs more errors.

    They are counted back from the end, so that series which end together share them, and their errors can be added.
    """
    count, leads = len(series), backtest_leads(horizon)
    earliest = max(min(2 * series.calendar.season, count // 2), count // 3, min(2, count - 1), 1)
    stride = max(min(leads // 3, (count - earliest) // 8), 1)
    stride += stride > 1 and series.calendar.season % stride == 0  # so as to start from every point of the season
    origins = count - stride * np.arange(_MOST_ORIGINS, 0, -1)
    return origins[origins >= earliest]


def spread_of(backtest: Backtest, positive: bool) -> Spread:
    """The posterior mode under normal errors, counting each step once, however many origins forecast it."""
    origins, leads = np.nonzero(np.isfinite(backtest.outcomes + backtest.forecasts))
    if not len(leads):
        return Spread(np.nan, 1.0, 1.0, False, 1)
    forecasts, outcomes = backtest.forecasts[origins, leads], backtest.outcomes[origins, leads]
    targets, leads = backtest.origins[origins] + leads, leads + 1
    distinct = len(np.unique(targets))
    scales = [(outcomes - forecasts, 0.0, False)]
    if positive and forecasts.min() > 0:
        scales.append((np.log(outcomes / forecasts), 2 * np.log(outcomes).mean(), True))
    fits = []
    for errors, jacobian, logged in scales:
        variances = leads.astype(float) ** -_GROWTHS[:, None] @ errors**2 / len(errors)
        deviances = distinct * (np.log(variances + 1e-300) + _GROWTHS * np.log(leads).mean() + jacobian)
        costs = deviances + ((_GROWTHS - _GROWTH_PRIOR) / _GROWTH_PRIOR_SD) ** 2
        fits.append((costs.min(), np.sqrt(variances[costs.argmin()]), _GROWTHS[costs.argmin()], logged))
    _, sd, growth, logged = min(fits)
    # Forecasts from nearby origins share their errors, and the more so the faster those grow.
    freedom = max(distinct / leads.max() ** min(growth, 1), _LEAST_FREEDOM)
    return Spread(float(sd), float(growth), float(freedom), logged, int(leads.max()))
