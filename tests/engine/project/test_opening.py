"""The first guess at what a newly opened table is for."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from engine.io.escapes import as_text
from engine.io.read.frames import table_of_frame
from engine.io.read.reading import read_text
from engine.project.defaults.settling import settled
from engine.project.edits import for_search, opened_table
from engine.project.opening import with_data_sets_apart


def table_of(headings, row):
    return read_text(headings + "\n" + "\n".join(map(row, range(12)))).table


@pytest.mark.parametrize("last", ["Order ID", "sampling_weight", "Barcode"])
def test_bookkeeping_is_not_the_first_y(last):
    table = table_of(f"age,income,{last}", lambda at: f"{at},{at * at},{at * 7 % 5}")
    assert opened_table(table, "t").target == "income"


def test_a_label_can_say_that_a_column_is_a_survey_weight():
    table = table_of("age,income,wt", lambda at: f"{at},{at * at},{at * 7 % 5}")
    assert opened_table(table, "t").target == "wt"
    assert opened_table(table.with_column(replace(table.column("wt"), label="Design weight")), "t").target == "income"


def test_an_order_export_opens_on_its_total_and_keeps_guarded_postcodes():
    table = table_of("items,Total,price,Billing Zip", lambda at: f"{at},{at * 2.5},{at % 4},'0213{at % 3}")
    assert opened_table(table, "t").target == "Total"
    assert table.column("Billing Zip").levels == ("02130", "02131", "02132")
    assert as_text("'02130") == "''02130"


def roles(**columns):
    project = opened_table(table_of_frame(pd.DataFrame(columns)), "t")
    return project.target, *project.inputs


A, B, C = np.random.default_rng(0).uniform(1, 50, (3, 60))
ROW = np.arange(60)
DAYS = pd.date_range("2024-03-01", periods=60)
PAIR = np.where(A > 25, "Yes", "No")
SURVEY = {"StartDate": DAYS, "Progress": 100 - ROW % 7, "Duration (in seconds)": A, "IPAddress": PAIR}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (SURVEY | {"Q1": B, "Q2": C, "Q3": PAIR, "interviewtime": A}, ("Q2", "Q1")),
        (SURVEY | {"Q1": np.tile(["a", "b", "c"], 20), "Q2": PAIR}, ("Q2", "Q1")),
        ({"Timestamp": DAYS, "Your age?": A, "Your mark?": B}, ("Your mark?", "Your age?")),
        ({"start time": DAYS, "distance": A, "duration": B}, ("duration", "start time")),
        ({"day": DAYS, "Q1": A, "Q2": B}, ("Q2", "day")),
        ({"caseid": ROW + 1001, "lipid": A, "risk": B}, ("risk", "lipid")),
        ({"nm": ROW + 400, "blank": A, "absorbance": B}, ("absorbance", "nm")),
        ({"column 1": ROW * 7 % 60, "size": A, "mass": B}, ("mass", "size")),
        ({"lat": A, "depth": B, "size": C, "long": A}, ("size", "depth")),
        ({"latitude": A, "altitude": B, "deaths": C}, ("deaths", "latitude")),
        ({"reaction": A, "Days": ROW % 10, "Subject": ROW // 10}, ("reaction", "Days")),
        ({"Subject": ROW // 10, "mass": A[ROW // 10], "Time (h)": B, "conc": C}, ("conc", "Time (h)")),
        ({"length": A, "dose": 2.0 ** (ROW % 3)}, ("length", "dose")),
        ({"length": A, "time": B}, ("time", "length")),
        ({"ozone": A, "heat": B, "Month": 5 + ROW // 31, "Day": 1 + ROW % 31}, ("heat", "ozone")),
        ({"Sale_Price": A, "area": B, "frontage": C}, ("Sale_Price", "area")),
        ({"price": A, "adverts": B, "units sold": C}, ("units sold", "price")),
        ({"smokes": ROW % 2, "glucose": A, "mass": B, "diabetic": PAIR}, ("diabetic", "glucose")),
        ({"id": ROW, "arm": np.tile(["a", "b", "c"], 20), "cured": PAIR}, ("cured", "arm")),
        ({"size": A, "mass": B, "class": ROW % 2}, ("class", "size")),
        ({"Paid": DAYS.where(ROW % 9 > 0), "Total": A, "Placed": DAYS}, ("Total", "Placed")),
        ({"size": A, "mass": B, "refund": np.where(ROW < 3, C, np.nan)}, ("mass", "size")),
    ],
)
def test_a_table_opens_on_what_was_measured(columns, expected):
    assert roles(**columns) == expected


def test_the_search_leaves_out_how_a_survey_was_filled_in():
    table = table_of_frame(pd.DataFrame(SURVEY | {"Q1": B, "Q2": PAIR, "Q3": C}))
    assert for_search(opened_table(table, "t")).inputs == ("Q1", "Q2")


@pytest.mark.parametrize(
    ("label", "on_schedule", "method"),
    [("Product", False, "time"), ("Customer ID", False, "time"), ("store", True, "time"), ("mouse", True, "group")],
)
def test_what_a_date_predicts_is_later_rows_unless_subjects_share_a_schedule(label, on_schedule, method):
    random, which = np.random.default_rng(0), np.arange(300) % 10
    days = np.arange(300) // 10 if on_schedule else random.integers(400, size=300)
    columns = {"day": pd.to_datetime(days, unit="D"), label: [f"no. {own}" for own in which]}
    table = table_of_frame(pd.DataFrame(columns | {"Total": 9 * which + random.normal(size=300)}))
    assert settled(opened_table(table, "t")).project.validation.method == method


def test_data_sets_are_fitted_apart():
    table = table_of("dose,Data set,Y", lambda at: f"{at // 2},{['control', 'drug'][at % 2]},{at}")
    project = with_data_sets_apart(opened_table(table, "t"))
    assert (project.group, project.goal) == ("Data set", "estimate")


def test_a_rounded_number_beside_many_levels_is_no_set_of_replicates():
    random = np.random.default_rng(0)
    shop, area = random.integers(300, size=1500), random.integers(100, 400, 1500) / 10
    y = area + random.normal(0, 30, 300)[shop] + random.normal(size=1500)
    table = read_text("shop,area,y\n" + "\n".join(f"s{s},{a},{v}" for s, a, v in zip(shop, area, y, strict=True))).table
    assert settled(replace(opened_table(table, "t"), inputs=("area", "shop"))).project.validation.method == "kfold"
