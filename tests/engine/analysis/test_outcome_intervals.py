"""Standard errors and intervals for a yes or no, a share and a count: against statsmodels, and by simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from scipy.special import expit

from engine.analysis.inference.model import FittedModel
from engine.analysis.inference.prediction import predict_outcome
from engine.analysis.inference.summary import summary_of
from engine.data.dependence import Dependence
from engine.data.sample import Sample
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.validation.evaluate import evaluate
from tests.engine.validation.agreement import folds_of

SLOPE = 0.8


def draw(law, rows, random):
    """Rows, and the name of their loss."""
    x = random.normal(0, 1, rows)
    if law in ("logistic", "binomial", "beta-binomial"):
        totals = np.ones(rows, int) if law == "logistic" else random.integers(5, 60, rows)
        chance = expit(SLOPE * x - 0.3)
        chance = random.beta(9 * chance, 9 * (1 - chance)) if law == "beta-binomial" else chance
        y, weights = random.binomial(totals, chance) / totals, None if law == "logistic" else 1.0 * totals
        return replace(Sample.of_pairs(x, y), weights=weights), "binomial"
    exposures = random.lognormal(0, 0.7, rows) if "exposures" in law else None
    mean = np.exp(1.2 + SLOPE * x) * (1 if exposures is None else exposures)
    if "negative" in law or "mild" in law:
        mean = random.gamma(shape := 20 if "mild" in law else 2, mean / shape)
    elif "quasi" in law:
        mean = random.gamma(mean / 3, 3)
    y = random.poisson(mean) / (1 if exposures is None else exposures)
    return replace(Sample.of_pairs(x, y), weights=exposures), "poisson"


def line_of(sample, loss, **settings):
    evaluation = evaluate(Recipe(Polynomial(1), loss=loss), sample, folds_of("holdout", len(sample)))
    return replace(FittedModel.of(evaluation, 1, "y"), **settings)


def their_line(sample, loss):
    """On the counts themselves, as statsmodels takes them."""
    columns, counts = sm.add_constant(sample.x), sample.weighed(sample.y).round()
    if loss == "poisson":
        return sm.GLM(counts, columns, sm.families.Poisson(), exposure=sample.weights)
    return sm.GLM(np.column_stack([counts, sample.row_weights - counts]), columns, sm.families.Binomial())


@pytest.mark.parametrize("law", ["logistic", "binomial", "poisson", "exposures"])
def test_the_summary_is_that_of_statsmodels(law):
    sample, loss = draw(law, 150, np.random.default_rng(0))
    ours, theirs = summary_of(line_of(sample, loss)), their_line(sample, loss).fit(tol=1e-13)
    np.testing.assert_allclose(ours.coefficients, theirs.params, rtol=1e-7)
    np.testing.assert_allclose(ours.standard_errors, theirs.bse, rtol=1e-6)
    np.testing.assert_allclose(np.column_stack([ours.low, ours.high]), theirs.conf_int(), rtol=1e-5)
    np.testing.assert_allclose(ours.p_values, theirs.pvalues, rtol=1e-4, atol=1e-12)
    assert (ours.log_likelihood, ours.aic, ours.bic) == pytest.approx((theirs.llf, theirs.aic, theirs.bic_llf))


def test_even_extra_scatter_gives_quasi_poisson_errors():
    sample, loss = draw("quasi", 150, np.random.default_rng(1))
    model, theirs = line_of(sample, loss, errors="auto"), their_line(sample, loss).fit(scale="X2", tol=1e-13)
    assert model.error_kind == "overdispersed"
    np.testing.assert_allclose(summary_of(model).standard_errors, theirs.bse, rtol=1e-6)


@pytest.mark.parametrize("law", ["logistic", "exposures"])
def test_clustered_errors_are_near_those_of_statsmodels(law):
    """CR2 and its CR1 differ by a share of about one over the number of clusters."""
    sample, loss = draw(law, 300, np.random.default_rng(0))
    clusters = np.arange(900) // 3
    sample = sample.take(clusters)
    model = line_of(sample, loss, errors="clustered", dependence=Dependence(clusters, "site", True))
    theirs = their_line(sample, loss).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    np.testing.assert_allclose(summary_of(model).standard_errors, theirs.bse, rtol=0.05)
    assert theirs.bse[1] > 1.4 * summary_of(line_of(sample, loss)).standard_errors[1]


@pytest.mark.parametrize("law", ["logistic", "poisson", "negative binomial", "beta-binomial"])
def test_intervals_cover(law):
    """Those for a new count must hold where counts are largest too."""
    random, held, inside = np.random.default_rng(0), [], []
    for _ in range(150):
        model = line_of(*draw(law, 80, random), errors="auto")
        held.append(model.terms[1].low < SLOPE < model.terms[1].high)
        if law != "logistic":
            new = draw(law, 20, random)[0]
            found, counts = predict_outcome(model, new.x, new.row_weights), new.weighed(new.y).round()
            inside.append(((found.low <= counts) & (counts <= found.high))[found.values.argsort()])
    assert 0.9 <= np.mean(held) < 0.995
    if inside:
        assert 0.94 < np.mean(inside) < 0.99
        assert np.mean(inside, axis=0)[-4:].mean() > 0.92
