"""The lasso against scikit-learn, and against its own optimality conditions where the solution is not unique."""

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import lasso_path

from engine.analysis.analyst import analyse
from engine.data.sample import Sample, Variable
from engine.linalg import lasso
from engine.models.lasso import PENALTIES, Lasso
from engine.project import edits
from tests.engine.projects import project_of


def sample_of(rows, columns, seed=0, shared=0.5):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(rows, columns)) + shared * random.normal(size=(rows, 1))) * random.lognormal(0, 3, columns)
    y = 50 + (x[:, :3] / x[:, :3].std(axis=0)) @ [3, -2, 1] + random.normal(size=rows)
    return Sample(tuple(Variable(f"v{index}") for index in range(columns)), x, y)


@pytest.mark.parametrize(("rows", "columns", "shared"), [(60, 8, 0.5), (200, 30, 3), (25, 60, 0.5)])
def test_it_agrees_with_scikit_learn(rows, columns, shared):
    sample, new = sample_of(rows, columns, shared=shared), sample_of(rows, columns, shared=shared).x[::-1, :] * 0.9
    centre, scale, y = sample.x.mean(axis=0), sample.x.std(axis=0), sample.y
    penalties = PENALTIES[: 41 if rows > columns else 25]
    standardised = (sample.x - centre) / scale, (y - y.mean()) / y.std()
    _, theirs, _ = lasso_path(*standardised, alphas=penalties, tol=1e-13, max_iter=1_000_000)
    path = Lasso().fit_path(sample)
    expected = y.mean() + y.std() * ((new - centre) / scale @ theirs).T
    np.testing.assert_allclose(path.predict_all(new)[: len(penalties)], expected, rtol=1e-7)
    assert [path.predictor(at).parameters - 1 for at in range(len(penalties))] == list((theirs != 0).sum(axis=0))
    np.testing.assert_allclose(path.sse(sample), ((y - path.predict_all(sample.x)) ** 2).sum(axis=1), atol=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_it_is_optimal_among_repeated_constant_and_tied_columns(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(4, 40))
    x = random.integers(0, 2, (rows, 12)).astype(float)
    x = np.column_stack([x, x[:, 0], 1 - x[:, 1], x[:, 2] + x[:, 3], np.ones(rows), x[:, 4] + 1e-9 * x[:, 5]])
    y = x[:, :4] @ [1.0, 1, -1, 2] + np.arange(rows) % 3 * (seed % 2)
    sample = Sample(tuple(Variable(f"v{index}") for index in range(x.shape[1])), x, y)
    path = Lasso().fit_path(sample)
    assert not any(path.reasons)
    standardised = (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), np.inf)
    for at, penalty in enumerate(PENALTIES):
        fit = path.predictor(at)
        pull, slopes = (y - fit.predict(x)) @ standardised / rows / (y.std() or 1), fit.estimate.coefficients[1:]
        assert np.abs(pull).max() <= penalty + 1e-6
        kept = np.abs(slopes) > 1e-9
        np.testing.assert_allclose(pull[kept], penalty * np.sign(slopes[kept]), atol=1e-6)


def test_leverage_is_that_of_least_squares_on_the_kept_terms():
    sample = sample_of(60, 8)
    fit = Lasso().fit_path(sample).predictor(8)
    kept = np.column_stack([np.ones(60), sample.x[:, fit.estimate.coefficients[1:] != 0]])
    assert 1 < kept.shape[1] < 9
    np.testing.assert_allclose(fit.leverage(sample.x), np.diag(kept @ np.linalg.pinv(kept)))


def test_the_equation_names_only_what_is_kept():
    sample = sample_of(200, 12)
    project = project_of(y=sample.y, **{f"v{index}": sample.x[:, index] for index in range(12)})
    analysis = analyse(replace(edits.with_model(project, family="lasso"), complexity=10))
    assert len(analysis.model.coefficients.terms) == 4 and not analysis.notices


def test_a_path_that_would_keep_too_many_terms_stops_and_says_so(monkeypatch):
    monkeypatch.setattr(lasso, "MOST_IN_USE", 5)
    reasons = Lasso().fit_path(sample_of(60, 8)).reasons
    assert reasons[5] is None and "stronger penalty" in reasons[-1]
