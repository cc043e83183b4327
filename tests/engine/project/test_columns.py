import numpy as np
import pytest

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.io.read.kinds import as_kind
from engine.project import columns, edits
from engine.project.misleading import misleading_inputs
from engine.project.sealed import sealed_rows_of
from engine.project.stacking import with_stacked
from engine.project.steps import data_steps
from tests.engine.projects import SPLITS, mixed, project_of, values

NONE = np.empty(0, int)


def texts(project, name):
    column = project.table.column(name)
    return [column.text(value) for value in column.values]


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("condition", ["b > -0.5", 'kind != "q"', "day < 2019-05-15", "site > 2", "y > -1"])
def test_a_filter_leaves_rows_out_of_every_set_and_moves_no_sealed_row(split, condition):
    project = edits.with_validation(mixed(120, test_fraction=0.2, inputs=("a", "b")), **SPLITS[split])
    whole, filtered = analyse(project).study, analyse(columns.with_filter(project, condition)).study
    inside = np.flatnonzero(filtered.usable.inside)
    assert 0 < len(inside) < 120
    np.testing.assert_array_equal(filtered.split.sealed_rows, whole.split.sealed_rows)
    np.testing.assert_array_equal(filtered.split.test_rows, np.intersect1d(whole.split.test_rows, inside))
    np.testing.assert_array_equal(filtered.split.training_rows, np.intersect1d(whole.split.training_rows, inside))
    assert filtered.usable.reasons == (f"{120 - len(inside)} outside the filter",)


@pytest.mark.parametrize("split", SPLITS)
def test_a_filter_that_keeps_nothing_is_refused_and_the_same_rows_stay_sealed(split):
    project = edits.with_validation(mixed(120, test_fraction=0.2), **SPLITS[split])
    empty = columns.with_filter(project, "a < 0")
    with pytest.raises(InputError, match="widen the filter"):
        analyse(empty)
    np.testing.assert_array_equal(sealed_rows_of(empty), sealed_rows_of(project))


def test_a_column_computed_from_y_is_refused_as_an_input():
    project = columns.with_computed(columns.with_computed(mixed(), "u", "a * b"), "v", "u + 1")
    project = edits.with_inputs(project, ["v", "c"])
    analyse(project)
    pinned = edits.with_inputs(edits.with_pin(project, 1), ["c"])
    for leaking in (
        columns.with_computed(project, "v", "y + 1"),
        columns.with_computed(project, "u", "if(y > 0, a, b)"),
        edits.with_target(project, "a"),
        edits.with_target(project, "u"),
        columns.with_computed(pinned, "u", "y"),
    ):
        with pytest.raises(InputError, match="“v” is computed from y"):
            analyse(leaking)


def test_a_computed_column_can_be_y():
    project = edits.with_target(columns.with_computed(mixed(inputs=("b",)), "line", "2 * b + 1"), "line")
    np.testing.assert_allclose(analyse(project).model.fit.predict(np.array([[3.0]])), 7)


def test_computed_columns_follow_edits_and_added_rows():
    project = columns.with_computed(project_of(x=[1, 2], y=[0, 1]), "twice", "2x")
    project = columns.with_computed(project, "size", 'if(twice > 5, "big", "small")')
    project = edits.with_added_row(edits.with_cells(project, 0, {"x": 7, "twice": 0}), {"x": 4})
    assert (texts(project, "twice"), texts(project, "size")) == (["14", "4", "8"], ["big", "small", "big"])


def test_a_formula_reads_only_earlier_columns_and_takes_no_stored_columns_name():
    project = columns.with_computed(columns.with_computed(mixed(), "u", "a"), "v", "u")
    for name, formula, cause in [("u", "v", "no column"), ("u", "u + 1", "no column"), ("a", "b", "already")]:
        with pytest.raises(InputError, match=cause):
            columns.with_computed(project, name, formula)
    with pytest.raises(InputError, match="needed by the formula of “v”"):
        columns.without_computed(project, "u")
    assert columns.without_computed(edits.with_inputs(project, ["v", "b"]), "v").inputs == ("b",)


def test_every_setting_follows_a_renamed_column():
    project = columns.with_filter(
        columns.with_computed(mixed(inputs=("a", "b")), "u", "A * b"), "a > 0.3 and site != 2"
    )
    project = edits.with_model(project, family="features", features="log(a), b^2")
    project = edits.with_cells(edits.with_pin(edits.with_validation(project, **SPLITS["group"]), 2), 3, {"a": 2})
    renamed = project
    for old, new in [("a", "area [m²]"), ("site", "and"), ("y", "price")]:
        renamed = columns.with_unit(columns.with_name(renamed, old, new), new, "g")
    before, after = analyse(project), analyse(renamed)
    np.testing.assert_array_equal(after.study.sweep.cv_mse, before.study.sweep.cv_mse)
    assert after.pins[0].model is not None and after.study.sample.variables[0].title == "area [m²] (g)"
    assert values(edits.with_cells(renamed, 0, {"area [m²]": 0}), "u")[0] == 0
    assert renamed.changes.edit_of(3, "area [m²]").was == texts(mixed(), "a")[3]
    assert columns.with_name(renamed, "price", "y").table.column("y").heading == ""


@pytest.mark.parametrize(
    ("cells", "kind", "expected", "said"),
    [
        ([95838, 10, np.nan, 2], "category", ["95838", "10", "", "2"], ""),
        (["1,5", "2,25", "few", "few"], "number", ["1.5", "2.25", "", ""], "2 cells of “c” with no number: “few”"),
        (["31/01/2024", "1/2/2024"], "date", ["2024-01-31", "2024-02-01"], ""),
        ([20240131, 20240201], "date", ["2024-01-31", "2024-02-01"], ""),
    ],
)
def test_a_change_of_kind(cells, kind, expected, said):
    project = project_of(c=cells, y=range(len(cells)))
    project = columns.with_kind(project, *as_kind(project.table.column("c"), kind))
    assert texts(project, "c") == expected
    assert said in " ".join(step.text for step in data_steps(project, NONE))


def test_a_change_of_kind_that_would_break_something_is_refused():
    project = columns.with_filter(mixed(), "site > 2")
    for name, kind, cause in [
        ("site", "category", "would break"),
        ("kind", "number", "No cell"),
    ]:
        with pytest.raises(InputError, match=cause):
            columns.with_kind(project, *as_kind(project.table.column(name), kind))


def test_a_computed_column_stays_a_category_through_edits():
    project = columns.with_computed(mixed(), "month", "month(day)")
    project = columns.with_kind(project, *as_kind(project.table.column("month"), "category"))
    assert edits.with_cells(project, 0, {"day": 0}).table.column("month").levels == ("1", "4", "5")


def worked_on():
    project = project_of(x=[1, 2, 3, 4, 5, 6], z=[0] * 6, y=[1, 4, 9, 16, 25, 36])
    project = columns.with_unit(columns.with_name(project, "x", "side"), "side", "m")
    project = columns.with_filter(columns.with_computed(project, "twice", "2 * side"), "side < 6")
    project = edits.with_excluded(edits.with_excluded(project, [0, 1, 2]), [1, 2], reason="Wet sample.")
    project = edits.with_cells(edits.with_cells(project, 3, {"y": 20}), 3, {"y": 17})
    return edits.with_deleted(edits.with_cells(edits.with_added_row(project, {"side": 0}), 6, {"y": 0}), [4])


def test_every_step_is_listed():
    assert [step.text for step in data_steps(worked_on(), NONE)] == [
        "Renamed “x” to “side”.",
        "Gave “side” the unit m.",
        "Computed “twice” as 2 * side.",
        "Kept only the rows where side < 6, which leaves out 1 row.",
        "Excluded 2 rows (2 and 3): Wet sample.",
        "Excluded row 1, with no reason given.",
        "Deleted row 5.",
        "Added row 7 by hand.",
        "Changed “y” in row 4 from 16 to 17.",
    ]
    assert data_steps(worked_on(), np.array([3]))[-1].text == "Changed “y” in row 4, a sealed test row."


def test_each_step_can_be_taken_out_alone():
    project = worked_on()
    steps = data_steps(project, NONE)
    for step in steps:
        assert [other.topic for other in data_steps(step.undone(), NONE)] == [s.topic for s in steps if s is not step]
    assert values(steps[-1].undone(), "y")[3] == 16


def test_stacking_keeps_each_rows_marks():
    project = project_of(("dose",), dose=[1, 2, 3], first=[10, 20, 30], y=[11, 21, np.nan])
    project = edits.with_excluded(edits.with_cells(project, 1, {"y": 22}), [0], reason="spilt")
    long = with_stacked(columns.with_computed(project, "twice", "2 * dose"), ["first", "y"], "signal", "replicate")
    assert (long.target, long.inputs, list(long.table.by_name)) == (
        "signal",
        ("dose",),
        ["dose", "replicate", "signal", "twice"],
    )
    assert texts(long, "signal") == ["10", "11", "20", "22", "30", ""]
    assert (texts(long, "replicate"), texts(long, "twice")) == (["first", "y"] * 3, list("224466"))
    assert (long.changes.edit_of(3, "signal").was, long.changes.reason_for(1), long.excluded) == ("21", "spilt", {0, 1})
    with pytest.raises(InputError, match="reads “first”"):
        with_stacked(columns.with_filter(project, "first > 0"), ["first", "y"], "signal", "replicate")


def test_misleading_inputs_are_flagged_and_honest_ones_are_not():
    random = np.random.default_rng(0)
    area = random.uniform(50, 200, 90)
    y = np.exp(area / 30 + random.normal(0, 0.3, 90))
    given = {"Order": np.arange(1, 91), "PID": random.permutation(90) * 7, "owner": [f"p{n}" for n in range(90)]}
    given |= {"thousands": np.round(y / 1000, 3), "logged": np.log(y), "area": area, "year": np.arange(1900, 1990)}
    given |= {"week": np.arange(1, 91), "acid": random.integers(0, 500, 90), "town": np.resize(list("abc"), 90)}
    project = columns.with_computed(project_of(y=y, **given), "rate", "y / area")
    labels = {name: flag.label for name, flag in misleading_inputs(project, NONE).items()}
    assert labels == {
        "Order": "row number",
        "PID": "ID",
        "owner": "ID",
        "thousands": "copy of y",
        "logged": "copy of y",
        "rate": "uses y",
    }
    assert misleading_inputs(project_of(Time=np.sort(area), y=np.sort(area) ** 0.9, area=area), NONE) == {}
    assert misleading_inputs(project_of(n=np.arange(1, 21), y=np.arange(20) * 2.0), NONE) == {}


def test_no_sealed_value_reaches_a_flag():
    random = np.random.default_rng(0)
    x, z, y = random.normal(size=(3, 40))
    x[0] = y[0] = 1e6
    assert list(misleading_inputs(project_of(x=x, z=z, y=y), NONE)) == ["x"]
    assert misleading_inputs(project_of(x=x, z=z, y=y), np.array([0])) == {}
