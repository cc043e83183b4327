"""Logistic and Poisson fits of all folds side by side, against the plain loop."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.data.sample import Variable
from engine.linalg.absorbed_glm import fit_absorbed
from engine.models.fourier import Fourier
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.splines import Spline
from engine.validation.fast import reweighted
from tests.engine.outcomes import KINDS, drawn
from tests.engine.validation.agreement import assert_equals_the_plain_loop, folds_of


def check(recipe, sample, split="kfold"):
    fast, _ = assert_equals_the_plain_loop(recipe, sample, folds_of(split, len(sample)), 2e-6)
    assert isinstance(fast._refits, reweighted.Reweighted)
    return fast


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("family", [Polynomial(3), Spline(2), Fourier(1), Polynomial(2, intercept=False)], ids=repr)
def test_every_kind_of_outcome(kind, family):
    sample, loss = drawn(kind, 150)
    check(Recipe(family, loss=loss), sample)


@pytest.mark.parametrize("split", ["holdout", "time", "loo"])
def test_other_splits(split):
    sample, loss = drawn("exposures", 30)
    check(Recipe(Polynomial(1), loss=loss), sample, split)


@pytest.mark.parametrize("kind", ["yes-no", "exposures"])
@pytest.mark.parametrize("form", [None, "common", "shifted", "separate"])
@pytest.mark.parametrize("rows", [1, 40])
def test_a_level_with_no_events(kind, form, rows):
    sample, loss = drawn(kind, 160)
    levels = np.where(np.arange(len(sample)) < rows, 2, np.arange(len(sample)) % 2)
    sample = replace(sample, x=np.column_stack([sample.x[:, 0], levels]), y=sample.y * (levels < 2))
    fast = check(Recipe(Polynomial(1), loss=loss, by=form and "kind", grouping=form), sample)
    assert fast.predict_all(sample.x).min() > 1e-5


@pytest.mark.parametrize("overlap", [0, 1])
def test_folds_that_are_separated(overlap):
    sample, loss = drawn("yes-no", 60)
    y = 1.0 * (sample.x[:, 0] > 0)
    y[sample.x[:, 0].argsort()[20 : 20 + overlap]] = 1
    check(Recipe(Polynomial(3), loss=loss), replace(sample, y=y))


@pytest.mark.parametrize("form", [None, "separate"])
def test_warm_starts_reach_the_same_fits(form, monkeypatch):
    monkeypatch.setattr(reweighted, "CACHED_CELLS", 100)
    monkeypatch.setattr(reweighted, "_WARM_ROWS", 1)
    monkeypatch.setattr("engine.linalg.glm._CELLS_AT_ONCE", 1)
    sample, loss = drawn("yes-no", 300)
    check(Recipe(Polynomial(2), loss=loss, by=form and "kind", grouping=form), sample)


@pytest.mark.parametrize("kind", ["yes-no", "shares", "exposures"])
@pytest.mark.parametrize(("inputs", "form"), [([0, 1], None), ([0, 1], "shifted"), ([1], None)])
def test_many_levels_are_absorbed(kind, inputs, form, monkeypatch):
    """Of single yes-no rows, some levels have no yes, and some are missing from a fold."""
    sample, loss = drawn(kind, 300)
    levels = np.minimum(np.random.default_rng(0).geometric(0.3 if kind == "shares" else 0.1, 300), 45) - 1
    variables = Variable("a"), Variable("kind", "category", tuple(map(str, range(45))))
    x = np.column_stack([sample.x[:, 0], levels])
    sample, found = replace(sample, variables=tuple(variables[at] for at in inputs), x=x[:, inputs]), []
    monkeypatch.setattr(reweighted, "fit_absorbed", lambda *given: found.append(fit_absorbed(*given)) or found[-1])
    check(Recipe(Polynomial(len(inputs)), loss=loss, by=form and "kind", grouping=form), sample, "holdout")
    assert sum(own is not None for own in found) >= 2
