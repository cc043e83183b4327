"""IRLS for all folds side by side, against the plain loop and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace

from engine.analysis.study import study_of
from engine.data.sample import Sample
from engine.models.losses import registry
from engine.models.losses.loss import Loss
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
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


class Logit(Loss):
    tag, reweights, stacks = "logit", True, True

    def working(self, sample, fitted):
        chance = 1 / (1 + np.exp(-fitted))
        variance = chance * (1 - chance)
        return fitted + (sample.y - chance) / variance, sample.weighed(variance)


class LogLink(Loss):
    tag, reweights, stacks = "log link", True, True

    def working(self, sample, fitted):
        return fitted + sample.y * np.exp(-fitted) - 1, sample.weighed(np.exp(fitted))


@pytest.mark.parametrize(("loss", "family"), [(Logit(), sm.families.Binomial()), (LogLink(), sm.families.Poisson())])
def test_a_loss_with_a_link_gives_the_generalised_linear_model(loss, family, monkeypatch):
    monkeypatch.setattr(registry, "LOSSES", [*registry.LOSSES, loss])
    random, folds = np.random.default_rng(0), folds_of("kfold", 301)
    x = random.uniform(-1, 1, 301)
    y = random.poisson(np.exp(x)).clip(max=1 if isinstance(loss, Logit) else None).astype(float)
    evaluation = evaluate(Recipe(Polynomial(3), loss=loss.tag), Sample.of_pairs(x, y), folds)
    assert isinstance(evaluation._refits, reweighted.Reweighted)
    for degree, fold in ((1, 0), (3, 2)):
        powers, fitting = np.vander(x, degree + 1), folds.fitting(fold)
        expected = powers @ sm.GLM(y[fitting], powers[fitting], family).fit(tol=1e-12).params
        np.testing.assert_allclose(evaluation.fit(degree, fold).predictor.predict(x[:, None]), expected, atol=1e-7)
