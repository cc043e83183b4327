import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.io.examples import list_examples
from engine.io.read.reading import read_table

FOLDER = Path(__file__).parents[3] / "resources" / "examples"
EXAMPLES = {example.key: example for example in list_examples(FOLDER)}


@pytest.mark.parametrize(
    ("key", "rows", "x_kind"),
    [("auto-mpg", 392, "number"), ("houses", 1500, "number"), ("co2", 2225, "date"), ("employment", 120, "date")],
)
def test_each_example_is_clean_and_credited(key, rows, x_kind):
    example = EXAMPLES[key]
    reading = read_table(example.path)
    assert not reading.needs_preview
    assert reading.table.row_count == rows
    assert (reading.table.column(example.x).kind, reading.table.column(example.y).kind) == (x_kind, "number")
    assert f"## {example.path.name}" in (FOLDER / "CREDITS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("degree", "published"), [(1, 24.23151), (2, 19.24821)])
def test_auto_mpg_holds_the_rows_of_an_introduction_to_statistical_learning(degree, published):
    table = read_table(EXAMPLES["auto-mpg"].path).table
    x, y = table.column("horsepower").values, table.column("mpg").values
    basis, _ = np.linalg.qr(np.vander(x, degree + 1))
    left_out = (y - basis @ (basis.T @ y)) / (1 - np.sum(basis**2, axis=1))
    assert np.mean(left_out**2) == pytest.approx(published, abs=5e-6)


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_an_examples_project_holds_the_table_that_the_full_reader_gives(example):
    project = example.project()
    assert (project.source.name, project.inputs, project.target) == (example.title, (example.x,), example.y)
    for quick, full in zip(project.table.columns, read_table(example.path).table.columns, strict=True):
        assert (quick.name, quick.kind, quick.levels) == (full.name, full.kind, full.levels)
        np.testing.assert_array_equal(quick.values, full.values, strict=True)


def test_an_example_opens_without_polars():
    script = (
        "import sys, resources; from engine.io.examples import list_examples;"
        "list_examples(resources.EXAMPLES)[0].project(); print('polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=FOLDER.parents[1], text=True).strip() == "False"
