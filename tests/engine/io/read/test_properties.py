"""Round trips, fuzzing, the shortcut for large files, limits and cancelling."""

import csv
import io
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.base.problems import InputError
from engine.base.progress import Cancelled
from engine.data.table import Column
from engine.io.read import bulk, limits
from engine.io.read.cells import parse_cell
from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_table, read_text

LEVELS = ("R&D", 'a"b', "b, c", "d;e", "two\nlines", "温度")
VALUES = {
    "number": st.floats(allow_nan=False, allow_infinity=False),
    "date": st.integers(-(10**12), 4 * 10**12).map(lambda milliseconds: milliseconds / 86_400_000),
    "category": st.integers(0, len(LEVELS) - 1).map(float),
}


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 12))
    columns = [Column("id", "number", np.arange(rows, dtype=float))]
    for index, kind in enumerate(draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=4))):
        values = [draw(VALUES[kind]), *(draw(VALUES[kind] | st.just(np.nan)) for _ in range(rows - 1))]
        name = draw(st.sampled_from(["p<0.05", "=1+1", 'a"b', "Größe, m"])) + "'" * index
        columns.append(Column(name, kind, np.array(values), LEVELS if kind == "category" else ()))
    return columns


def described(columns):
    return [(column.name, column.kind, [column.text(value) for value in column.values]) for column in columns]


@given(tables(), st.sampled_from(",;\t"))
def test_table_to_text_to_table(columns, separator):
    text = io.StringIO()
    cells = ([name, *texts] for name, _, texts in described(columns))
    csv.writer(text, delimiter=separator).writerows(zip(*cells, strict=True))
    read = read_text(text.getvalue(), ReadOptions(decimal=".")).table.columns
    assert described(read) == described(columns)
    for column in columns:
        np.testing.assert_array_equal(
            [parse_cell(column, column.text(value)) for value in column.values], column.values
        )


PIECES = [
    *',,,;\t |\n\n\n\r"#.-%$()é',
    *["1", "2.5", "1,200", "1e400", "NA", "x", "Total", "01/02/03", "2024-01-31", "12:30", "  ", "9" * 30, "sep="],
]


def test_any_text_gives_a_sound_table_or_a_refusal():
    chance, tables_read = random.Random(0), 0
    for _ in range(250):
        text = "".join(chance.choices(PIECES, k=chance.randrange(60)))
        options = ReadOptions(
            separator=chance.choice([None, None, ",", " ", "aligned"]), header_row=chance.choice([None, None, 0, 2])
        )
        try:
            table = read_text(text, options).table
        except InputError:
            continue
        tables_read += 1
        assert len(table.by_name) == len(table.columns) > 0
        assert all(len(c.values) == table.row_count > 0 and not np.isinf(c.values).any() for c in table.columns)
    assert tables_read > 100


def long_file(path, middle="", last=""):
    rows = [f"g{n % 3},{n},2024-01-{n % 28 + 1:02},{n / 7}\n" for n in range(1, 200)]
    path.write_bytes("".join(["g,n,day,v\n", *rows[:100], middle, *rows[100:], last]).encode())
    return path


def outcome(path):
    try:
        reading = read_table(path)
    except InputError as error:
        return str(error)
    return described(reading.table.columns), reading.notices, reading.options


@pytest.fixture
def small_blocks(monkeypatch):
    for name, size in {"LEAST_BYTES": 2000, "END_BYTES": 600, "BLOCK_BYTES": 1500}.items():
        monkeypatch.setattr(bulk, name, size)


ODD_ROWS = [
    *["", "\n", ",,,\n", "g1,5\n", "g1,5,2024-01-01,1,9\n", "g,n,day,v\n", "# note,1,2024-01-01,1\n", "NA,NA,NA,NA\n"],
    *[
        f"{cell},5,2024-01-01,1\n"
        for cell in ("", " g1", '"a,b"', '"a\nb"', '5" x', '"a', "-", "a\rb", "é", "Subtotal", "g1 Total", "e\u0301")
    ],
    *[f"g1,5,{cell},1\n" for cell in ("", "01/02/2024", "2024-13-01", "9999-12-31", "2024-01-01 10:00+01:00")],
    *[
        f"g1,5,2024-01-01,{cell}\n"
        for cell in ("", "nan", "inf", "1O", " 2 ", '"1,5"', "-9999", "9999", "$-", "1e", "2x", "1 2", '"1"2')
    ],
]


@pytest.mark.parametrize(
    ("middle", "last"), [*((row, "") for row in ODD_ROWS), ("", ",19900,,\n"), ("", "Mean,100,,14.29\n")]
)
def test_the_shortcut_never_changes_a_result(tmp_path, request, middle, last):
    path = long_file(tmp_path / "long.csv", middle, last)
    careful = outcome(path)
    request.getfixturevalue("small_blocks")
    assert outcome(path) == careful


def european(path, top="", units=""):
    text = path.read_text("utf-8").replace(",", ";").replace(".", ",").replace("·", ".")
    path.write_text(top + text.replace("\n", "\n" + units, 1), "utf-8", newline="")
    return path


@pytest.mark.parametrize("cell", ["1·200", "1·5", "1·200.5", "1.200", "1.2.3", "1 200.5", ".5", "5.", "1.5e3"])
def test_the_shortcut_never_changes_a_result_with_decimal_commas(tmp_path, request, cell):
    path = european(long_file(tmp_path / "long.csv", f"g1,{cell},2024-01-01,1\n"), "Title\n")
    careful = outcome(path)
    request.getfixturevalue("small_blocks")
    assert outcome(path) == careful


@pytest.mark.parametrize(
    ("top", "units"), [("", ""), ("Title\n\n", ""), ('"Two\nlines"\n', ""), ("# note\r", ";s;d;kg\n"), ("sep=;\n", "")]
)
def test_lines_above_the_data_and_decimal_commas_keep_the_shortcut(tmp_path, request, top, units):
    path = european(long_file(tmp_path / "long.csv", "g·1,NA,,\n"), top, units)
    careful = outcome(path)
    request.getfixturevalue("small_blocks")
    assert outcome(path) == careful
    assert bool(bulk.read_clean(path, read_text, lambda share: None)) == ("Two" not in top)


def test_a_clean_file_takes_the_shortcut(tmp_path, small_blocks):
    reading = bulk.read_clean(long_file(tmp_path / "long.csv", "g1,NA,,\n"), read_text, lambda share: None)
    assert reading.table.row_count == 200


@pytest.mark.parametrize(
    ("limit", "size", "cause"),
    [
        ("MAX_BYTES", 100, "larger"),
        ("MAX_ROWS", 100, "more rows"),
        ("MAX_COLUMNS", 3, "more columns"),
        ("MAX_CELLS", 500, "more cells"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, size, cause):
    monkeypatch.setattr(limits, limit, size)
    monkeypatch.setattr(limits, "SPARE_ROWS", 1)
    with pytest.raises(InputError, match=cause):
        read_table(long_file(tmp_path / "long.csv"))


def test_a_wide_table_keeps_its_columns_apart_and_its_warnings_few():
    places = range(3000)
    rows = [
        [f"c{n}" for n in places],
        [str(n) for n in places],
        ["oops", *["7"] * 2999],
        ["8", *["oops"] * 2999],
        ["1"] * 3000,
    ]
    reading = read_text("\n".join(map(",".join, rows)))
    assert [column.values[0] for column in reading.table.columns] == list(places)
    assert any("2,980 more columns" in notice.message for notice in reading.notices)


@pytest.mark.parametrize("middle", ["", "g1,5,2024-01-01,oops\n"])
def test_progress_only_rises_and_its_callback_can_cancel(tmp_path, small_blocks, middle):
    path, shares = long_file(tmp_path / "long.csv", middle), []
    read_table(path, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1

    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, progress=cancel)
