import numpy as np
import pytest
from scipy import stats

from engine.models.forecast.forecaster import COMBINATION, LAST_VALUE, Batch, Forecaster
from engine.models.forecast.intervals import Backtest, spread_of
from tests.engine.series import sales, series_of, walk


def limits(ys, method, season, horizon):
    """(series, 2, horizon)"""
    batch = Batch([series_of(y, season) for y in ys], horizon)
    forecasters = [Forecaster(batch, place, method) for place in range(len(ys))]
    return np.array([each.limits(each.future[:, None]) for each in forecasters])


@pytest.mark.parametrize("count", [4, 9, 20])
def test_one_step_ahead_it_is_students_interval_about_no_error(count):
    errors = np.random.default_rng(0).normal(size=(count, 1))
    found = spread_of(Backtest(np.arange(count), 0 * errors, errors), False).limits(np.array([5.0]), np.array([1]))
    np.testing.assert_allclose(found[:, 0], stats.t.interval(0.95, count, 5, np.sqrt(np.mean(errors**2))))


def test_what_is_never_negative_is_not_forecast_to_be():
    y = np.maximum(40 - np.arange(40) + np.random.default_rng(0).normal(size=40), 0)
    y[-1] = 0
    assert limits([y], COMBINATION, 1, 10).min() == 0


def test_a_random_walks_interval_widens_as_the_root_of_the_lead():
    widths = np.ptp(limits([walk(400, seed) for seed in range(40)], LAST_VALUE, 1, 16), axis=1).mean(axis=0)
    np.testing.assert_allclose(widths[[0, -1]], [2 * 2.2, 2 * 2.2 * 4], rtol=0.15)  # t, of about 10 degrees of freedom


def demand(count, seed):
    random = np.random.default_rng(seed)
    return 1.0 * random.poisson(4, count) * (random.random(count) < 0.25)


@pytest.mark.parametrize(
    ("make", "method", "season", "known"),
    [
        (walk, LAST_VALUE, 1, 72),
        (lambda count, seed: np.diff(walk(count + 1, seed)), LAST_VALUE, 1, 72),
        (walk, COMBINATION, 12, 8),
        (sales, COMBINATION, 12, 72),
        (demand, COMBINATION, 12, 72),
    ],
)
def test_intervals_cover_as_they_claim(make, method, season, known):
    ys = np.array([make(known + 12, seed) for seed in range(80)])
    low, high = limits(ys[:, :known], method, season, 12).transpose(1, 0, 2)
    assert 0.92 <= np.mean((low <= ys[:, known:]) & (ys[:, known:] <= high)) <= 0.985
