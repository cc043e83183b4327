import numpy as np
import pandas as pd
import pytest

from engine.analysis.analyst import analyse
from engine.data.table import Column, date_text
from engine.io.save.version_2 import from_version_2
from engine.project import edits
from engine.project.forecasting import with_step
from engine.project.gathering import gather, usual_combination
from engine.project.usable import usable_rows
from engine.sections.notes.decisions import decisions_on
from tests.engine.projects import project_of, with_values
from tests.engine.series import days, forecasting, months, sales


def dates(start, end, frequency="D"):
    return days(*pd.date_range(start, end, freq=frequency).astype(str))


def receipts(start="2021-01-01", end="2023-01-01", count=4000):
    random = np.random.default_rng(0)
    times = random.uniform(*days(start, end), count)
    return forecasting(random.lognormal(3, 0.7, count), np.floor(times) + (9 + 8 * (times % 1)) / 24, horizon=3)


def gathered(project, **settings):
    project = edits.with_model(project, **settings)
    return gather(project, usable_rows(project).used)


@pytest.mark.parametrize("combine", ["sum", "mean"])
@pytest.mark.parametrize(("step", "period"), [("day", "D"), ("week", "W"), ("month", "M"), ("quarter", "Q")])
def test_the_steps_are_those_of_pandas(step, period, combine):
    project = receipts("2018-01-01", "2024-01-01", 40_000)  # whole weeks too
    times, y = (column.values for column in project.table.columns)
    expected = pd.Series(y).groupby(pd.to_datetime(times, unit="D").to_period(period).start_time).agg(combine)
    sample = gathered(project, step=step, combine=combine).sample
    expected = expected[pd.to_datetime(sample.times, unit="D")]
    assert len(sample) >= {"day": 2189, "week": 313, "month": 72, "quarter": 24}[step]
    np.testing.assert_allclose(sample.y, expected)


def test_receipts_become_days_unasked_and_months_with_one_choice():
    project = edits.with_family(edits.with_family(edits.with_model(receipts(), forecast=12), "polynomial"), "forecast")
    daily, monthly = analyse(project), analyse(with_step(project, "month"))
    assert (daily.forecast.horizon, monthly.forecast.horizon) == (14, 8)
    assert monthly.forecast.overall.values.mean() == pytest.approx(project.table.column("y").values.sum() / 24, rel=0.1)
    [note] = decisions_on(monthly)
    assert note.sentence == "The rows of each month are added up."
    assert analyse(note.remedy).forecast.overall.values.mean() == pytest.approx(np.exp(3.245), rel=0.1)


@pytest.mark.parametrize(
    ("times", "step", "left_out"),
    [
        (dates("2022-01-01", "2023-12-31"), "month", []),
        (dates("2022-01-10", "2023-12-30"), "month", ["2022-01-01", "2023-12-01"]),
        (dates("2022-01-03", "2023-12-29", "B"), "month", []),
        (dates("2022-01-03", "2023-10-30", "B"), "month", ["2023-10-01"]),
        (dates("2022-01-03", "2022-06-29"), "week", ["2022-06-27"]),
        (dates("2018-01-01", "2023-11-01", "MS"), "quarter", ["2023-10-01"]),
        (dates("2022-01-01", "2022-02-01 11:00", "h"), "day", ["2022-02-01"]),
        (receipts().table.columns[0].values, "month", []),
        (receipts(end="2023-01-12").table.columns[0].values, "month", ["2023-01-01"]),
        (np.append(dates("2022-01-01", "2023-12-31", "ME"), days("2024-01-12")), None, ["2024-01-31"]),
        (months(30).repeat(4)[:-2], None, ["2012-06-01"]),
    ],
)
def test_a_period_that_is_only_partly_there_is_left_out(times, step, left_out):
    assert list(map(date_text, gathered(forecasting(np.ones(len(times)), times), step=step).partial)) == left_out


def test_a_partial_last_month_is_forecast_whole_and_is_no_fall():
    times = dates("2021-01-01", "2023-12-09")
    analysis = analyse(forecasting(10 + sales(len(times)) % 1, times, 2, step="month", combine="sum"))
    assert date_text(analysis.forecast.time.values[0]) == "2023-12-01"
    assert analysis.forecast.overall.values[0] == pytest.approx(31 * 10.5, rel=0.02)
    assert [notice.message for notice in analysis.notices] == [
        "The rows cover only part of December 2023, so all of it is forecast."
    ]


def test_a_week_without_orders_is_zero_but_a_month_missing_from_a_daily_summary_is_unknown():
    orders = forecasting(np.ones(60), 19_000 + np.random.default_rng(1).integers(0, 700, 60), step="week")
    found = gathered(orders)
    assert found.idle > 40 and len(found.sample) == np.ptp(found.sample.times) / 7 + 1
    assert analyse(orders).forecast.overall.values[0] == pytest.approx(0.6, rel=0.5)
    times = np.delete(dates("2021-01-01", "2022-12-31"), range(31, 59))
    found = gathered(forecasting(np.ones(len(times)), times), step="month")
    assert found.idle == 0 and len(found.sample) == 23


def test_no_sealed_row_is_added_into_a_training_step():
    project = edits.with_validation(edits.with_model(receipts(), step="month"), test_fraction=0.1)
    sealed = analyse(project)
    other = analyse(with_values(project, "y", sealed.study.split.sealed_rows, 1e4))
    assert np.array_equal(sealed.study.sample.y, other.study.sample.y) and sealed.forecast.withheld == 3


@pytest.mark.parametrize(
    ("name", "unit", "expected"),
    [
        ("Net Sales", "", "sum"),
        ("unitsSold", "", "sum"),
        ("meter", "kWh", "sum"),
        ("unit_price", "€", "mean"),
        ("outside", "°C", "mean"),
        ("sales per visit", "", "mean"),
        ("y", "", "mean"),
    ],
)
def test_amounts_are_added_and_readings_averaged(name, unit, expected):
    y = np.random.default_rng(0).normal(20, 1, 90)
    assert usual_combination(Column(name, "number", y, unit=unit), np.arange(90), True, True) == expected


@pytest.mark.parametrize(
    ("column", "expected"),
    [(np.tile(["a", "b"], 30), "other"), (np.tile([7, 12], 30), "other"), (np.arange(60), None), (["a"] * 60, None)],
)
def test_rows_that_share_a_time_are_groups_where_a_column_tells_them_apart(column, expected):
    project = project_of(("day",), day=months(30).repeat(2), other=column, y=sales(60))
    assert edits.with_family(project, "forecast").group == expected


@pytest.mark.parametrize(("noise", "groups"), [(0, ["a", "b"]), (0.03, ["a", "all", "b"])])
def test_a_group_that_is_the_total_of_the_others_is_not_counted_again(noise, groups):
    parts = sales(30), sales(30, 1)
    y = np.concatenate([*parts, sum(parts).round(1) * np.random.default_rng(0).normal(1, noise, 30)])
    project = project_of(("day",), day=np.tile(months(30), 3), store=np.repeat(["a", "b", "all"], 30), y=y)
    assert [group.name for group in analyse(edits.with_family(project, "forecast")).forecast.groups] == groups


def test_the_time_comes_first_however_the_inputs_are_named():
    project = project_of(("day",), price=sales(30, 1), day=months(30), y=sales(30))
    assert edits.with_inputs(edits.with_family(project, "forecast"), ["price", "day"]).inputs == ("day", "price")


def test_a_forecast_that_was_saved_when_rows_were_always_averaged_still_averages_them():
    saved = {"inputs": ["day"], "recipe": {"family": {"type": "forecast", "forecast": 6}}}
    assert from_version_2(saved)["recipe"]["family"] == {"type": "forecast", "forecast": 6, "combine": "mean"}
