import pytest

from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.io.read.kinds import as_kind
from engine.io.save.project_file import project_bytes, project_from_bytes
from engine.project import columns, edits
from engine.project.sealed import sealed_rows_of
from engine.project.stacking import with_stacked
from engine.project.steps import data_steps
from tests.engine.io.save.kept import assert_same, with_setting
from tests.engine.projects import mixed


def prepared():
    project = with_stacked(mixed(inputs=("a",)), ["c", "y"], "signal", "replicate")
    project = columns.with_kind(project, *as_kind(project.table.column("site"), "category"))
    project = columns.with_unit(columns.with_name(project, "a", "area"), "area", "m²")
    project = columns.with_filter(columns.with_computed(project, "big", 'if(area > 1, "yes", "no")'), "big = yes")
    project = edits.with_excluded(edits.with_cells(project, 2, {"b": 0}), [4, 5], reason="Spilt")
    return columns.with_records(edits.with_added_row(project, {"area": 2}), "Appended 2 rows.")


def test_everything_done_to_the_data_survives_a_file():
    project = prepared()
    loaded, _ = project_from_bytes(project_bytes(project, Looks()))
    assert_same(loaded, project)
    steps = [[step.text for step in data_steps(each, sealed_rows_of(each))] for each in (project, loaded)]
    assert steps[0] == steps[1] and len(steps[0]) == 10


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["filter"], "nothing > 1"),
        (["table", "columns", -1, "formula"], "big"),
        (["table", "columns", -1, "formula"], "area"),
        (["changes", "added"], [101]),
        (["changes", "added"], [-1]),
        (["changes", "added"], [2**31 - 1]),
        (["changes", "exclusions", 0, "rows"], "all"),
        (["changes", "cells", 0, "column"], "nothing"),
        (["changes", "stacking", "levels"], []),
    ],
)
def test_a_record_that_does_not_fit_the_table_is_damage(path, value):
    with pytest.raises(InputError, match="damaged"):
        project_from_bytes(with_setting(project_bytes(prepared(), Looks()), path, value))
