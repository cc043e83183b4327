"""Rows laid out on their calendar, and a forecaster of them that knows how far it tends to miss.

It needs numpy alone, since an exported script carries its text.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import pulse
from .calendar import Calendar
from .methods import Course, blend, last_season, last_value

LAST_VALUE, LAST_SEASON, BLEND = range(3)
_MOST_ORIGINS = 24
_POWERS = np.linspace(0.1, 2.5, 25)  # of the lead, that a miss's variance may grow by


@dataclass(frozen=True, eq=False)
class Series:
    """A value for each step from the first row's to the last's: the mean of its rows, or NaN."""

    calendar: Calendar
    first: int
    y: Floats
    weights: Floats  # 0 in a gap

    @classmethod
    def of(cls, calendar: Calendar, times: Floats, y: Floats, weights: Floats | None = None) -> "Series":
        steps = calendar.steps(times)
        places = steps - steps.min()
        totals = np.bincount(places, weights).astype(float)
        sums = np.bincount(places, y if weights is None else y * weights)
        return cls(calendar, int(steps.min()), sums / np.where(totals > 0, totals, np.nan), totals)

    def __len__(self) -> int:
        return len(self.y)

    def before(self, origin: int) -> "Series":
        """It ends on a value, as a series of those rows alone would."""
        end = np.flatnonzero(self.weights[:origin])[-1] + 1
        return replace(self, y=self.y[:end], weights=self.weights[:end])

    def times(self, places: Ints) -> Floats:
        return self.calendar.times(self.first + places)

    def course(self, method: int) -> Course:
        if method == BLEND:
            return blend(self.y, self.weights, self.calendar.season, self.calendar.cycle)
        return last_season(self.y, self.calendar.season) if method == LAST_SEASON else last_value(self.y)


@dataclass(frozen=True)
class Spread:
    """The half-width of a 95% interval is `reach` times the lead to the half `power`, in y or in its logarithm."""

    reach: float
    power: float
    logged: bool


class Forecaster:
    """One method on one series. Within the series it predicts each step from those before."""

    def __init__(self, series: Series, method: int, horizon: int) -> None:
        self.series, self.method, self.horizon = series, method, horizon
        self._course = series.course(method)

    @property
    def future(self) -> Floats:
        """The times of the steps to be forecast."""
        return self.series.times(len(self.series) + np.arange(self.horizon))

    def predict(self, x: Floats) -> Floats:
        return np.where(np.isnan(x[:, 0]), np.nan, self._course(self._places(x)))

    def limits(self, x: Floats) -> Floats:
        """(2, rows): the 95% prediction interval."""
        values, spread = self.predict(x), self.spread
        half = spread.reach * np.maximum(self._places(x) - len(self.series) + 1, 1) ** (spread.power / 2)
        both = np.array([-half, half])
        limits = values * np.exp(both.clip(max=50)) if spread.logged else values + both
        return np.asarray(limits.clip(min=np.minimum(values, 0)) if np.nanmin(self.series.y) >= 0 else limits)

    @cached_property
    def trials(self) -> Floats:
        """(4, misses): the origin, lead, forecast and outcome of forecasts that each saw only earlier steps.

        Validation's origins are a horizon apart. These lie closer, since an interval needs more misses.
        """
        series, count, leads = self.series, len(self.series), max(self.horizon, 4)
        earliest = max(min(2 * series.calendar.season, count // 2), count // 3, count - max(10 * leads, 60), 1)
        found = [np.empty((4, 0))]
        for origin in np.unique(
            np.linspace(earliest, max(count - 1 - leads // 3, earliest), _MOST_ORIGINS).astype(int)
        ):
            pulse()
            known, places = series.before(origin), np.arange(origin, min(origin + leads, count))
            places = places[series.weights[places] > 0]
            forecasts = known.course(self.method)(places)
            found.append(np.array([np.full(len(places), origin), places - len(known) + 1, forecasts, series.y[places]]))
        return np.hstack(found)

    @cached_property
    def spread(self) -> Spread:
        """The one under which the trials' misses are likeliest, widened as Student's t is for few of them."""
        origins, leads, forecasts, outcomes = self.trials
        if not len(leads):
            return Spread(np.nan, 1.0, False)
        choices = [(outcomes - forecasts, 0.0, False)]
        if min(forecasts.min(), np.nanmin(self.series.y)) > 0:
            choices.append((np.log(outcomes / forecasts), 2 * np.log(outcomes).mean(), True))
        fits = []
        for misses, stretch, logged in choices:
            variances = np.mean(misses**2 / leads ** _POWERS[:, None], axis=1)
            costs = np.log(variances + 1e-300) + _POWERS * np.log(leads).mean() + stretch
            fits.append((costs.min(), np.sqrt(variances[costs.argmin()]), _POWERS[costs.argmin()], logged))
        _, sd, power, logged = min(fits)
        # Forecasts from nearby origins share their misses, and the more so the faster those grow.
        apart = (len(self.series) - origins.min()) / leads.max() ** min(power, 1)
        freedom = max(min(apart, len(np.unique(origins + leads))), 2)
        return Spread(float(sd * (1.96 + 2.37 / freedom + 4.5 / freedom**2)), float(power), logged)

    def _places(self, x: Floats) -> Ints:
        return self.series.calendar.steps(np.nan_to_num(x[:, 0])) - self.series.first
