"""One method on one series: its predictions, and their intervals."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ..predictor import Predictor
from .combination import INTERMITTENT, Combination, combine, window_of
from .intermittent import demand_limit
from .intervals import Backtest, Spread, backtest_leads, backtest_origins, spread_of
from .naive import last_season, last_value
from .series import Series

LAST_VALUE, LAST_SEASON, COMBINATION = range(3)
_FURTHEST = 20_000  # steps ahead; any later step is given this one's forecast


def regressors(x: Floats, levels: Sequence[int]) -> Floats:
    """The inputs after the time. One with a count of levels becomes a column for each level but the first."""
    columns = [
        np.where(np.isnan(values), np.nan, values == np.arange(1, count)[:, None]) if count else values[None]
        for values, count in zip(x.T[1:], levels, strict=True)
    ]
    return np.vstack([np.empty((0, len(x))), *columns]).T


class Batch:
    """Series on one calendar. Each is fitted alone, but all in one pass, when the first is asked for."""

    def __init__(self, series: Sequence[Series], horizon: int, levels: Sequence[int] = ()) -> None:
        self.series, self.horizon, self.levels = series, horizon, levels

    @cached_property
    def fits(self) -> list[Combination]:
        return combine(self.series, self.horizon)


class Forecaster(Predictor):
    """Within the series it predicts each step from those before. `x` holds the time, then any known inputs."""

    def __init__(self, batch: Batch, place: int, method: int) -> None:
        self.series, self.method, self.horizon = batch.series[place], method, batch.horizon
        self._batch, self._place = batch, place

    @property
    def future(self) -> Floats:
        """The times of the steps to be forecast."""
        return self.series.times(len(self.series) + np.arange(self.horizon))

    @property
    def combination(self) -> Combination:
        return self._batch.fits[self._place]

    def predict(self, x: Floats) -> Floats:
        places = self._places(x)
        if self.method != COMBINATION:
            return np.where(np.isnan(x[:, 0]), np.nan, self._naive(self.series, places))
        return np.where(np.isnan(x[:, 0]), np.nan, self._combined(places, regressors(x, self._batch.levels)))

    def limits(self, x: Floats) -> Floats:
        """(2, rows): the 95% prediction interval."""
        series, values, places = self.series, self.predict(x), self._places(x)
        limits = self.spread.limits(values, places - len(series) + 1)
        if self.method == COMBINATION:
            fit = self.combination
            if fit.kind == INTERMITTENT:
                limits = np.array([0 * values, demand_limit(series.y[-window_of(series.calendar) :], values)])
            limits = np.where(fit.is_zero(series.first + places), values, limits)
        return np.asarray(limits.clip(min=np.minimum(values, 0)) if np.nanmin(series.y) >= 0 else limits)

    @cached_property
    def backtest(self) -> Backtest:
        series, origins = self.series, backtest_origins(self.series, self.horizon)
        places = origins[:, None] + np.arange(backtest_leads(self.horizon))
        within = np.minimum(places, len(series) - 1)
        if self.method == COMBINATION:
            fits = combine([series.between(0, origin) for origin in origins], places.shape[1])
            forecasts = [
                fit.predict(series.first + at, series.inputs[at]) for fit, at in zip(fits, within, strict=True)
            ]
        else:
            forecasts = [self._naive(series.between(0, at[0]), at) for at in within]
        outcomes = np.where(places < len(series), series.y[within], np.nan)
        return Backtest(series.first + origins, np.reshape(forecasts, places.shape), outcomes)

    @cached_property
    def spread(self) -> Spread:
        return spread_of(self.backtest, bool(np.nanmin(self.series.y) > 0))

    def lifts(self, x: Floats, regressor: int, rivals: slice, size: float) -> Floats:
        """(3, rows): the forecast without a regressor and its rivals, with `size` of it, and with one SE more.

        A number's rivals are none, so it is raised from where it is.
        """
        fit, steps = self.combination, self.series.first + self._places(x)
        inputs = regressors(x, self._batch.levels)
        inputs[:, rivals] = 0
        effect, error = fit.regression.effects[regressor], np.sqrt(fit.regression.covariance[regressor, regressor])
        return np.array([fit.predict(steps, inputs, size * shift) for shift in (0, effect, effect + error)])

    def _naive(self, series: Series, places: Ints) -> Floats:
        if self.method == LAST_SEASON:
            return last_season(series.y, series.calendar.season, places)
        return last_value(series.y, places)

    def _combined(self, places: Ints, inputs: Floats) -> Floats:
        series, fit, window = self.series, self.combination, window_of(self.series.calendar)
        if (furthest := min(int(places.max(initial=0)) - len(series) + 1, _FURTHEST)) > self.horizon:
            [fit] = combine([series], furthest)
        values = fit.predict(series.first + places, inputs)
        # Steps before the window are predicted only when they are asked for, from earlier windows.
        backs = (len(series) - 1 - places.clip(0, len(series) - 1)) // window
        earlier = np.unique(backs[backs > 0])
        for back, fit in zip(
            earlier, combine([series.between(0, len(series) - back * window) for back in earlier], 1), strict=True
        ):
            values[backs == back] = fit.predict(series.first + places[backs == back], inputs[backs == back])
        return values

    def _places(self, x: Floats) -> Ints:
        known, places = ~np.isnan(x[:, 0]), np.full(len(x), len(self.series) - 1)
        places[known] = self.series.calendar.steps(x[known, 0]) - self.series.first
        return places
