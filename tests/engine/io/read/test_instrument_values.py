"""Times, dates and numbers as instruments and reports write them."""

import pytest

from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.io.read.later_files import read_to_predict
from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_table, read_text
from engine.io.save.project_file import project_bytes, project_from_bytes
from engine.project import edits
from tests.engine.io.read.test_text_files import codes, texts


def column_of(cells, name="v"):
    return read_text("\n".join([f"n;{name}", *(f"{n * n};{cell}" for n, cell in enumerate(cells))]))


@pytest.mark.parametrize(
    ("cells", "values", "code"),
    [
        (["23:30:00", "25:15:00", "100:00:00"], [23.5, 25.25, 100], "clock-times"),
        (["-0:30", "1:15", "-2:45"], [-0.5, 1.25, -2.75], "clock-times"),
        (["45:00", "54:00", "1:06:00"], [0.75, 0.9, 1.1], "clock-times"),
        (["30:00.0", "45:00.0", "6:00.0"], [0.5, 0.75, 0.1], "clock-times"),
        (["1.5*", "2.5", "3.5†"], [1.5, 2.5, 3.5], "flagged-numbers"),
        (["1.5", "2.5", "3.5 e"], [1.5, 2.5, 3.5], "flagged-numbers"),
        (["1.5 ± 0.1", "2.5±0.2", "3.5 +/- 0.1"], [1.5, 2.5, 3.5], "flagged-numbers"),
        (["1.5×10^3", "2.5 × 10⁻²", "3x10^2"], [1500, 0.025, 300], None),
    ],
)
def test_values(cells, values, code):
    reading = column_of(cells)
    assert list(reading.table.column("v").values) == pytest.approx(values)
    assert codes(reading) == [code] * bool(code)


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-3-5 7:05:09", "2024-3-15 17:5:9"], ["2024-03-05T07:05:09", "2024-03-15T17:05:09"]),
        (["30 Dec", "31 Dec", "1 Jan"], ["2001-12-30", "2001-12-31", "2002-01-01"]),
        (["25/03/67", "25/03/69", "25/03/71"], ["1967-03-25", "1969-03-25", "1971-03-25"]),
        (["25/03/98", "25/03/00", "25/03/02"], ["1998-03-25", "2000-03-25", "2002-03-25"]),
    ],
)
def test_dates(cells, dates):
    assert texts(column_of(cells))["v"] == dates


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["02134", "10001", "00501"]),
        ("zip", ["90210", "10001", "60601"]),
        ("phone", ["+16175550000", "+4420794600"]),
        ("v", ["10.100.200.101", "10.0.0.1"]),
    ],
)
def test_a_code_is_not_silently_a_number(name, cells):
    reading = column_of(cells, name)
    assert reading.table.column(name).kind == "category" or reading.notices


def test_a_guessed_code_page_is_said_and_can_be_set(tmp_path):
    (path := tmp_path / "towns.csv").write_bytes("town,v\nŁódź,1\nGdańsk,2\n".encode("cp1250"))
    with pytest.raises(InputError, match="another encoding"):
        read_table(path, ReadOptions(encoding="no such code"))
    assert codes(read_table(path)) == ["guessed-encoding"]
    chosen = read_table(path, ReadOptions(encoding="cp1250"))
    assert (texts(chosen)["town"], codes(chosen)) == (["Łódź", "Gdańsk"], [])


def test_a_workbook_with_a_password_is_said_to_have_one(tmp_path):
    entry = "EncryptedPackage".encode("utf-16-le")
    (path := tmp_path / "locked.xlsx").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1000) + entry)
    with pytest.raises(InputError, match="password"):
        read_table(path)


def large_file(folder, first, last):
    rows = [first, *(f"term,{n}" for n in range(120_000)), last]
    (path := folder / "large.csv").write_text("\n".join(["name,v", *rows]))
    return path


def test_a_large_file_is_not_mistaken_for_a_packed_one(tmp_path):
    column = read_table(large_file(tmp_path, "x^2,0", "end,1")).table.column("name")
    assert len(column.values) == 120_002 and column.text(column.values[0]) == "x^2"


def test_a_large_file_that_ends_in_an_open_quote_is_refused_with_its_row(tmp_path):
    with pytest.raises(InputError, match="Row 120003 has a quotation mark"):
        read_table(large_file(tmp_path, "a,0", "z" * 70_000 + ',"'))


def test_a_later_file_is_read_as_its_source_was_even_after_saving(tmp_path):
    source = "day,y\n" + "".join(f"03/{day}/2024,{day * 2.5}\n" for day in range(10, 30)) + "04/01/2024,-1\n"
    reading = read_text(source, ReadOptions(missing_marks=("-1",)))
    project = edits.opened_table(reading.table, "march.csv", read_as=reading.read_as)
    (path := tmp_path / "later.csv").write_text("day,y\n03/04/2024,-1\n05/06/2024,7\n")
    later = read_to_predict(project_from_bytes(project_bytes(project, Looks()))[0], path)
    assert texts(later) == {"day": ["2024-03-04", "2024-05-06"], "y": ["", "7"]}
