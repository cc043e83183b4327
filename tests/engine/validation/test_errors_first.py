"""The shortcuts that give errors alone, against the plain loop, on rows that could trip them."""

import numpy as np
import pytest

from engine.data.sample import Sample, Variable
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.validation.evaluate import evaluate
from engine.validation.fast.replicas import Replicas
from engine.validation.fast.screened import ScreenedLine
from engine.validation.folds import Folds

ROWS, GROUPS = 24, 3
rows = np.arange(ROWS)
every_split = pytest.mark.parametrize(
    "folds",
    [Folds(rows % 4, 4), Folds(rows // 6 - 1, 3, True), Folds(-(rows >= 5).astype(int), 1)],
    ids=["k-fold", "in time", "hold-out"],
)
SPREADS = {
    "even": lambda u: u,
    "doses": lambda u: np.resize([0, 1, 3, 10, 30, 100], u.shape) * 1.0,
    "too few doses": lambda u: np.resize([0, 1, 3], u.shape) * 1.0,
    "timestamps": lambda u: 1.7e9 + 1e4 * u,
    "a far point": lambda u: np.where(rows == 7, 300, u),
    "a far pair": lambda u: np.where(rows % 16 == 2, 300, u),
    "one constant": lambda u: u * (np.arange(len(u)) > 0)[:, None],
    "constant but for one row": lambda u: np.where(np.arange(len(u))[:, None] > 0, u, rows == 0),
}
every_spread = pytest.mark.parametrize("spread", SPREADS)


def check(accelerator, *given):
    assert accelerator.accepts(*given)
    fast, plain = (evaluate(*given, accelerators=chosen) for chosen in ([accelerator], []))
    assert fast.sweep.unavailable == plain.sweep.unavailable
    for name in ("train_mse", "cv_mse", "cv_se"):
        np.testing.assert_allclose(getattr(fast.sweep, name), getattr(plain.sweep, name), rtol=1e-7)
    best = plain.sweep.best
    np.testing.assert_allclose(fast.held_out_residuals(best), plain.held_out_residuals(best), atol=1e-7)
    assert len(fast.fold_fits(best, 20)) == len(plain.fold_fits(best, 20))
    assert fast.prepared.variables == plain.prepared.variables


def check_replicas(spread, folds):
    random = np.random.default_rng(0)
    x, codes = SPREADS[spread](random.uniform(size=(GROUPS, ROWS))), np.repeat(np.arange(GROUPS), ROWS)
    variables = Variable("x"), Variable("kind", "category", ("p", "q", "r"))
    sample = Sample(variables, np.array([x.ravel(), codes]).T, codes + random.normal(size=len(codes)))
    alike = Folds(np.tile(folds.labels, GROUPS), folds.count, folds.forward)
    check(Replicas, Recipe(Polynomial(3), grouping="separate"), sample, alike)


@every_spread
@every_split
def test_groups_side_by_side(spread, folds):
    check_replicas(spread, folds)


@every_spread
def test_leaving_one_row_out_of_each_group(spread):
    check_replicas(spread, Folds.leave_one_out(ROWS))


@every_spread
@every_split
@pytest.mark.parametrize("keep", [1, 3, 9])
def test_a_screened_line(spread, folds, keep):
    random = np.random.default_rng(0)
    x = SPREADS[spread](random.uniform(size=(7, ROWS))).T
    sample = Sample(tuple(map(Variable, "abcdefg")), x, 50 + random.normal(size=ROWS))
    check(ScreenedLine, Recipe(Polynomial(1), keep_top=keep), sample, folds)


def test_gaps_in_screened_numbers_are_left_to_other_ways():
    x = np.random.default_rng(0).normal(size=(ROWS, 3))
    x[0, 0] = np.nan
    given = Sample(tuple(map(Variable, "abc")), x, x[:, 1]), Folds(rows % 4, 4)
    assert not ScreenedLine.accepts(Recipe(Polynomial(1), fill_gaps=True, keep_top=2), *given)


def test_a_line_on_more_numbers_than_rows_is_left_to_other_ways():
    x = np.random.default_rng(0).normal(size=(ROWS, 400))
    given = Sample(tuple(Variable(str(at)) for at in range(400)), x, x[:, 1]), Folds(rows % 4, 4)
    assert [ScreenedLine.accepts(Recipe(Polynomial(1), keep_top=keep), *given) for keep in (10, 200)] == [True, False]


@pytest.mark.parametrize("far", [1e6, 1e15])
def test_a_wild_held_out_y_moves_no_prediction_of_its_group(far):
    random = np.random.default_rng(0)
    x, y, folds = random.random(ROWS), random.normal(size=ROWS), Folds(rows % 4, 4)
    variables, recipe = (
        (Variable("x"), Variable("kind", "category", ("p",))),
        Recipe(Polynomial(2), grouping="separate"),
    )
    samples = (Sample(variables, np.array([x, 0 * x]).T, each) for each in (y, np.where(rows == 0, far, y)))
    before, after = (evaluate(recipe, each, folds, accelerators=[Replicas]).held_out_residuals(1) for each in samples)
    np.testing.assert_allclose(after[4::4], before[4::4], rtol=1e-12)
