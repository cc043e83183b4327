import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.base.settings import MAX_SEED
from engine.data.synthetic import Synthetic
from engine.project import edits
from engine.project.project import Pin, blank_project, synthetic_project
from tests.engine.projects import curve, mixed, recipe, table_of, values


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"size": [5, 3, 9], "price": [1, 2, 4]}, ("price", "size")),
        ({"Y": [5, 3, 9], "other": [1, 5, 2], "X": [1, 2, 4]}, ("Y", "X")),
        (
            {"row": [1, 2, 3], "name": list("abc"), "size": [5, 3, 9], "price": [1, 2, 4], "same": [1] * 3},
            ("price", "size"),
        ),
        ({"price": [1, 2, 4], "day": [7, 8, 9]}, ("price", "day")),
    ],
)
def test_a_first_guess_at_the_roles(columns, roles):
    project = edits.opened_table(table_of(**columns), "t")
    assert (project.target, *project.inputs) == roles


@pytest.mark.parametrize(
    ("columns", "cause"), [({"a": ["p"], "b": ["q"]}, "no column of numbers"), ({"a": [1]}, "only one")]
)
def test_a_table_with_no_possible_roles_is_refused(columns, cause):
    with pytest.raises(InputError, match=cause):
        edits.opened_table(table_of(**columns), "t")


def test_choosing_the_other_role_swaps_x_and_y_and_drops_what_no_longer_applies():
    project = replace(curve(), complexity=3, pins=(Pin(("x",), recipe(), 1),))
    for swapped in (edits.with_target(project, "x"), edits.with_inputs(project, ["y"])):
        assert (swapped.target, swapped.inputs, swapped.pins, swapped.complexity) == ("x", ("y",), (), None)
    assert edits.with_target(mixed(), "b").inputs == ("a", "c", "kind")
    assert edits.with_inputs(edits.with_inputs(project, []), ["y"]).inputs == ("y",)


def test_the_shown_complexity_stays_inside_its_family():
    project = replace(curve(), complexity=8)
    assert edits.with_model(project, intercept=False).complexity == 8
    assert edits.with_model(project, max_complexity=5).complexity == 5
    assert edits.with_model(project, family="ridge").complexity is None


def test_edits_leave_the_old_project_as_it_was():
    project = curve()
    before = values(project, "y").copy()
    edited = edits.with_added_row(edits.with_cells(project, 3, {"y": 99}), {"x": 1})
    np.testing.assert_array_equal(values(project, "y"), before)
    np.testing.assert_array_equal(values(edited, "y")[[3, 60]], [99, np.nan])
    assert edits.with_excluded(edits.with_excluded(project, [1, 2]), [1], False).excluded == {2}


def test_drawn_points_join_the_test_draw_at_the_next_shuffle():
    project = edits.with_validation(blank_project(), seed=MAX_SEED)
    for x in range(40):
        project = edits.with_added_row(project, {"x": x, "y": x % 7})
    assert len(analyse(project).study.split.test_rows) == 0
    assert len(analyse(edits.reshuffled(project)).study.split.test_rows) == 4


def test_a_new_sample_keeps_the_settings_and_more_rows_extend_it():
    project = edits.with_model(synthetic_project(Synthetic()), max_complexity=4)
    longer = edits.with_data_of(project, synthetic_project(Synthetic(rows=90)))
    assert longer.recipe == project.recipe
    np.testing.assert_array_equal(values(longer, "y")[:60], values(project, "y"))
    assert edits.with_target(project, "x").truth is None
