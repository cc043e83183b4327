import numpy as np
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict_table
from engine.base.problems import InputError
from engine.io.read.kinds import as_kind
from engine.io.read.later_files import arrival_of, read_for_project, read_to_predict, with_model_columns
from engine.io.read.reading import read_text
from engine.project import columns, edits
from engine.project.arrivals import with_appended, with_replaced
from engine.project.sealed import sealed_rows_of
from engine.project.stacking import with_stacked
from engine.project.steps import data_steps
from tests.engine.projects import values

HEADER = "len,wid,zip,shop,cost"
ROWS = [
    f"{1 + n % 7},{1 + n % 5},{90210 + n % 2},{'AB'[n % 3 == 0]},{3 * (1 + n % 7) * (1 + n % 5) + 2}" for n in range(35)
]


@pytest.fixture
def project():
    project = edits.opened_table(read_text("\n".join([HEADER, *ROWS])).table, "january.csv")
    project = columns.with_unit(columns.with_name(project, "len", "length"), "length", "m")
    project = columns.with_kind(project, *as_kind(project.table.column("zip"), "category"))
    project = columns.with_filter(columns.with_computed(project, "area", "length * wid"), 'shop = "A" or length > 1')
    return edits.with_model(
        edits.with_inputs(columns.with_name(project, "cost", "price"), ["area", "zip"]), max_complexity=1
    )


@pytest.fixture
def file(tmp_path):
    def written(*lines):
        (path := tmp_path / "february.csv").write_text("\n".join(lines))
        return path

    return written


def arrived(project, path):
    return arrival_of(project, read_for_project(project, path), path.name)


@pytest.mark.parametrize(
    "lines",
    [
        ("len,wid,zip", "2,5,90211"),
        ("ZIP,Wid,Length", "90211,5,2"),
        ("area,zip", "10,90211"),
        (HEADER, "2,5,90211,A,?"),
    ],
)
def test_a_file_to_predict_gets_the_projects_names_kinds_and_computed_columns(project, file, lines):
    table = read_to_predict(project, file(*lines)).table
    for rows in (table, with_model_columns(project, table)[0]):
        predicted = predict_table(analyse(project).model, rows)
        assert predicted.predictions.values == pytest.approx([32]) and not predicted.notices


def test_a_file_to_predict_is_told_which_source_it_lacks(project, file):
    with pytest.raises(InputError, match=r"lacks a column.*“wid”. Did you mean “width”"):
        read_to_predict(project, file("len,width,zip", "2,5,90211"))


def test_swapped_names_follow_the_files_own(project, file):
    for old, new in [("wid", "len"), ("length", "wid")]:
        project = columns.with_name(project, old, new)
    replaced, _ = with_replaced(project, arrived(project, file(HEADER, "2,5,90211,A,1")))
    assert (values(replaced, "wid"), values(replaced, "len")) == (2, 5)


def test_replacing_keeps_every_setting(project, file):
    project = edits.with_excluded(edits.with_validation(project, folds=4, seed=3), [5], reason="typo")
    replaced, said = with_replaced(project, arrived(project, file(HEADER, "9,9,90210,A,245", *ROWS[2:])))
    assert said == ["Still left out: 1 row that you had excluded or deleted.", "Still sealed: 4 test rows."]
    for setting in ("target", "inputs", "validation", "filter"):
        assert getattr(replaced, setting) == getattr(project, setting)
    assert (values(replaced, "area")[0], replaced.changes.reason_for(4), replaced.excluded) == (81, "typo", {4})
    assert [column.title for column in replaced.table.columns] == ["length (m)", "wid", "zip", "shop", "price", "area"]
    assert replaced.source.identity != project.source.identity and analyse(replaced).study.split.folds.count == 4
    assert data_steps(replaced, np.empty(0, int))[0].text == "Replaced the data of “january.csv” with “february.csv”."


def test_replacing_says_what_no_longer_matches(project, file):
    project = edits.with_cells(edits.with_validation(project, method="group", group_column="wid"), 0, {"price": 0})
    replaced, said = with_replaced(
        project, arrived(project, file("len,zip,shop,cost,rain", "2,10001,C,4,0", "3,90210,C,5,1"))
    )
    assert (replaced.inputs, replaced.validation.method) == (("zip",), "auto")
    for words in (
        "lacks “wid”",
        "New columns: “rain”",
        "new levels: “10001”",
        "“area”, length * wid, can no longer",
        "1 edited cell",
        "No longer an input: “area”",
        "split needs “wid”",
        "“A” is not a level",
    ):
        assert words in " ".join(said)
    with pytest.raises(InputError, match="no number column named “cost”"):
        with_replaced(project, arrived(project, file("len,wid", "1,2", "3,4")))


def test_appending_moves_no_test_row_and_merges_levels(project, file):
    longer, said = with_appended(project, arrived(project, file(HEADER, "8,2,10001,B,50", ROWS[0])))
    assert len(sealed_rows_of(project)) and np.array_equal(sealed_rows_of(longer), sealed_rows_of(project))
    zips = longer.table.column("zip")
    assert [zips.text(value) for value in zips.values[-3:]] == ["90210", "10001", "90210"]
    assert values(longer, "area")[-2] == 16 and longer.source.identity == project.source.identity
    assert "1 of the new rows repeat" in said[-1]


def test_a_later_wide_file_is_stacked_like_the_first(file):
    wide = edits.opened_table(read_text("dose,a,b\n1,10,11\n2,20,21").table, "first")
    long = columns.with_name(with_stacked(wide, ["a", "b"], "value", "replicate"), "value", "signal")
    replaced, said = with_replaced(long, arrived(long, file("dose,B,A", "5,51,50", "6,61,60")))
    assert (values(replaced, "signal").tolist(), values(replaced, "dose").tolist(), said) == (
        [50, 51, 60, 61],
        [5, 5, 6, 6],
        [],
    )
