import numpy as np
import pytest

from engine.data.layouts import error_bars_in, side_by_side
from engine.io.read.reading import read_text
from engine.project.edits import opened_table
from engine.project.opening import as_it_lies
from tests.engine.projects import table_of

DOSES = 10.0 ** np.arange(6)
PLATE = "".join(
    f"{10**at},{90 - at * 15},{91 - at * 15},{89 - at * 15},{95 - at * 9},{96 - at * 9},{94 - at * 9}\n"
    for at in range(6)
)


@pytest.mark.parametrize(
    ("value", "error"),
    [
        *(("V", name) for name in ("dV", "ΔV", "σ_V", "u(V)", "V_err", "V error", "SD", "±", "sigma V", "err_V")),
        ("V (mV)", "dV (mV)"),
        ("mass mean", "mass sd"),
    ],
)
def test_an_error_bar_is_not_taken_for_y(value, error):
    table = table_of(**{"I": [1, 2, 3], value: [2, 4, 7], error: [0.1, 0.2, 0.1]})
    project = opened_table(table, "typed")
    assert error_bars_in(table) == {value: error} and (project.inputs, project.target) == (("I",), value)


def test_a_difference_or_a_like_name_is_no_error_bar():
    assert not error_bars_in(table_of(V=[1, 2, 3], dV=[0.1, -0.2, 0.1], dose=[1, 2, 3], rise=[1, 2, 4]))


@pytest.mark.parametrize(
    "headings",
    [
        "Dose,Drug 1,,,Drug 2,,\n",
        "Dose,Drug 1,Drug 1,Drug 1,Drug 2,Drug 2,Drug 2\n",
        ",Drug 1,,,Drug 2,,\nDose,1,2,3,1,2,3\n",
        "Dose,Drug 1,,,Drug 2,,\n,Rep 1,Rep 2,Rep 3,Rep 1,Rep 2,Rep 3\n",
    ],
)
def test_replicates_under_merged_headings_become_groups(headings):
    project = as_it_lies(opened_table(read_text(headings + PLATE).table, "plate"))
    group, y = project.table.column(project.group), project.table.column(project.target)
    assert group.levels == ("Drug 1", "Drug 2") and project.inputs[0] == "Dose"
    assert y.values[group.values == 1][:4].tolist() == [95, 96, 94, 86]


@pytest.mark.parametrize(
    ("names", "is_grouped"),
    [(("y1", "y2"), False), (("Rep 1", "Rep 2"), False), (("OD_1", "OD_2"), False), (("aspirin", "naproxen"), True)],
)
def test_columns_beside_a_dose_are_replicates_or_compounds(names, is_grouped):
    y = np.array([99, 95, 70, 30, 8, 2])
    assert side_by_side(table_of(conc=DOSES, **{names[0]: y, names[1]: y + 2})).is_grouped == is_grouped


def test_an_ordinary_table_stays_as_it_is():
    a, b, c = np.random.default_rng(0).uniform(1, 2, (3, 6))
    for columns in (
        {"year": np.arange(2000, 2006), "imports": a, "exports": b},
        {"id": np.arange(6), "x1": a, "x2": b, "x3": c},
        {"dose": DOSES, "x": a, "y": b},
        {"dose": DOSES, "age (years)": a, "mass (kg)": b},
        {"dose": DOSES[[0, 2, 1, 3, 5, 4]], "a": a, "b": b},
    ):
        assert side_by_side(table_of(**columns)) is None


@pytest.mark.parametrize("letters", ["ABC", "ACB"])
def test_a_plate_becomes_one_row_for_each_well(letters):
    rows = "".join(f"{letter},0.{at}1,0.{at}2,0.{at}3,0.{at}4\n" for at, letter in enumerate(letters))
    project = as_it_lies(opened_table(read_text(f"row,1,2,3,4\n{rows}").table, "plate"))
    if letters == "ABC":
        assert (project.target, project.inputs) == ("reading", ("plate row",))
        assert [column.text(column.values[6]) for column in project.table.columns] == ["B", "3", "0.13"]
    else:
        assert project.table.row_count == 3
