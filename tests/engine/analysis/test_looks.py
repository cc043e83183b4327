import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.analysis.seal.assessment import assessed
from engine.analysis.seal.looks import REDEALT, RESEALED, Deal, Looks
from engine.data.synthetic import Synthetic
from engine.data.table import Table
from engine.project.edits import reshuffled, with_cells, with_inputs, with_model, with_validation
from engine.project.project import new_project, synthetic_project

RANDOM = np.random.default_rng(0)
X, Z = RANDOM.uniform(1, 9, (2, 300))
TABLE = Table.of_numbers({"x": X, "z": Z, "y": np.sin(X) + Z + RANDOM.normal(0, 0.3, 300)})
PROJECT = replace(new_project(TABLE, "table", "y", ("x",)), complexity=2)


def at(project, complexity=2):
    return replace(project, complexity=complexity)


def revealed(*projects):
    looks = Looks()
    for project in projects:
        looks = looks.after_scoring(assessed(analyse(project)))
    return len(looks.at(projects[0]))


def shown(*projects):
    looks, before = Looks(), None
    for project in projects:
        deal = Deal.of(analyse(project))
        looks, before = looks.after_dealing(before, deal), deal
    return looks


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (PROJECT, at(with_model(with_model(PROJECT, family="features", features="log(x)"), family="polynomial"))),
        (PROJECT, at(with_model(PROJECT, family="features", features="x, x^2"))),
        (PROJECT, with_validation(PROJECT, method="loo")),
        (at(PROJECT, 0), at(with_inputs(PROJECT, ["z"]), 0)),
        (at(with_inputs(PROJECT, ["x", "z"])), at(with_inputs(PROJECT, ["z", "x"]))),
    ],
    ids=["unused settings", "typed out", "other folds", "the mean", "inputs in another order"],
)
def test_one_model_is_one_look_by_any_route(one, other):
    assert revealed(one, other) == 1


def test_another_model_or_another_test_row_is_another_look():
    row = analyse(PROJECT).study.split.test_rows[0]
    edited = [with_cells(PROJECT, row, {name: 5.0}) for name in ("x", "y")]
    assert revealed(PROJECT, at(PROJECT, 3), reshuffled(PROJECT), *edited) == 5


def test_a_peek_counts_each_model_and_revealing_one_of_them_adds_nothing():
    project = synthetic_project(Synthetic(rows=200_000))
    analysis = analyse(project)
    looks = Looks().after_scoring(Analyst().analyse(Request(project, peek=analysis.study.fingerprint(0))))
    assert len(looks.at(project)) == 11
    assert looks.after_scoring(assessed(analysis)) == looks == looks.after_scoring(assessed(analysis, refit=True))


def test_exact_fits_are_one_model():
    exact = new_project(Table.of_numbers({"x": X, "y": 1 + X**2}), "exact", "y", ("x",))
    assert revealed(at(exact, 2), at(exact, 3), at(exact, 5)) == 1


OPEN = with_validation(PROJECT, test_fraction=0)


@pytest.mark.parametrize(
    "route",
    [
        [OPEN, PROJECT],
        [OPEN, with_validation(PROJECT, test_fraction=0.02)],
        [OPEN, with_validation(PROJECT, test_fraction=0.5)],
        [OPEN, PROJECT, OPEN, PROJECT],
        [with_validation(PROJECT, test_fraction=0.05), PROJECT],
        [reshuffled(PROJECT), PROJECT],
        [with_validation(PROJECT, method="time"), PROJECT],
    ],
)
def test_sealing_rows_that_were_opened_is_one_look(route):
    looks = shown(PROJECT, *route)
    assert len(looks.at(PROJECT)) == 1
    assert RESEALED in looks.disclosed(analyse(route[-1])).notices
    assert RESEALED not in looks.disclosed(analyse(OPEN)).notices


@pytest.mark.parametrize(
    "route",
    [
        [OPEN],
        [with_validation(PROJECT, test_fraction=0.2)],
        [with_validation(PROJECT, method="time")],
        [reshuffled(PROJECT, seed) for seed in range(1, 9)],
    ],
)
def test_a_new_draw_is_disclosed_but_is_no_look(route):
    looks = shown(PROJECT, *route)
    assert not looks.at(PROJECT)
    assert REDEALT in looks.disclosed(assessed(analyse(PROJECT))).notices


def test_other_inputs_folds_or_models_leave_the_test_rows_untouched():
    assert shown(PROJECT, with_inputs(PROJECT, ["z"]), with_validation(PROJECT, folds=3), at(PROJECT, 5)) == Looks()
