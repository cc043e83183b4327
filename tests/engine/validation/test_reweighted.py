"""IRLS for all folds side by side, against the plain loop and statsmodels."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.study import study_of
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.ridge import Ridge
from engine.models.splines import Spline
from engine.validation.evaluate import evaluate
from engine.validation.fast import reweighted
from tests.engine.projects import MODELS, mixed
from tests.engine.validation.agreement import assert_equals_the_plain_loop, folds_of


def wild(rows, inputs=("a", "b", "c", "kind"), weighted=False):
    """With heavy tails in y."""
    sample, random = study_of(mixed(rows, inputs=inputs)).sample, np.random.default_rng(0)
    weights = random.lognormal(4, 1, len(sample)) if weighted else None
    return replace(sample, y=np.abs(20 + sample.y + random.standard_t(2, len(sample))), weights=weights)


def check(recipe, sample, split="kfold"):
    fast, _ = assert_equals_the_plain_loop(replace(recipe, loss="huber"), sample, folds_of(split, len(sample)), 1e-6)
    assert isinstance(fast._refits, reweighted.Reweighted)
    return fast


@pytest.mark.parametrize("name", MODELS)
def test_every_fixed_basis_with_weights(name):
    check(MODELS[name], wild(130, weighted=True), "holdout" if "ridge" in name else "kfold")


@pytest.mark.parametrize("split", ["holdout", "time", "loo"])
@pytest.mark.parametrize("scale", [None, "log"])
def test_other_splits_and_scales(split, scale):
    check(Recipe(Polynomial(2), scale), wild(30, ("a",)), split)


def test_ridge_for_each_group():
    check(Recipe(Ridge(2), by="kind", grouping="separate"), wild(90, ("a", "kind"), weighted=True), "holdout")


@pytest.mark.parametrize("family", [Polynomial(2), Spline(1)], ids=repr)
@pytest.mark.parametrize("form", ["common", "shifted", "separate"])
def test_by_group(form, family):
    check(Recipe(family, by="kind", grouping=form), wild(200, ("a", "kind"), weighted=True), "holdout")


@pytest.mark.parametrize("form", [None, "shifted", "separate"])
@pytest.mark.parametrize("rows", [1, 4])
def test_a_level_that_some_fold_has_too_little_of(form, rows):
    sample = wild(150, ("a", "kind"))
    kinds = np.where(np.arange(len(sample)) < rows, 2, np.arange(len(sample)) % 2)
    sample = replace(sample, x=np.column_stack([sample.x[:, 0], kinds]))
    check(Recipe(Polynomial(1), by=form and "kind", grouping=form), sample)


def test_gaps():
    sample = wild(130)
    sample.x[::7, 1] = sample.x[3, 3] = np.nan
    check(Recipe(Polynomial(2), fill_gaps=True), replace(sample))


@pytest.mark.parametrize("form", [None, "separate"])
def test_warm_starts_reach_the_same_fits(form, monkeypatch):
    monkeypatch.setattr(reweighted, "CACHED_CELLS", 100)
    monkeypatch.setattr(reweighted, "_WARM_ROWS", 1)
    check(Recipe(Polynomial(2), by=form and "kind", grouping=form), wild(400, ("a", "kind")))


def test_a_usual_sweep_fits_no_candidate_by_itself(monkeypatch):
    monkeypatch.delattr(Polynomial, "design")
    sample = wild(100, ("a",))
    sweep = evaluate(Recipe(loss="huber"), sample, folds_of("kfold", len(sample))).sweep
    assert np.isfinite(sweep.cv_mse).all()


@pytest.mark.parametrize(
    ("recipe", "inputs", "split", "weighted"),
    [
        (Recipe(Polynomial(4)), ("a",), "kfold", False),
        (Recipe(Polynomial(2)), ("a", "b", "kind"), "kfold", True),
        (Recipe(Polynomial(2), "log"), ("a",), "holdout", False),
    ],
)
def test_on_many_rows_only_those_near_the_bend_or_the_median_are_read_again(
    recipe, inputs, split, weighted, monkeypatch
):
    monkeypatch.delattr(reweighted, "irls")
    check(recipe, wild(1501, inputs, weighted), split)


def test_folds_that_differ_widen_the_bands(monkeypatch):
    monkeypatch.delattr(reweighted, "irls")
    sample = wild(1500, ("a",))
    stretch = np.where(folds_of("kfold", len(sample)).labels == 0, 1.6, 1)
    check(Recipe(Polynomial(1)), replace(sample, y=(sample.y - np.median(sample.y)) * stretch))


@pytest.mark.parametrize("share", [0.4, 0.7])
def test_rows_with_no_one_scale_are_left_to_irls(share):
    sample = wild(600, ("a",))
    check(Recipe(Polynomial(1)), replace(sample, y=np.where(np.arange(len(sample)) < share * len(sample), 0, sample.y)))
