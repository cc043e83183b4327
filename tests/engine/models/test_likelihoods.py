"""Each way of fitting a yes or no, a share or a count, against a peer or a direct maximisation."""

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import expit, xlogy

from engine.data.sample import Sample
from engine.models.additive.family import Additive
from engine.models.additive.growth import choosing_rows
from engine.models.blend import Blend
from engine.models.curves.family import Curve
from engine.models.features import Features
from engine.models.lasso import Lasso
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.registry import FAMILIES
from engine.models.ridge import Ridge
from tests.engine.outcomes import KINDS, drawn, true_eta

LAWS = {"binomial": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def line_columns(x):
    return np.column_stack([np.ones(len(x)), x[:, 0], x[:, 1] == 1, x[:, 1] == 2])


def likelihood(loss, sample, mean):
    rest = xlogy(1 - sample.y, 1 - mean) if loss == "binomial" else -mean
    return sample.row_weights @ (xlogy(sample.y, mean) + rest)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", [None, "shifted"])
def test_a_line_is_the_generalised_linear_model(kind, form):
    sample, loss = drawn(kind, 200)
    fit = Recipe(Polynomial(1), loss=loss, by=form and "kind", grouping=form).fit(sample).predictor(1)
    theirs = sm.GLM(sample.y, line_columns(sample.x), LAWS[loss], var_weights=sample.weights).fit(tol=1e-12, maxiter=30)
    np.testing.assert_allclose(fit.predict(sample.x), theirs.fittedvalues, rtol=1e-7)


@pytest.mark.parametrize(("kind", "parted"), [("yes-no", "all"), ("shares", "a level"), ("exposures", "a level")])
def test_separated_rows_get_firths_estimate(kind, parted):
    sample, loss = drawn(kind, 60)
    sample = replace(sample, y=1.0 * (sample.x[:, 0] > 0) if parted == "all" else sample.y * (sample.x[:, 1] < 2))
    columns, law = line_columns(sample.x), LAWS[loss]

    def penalised(coefficients):
        mean = law.link.inverse(columns @ coefficients)
        information = (columns.T * sample.weighed(law.variance(mean))) @ columns
        return -likelihood(loss, sample, mean) - np.linalg.slogdet(information)[1] / 2

    expected = columns @ minimize(penalised, np.zeros(4), jac="3-point", tol=1e-9).x
    fit = Recipe(Polynomial(1), loss=loss).fit(sample).predictor(1)
    np.testing.assert_allclose(fit.predictor.predict(sample.x), expected, atol=1e-3)


def test_small_counts_beside_huge_ones_are_not_taken_for_separation():
    sample, loss = drawn("counts", 90, eta=lambda x: 21.0 * (x[:, 1] == 1))
    fit = Recipe(Polynomial(0), loss=loss, by="kind", grouping="shifted").fit(sample).predictor(0)
    small = sample.x[:, 1] == 0
    np.testing.assert_allclose(fit.predict(sample.x[small]), sample.y[small].mean(), rtol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_ridge_and_the_lasso_maximise_their_penalised_likelihoods(kind):
    sample, loss = drawn(kind, 120)
    shares, centre = sample.row_weights / sample.total_weight, sample.mean(sample.y)
    for family in (Ridge(3), Lasso(3)):
        path = Recipe(family, loss=loss).fit(sample).path
        columns = path.design.matrix(sample.x)
        for at, penalty in enumerate(family.penalties):
            found = path.predictor(at).estimate.coefficients
            scores = (shares * (sample.y - LAWS[loss].link.inverse(columns @ found))) @ columns
            spread = np.sqrt(shares @ (sample.y - centre) ** 2)
            if isinstance(family, Ridge):
                pulls = penalty * LAWS[loss].variance(np.array(centre)) * found * (np.arange(len(found)) > 0) / 120
            else:
                most = penalty * spread * np.sqrt(shares @ (columns - shares @ columns) ** 2)
                pulls = np.where(found, most * np.sign(found), scores.clip(-most, most))
            np.testing.assert_allclose(scores, pulls, atol=1e-6 * spread)


LINKED = [own for own in FAMILIES if own.takes_a_link and "loss" not in own.refuses and own is not Features]


@pytest.mark.parametrize("family", LINKED, ids=lambda own: own.tag())
@pytest.mark.parametrize("kind", ["yes-no", "exposures"])
def test_every_family_nears_the_truth_and_survives_separation(family, kind):
    (sample, loss), (new, _) = drawn(kind, 300), drawn(kind, 3_000, seed=1)
    recipe = Recipe(family().up_to(3), loss=loss)
    truth, flat = (likelihood(loss, new, mean) for mean in (LAWS[loss].link.inverse(true_eta(new.x)), new.mean(new.y)))
    best = max(likelihood(loss, new, mean) for mean in recipe.fit(sample).predict_all(new.x) if mean[0] == mean[0])
    assert best - flat > 0.8 * (truth - flat)
    parted = recipe.fit(replace(sample, y=1.0 * (sample.x[:, 0] > 0))).predict_all(new.x)
    assert np.abs(parted - (new.x[:, 0] > 0)).mean(axis=1)[np.isfinite(parted).all(axis=1)].min() < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_a_named_curve_maximises_the_likelihood(seed):
    random = np.random.default_rng(seed)
    times, doses, totals = np.arange(40.0), np.repeat(2.0 ** np.arange(-4, 6), 2), np.full(20, 30.0)
    cases = {
        "exponential": (times, None, "poisson", lambda x, p: p[0] * np.exp(-p[1] * x) + p[2], [50, 0.2, 1]),
        "dose-response": (
            doses,
            totals,
            "binomial",
            lambda x, p: p[0] + (p[1] - p[0]) * expit(p[3] * (np.log(x) - p[2])),
            [0.05, 0.9, 0.3, 1.5],
        ),
    }
    for name, (x, weights, loss, curve, truth) in cases.items():
        mean = curve(x, truth)
        y = 1.0 * random.poisson(mean) if weights is None else random.binomial(30, mean) / 30
        sample = replace(Sample.of_pairs(x, y), weights=weights)

        def cost(p, curve=curve, sample=sample, loss=loss):
            return np.nan_to_num(-likelihood(loss, sample, curve(sample.x[:, 0], p)), nan=1e9)

        best = minimize(cost, truth, method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-9, "maxfev": 5_000})
        ours = Recipe(Curve(name), loss=loss).fit(sample).predictor(0).predict(sample.x)
        assert -likelihood(loss, sample, ours) == pytest.approx(best.fun, abs=1e-5)


AWKWARD = {
    "no events": lambda rows: replace(rows, y=0 * rows.y),
    "only events": lambda rows: replace(rows, y=0 * rows.y + 1),
    "one event": lambda rows: replace(rows, y=np.eye(1, len(rows))[0]),
    "two rows": lambda rows: rows.take(np.arange(2)),
    "no input varies": lambda rows: replace(rows, x=0 * rows.x),
    "wild weights": lambda rows: replace(rows, weights=np.geomspace(1e-4, 1e6, len(rows))),
    "one huge count": lambda rows: replace(rows, y=rows.y + 1e7 * np.eye(1, len(rows))[0] * (rows.y.max() > 1)),
}


@pytest.mark.usefixtures("few_trees")
@pytest.mark.parametrize("kind", ["yes-no", "counts"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_rows_give_finite_means(case, kind):
    sample, loss = drawn(kind, 30)
    sample = AWKWARD[case](sample)
    for family in (Polynomial(2), Ridge(2), Lasso(), Blend()):
        fits = Recipe(family, loss=loss).fit(sample)
        for at in (at for at, reason in enumerate(fits.reasons) if not reason):
            fit = fits.predictor(at)
            assert np.isfinite(fit.predictor.predict(sample.x)).all(), (family, at)
            assert fit.predict(sample.x).max() < 10 * sample.y.max() + 1, (family, at)
            assert not fit.predictor.parameters < 0


def test_the_additive_model_fits_all_rows_with_terms_chosen_on_some(monkeypatch):
    sample, loss = drawn("yes-no", 3_000)
    monkeypatch.setattr("engine.models.additive.growth._CHOOSING_ROWS", 300)
    found = Recipe(Additive(), loss=loss).fit(sample).predict_all(sample.x)
    np.testing.assert_allclose(found.mean(axis=1), sample.y.mean())
    few = Recipe(Additive(), loss=loss).fit(sample.take(choosing_rows(3_000))).predict_all(sample.x)
    whole, some = (np.abs(own[1] - expit(true_eta(sample.x))).mean() for own in (found, few))
    assert whole < 0.7 * some
