"""What is written for a spreadsheet has this computer's marks, and reads back as it was."""

import numpy as np
import pytest

from engine.base import regional
from engine.base.regional import PLAIN, Marks, adopt_system_marks, spreadsheet_marks
from engine.data.table import Column
from engine.io.export.clipboard import Block, copied
from engine.io.export.csv_file import save_csv
from engine.io.read.reading import read_table, read_text

LEVELS = ("+ve", "-ve", "=A1", "@home", "'=A1", "'tis", "a;b", "1.5, or so", 'a "b"', "two\nlines")


@pytest.fixture(params=[PLAIN, Marks(",", ";"), Marks(".", ";")])
def marks(request, monkeypatch):
    monkeypatch.setattr(regional, "_adopted", request.param)
    return request.param


def columns(rows, levels=LEVELS):
    chance = np.random.default_rng(rows)
    return [
        Column("+/- mm", "number", chance.normal(0, 900, rows) * 10.0 ** chance.integers(-9, 9, rows)),
        Column("result", "category", np.arange(rows) % float(len(levels)), levels),
        Column("when", "date", 19_000 + np.arange(rows) * 1.5 + 250 / 86_400_000),
        Column("dose", "number", np.where(np.arange(rows) % 7 == 3, np.nan, 1.125)),
    ]


def spelled(columns):
    return {column.name: (column.kind, list(map(column.text, column.values[:50]))) for column in columns}


@pytest.mark.parametrize(("rows", "levels"), [(30, LEVELS), (22_000, LEVELS[:2])])
def test_a_saved_file_reads_back_the_same(tmp_path, marks, rows, levels):
    save_csv(path := tmp_path / "rows.csv", written := columns(rows, levels))
    reading = read_table(path)
    assert spelled(reading.table.columns) == spelled(written) and not reading.notices
    assert (reading.options.separator, reading.options.decimal) == (marks.separator, marks.decimal)


def test_copied_cells_paste_back_the_same(marks):
    cells = copied([Block(written := columns(30), range(30))])
    assert spelled(read_text(cells.text).table.columns) == spelled(written)
    assert f"\t1{marks.decimal}125\n" in cells.text and f'sdval="1.125">1{marks.decimal}125<' in cells.html


def test_a_decimal_comma_brings_semicolons(monkeypatch):
    monkeypatch.setattr(regional, "_adopted", PLAIN)
    adopt_system_marks(",")
    assert spreadsheet_marks().formula('=IF(A2="1.5,",0.5,2)') == '=IF(A2="1.5,";0,5;2)'
