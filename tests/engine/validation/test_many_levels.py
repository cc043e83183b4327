"""The shortcut for a category with many levels, against the plain loop."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.inference.covariance import Covariance, covariance_of
from engine.data.dependence import Dependence
from engine.data.sample import Sample, Variable
from engine.linalg.absorbed import AbsorbedSolution
from engine.models.features import Features
from engine.models.fourier import Fourier
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.splines import Spline
from engine.validation.fast import many_levels
from tests.engine.validation.agreement import assert_equals_the_plain_loop, folds_of

ROWS, LEVELS = 400, 30


def table(**changes):
    """Some shops have a single row, so folds meet levels that they have not seen."""
    random = np.random.default_rng(0)
    shop = np.minimum(random.geometric(0.15, ROWS), LEVELS) - 1.0
    columns = {
        "a": random.uniform(1, 4, ROWS),
        "shop": shop,
        "b": random.normal(size=ROWS),
        "kind": np.arange(ROWS) % 3,
    }
    y = 40 + np.sin(columns["a"]) + np.cos(shop) + random.normal(0, 0.3, ROWS)
    columns |= {name: change(columns) for name, change in changes.items()}
    levels = tuple(map(str, range(LEVELS)))
    variables = tuple(Variable(name, "category", levels) if len(name) > 1 else Variable(name) for name in columns)
    return Sample(variables, np.array(list(columns.values())).T, y)


TABLES = {
    "rare levels": table(),
    "weights": replace(table(), weights=np.random.default_rng(1).lognormal(5, 1, ROWS)),
    "gaps": table(
        b=lambda c: np.where(c["b"] > 1, np.nan, c["b"]), shop=lambda c: np.where(c["a"] < 1.2, np.nan, c["shop"])
    ),
    "a rare first level": table(shop=lambda c: LEVELS - 1 - c["shop"]),
    "a repeated number": table(b=lambda c: 2 * c["a"]),
    "a number that each level fixes": table(b=lambda c: np.sqrt(c["shop"])),
    "a coarser category": table(kind=lambda c: c["shop"] % 3),
    "a fixed number before the levels": table(a=lambda c: np.sqrt(c["shop"]), kind=lambda c: c["shop"] // 12),
    "a sum that each level fixes": table(b=lambda c: c["shop"] % 5 - c["a"]),
}
FAMILIES = [Polynomial(1), Polynomial(3), Polynomial(2, interactions=True), Features("a, b^2"), Fourier(2), Spline(2)]


@pytest.fixture(autouse=True)
def few_levels_are_many(monkeypatch):
    monkeypatch.setattr(many_levels, "MANY_LEVELS", 10)


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
@pytest.mark.parametrize("name", TABLES)
def test_it_equals_the_plain_loop_on_a_table_with(name, family):
    fast, plain = assert_equals_the_plain_loop(Recipe(family, fill_gaps=True), TABLES[name], folds_of("kfold", ROWS))
    assert isinstance(fast._refits, many_levels.ManyLevels)
    for complexity in np.flatnonzero(np.isfinite(plain.sweep.cv_mse)):
        ours, theirs = (each.fit(complexity).linear.estimate for each in (fast, plain))
        np.testing.assert_allclose(ours.coefficients, theirs.coefficients, rtol=1e-6, atol=1e-8)
        assert (ours.left_out, ours.parameters) == (theirs.left_out, theirs.parameters)


@pytest.mark.parametrize("name", TABLES)
def test_a_line_absorbs_the_levels(name):
    fast, _ = assert_equals_the_plain_loop(Recipe(Polynomial(1), "log", True), TABLES[name], folds_of("time", ROWS))
    assert all(isinstance(fits.path.solution, AbsorbedSolution) for fits in fast._refits.kept.values())


@pytest.mark.parametrize("family", [Polynomial(2), Spline(2)], ids=repr)
@pytest.mark.parametrize("name", ["rare levels", "weights", "a coarser category"])
def test_a_robust_fit_equals_the_plain_loop(name, family):
    fast, _ = assert_equals_the_plain_loop(Recipe(family, loss="huber"), TABLES[name], folds_of("kfold", ROWS))
    assert isinstance(fast._refits, many_levels.ManyLevels)


@pytest.mark.parametrize("errors", ["classical", "unequal", "clustered", "serial"])
@pytest.mark.parametrize("name", ["weights", "a coarser category", "a fixed number before the levels"])
def test_absorbing_leaves_every_variance_as_it_was_even_for_rows_unlike_the_fitted_ones(name, errors):
    sample, recipe = TABLES[name], Recipe(Polynomial(1))
    fitting, new = sample.take(sample.x[:, 1] != 3), TABLES["rare levels"].x
    dependence = Dependence(clusters=np.arange(len(fitting)) % 20)

    def variances(fits):
        fit = fits.predictor(1).linear
        classical = Covariance("classical", 1.0, len(fitting) - fit.parameters)
        found = covariance_of(classical, fit, fitting, recipe.objective, errors, dependence)
        return [*fit.leverage(new), *(row.standard_error for row in fit.tidy(fitting, found))]

    absorbed = many_levels.fit_by_level(recipe, fitting)
    assert isinstance(absorbed.path.solution, AbsorbedSolution)
    np.testing.assert_allclose(variances(absorbed), variances(recipe.fit(fitting)), rtol=1e-6)


@pytest.mark.parametrize("loss", ["binomial", "poisson"])
@pytest.mark.parametrize("name", ["rare levels", "weights", "gaps", "a repeated number", "a coarser category", "even"])
def test_a_yes_or_no_and_a_count_equal_the_plain_loop(name, loss):
    """Rare levels part yes from no, and even ones do not."""
    sample = TABLES.get(name) or table(shop=lambda _: np.arange(ROWS) % 11)
    random, eta = np.random.default_rng(2), (sample.y - 40) / 3
    y = random.poisson(np.exp(eta)) if loss == "poisson" else random.logistic(size=ROWS) < eta
    recipe = Recipe(Polynomial(2), fill_gaps=True, loss=loss)
    fast, _ = assert_equals_the_plain_loop(recipe, replace(sample, y=y.astype(float)), folds_of("kfold", ROWS))
    assert isinstance(fast._refits, many_levels.ManyLevels)


@pytest.mark.parametrize("family", FAMILIES[:5], ids=repr)
@pytest.mark.parametrize("intercept", [True, False])
def test_looking_levels_up_equals_building_their_columns_even_for_unseen_ones(family, intercept):
    sample = TABLES["rare levels"]
    design = replace(family, intercept=intercept).design(sample.take(np.arange(100)))
    for size in filter(None, design.sizes):
        for shape in ((size,), (size, 3)):
            coefficients = np.random.default_rng(size).normal(size=shape)
            looked_up = np.concatenate(list(design.by_level.times(sample.x, coefficients)))
            np.testing.assert_allclose(looked_up, design.matrix(sample.x, size) @ coefficients, atol=1e-9)
