"""The shortcut for many inputs, against the plain loop, on the things that real wide tables hold."""

import gc

import numpy as np
import pytest
from msgspec.structs import replace

from engine.data.sample import Sample, Variable
from engine.models import linear
from engine.models.fourier import Fourier
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.ridge import Ridge
from engine.models.splines import Spline
from engine.validation.evaluate import evaluate
from engine.validation.fast.line_columns import FoldColumns
from engine.validation.fast.wide import WideTable
from engine.validation.folds import NEVER_HELD_OUT, Folds

ROWS = 400
FOLDS = Folds(np.arange(ROWS) % 4, 4)  # row r is held out by fold r % 4
FAMILIES = [Polynomial(1), Ridge(1), Fourier(3), Fourier(2, trend_degree=0, period=1.5), Spline(3), Spline(6)]
every_family = pytest.mark.parametrize("family", FAMILIES, ids=repr)


def table():
    """Inputs 0 to 5 are categories with rare levels, and 6 to 17 are numbers. The curve runs along 6."""
    random = np.random.default_rng(0)
    codes = np.minimum(random.geometric(0.5, (6, ROWS)), 9) - 1
    numbers = np.vstack([random.uniform(0, 3, ROWS).round(1), random.lognormal(0, 0.7, (11, ROWS))])
    y = 30 + np.sin(2 * numbers[0]) + numbers[1] + random.normal(size=9)[codes].sum(axis=0) + random.normal(size=ROWS)
    variables = [Variable(f"c{at}", "category", tuple("abcdefghijk")) for at in range(6)]
    return Sample((*variables, *(Variable(f"n{at}") for at in range(12))), np.vstack([codes, numbers]).T, y)


def changed(*edits):
    sample = table()
    for rows, index, value in edits:
        sample.x[rows, index] = value(sample.x) if callable(value) else value
    return sample


ALL = slice(None)
SERVED = {
    "rare levels": table(),
    "a first level that one fold lacks": changed((ALL, 0, lambda x: x[:, 0] + 1), (5, 0, 0)),
    "levels that go together but in one row": changed(([1, 2, 3], 0, 9), ([1, 2], 1, 9)),
    "a repeated category": changed((ALL, 2, lambda x: x[:, 1])),
    "a total": changed((ALL, 9, lambda x: x[:, 7] + x[:, 8])),
    "a total that one row breaks": changed((ALL, 9, lambda x: x[:, 7] + x[:, 8]), (3, 9, 1)),
    "constants": changed((ALL, 8, 2.5), (ALL, 3, 4)),
    "a number that only one fold varies": changed((ALL, 8, 0), ([2, 6], 8, 7)),
    "a lone end of the curve": changed((0, 6, 3.4)),
    "gaps": changed((slice(0, 90, 3), 6, np.nan), (slice(0, 50), 8, np.nan), (slice(3, 30), 1, np.nan)),
    "gaps in one fold": changed(([1, 5], 7, np.nan), (2, 0, np.nan), (3, 6, np.nan)),
    "gaps that go together": changed((slice(0, 20), 7, np.nan), (slice(0, 21), 8, np.nan)),
    "timestamps": changed((ALL, 8, lambda x: 1.7e9 + 1e4 * x[:, 8])),
}
REFITTED = {
    "a far outlier": changed((1, 8, 1e9)),
    "a near repeat": changed((ALL, 9, lambda x: x[:, 8] + 1e-6 * x[:, 9])),
    "an exact fit": replace(table(), y=3 + 2 * table().x[:, 7]),
    "a constant y": replace(table(), y=np.full(ROWS, 2.0)),
}


def refitted_folds(recipe, sample, folds, monkeypatch):
    """Checks that the two ways agree. Returns how many folds the shortcut gave up."""
    assert WideTable.accepts(recipe, sample, folds)
    given_up, fitted = [], WideTable._fitted
    monkeypatch.setattr(WideTable, "_fitted", lambda self, fold: fitted(self, fold) or given_up.append(fold))
    fast, plain = (evaluate(recipe, sample, folds, accelerators=chosen) for chosen in ([WideTable], []))
    assert fast.sweep.unavailable == plain.sweep.unavailable
    for name in ("train_mse", "cv_mse", "cv_se"):
        np.testing.assert_allclose(getattr(fast.sweep, name), getattr(plain.sweep, name), rtol=1e-7, atol=1e-18)
    last = np.flatnonzero(np.isfinite(plain.sweep.cv_mse))[-1]
    for fold in (None, *range(folds.count)):
        ours, theirs = (each.fit(last, fold).predict(sample.x) for each in (fast, plain))
        np.testing.assert_allclose(ours, theirs, rtol=1e-7)
    ours, theirs = (each.fit(last).linear for each in (fast, plain))
    np.testing.assert_allclose(ours.parameters, theirs.parameters, rtol=1e-7)
    np.testing.assert_allclose(ours.estimate.coefficients, theirs.estimate.coefficients, rtol=1e-6, atol=1e-8)
    assert ours.estimate.left_out == theirs.estimate.left_out
    np.testing.assert_allclose(*(fit.leverage(plain.prepared.x) for fit in (ours, theirs)), rtol=1e-6)
    return sum(fold is not None for fold in given_up)


@every_family
@pytest.mark.parametrize("trouble", SERVED)
def test_it_serves_every_fold_of_a_table_with(trouble, family, monkeypatch):
    assert refitted_folds(Recipe(family, fill_gaps=True), SERVED[trouble], FOLDS, monkeypatch) == 0


@every_family
@pytest.mark.parametrize("trouble", ["a first level that one fold lacks", "a total that one row breaks", "gaps"])
def test_it_serves_weighted_rows(trouble, family, monkeypatch):
    sample = replace(SERVED[trouble], weights=np.random.default_rng(1).lognormal(9, 1, ROWS))
    assert refitted_folds(Recipe(family, fill_gaps=True), sample, FOLDS, monkeypatch) == 0


@every_family
@pytest.mark.parametrize("trouble", REFITTED)
def test_it_refits_the_folds_of_a_table_with(trouble, family, monkeypatch):
    assert refitted_folds(Recipe(family), REFITTED[trouble], FOLDS, monkeypatch)


@every_family
@pytest.mark.parametrize("scale", ["log", "sqrt"])
@pytest.mark.parametrize("split", ["forward", "hold-out"])
def test_other_splits_and_scales(split, scale, family, monkeypatch):
    labels = np.maximum(np.arange(ROWS) // 80 - 2, NEVER_HELD_OUT)
    folds = Folds(labels, 3, forward=True) if split == "forward" else Folds(labels.clip(max=0), 1)
    assert refitted_folds(Recipe(family, scale, fill_gaps=True), SERVED["gaps"], folds, monkeypatch) == 0


def test_a_spline_and_a_rare_level_that_single_out_one_row(monkeypatch):
    sample = changed((0, 6, 12), (0, 0, 10))
    assert refitted_folds(Recipe(Spline(4)), sample, FOLDS, monkeypatch) == 0


@pytest.mark.parametrize("family", [Fourier(3), Spline(4)], ids=repr)
@pytest.mark.parametrize("along", [lambda x: x[:, 6].round(), lambda x: x[:, 7] + x[:, 8]], ids=["few", "a total"])
def test_a_curve_that_the_rows_cannot_tell_apart_is_refitted(family, along, monkeypatch):
    assert refitted_folds(Recipe(family), changed((ALL, 6, along)), FOLDS, monkeypatch) == FOLDS.count


@every_family
def test_a_wild_held_out_y_moves_no_prediction(family):
    sample = table()
    wild = replace(sample, y=np.where(FOLDS.held_out(0), 1e12, sample.y))
    before, after = (evaluate(Recipe(family), each, FOLDS).fit(1, 0).predict(sample.x) for each in (sample, wild))
    np.testing.assert_array_equal(before, after)


@pytest.mark.parametrize("accelerators", [[WideTable], []])
def test_ridge_gives_no_weight_to_a_number_that_its_rows_hold_constant(accelerators):
    samples = (changed((ALL, 8, 0), (2, 8, far)) for far in (1, 1e30))
    usual, wild = (evaluate(Recipe(Ridge(1)), each, FOLDS, accelerators=accelerators).sweep for each in samples)
    np.testing.assert_allclose(wild.cv_mse, usual.cv_mse, rtol=1e-7)


@every_family
@pytest.mark.parametrize("trouble", ["a total", "a repeated category", "constants", "gaps"])
def test_the_fit_that_is_shown_needs_no_pass_of_its_own(trouble, family, monkeypatch):
    monkeypatch.delattr(linear, "r_factor_of")
    assert evaluate(Recipe(family, fill_gaps=True), SERVED[trouble], FOLDS).fit(1).linear


def test_waves_that_one_fold_can_hardly_tell_apart_are_solved_in_their_own_terms():
    sample, recipe = changed((0, 6, 22)), Recipe(Fourier(5))
    fast, plain = (evaluate(recipe, sample, FOLDS, accelerators=chosen) for chosen in ([WideTable], []))
    assert fast.sweep.unavailable == plain.sweep.unavailable
    assert any(fast.fit(1, fold).linear for fold in range(FOLDS.count))
    np.testing.assert_allclose(fast.sweep.cv_mse, plain.sweep.cv_mse, rtol=1e-5)


@every_family
def test_an_evaluation_does_not_keep_the_shared_columns(family):
    evaluation = evaluate(Recipe(family), table(), FOLDS)
    gc.collect()
    assert evaluation.fit(1) and not [each for each in gc.get_objects() if type(each) is FoldColumns]
