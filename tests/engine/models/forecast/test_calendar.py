import numpy as np
import pandas as pd
import pytest

from engine.base.problems import InputError
from engine.data.sample import Variable
from engine.models.forecast.steps import calendar_for, check_steps, step_noun, time_text
from tests.engine.series import days, months

DATE, NUMBER = Variable("when", "date"), Variable("t")


def calendar_of(times, time=DATE):
    calendar = calendar_for(time, times, None)
    check_steps(time, times, calendar)
    return calendar


def following(times, count, time=DATE):
    calendar = calendar_of(times, time)
    return calendar.times(calendar.steps(times).max() + 1 + np.arange(count))


@pytest.mark.parametrize("gappy", [False, True])
@pytest.mark.parametrize(
    ("frequency", "noun", "season"),
    [
        ("YS", "year", 1),
        ("YE", "year", 1),
        ("YS-APR", "year", 1),
        ("6MS", "period", 2),
        ("QS", "quarter", 4),
        ("QE-FEB", "quarter", 4),
        ("MS", "month", 12),
        ("ME", "month", 12),
        ("BME", "month", 12),
        ("BMS", "month", 12),
        ("28D", "step", 13),
        ("14D", "step", 26),
        ("W", "week", 52),
        ("3D", "step", 1),
        ("D", "day", 7),
        ("B", "working day", 5),
        (pd.offsets.CustomBusinessDay(weekmask="Mon Wed Fri"), "working day", 3),
        (pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu Fri"), "working day", 6),
        ("h", "hour", 24),
        ("bh", "working hour", 8),
        ("15min", "step", 96),
        ("s", "second", 1),
        ("100ms", "step", 1),
    ],
)
def test_the_next_times_are_those_of_pandas(frequency, noun, season, gappy):
    count = 120 if noun == "year" else 400
    every = pd.date_range("1901-02-07", periods=count + 15, freq=frequency).to_numpy().astype("datetime64[ms]")
    every, random = every.astype(float) / 86_400_000, np.random.default_rng(1)
    times = every[:count]
    if gappy:  # and repeated, and shuffled
        times = random.permutation([*times[random.random(count) > 0.15], times[-1], times[3]])
    calendar = calendar_of(times)
    assert (step_noun(calendar, DATE), calendar.season) == (noun, season)
    np.testing.assert_allclose(following(times, 15), every[count:], rtol=0, atol=1e-9)


def test_a_day_that_a_month_lacks_is_its_last():
    times = days(*(f"2023-{month:02}-30" for month in range(3, 13)))
    assert following(times, 3).tolist() == days("2024-01-30", "2024-02-29", "2024-03-30").tolist()


def test_readings_on_any_day_of_each_month_or_at_any_hour_of_each_day_keep_to_it():
    random = np.random.default_rng(0)
    assert calendar_of(months(40) + random.integers(0, 28, 40)).season == 12
    assert following(19_000 + np.arange(40) + random.uniform(0.2, 0.9, 40), 2).tolist() == [19_040, 19_041]


def test_a_logger_that_runs_a_little_slow_keeps_its_own_step():
    times = 19_000 + (10.02 * np.arange(2000) + np.random.default_rng(0).uniform(0, 0.5, 2000)) / 86_400
    assert np.array_equal(np.diff(calendar_of(times).steps(times)), np.ones(1999))


@pytest.mark.parametrize(
    ("times", "noun", "season", "coming"),
    [
        (np.arange(1990, 2020), "year", 1, [2020, 2021]),
        (np.arange(1790, 1980, 10), "step", 1, [1980, 1990]),
        (np.arange(1, 31), "step", 1, [31, 32]),
        (np.arange(30) * 0.1, "step", 1, [3, 3.1]),
        (2000 + np.arange(30) / 4, "quarter", 4, [2007.5, 2007.75]),
        ((2000 + np.arange(60) / 12).round(3), "month", 12, [2005, 2005.08333333]),
    ],
)
def test_plain_numbers(times, noun, season, coming):
    calendar = calendar_of(times := times.astype(float), NUMBER)
    assert (step_noun(calendar, NUMBER), calendar.season) == (noun, season)
    assert following(times, 2, NUMBER).tolist() == coming


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (19_000 + np.cumsum(np.random.default_rng(0).exponential(0.1, 200)), "not evenly spaced"),
        (np.append(months(30), days("2204-01-01")), "longest gap is from 2012-06-01 to 2204-01-01"),
        (19_000 + np.arange(100_001) / 24, "over 100,000 steps"),
    ],
)
def test_times_that_cannot_be_forecast_are_refused_with_the_reason(times, words):
    with pytest.raises(InputError, match=words):
        calendar_of(times)


@pytest.mark.parametrize("frequency", ["SMS", "SME", "SMS-16"])
@pytest.mark.parametrize("off_weekends", [False, True])
def test_fixed_days_of_the_month(frequency, off_weekends):
    every = pd.date_range("2020-01-01", periods=80, freq=frequency).to_numpy().astype("datetime64[D]")
    times = (np.busday_offset(every, 0, "backward") if off_weekends else every)[:72].astype(float)
    assert np.array_equal(np.diff(calendar_of(times).steps(times)), np.ones(71))
    assert following(times, 8).tolist() == every[72:].astype(float).tolist()


@pytest.mark.parametrize("zone", ["Europe/London", "America/New_York"])
@pytest.mark.parametrize(("hours", "count"), [(2, 700), (3, 480), (6, 1400), (12, 100)])
def test_steps_keep_to_a_local_clock_that_changes(zone, hours, count):
    local = pd.date_range("2024-03-01", periods=count + 4, freq=f"{hours}h")
    local = local.tz_localize(zone, nonexistent="shift_forward", ambiguous=np.ones(count + 4, bool))
    every = local.tz_convert(None).to_numpy().astype("datetime64[ms]").astype(float) / 86_400_000
    calendar = calendar_of(times := every[:count])
    assert calendar.season == 24 // hours and np.array_equal(np.diff(calendar.steps(times)), np.ones(count - 1))
    np.testing.assert_allclose(following(times, 4), every[count:], rtol=0, atol=1e-9)


def test_midnight_has_its_time_among_hours_but_not_among_days():
    texts = [time_text(19_000.0, calendar_of(19_000 + np.arange(99) / count)) for count in (1, 24, 86_400)]
    assert texts == ["2022-01-08", "2022-01-08 00:00", "2022-01-08 00:00:00"]
