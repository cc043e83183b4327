import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from engine.models.forecast.combination import INTERMITTENT, SHORT, combine
from engine.models.forecast.forecaster import COMBINATION, Batch, Forecaster
from engine.models.forecast.naive import last_season, last_value
from tests.engine.series import sales, series_of, walk


def ahead(y, count, season=1, cycle=0.0, inputs=None, **calendar):
    known = np.zeros((len(y) + count, 0)) if inputs is None else inputs
    [fit] = combine([series_of(y, season, known[: len(y)], cycle=cycle, **calendar)], count)
    return fit.predict(len(y) + np.arange(count), known[len(y) :])


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def test_the_naive_methods_reach_back_over_gaps():
    y = np.array([1, 2, 3, 4, np.nan, 6, 7.0])
    assert last_value(y, np.arange(9)).tolist() == [1, 1, 2, 3, 4, 4, 6, 7, 7]
    assert last_season(y, 3, np.arange(3, 12)).tolist() == [1, 2, 3, 4, 2, 6, 7, 2, 6]


@pytest.mark.parametrize(
    ("truth", "season"),
    [
        (lambda t: 5.0 - 2 * t, 1),
        (lambda t: 3 * 1.05**t, 1),
        (lambda t: 50 + t + 8.0 * (t % 12 == 11), 12),
        (lambda t: 1.02**t * np.array([1, 3, 2, 1.5])[t % 4], 4),
        (lambda t: 7.0 + 0 * t, 12),
        (lambda t: 7.0 * (t % 4 == 1), 4),
    ],
)
def test_a_pattern_without_noise_is_continued(truth, season):
    np.testing.assert_allclose(ahead(truth(np.arange(60)), 12, season), truth(np.arange(60, 72)), rtol=0.005)


def test_the_forecast_follows_the_unit():
    y = sales()
    for factor in (1e-30, 1e30):
        np.testing.assert_allclose(ahead(y * factor, 12, 12), factor * ahead(y, 12, 12), rtol=1e-7)


@pytest.mark.parametrize("inputs", [0, 2])
def test_series_fitted_together_get_what_each_gets_alone(inputs):
    random = np.random.default_rng(0)
    ys = [sales(count, count) for count in (2, 3, 7, 19, 25, 61, 130)] + [noise(40), np.zeros(30), walk(700)]
    ys += [1.0 * random.poisson(0.4, count) for count in (30, 80)] + [sales(50) * (np.arange(50) % 12 > 1)]
    ys.append(np.where(np.arange(70) % 9 == 4, np.nan, sales(70)))
    every = [series_of(y, 12, random.normal(size=(len(y), inputs))) for y in ys]
    for series, together in zip(every, combine(every, 6), strict=True):
        steps = np.arange(len(series) + 6)
        found = (fit.predict(steps, np.ones((len(steps), inputs))) for fit in (together, *combine([series], 6)))
        np.testing.assert_allclose(*found, rtol=1e-7, atol=1e-9)


def test_it_matches_exponential_smoothing_that_is_told_the_right_form():
    ours, theirs = [], []
    for seed in range(12):
        y = sales(108, seed)
        fitted = ETSModel(pd.Series(y[:96]), "mul", "add", seasonal="mul", seasonal_periods=12).fit(disp=False)
        ours.append(ahead(y[:96], 12, 12) / y[96:] - 1)
        theirs.append(fitted.forecast(12).to_numpy() / y[96:] - 1)
    assert rms(ours) < 1.05 * rms(theirs)


def test_on_a_random_walk_it_is_nearly_as_good_as_the_last_value():
    walks = np.array([walk(72, seed) for seed in range(400)])
    found = [
        fit.predict(np.arange(60, 72), np.zeros((12, 0))) for fit in combine([series_of(y[:60], 12) for y in walks], 12)
    ]
    assert rms(found - walks[:, 60:]) < 1.12 * rms(walks[:, 59:60] - walks[:, 60:])


def test_it_forecasts_the_mean_of_skewed_values_so_that_a_total_is_not_too_low():
    found = [ahead(np.exp(0.6 * noise(72, seed)), 6, 12) for seed in range(40)]
    assert np.mean(found) == pytest.approx(np.exp(0.18), rel=0.06)  # the median is 16% lower


def test_gaps_cost_little():
    whole = np.array([sales(132, seed) for seed in range(10)])
    gappy = np.where(np.random.default_rng(0).random(whole.shape) < 0.15, np.nan, whole)
    gappy[:, [0, 119]] = whole[:, [0, 119]]
    errors = ([ahead(y[:120], 12, 12) for y in each] - whole[:, 120:] for each in (gappy, whole))
    assert rms(next(errors)) < 1.2 * rms(next(errors))


@pytest.mark.parametrize("count", [550, 1100])
def test_daily_rows_have_a_week_and_a_year(count):
    t = np.arange(count + 100)
    truth = 10 * np.sin(2 * np.pi * t / 365.2425) + 3 * (t % 7 == 0)
    assert rms(ahead((truth + noise(len(t)))[:count], 100, 7, 365.2425) - truth[count:]) < 1  # the noise


def test_a_random_walk_gets_no_year():
    assert rms(ahead(walk(1100), 100, 7, 365.2425) - ahead(walk(1100), 100, 7)) < 2  # the walk strays by 7


@pytest.mark.parametrize("days", [12, 40])
@pytest.mark.parametrize("weekend", [lambda day: day - 40, lambda day: 60 + 0 * day])
def test_hourly_rows_have_a_day_and_a_week(weekend, days):
    t = np.arange(24 * (days + 3))
    weekday = 100 + 30 * np.sin(np.pi * t / 12)
    truth = np.where(t // 24 % 7 > 4, weekend(weekday), weekday)
    assert rms(ahead((truth + 3 * noise(len(t)))[:-72], 72, 24, 168.0) - truth[-72:]) < 3.5


def test_scattered_demand_is_forecast_at_its_mean_rate():
    random = np.random.default_rng(0)
    demands = random.poisson(4, (40, 72)) * (random.random((40, 72)) < 0.25)
    assert {fit.kind for fit in combine([series_of(1.0 * y, 12) for y in demands], 1)} == {INTERMITTENT}
    found = np.array([ahead(1.0 * y, 12, 12) for y in demands])
    assert found.mean() == pytest.approx(1, rel=0.1) and rms(found - 1) < 0.4  # one month strays by 2


def test_demand_that_has_stopped_fades():
    y = np.append(np.random.default_rng(0).poisson(1.0, 40), np.zeros(20))
    assert ahead(y, 1, 12)[0] < 0.15


def test_what_is_always_zero_at_night_stays_so():
    t = np.arange(24 * 16)
    sun = 50 * np.maximum(np.sin(np.pi * t / 12), 0).round(9)
    found = ahead((sun * (1 + 0.2 * noise(len(t))))[:-24], 24, 24, 168.0)
    assert np.array_equal(found == 0, sun[-24:] == 0) and rms(found - sun[-24:]) < 5  # the noise


def test_the_zeros_before_a_launch_are_not_history():
    np.testing.assert_allclose(ahead(np.append(np.zeros(45), sales(15)), 6, 12), ahead(sales(15), 6, 12))


def test_a_short_history_gets_the_simple_members_only():
    [fit] = combine([series_of(sales(8), 12)], 4)
    assert fit.kind == SHORT and np.count_nonzero(fit.shares) == 3


def test_a_known_input_is_measured_beside_a_season_and_a_wandering_level():
    inside = []
    for seed in range(60):
        random, t = np.random.default_rng(seed), np.arange(72)
        december = t % 12 == 11
        offers = 1.0 * (random.random(72) < np.where(december, 0.9, 0.2))
        y = 30 * offers + 40 * december + 15 * np.sin(np.pi * t / 6) + 3 * noise(72, seed).cumsum() - 500
        [fit] = combine([series_of(y + 4 * noise(72, seed + 100), 12, offers[:, None])], 1)
        worth, sd = fit.unit * fit.regression.effects[0], fit.unit * np.sqrt(fit.regression.covariance[0, 0])
        inside.append(abs(worth - 30) < 2 * sd < 6)
    assert np.mean(inside) > 0.88


def test_an_input_that_never_varied_or_repeats_another_does_no_harm():
    offers = 1.0 * (np.arange(66) % 5 == 0)
    y = (sales(66) + 50 * offers)[:60]
    repeated = ahead(y, 6, 12, inputs=np.column_stack([offers, offers, np.arange(66) > 62]))
    np.testing.assert_allclose(repeated, ahead(y, 6, 12, inputs=offers[:, None]), rtol=0.01)


def test_steps_before_the_window_and_after_the_horizon_are_still_predicted():
    y = sales(1510)
    found = Forecaster(Batch([series_of(y[:1500], 12)], 2), 0, COMBINATION).predict(np.arange(1510.0)[:, None])
    assert rms(np.log(found / y)) < 0.04 and np.allclose(found[1500:], ahead(y[:1500], 10, 12))
