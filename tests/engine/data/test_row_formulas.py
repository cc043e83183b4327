import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.data.formulas.parser import FormulaError
from engine.data.formulas.rows import columns_named, computed_column, rows_meeting, with_names
from engine.data.table import Column, Table

GAP = np.nan
DAYS = np.array(["2023-12-31T00", "2024-01-01T00", "2024-01-31T18", "2024-02-01T00"], "datetime64[h]")
TABLE = Table(
    (
        Column("species", "category", np.array([0, 1, 2, 0, GAP]), ("Adelie", "Gentoo", "O'Neil and co")),
        Column("mass", "number", np.array([3000, 4000, GAP, 5000, 2000])),
        Column("bill length", "number", np.array([1.0, 2, 3, 4, 0])),
        Column("cost ($)", "number", np.array([-1.0, 0, 1, 2, 3])),
        Column("day", "date", np.append(DAYS.astype(float) / 24, GAP)),
        Column("zip", "category", np.array([0.0, 1, 0, 1, 1]), ("02134", "95838")),
        Column("twin", "category", np.array([1.0, 1, 0, 0, 0]), ("Gentoo", "Adelie")),
        Column("OR", "number", np.array([0.0, 1, 0, 1, 0])),
    )
)


@pytest.mark.parametrize(
    ("texts", "rows"),
    [
        (['species = "Adelie"', "species == 'Adelie'", "SPECIES = “adelie”", "species is ‘Adelie’"], [0, 3]),
        (["species = Adelie", '"Adelie" = species', 'species contains "DEL"', "\"species\" = 'Adelie'"], [0, 3]),
        (['species != "Adelie"', 'species <> "Adelie"', "species ≠ Adelie", 'not species = "Adelie"'], [1, 2]),
        (["species not in (Adelie)", '!(species == "Adelie")', "species is not Adelie"], [1, 2]),
        (['species = "O\'Neil and co"', "species = 'O''Neil and co'"], [2]),
        (
            ['species in ("Adelie", "Gentoo")', "species IN ['Adelie', 'Gentoo']", "species in (Adelie; Gentoo)"],
            [0, 1, 3],
        ),
        (["mass >= 4000", "mass ≥ 4e3", "mass => 4000", "4000 <= mass", "mass / 1000 > 3", 'mass > "3000"'], [1, 3]),
        (["mass between 3000 and 4000", "2000 < mass ≤ 4000", "mass in (3000, 4000)"], [0, 1]),
        (["mass > 2000 AND mass < 5000", "(mass > 2000) & (mass < 5000)", "mass>2000&&mass<5000"], [0, 1]),
        (["mass = 2000 or mass > 3000 and species = Adelie", "mass = 2000 | mass = 5000"], [3, 4]),
        (["mass is missing", "missing(mass)", 'mass = ""', "mass = NA", "mass IS NULL"], [2]),
        (["species is not missing", "not missing(species)", 'species != ""'], [0, 1, 2, 3]),
        (["mass > 4000 or bill length = 3"], [2, 3]),
        (["not (mass > 4000 and bill length = 4)"], [0, 1, 2, 4]),
        (["Bill Length > 3", "[bill length] > 3", "`bill length` > 3", '"bill length" > 3', "cost ($) = 2"], [3]),
        (["cost ($) in (-1, 3)", "abs([cost ($)] - 1) = 2"], [0, 4]),
        (["day >= 2024-01-01", "day > '2023-12-31'", "day = 2024", "2024-1-1 <= day", "year(day) = 2024"], [1, 2, 3]),
        (['day = "2024-01"', "day between 2024-01-01 and 2024/01/31", "month(day) = 1"], [1, 2]),
        (["day = 2024-01-31", "day = 2024-01-31 18:00", "weekday(day) = 3", "day - 2024-01-01 = 30.75"], [2]),
        (["zip = 02134", 'zip = "02134"', "not OR and bill length > 0"], [0, 2]),
        (["species = twin"], [0]),
    ],
)
def test_a_condition_as_people_type_it(texts, rows):
    for text in texts:
        assert np.flatnonzero(rows_meeting(text, TABLE, strict=True)).tolist() == rows, text


@pytest.mark.parametrize(
    ("text", "kind", "cells"),
    [
        ("mass / bill length", "number", ["3000", "2000", "", "1250", ""]),
        ("mass > 3000", "number", ["0", "1", "", "1", "0"]),
        ("2(mass > 3000) + (1 + 2)", "number", ["3", "5", "", "5", "3"]),
        ('if(mass > 3000, "big", "small")', "category", ["small", "big", "", "big", "small"]),
        (
            'if(missing(species), "other", species)',
            "category",
            ["Adelie", "Gentoo", "O'Neil and co", "Adelie", "other"],
        ),
        ("if(missing(mass), 0, mass / 1000)", "number", ["3", "4", "0", "5", "2"]),
        ("max(bill length, 2)", "number", ["2", "2", "3", "4", "2"]),
        ("2024-01-01 + bill length", "date", [f"2024-01-0{day}" for day in (2, 3, 4, 5, 1)]),
        ("4 * atan(1) / pi", "number", ["1"] * 5),
    ],
)
def test_a_computed_column(text, kind, cells):
    column = computed_column("new", text, TABLE, strict=True)
    assert (column.kind, [column.text(value) for value in column.values]) == (kind, cells)


@pytest.mark.parametrize(
    ("text", "marked", "remedy"),
    [
        ('species = "Adelei"', '"Adelei"', "Did you mean “Adelie”"),
        ("species in (Adelie, Emu)", "Emu", "Use “Adelie”, “Gentoo” or"),
        ("mas > 3", "mas", "Did you mean “mass”"),
        ("x > 3", "x", "no column named"),
        ('species = "Adelie" or "Gentoo"', '"Gentoo"', "not a condition"),
        ("mass = 3000 or 4000", "4000", "not a condition"),
        ("mass + 1", "mass + 1", "not a condition"),
        ("mass > 3,000", ",", "1234.5"),
        ("mass > ", "", "stops early"),
        ('species = "Adelie', '"Adelie', "never closed"),
        ("(mass > 3", "(", "never closed"),
        ("species > 3", "species", "no order"),
        ("species * 2 > 3", "species", "is text"),
        ('mass = "heavy"', '"heavy"', "holds numbers"),
        ("day > 01/02/2024", "01/02/2024", "year first"),
        ("day > 2024-02-30", "2024-02-30", "not in the calendar"),
        ("day > 19000", "19000", "year first"),
        ("day > mass", "mass", "holds dates"),
        ("log(day) > 1", "day", "moved by days"),
        ("mass > mean(mass)", "mean", "not a function of one row"),
        ("mass > max(mass)", "max", "cells of one row"),
        ("mass in 3000", "3000", "list in brackets"),
        pytest.param("(" * 400 + "mass", "(", "nested", id="deep"),
        pytest.param("if(" * 300 + "mass", "if", "nested", id="deep calls"),
    ],
)
def test_a_mistake_is_pointed_at_with_a_remedy(text, marked, remedy):
    with pytest.raises(FormulaError, match=remedy) as mistake:
        rows_meeting(text, TABLE, strict=True)
    assert text[mistake.value.start : mistake.value.end] == marked


def test_a_level_that_a_later_table_lacks_matches_no_row():
    assert rows_meeting('species != "Emu"', TABLE).tolist() == [True] * 4 + [False]


def test_renaming_touches_only_the_column():
    text = 'Mass > 1 and species in ("Adelie", Gentoo) and [mass] < bill length * 1e4 and twin contains "mass"'
    renamed = with_names(text, TABLE, {"mass": "m [g]"})
    table = Table(tuple(replace(c, name="m [g]") if c.name == "mass" else c for c in TABLE.columns))
    assert columns_named(renamed, table) == ("m [g]", "species", "bill length", "twin")
    assert renamed.endswith('contains "mass"')


PIECES = [*"()+-*/^,[]=<>!&\"' 09", *["mass", "species", "day", "zip", "Adelie", "2024-01-31", "1e308", '""', '"a"']]
PIECES += [" and ", " or ", " not ", " in ", " is ", " between ", " contains ", " missing", "if(", "max(", "year("]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_gives_a_column_or_a_marked_mistake(text):
    try:
        column = computed_column("new", text, TABLE)
    except FormulaError as mistake:
        assert 0 <= mistake.start <= mistake.end <= len(text)
    else:
        assert len([column.text(value) for value in column.values]) == 5 and not np.isinf(column.values).any()
        assert set(columns_named(text, TABLE)) <= set(TABLE.by_name)
