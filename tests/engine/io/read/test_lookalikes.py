"""Ordinary data that looks like a header, a total, a date or a missing mark, and the reverse."""

import pytest

from .test_reports import read


@pytest.mark.parametrize(
    ("cells", "values", "code"),
    [
        ("Na K Cl", None, None),
        ("Nat Nan Bob", None, None),
        ("+ - ++ --", None, None),
        ("a - b", ["a", "", "b"], None),
        ("1 Na 2", ["1", "", "2"], None),
        ("EMEA NA APAC", ["EMEA", "", "APAC"], "ambiguous-missing-mark"),
        ("2 None 1", ["2", "", "1"], "ambiguous-missing-mark"),
        ("2 None 0", ["2", "", "0"], None),
        ("1001-01 1002-02 8003-3", None, None),
        ("a|b c|d e|f g|h a|b c|d e|f", None, None),
        ("a;b c;d e;f", None, None),
    ],
)
def test_cells(cells, values, code):
    columns, codes = read("n,v\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells.split())))
    assert (columns["v"], codes) == (values or cells.split(), {code} - {None})


@pytest.mark.parametrize("name", ["sales to date", "YearToDate", "days_since_date", "candidate"])
@pytest.mark.parametrize("cells", [["202403", "202404"], ["12000", "15000"]])
def test_a_name_that_only_mentions_a_date_keeps_its_numbers(name, cells):
    assert read(f"n,{name}\n1,{cells[0]}\n2,{cells[1]}\n") == ({"n": ["1", "2"], name: cells}, set())


@pytest.mark.parametrize(
    ("top", "names", "rows", "codes"),
    [
        ("name,city,v\nAnn,Rome,NA\nAl,Oslo,NA", ["name", "city", "v"], 5, set()),
        ("full name,home city,the score\nAl,Oslo,NA", ["full name", "home city", "the score"], 4, set()),
        (",city,v\nAnn,Rome,NA", ["column 1", "city", "v"], 4, {"renamed-columns"}),
        ("Ann,Rome,NA", ["Ann", "Rome", "NA"], 3, {"doubtful-header"}),
        ("name,city,Na", ["name", "city", "Na"], 3, set()),
        ("% sure,city,v", ["% sure", "city", "v"], 3, set()),
    ],
)
def test_first_rows_without_numbers_do_not_replace_the_header(top, names, rows, codes):
    columns, found = read(f"{top}\nBo,Oslo,4\nCy,Bern,5\nDi,Rome,6\n")
    assert (list(columns), len(columns[names[0]]), found) == (names, rows, codes)


@pytest.mark.parametrize(
    ("row", "code"),
    [
        *((row, "unreadable-cells") for row in ("Ann,absent,absent", "Ann,A,1")),
        *((row, "units-row") for row in ("Unit,tonnes,tonnes", ",tonnes,tonnes", "text,kg,kg", ",-,-")),
    ],
)
def test_a_first_row_with_words_is_units_only_if_it_looks_so(row, code):
    columns, codes = read(f"name,a,b\n{row}\nBo,2,4\nCy,3,5\nDi,4,6\n")
    assert (len(columns["a"]), codes) == (3 if code == "units-row" else 4, {code})


@pytest.mark.parametrize("header", ["land,2019,2020,2021", "land,Jan 2020,Feb 2020,Mar 2020"])
def test_years_and_dates_as_headings(header):
    columns, codes = read(f"{header}\nA,1900,2000,2100\nB,1950,2005,1806\n")
    assert (list(columns), codes) == (header.split(","), {"doubtful-header"})


@pytest.mark.parametrize(
    ("footer", "kept"),
    [
        ("Max,2", 4),
        ("Min,6", 4),
        ("Mean,2\nMin,1\nMax,3", 3),
        ("Total,6\nMedian,2\nCount,3\nStd dev,1.0", 3),
    ],
)
def test_a_summary_must_be_the_statistic_that_it_names(footer, kept):
    assert len(read(f"who,v\nAl,1\nBo,2\nCy,3\n{footer}\n")[0]["v"]) == kept


def test_a_rounded_mean_is_a_summary():
    assert read("who,v\nAl,1\nBo,1\nCy,2\nMean,1.3\n")[0]["who"] == ["Al", "Bo", "Cy"]


def test_quoted_commas_do_not_silently_make_thousands_of_another_column():
    assert "ambiguous-number" in read('pair,y\n"1,2",1.500\n"3,4",2.250\n')[1]
