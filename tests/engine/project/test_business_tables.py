"""However a business lays out the same sales, the forecast is the same."""

import calendar

import numpy as np
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.data.table import date_text
from engine.io.read.later_files import arrival_of
from engine.io.read.periods import dated_headings
from engine.io.read.reading import read_text
from engine.io.save.project_file import load_project, save_project
from engine.project import edits
from engine.project.arrivals import with_replaced
from engine.project.goals import with_question
from engine.project.plans import with_plan
from engine.project.wide_series import with_dates_stacked
from engine.sections.notes.forecast_offer import forecast_offer
from tests.engine.series import days, months, sales

COUNT = 41
STORES = {name: np.round(size * sales(COUNT, size)) for name, size in (("Hull", 10), ("York", 30))}
TOTAL = sum(STORES.values())
DATES = [date_text(day) for day in months(COUNT)]
OFFERS = np.random.default_rng(0).random(COUNT) < 0.7  # on more often than off


def read(header, rows):
    return read_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def opened(header, rows):
    reading = read(header, rows)
    project = edits.opened_table(reading.table, "sales.csv", reading.record, reading.read_as)
    return with_dates_stacked(project, dated_headings(reading.table))


def chosen(header, rows):
    return with_question(opened(header, rows), "forecast")


def long(cells):
    return [(*cells(at), store, y[at]) for at in range(COUNT) for store, y in STORES.items()]


def offered(project):
    [note] = forecast_offer(analyse(project))
    return note.remedy


LAYOUTS = {
    "year and month": lambda: chosen("Year,Month,store,sales", long(lambda at: (2010 + at // 12, at % 12 + 1))),
    "names of months": lambda: chosen(
        "Year,Period,store,sales", long(lambda at: (2010 + at // 12, calendar.month_abbr[at % 12 + 1]))
    ),
    "years from April": lambda: chosen("Year,Month,store,sales", long(lambda at: (2010 + (at - 3) // 12, at % 12 + 1))),
    "products in stores": lambda: chosen(
        "month,product,store,sales",
        [(day, kind, store, y / 2) for day, store, y in long(lambda at: [DATES[at]]) for kind in ("tea", "cake")],
    ),
    "months across": lambda: chosen("store," + ",".join(DATES), [(store, *y) for store, y in STORES.items()]),
    "stores across": lambda: offered(chosen("month,Hull,York,Total", zip(DATES, *STORES.values(), TOTAL, strict=True))),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_forecast_of_the_plain_one_and_keeps_it_when_saved(layout, tmp_path):
    plain = analyse(chosen("month,store,sales", long(lambda at: [DATES[at]]))).forecast
    save_project(tmp_path / "p.foldlab", LAYOUTS[layout](), Looks())
    found = analyse(load_project(tmp_path / "p.foldlab")[0]).forecast
    assert [group.name for group in found.groups] == list(STORES)
    assert found.time.values.tolist() == plain.time.values.tolist()
    np.testing.assert_allclose(found.overall.values, plain.overall.values)


def test_a_later_file_with_more_months_across_moves_the_forecast_on():
    project = chosen("store," + ",".join(DATES[:-2]), [(store, *y[:-2]) for store, y in STORES.items()])
    later = read("store," + ",".join(DATES), [(store, *y) for store, y in STORES.items()])
    replaced, _ = with_replaced(project, arrival_of(project, later, "later.csv"))
    assert analyse(replaced).forecast.time.values[0] == months(COUNT + 1)[-1]


@pytest.mark.parametrize("header", ["month,cost,sales", "month,quotes,adverts"])
def test_columns_of_different_quantities_are_not_offered_as_groups(header):
    project = chosen(header, zip(DATES, *STORES.values(), strict=True))
    assert not list(forecast_offer(analyse(project)))


@pytest.mark.parametrize(
    ("header", "cells", "following"),
    [
        ("Year,Quarter", lambda at: (2010 + at // 4, f"Q{at % 4 + 1}"), "2020-04-01"),
        ("Year,Quarter", lambda at: (2010 + at // 4, at % 4 + 1), "2020-04-01"),
        ("Year,Week", lambda at: (2021 + (at + 30) // 52, (at + 30) % 52 + 1), "2022-05-16"),
        ("year,month,day", lambda at: (2021, 1 + at // 31, 1 + at % 31), "2021-02-11"),
        ("date,hour", lambda at: (f"2024-03-0{1 + at // 24}", at % 24), "2024-03-02T17:00"),
    ],
)
def test_a_time_in_parts_is_put_together(header, cells, following):
    project = chosen(f"{header},sales", [(*cells(at), y) for at, y in enumerate(TOTAL)])
    assert analyse(project).forecast.time.values[0] == pytest.approx(days(following)[0], abs=1e-6)


@pytest.mark.parametrize(("on", "off"), [("Yes", "No"), ("x", ""), (1, ""), (1, 0)])
def test_an_offer_is_taken_up_without_a_plan_and_is_off_until_one_is_typed(on, off):
    rows = [(2010 + at // 12, at % 12 + 1, on if OFFERS[at] else off, y) for at, y in enumerate(TOTAL + 2000 * OFFERS)]
    project = chosen("Year,Month,Promo,sales", rows)
    found = analyse(project).forecast
    assert found.worths[0].value == pytest.approx(2000, rel=0.15) and not found.members[0].x[:, 1].any()
    planned = analyse(with_plan(project, found.placing, found.time.values[8], [0], "Promo", 1.0)).forecast
    assert np.flatnonzero(planned.overall.values - found.overall.values > 1000).tolist() == [8]


def test_opening_hours_keep_to_the_local_clock_across_a_clock_change():
    utc = np.datetime64("2024-03-01T00:00") + np.arange(33 * 24).astype("timedelta64[h]")
    ahead = 1 + (utc >= np.datetime64("2024-03-31T01:00"))
    local = utc + ahead.astype("timedelta64[h]")
    load = 50 + 40 * (local.astype("datetime64[h]").astype(int) % 24 >= 8) + np.random.default_rng(0).random(len(utc))
    rows = [(f"{time}+0{hours}:00", y) for time, hours, y in zip(local, ahead, load, strict=True)]
    found = analyse(chosen("time,load", rows)).forecast
    hours = np.rint(found.time.values * 24) % 24
    np.testing.assert_allclose(found.overall.values, 50.5 + 40 * (hours >= 8), atol=2)


def test_receipts_are_offered_as_monthly_totals_whatever_numbers_them():
    dates = np.sort(np.random.default_rng(0).integers(19_000, 19_730, 2000))
    rows = [(5000 + at, date_text(day), 9.5 + at % 7, day % 7) for at, day in enumerate(dates)]
    project = opened("Order ID,date,amount,day of week", rows)
    assert (project.inputs, project.target) == (("date",), "amount")
    assert offered(project).recipe.family.step == "month"
