"""Each column's kind, values and warnings."""

import math

import numpy as np
import pytest

from engine.base.problems import InputError
from engine.data.table import Column
from engine.io.read.cells import parse_cell
from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_text


def read(cells, name="v", **options):
    reading = read_text(
        f"n\t{name}\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)), ReadOptions(**options)
    )
    column = reading.table.column(name)
    return column.kind, [column.text(value) for value in column.values], [notice.code for notice in reading.notices]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("-.5", "-0.5"),
        ("1.5E-3", "0.0015"),
        ("1,5e−3", "0.0015"),
        ("1.5D+03", "1500"),
        ("−7", "-7"),
        ("－１２．５", "-12.5"),
        ("1,234,567.5", "1234567.5"),
        ("1.234.567", "1234567"),
        ("12,34,567", "1234567"),
        ("1 234,5", "1234.5"),
        ("1\u202f234", "1234"),
        ("1'234.50", "1234.5"),
        ("0,125", "0.125"),
        ("-$12.50", "-12.5"),
        ("$-12.50", "-12.5"),
        ("$ (12.50)", "-12.5"),
        ("12,50 €", "12.5"),
        ("CHF 12", "12"),
        ("kr. 12,5", "12.5"),
        ("Rs. 125", "125"),
        ("12.5-", "-12.5"),
        ("12.5%", "12.5"),
        ("2.2250738585072011e-308", "2.225073858507201e-308"),
        ("0.10000000000000001249000902703301108", "0.10000000000000002"),
    ],
)
def test_spellings_of_numbers(cell, value):
    assert read([cell]) == ("number", [value], [])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[
            (spelling, "2024-03-25")
            for spelling in [
                "2024-03-25",
                "2024/3/25",
                "2024.03.25",
                "25/03/2024",
                "3/25/2024",
                "25.3.2024",
                "25-03-2024",
                "25 March 2024",
                "25-Mar-2024",
                "Mar 25, 2024",
                "March 25th, 2024",
                "Monday, March 25, 2024",
                "25. März 2024",
                "25MAR2024",
                "2024年3月25日",
            ]
        ],
        *[
            (spelling, "2024-03-25T13:05:00")
            for spelling in [
                "2024-03-25 13:05",
                "2024-03-25T13:05:00Z",
                "3/25/2024 1:05 PM",
                "25.03.2024 13:05:00",
                "20240325T130500",
                "Mon, 25 Mar 2024 13:05:00 GMT",
                "Mon Mar 25 13:05:00 2024",
                "2024-03-25 13:05:00+00:00",
            ]
        ],
        *[(spelling, "2024-04-01") for spelling in ("2024-04", "Apr 2024", "04/2024", "2024-Q2", "Q2 2024", "2024M04")],
        ("3/25/2024 12:30 am", "2024-03-25T00:30:00"),
        ("2024-03-25 13:05:00.250", "2024-03-25T13:05:00.250"),
        ("1492-10-12", "1492-10-12"),
    ],
)
def test_spellings_of_dates(cell, value):
    assert read([cell]) == ("date", [value], [])


def test_many_dates_of_a_few_shapes():
    days = np.arange("1990-01-01", "2020-01-01", dtype="datetime64[D]").tolist()
    cells = [f"{day.month}/{day.day}/{day.year}" for day in days]
    assert read(cells) == ("date", [day.isoformat() for day in days], [])


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "?", "---", "#N/A", "NaN", "null", ".", "***", "unknown", "-"])
def test_missing_marks_are_no_cause_for_a_warning(mark):
    assert read(["1", mark, mark, "2"]) == ("number", ["1", "", "", "2"], [])


@pytest.mark.parametrize(
    ("cells", "kind", "values", "warnings"),
    [
        (["1.200", "3.400"], "number", ["1.2", "3.4"], ["ambiguous-number"]),
        (["1,200", "3,400"], "number", ["1200", "3400"], ["ambiguous-number"]),
        (["1.200", "3,5"], "number", ["1200", "3.5"], []),
        (["1,200", "3.5"], "number", ["1200", "3.5"], []),
        (["1.5", "2.5", "3,5"], "number", ["1.5", "2.5", "3.5"], ["mixed-decimal-marks"]),
        (["1", "1O", "3"], "number", ["1", "", "3"], ["unreadable-cells"]),
        (["1", "1,2,3", "3"], "number", ["1", "", "3"], ["unreadable-cells"]),
        (["1", "#DIV/0!", "3"], "number", ["1", "", "3"], ["unreadable-cells"]),
        (["1", "-inf", "1e999"], "number", ["1", "", ""], ["infinite-cells"]),
        (["5%", "0.5"], "number", ["5", "0.5"], ["mixed-units"]),
        (["$5", "€5"], "number", ["5", "5"], ["mixed-units"]),
        (["3", "-99.99", "4"], "number", ["3", "", "4"], ["missing-code"]),
        (["9007199254740993"], "number", ["9007199254740992"], ["rounded-numbers"]),
        (["1:30", "1:45 pm"], "number", ["1.5", "13.75"], ["clock-times"]),
        (["02/01/2024", "25/01/2024"], "date", ["2024-01-02", "2024-01-25"], []),
        (["01/02/2024", "01/03/2024"], "date", ["2024-01-02", "2024-01-03"], ["ambiguous-date"]),
        (["01.02.2024", "01.03.2024"], "date", ["2024-02-01", "2024-03-01"], ["ambiguous-date"]),
        (
            ["01/11/2023", "01/12/2023", "01/01/2024"],
            "date",
            ["2023-11-01", "2023-12-01", "2024-01-01"],
            ["ambiguous-date"],
        ),
        (["25-Mar-68", "25-Mar-69"], "date", ["1968-03-25", "1969-03-25"], ["two-digit-years"]),
        (["2024-02-28", "2023-02-29", "2024-03-01"], "date", ["2024-02-28", "", "2024-03-01"], ["unreadable-cells"]),
        (["2024-03-25T01:00+02:00"], "date", ["2024-03-24T23:00:00"], ["time-zones"]),
        (["b", "None", "NA", "a"], "category", ["b", "None", "", "a"], []),
        (["10-12", "13-15"], "category", ["10-12", "13-15"], []),
        (["a", "b", "3"], "category", ["a", "b", "3"], ["mixed-column"]),
        (["Brick", "brick."], "category", ["Brick", "brick."], ["similar-levels"]),
        (["Aa", "AA"], "category", ["Aa", "AA"], []),
        (["a\xa0b", "a b"], "category", ["a b", "a b"], []),
        (["DE", "NA", "FR"], "category", ["DE", "", "FR"], ["ambiguous-missing-mark"]),
    ],
)
def test_guesses(cells, kind, values, warnings):
    assert read(cells) == (kind, values, warnings)


def test_a_warning_names_column_row_and_cell():
    (notice,) = read_text("Title\n\nx,y\n1,1\n\n2,1O\n3,3\n", ReadOptions(header_row=3)).notices
    assert "“y”" in notice.message
    assert "“1O” in row 6" in notice.message


def test_a_doubtful_column_follows_the_others():
    reading = read_text("a\tb\tc\td\n1.200\t0,5\t01/02/2024\t25/02/2024\n")
    a, _, c, _ = reading.table.columns
    assert (a.values[0], c.text(c.values[0])) == (1200, "2024-02-01")


def test_three_decimals_in_a_comma_separated_file_are_clean():
    reading = read_text("a,b\n1.200,3.400\n")
    assert (reading.table.column("a").values[0], reading.notices) == (1.2, ())


def test_overrides():
    assert read(["1.200"], decimal=",") == ("number", ["1200"], [])
    assert read(["01/02/2024"], date_order="dmy") == ("date", ["2024-02-01"], [])
    assert read(["01/02/03"], date_order="ymd")[1] == ["2001-02-03"]
    assert read(["007", "7"], kinds={"v": "category"}) == ("category", ["007", "7"], [])
    assert read(["1", "a", "b"], kinds={"v": "number"}) == ("number", ["1", "", ""], ["unreadable-cells"])
    assert read(["1.5", "-99.990", "gone"], missing_marks=("-99.99", "gone")) == ("number", ["1.5", "", ""], [])


def test_eight_digits_are_a_date_only_under_such_a_name():
    assert read(["20240325"])[0] == "number"
    assert read(["20240325"], name="Date") == ("date", ["2024-03-25"], [])


def test_a_spreadsheets_day_numbers_become_dates_on_request():
    assert read(["45376"], name="sale_date") == ("number", ["45376"], ["date-serials"])
    assert read(["45376.5"], kinds={"v": "date"}) == ("date", ["2024-03-25T12:00:00"], [])


def test_levels_are_sorted():
    assert read_text("g,y\npear,1\napple,2\nfig,3\n").table.column("g").levels == ("apple", "fig", "pear")


NUMBER, DATE = Column("v", "number", np.zeros(0)), Column("v", "date", np.zeros(0))
CATEGORY = Column("v", "category", np.zeros(0), ("Europe", "None"))


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        (NUMBER, " 1.200 ", 1.2),
        (NUMBER, "2,5", 2.5),
        (NUMBER, "$1,200.50", 1200.5),
        (DATE, "1970-01-03 12:00", 2.5),
        (DATE, "13/01/1970", 12),
        (DATE, "1971", 365),
        (CATEGORY, "None", 1),
        (CATEGORY, "europe", 0),
    ],
)
def test_typed_cells(column, text, value):
    assert parse_cell(column, text) == value
    assert math.isnan(parse_cell(column, " "))


@pytest.mark.parametrize(
    ("column", "text", "remedy"),
    [
        (NUMBER, "1,200", "1.2 or 1200"),
        (NUMBER, "abc", "not a number"),
        (NUMBER, "inf", "not a number"),
        (NUMBER, "1e999", "too large"),
        (DATE, "01/02/2024", "2024-01-02 or 2024-02-01"),
        (DATE, "25/01/24", "in full"),
        (DATE, "2023-02-29", "not a date"),
        (CATEGORY, "Eurpe", "Did you mean “Europe”"),
    ],
)
def test_typed_cells_that_are_refused(column, text, remedy):
    with pytest.raises(InputError, match=remedy):
        parse_cell(column, text)


@pytest.mark.parametrize(
    ("cells", "unit"),
    [(["$1,200.50", "0", "", "($3)"], "$"), (["12 kr", "7 kr"], "kr"), (["$1", "€2"], ""), (["5%", "7%"], "")],
)
def test_a_currency_that_every_amount_has_is_the_unit(cells, unit):
    table = read_text("n\tv\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))).table
    assert table.column("v").unit == unit
