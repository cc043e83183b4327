import numpy as np
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict_table
from engine.data.computed import computed_column
from engine.data.levels import respelled, synonyms
from engine.io.read.cells import parse_cell
from engine.io.read.frames import table_of_frame
from engine.io.read.kinds import as_kind
from engine.io.read.later_files import arrival_of, read_for_project, read_to_predict
from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_text
from engine.project import columns, edits
from engine.project.arrivals import with_appended

AS_TEXT = ReadOptions(kinds={"site": "category"})


@pytest.mark.parametrize(
    ("levels", "same"),
    [
        (["1", "1.0", "1.00", "control"], {"1.0": "1", "1.00": "1"}),
        (["2.5", "2.50", "2,50"], {"2.50": "2.5", "2,50": "2.5"}),
        (["1.0", "2.0"], {}),
        (["01", "1", "10", "1.000", "1,000"], {}),
        (["1.1", "1.9", "1.10"], {}),
    ],
)
def test_which_spellings_are_one_level(levels, same):
    assert synonyms(levels) == same


def test_respelling_joins_no_levels():
    assert respelled(["1.1", "1.10", "2.0", "b"], ["1.1", "2", "a"]) == ("1.1", "1.10", "2", "b")


def test_a_file_and_a_frame_have_one_level_for_each_number():
    read = read_text("site,y\n1,3\n1.0,4\n2.0,5\n", AS_TEXT).table.column("site")
    for column in (read, table_of_frame({"site": ["1", "1.0", "2.0"]}).column("site")):
        assert column.levels == ("1", "2.0") and column.values.tolist() == [0, 0, 1]


@pytest.mark.parametrize(("own", "theirs", "converted"), [("", ".0", False), (".0", "", False), (".0", ".0", True)])
def test_a_later_file_a_typed_cell_and_a_formula_find_the_level(tmp_path, own, theirs, converted):
    text = "site,y\n" + "".join(f"{1 + n % 2}{own},{10 * (n % 2) + n % 3}\n" for n in range(30))
    project = edits.opened_table(read_text(text, ReadOptions() if converted else AS_TEXT).table, "first.csv")
    project = columns.with_kind(project, *as_kind(project.table.column("site"), "category"))
    (path := tmp_path / "later.csv").write_text(f"site,y\n2{theirs},11\n1{theirs},1\n")
    appended, said = with_appended(project, arrival_of(project, read_for_project(project, path), path.name))
    site = appended.table.column("site")
    assert len(site.levels) == 2 and site.values[-2:].tolist() == [1, 0]
    assert not any("new levels" in sentence for sentence in said)
    model = analyse(project).model
    for table in (read_to_predict(project, path).table, read_text(path.read_text(), AS_TEXT).table):
        assert np.allclose(predict_table(model, table).predictions.values, [11, 1], atol=0.5)
    assert parse_cell(site, f"2{theirs}") == 1
    assert computed_column("two", f'site = "2{theirs}"', project.table, strict=True).values[:2].tolist() == [0, 1]
