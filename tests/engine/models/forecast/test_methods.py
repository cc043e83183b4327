import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from engine.models.forecast.calendar import Calendar
from engine.models.forecast.methods import blend, last_season, last_value
from engine.models.forecast.series import BLEND, LAST_VALUE, Forecaster, Series
from tests.engine.series import sales, walk


def ahead(y, count, season=1, cycle=0.0):
    return blend(y, 1.0 * ~np.isnan(y), season, cycle)(len(y) + np.arange(count))


def forecaster(y, method, season, horizon):
    return Forecaster(Series(Calendar(0.0, 1.0, False, season=season), 0, y, np.ones(len(y))), method, horizon)


def rms(misses):
    return np.sqrt(np.mean(np.square(misses)))


def test_the_simple_methods_reach_back_over_gaps():
    y = np.array([1, 2, 3, 4, np.nan, 6, 7.0])
    assert last_value(y)(np.arange(9)).tolist() == [1, 1, 2, 3, 4, 4, 6, 7, 7]
    assert last_season(y, 3)(np.arange(3, 12)).tolist() == [1, 2, 3, 4, 2, 6, 7, 2, 6]


@pytest.mark.parametrize(
    ("truth", "season"),
    [
        (lambda t: 5.0 - 2 * t, 1),
        (lambda t: 3 * 1.05**t, 1),
        (lambda t: 50 + t + 8.0 * (t % 12 == 11), 12),
        (lambda t: 1.02**t * np.array([1, 3, 2, 1.5])[t % 4], 4),
        (lambda t: 7.0 + 0 * t, 12),
    ],
)
def test_a_pattern_without_noise_is_continued(truth, season):
    np.testing.assert_allclose(ahead(truth(np.arange(60)), 12, season), truth(np.arange(60, 72)), rtol=0.005)


def test_the_forecast_follows_the_unit():
    y = sales()
    for factor in (1e-30, 1e30):
        np.testing.assert_allclose(ahead(y * factor, 12, 12), factor * ahead(y, 12, 12), rtol=1e-7)


def test_it_matches_exponential_smoothing_that_is_told_the_right_form():
    ours, theirs = [], []
    for seed in range(12):
        y = sales(108, seed)
        fitted = ETSModel(pd.Series(y[:96]), "mul", "add", seasonal="mul", seasonal_periods=12).fit(disp=False)
        ours.append(ahead(y[:96], 12, 12) / y[96:] - 1)
        theirs.append(fitted.forecast(12).to_numpy() / y[96:] - 1)
    assert rms(ours) < 1.05 * rms(theirs)


def test_gaps_cost_little():
    whole = np.array([sales(132, seed) for seed in range(10)])
    gappy = np.where(np.random.default_rng(0).random(whole.shape) < 0.15, np.nan, whole)
    gappy[:, [0, 119]] = whole[:, [0, 119]]
    misses = ([ahead(y[:120], 12, 12) for y in each] - whole[:, 120:] for each in (gappy, whole))
    assert rms(next(misses)) < 1.2 * rms(next(misses))


def test_daily_rows_have_a_week_and_a_year_and_a_random_walk_gets_no_year():
    t = np.arange(1200)
    truth = 10 * np.sin(2 * np.pi * t / 365.2425) + 3 * (t % 7 == 0)
    y = truth + np.random.default_rng(0).normal(size=len(t))
    assert rms(ahead(y[:1100], 100, 7, 365.2425) - truth[1100:]) < 1  # the noise; the swing is 10
    assert rms(ahead(walk(1100), 100, 7, 365.2425) - ahead(walk(1100), 100, 7)) < 0.5  # half of one step


def test_steps_before_the_window_are_still_predicted():
    y = sales(1500)
    assert rms(np.log(blend(y, np.ones(1500), 12, 0)(np.arange(1500)) / y)) < 0.04


def test_what_is_never_negative_is_not_forecast_to_be():
    y = np.maximum(40 - np.arange(40) + np.random.default_rng(0).normal(size=40), 0)
    y[-1] = 0
    found = forecaster(y, BLEND, 1, 10)
    assert found.limits(found.future[:, None]).min() == 0 == found.predict(found.future[:, None]).min()


def test_a_random_walks_interval_widens_as_the_root_of_the_lead():
    widths = [np.ptp(forecaster(walk(400, seed), LAST_VALUE, 1, 16).limits(np.c_[[400, 415]]), 0) for seed in range(40)]
    np.testing.assert_allclose(np.mean(widths, axis=0), [2 * 1.96, 2 * 1.96 * 4], rtol=0.2)


@pytest.mark.parametrize(("count", "freedom"), [(9, 5), (12, 7), (18, 10)])
def test_an_interval_from_few_errors_is_widened_as_students_t_is(count, freedom):
    found = forecaster((-1.0) ** np.arange(count), LAST_VALUE, 1, 1)
    _, leads, forecasts, outcomes = found.trials
    sd = np.sqrt(np.mean((outcomes - forecasts) ** 2 / leads**found.spread.power))
    half = np.ptp(found.limits(found.future[:, None])) / 2
    assert half / sd == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.03)


@pytest.mark.parametrize(
    ("make", "method", "season", "seeds"),
    [
        (walk, LAST_VALUE, 1, 200),
        (lambda count, seed: np.diff(walk(count + 1, seed)), LAST_VALUE, 1, 200),
        (sales, BLEND, 12, 20),
    ],
)
def test_intervals_cover_as_they_claim(make, method, season, seeds):
    inside = []
    for seed in range(seeds):
        y = make(84, seed)
        found = forecaster(y[:72], method, season, 12)
        low, high = found.limits(found.future[:, None])
        inside.append((low <= y[72:]) & (y[72:] <= high))
    assert 0.91 <= np.mean(inside) <= 0.985
