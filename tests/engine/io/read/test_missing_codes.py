import numpy as np
import pytest

from engine.io.read.kinds import as_kind
from engine.io.read.later_files import read_to_predict
from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_table, read_text
from engine.project.edits import opened_table
from tests.engine.io.read.test_text_files import codes


def sheet(cells):
    return "x,y\n" + "".join(f"{cell},{n * n % 7}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("real", "missing"),
    [
        ([1.5, 20.25, 7], [-999]),
        ([120_000, 340_000, 0], [-99]),
        ([-28, 12, 4000], [-999]),
        ([-4.5, 12, 30.1], [-999.9]),
        ([-60, -71, -45] * 2, [9999]),
        ([-60, -71, -45], [-9999]),
        ([1, 2, 5, 3] * 2, [-99, -98, 99]),
        ([34, 51, 78, 22] * 2, [999]),
        ([12, 99, 57, 80], [999, 999]),
        ([1200, 560, 999, 2100] * 2, [99999]),
        ([3, 4.5, 8], [-99.98999786376953]),
    ],
)
def test_a_code_far_outside_the_other_values_is_missing(real, missing):
    reading = read_text(sheet(real + missing))
    assert np.array_equal(reading.table.column("x").values, real + [np.nan] * len(missing), equal_nan=True)
    assert codes(reading) == ["missing-code"]
    kept = read_text(sheet(real + missing), ReadOptions(keep_codes=True))
    assert kept.table.column("x").values.tolist() == real + missing and not kept.notices


@pytest.mark.parametrize(
    "cells",
    [
        [1, 7, 99],
        [-77, -13, 60, 172],
        [-77, 13, 60, 172],
        [-99, -80, -62, -91],
        [-99, -40, 150, 12],
        [45, 99, 70, 62],
        [450, 999, 700, 12],
        [19, 49, 199, 999],
        [1, 2, 3, 5, 8, 40, 250, 999],
        [-999, -999, -999],
        [-12, 5, 300, 8],
    ],
)
def test_a_value_that_could_be_real_is_kept(cells):
    assert read_text(sheet(cells)).table.column("x").values.tolist() == cells


def test_a_large_file_and_a_changed_kind_lose_their_codes_too(tmp_path):
    (path := tmp_path / "long.csv").write_text(sheet([*(n / 8 for n in range(60_000)), -999, 3.5] * 2))
    assert np.isnan(read_table(path).table.column("x").values).sum() == 2
    text = read_text(sheet([3, 4, -999]), ReadOptions(kinds={"x": "category"})).table.column("x")
    column, said = as_kind(text, "number")
    assert np.isnan(column.values[2]) and "-999" in said[0]


@pytest.mark.parametrize(
    ("source", "keep", "later", "expected"),
    [
        ([3, 4, 9, 5], False, [-999], [np.nan]),
        ([300, 1400, 900, 5], False, [20, 30, 999], [20, 30, 999]),
        ([3, 4, 9, -999], True, [5, 6, -999], [5, 6, -999]),
    ],
)
def test_a_later_file_is_judged_beside_the_projects_values(tmp_path, source, keep, later, expected):
    project = opened_table(read_text(sheet(source), ReadOptions(keep_codes=keep)).table, "first.csv")
    (path := tmp_path / "later.csv").write_text(sheet(later))
    assert np.array_equal(read_to_predict(project, path).table.column("x").values, expected, equal_nan=True)
