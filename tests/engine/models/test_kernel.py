"""The kernel family against scikit-learn, finite differences and dense algebra."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from engine.data.sample import Sample, Variable
from engine.models import remembered
from engine.models.blend import Blend
from engine.models.kernel import learning, posterior
from engine.models.kernel.covariance import Covariance, likelihood_slopes
from engine.models.kernel.family import Kernel
from engine.models.trees.family import Trees

LEARNED = Kernel(only_learned=True)


def rows(count, seed=0):
    """Three inputs act together, and the fourth is idle."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (count, 4))
    y = np.sin(3 * x[:, 0] * x[:, 1] + 2 * x[:, 2]) + random.normal(0, 0.05, count)
    return Sample(tuple(map(Variable, "abcd")), x, y)


def rmse(predictor, sample):
    return np.sqrt(np.mean((sample.y - predictor.predict(sample.x)) ** 2))


@pytest.fixture
def landmarks(monkeypatch):
    for name, value in (("_MOST_EXACT", 100), ("_MOST_IN_A_CELL", 100), ("_LANDMARKS", 60)):
        monkeypatch.setattr(posterior, name, value)
    remembered.forget()
    yield
    remembered.forget()


def test_it_is_the_mean_of_a_gaussian_process():
    sample, new = rows(60), rows(20, 1).x
    stretches = np.array([[1, 2, 0.5, 0.1], [0.3, 1, 2, 0.2]])
    covariance = Covariance(stretches, np.array([1.5, 0.4, 0]), 0.1)
    cells = posterior.learn_cells(sample.x, covariance.metric)
    _, duals = posterior.solve(covariance, sample.x, sample.y, np.full(60, 0.1), cells)
    theirs = 1.5 * Matern(5**0.5 / stretches[0], nu=2.5) + 0.4 * Matern(1 / stretches[1], nu=0.5) + ConstantKernel(1)
    expected = GaussianProcessRegressor(theirs, alpha=0.1, optimizer=None).fit(sample.x, sample.y).predict(new)
    np.testing.assert_allclose(covariance.between(new, sample.x) @ duals, expected, atol=1e-5)


def test_the_slopes_are_those_of_the_marginal_likelihood():
    sample, weights = rows(25), np.linspace(0.5, 1.5, 25)
    logs = np.random.default_rng(0).normal(-0.5, 0.5, 12)

    def at(logs):
        return Covariance(np.exp(logs[:8]).reshape(2, 4), np.exp(logs[8:11]), np.exp(logs[11]))

    def likelihood(covariance):
        matrix = covariance.between(sample.x, sample.x) + np.diag(covariance.noise / weights)
        return multivariate_normal(cov=matrix).logpdf(sample.y)

    expected = [(likelihood(at(logs + step)) - likelihood(at(logs - step))) / 2e-5 for step in 1e-5 * np.eye(12)]
    np.testing.assert_allclose(np.append(*likelihood_slopes(at(logs), sample.x, sample.y, weights)), expected, 1e-5)


def test_it_learns_inputs_that_act_together_and_drops_an_idle_one():
    fit = LEARNED.fit_path(rows(400)).predictor(1)
    *used, idle = fit.surface.field.covariance.metric
    assert rmse(fit, rows(300, 1)) < 0.1 and idle < min(used) / 3


def test_smoothness_is_its_complexity():
    sample = rows(80)
    path = Kernel().fit_path(sample)
    assert (np.diff([path.predictor(at).parameters for at in range(5)]) > 0).all()
    assert (np.diff(path.sse(sample)) < 0).all()
    np.testing.assert_allclose(path.predict_fitted(sample.x, slice(None)), path.predict_all(sample.x), atol=1e-4)


def test_leave_one_out_is_exact_with_weights_and_repeated_inputs():
    sample = rows(30)
    sample = replace(sample, x=sample.x[np.arange(30) % 24], weights=1.0 + np.arange(30) % 4)
    fit = LEARNED.fit_path(sample).predictor(1)
    field = fit.surface.field
    points = field.points[field.places]
    kernel, noises = field.covariance.between(points, points), np.diag(field.covariance.noise / field.weights)
    expected = []
    for row, rest in enumerate(~np.eye(30, dtype=bool)):
        duals = np.linalg.solve((kernel + noises)[np.ix_(rest, rest)], field.y[rest])
        expected.append(field.scale * (field.y[row] - kernel[row, rest] @ duals))
    np.testing.assert_allclose(fit.left_out_residuals, expected, atol=1e-6)


def test_landmarks_solve_their_own_covariance_and_predict_nearly_as_well(landmarks):
    fit = LEARNED.fit_path(rows(400)).predictor(1)
    field = fit.surface.field
    features = posterior.learn_landmarks(field.covariance, field.points).features(field.points)
    matrix, cells = features @ features.T, field.cells.members(field.points)
    for own in cells:
        matrix[np.ix_(own, own)] = field.covariance.between(field.points[own], field.points[own])
    inverse = np.linalg.inv(matrix + np.diag(field.noises(1)))
    assert [len(own) for own in cells] == [100] * 4
    np.testing.assert_allclose(fit.surface.duals, inverse @ field.means, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(fit.left_out_residuals, field.scale * fit.surface.duals / inverse.diagonal(), 1e-5)
    np.testing.assert_allclose(fit.predict(field.x), field.unscaled(fit.surface.fitted), atol=1e-5)
    assert rmse(fit, rows(300, 1)) < 0.12


def test_beyond_its_limit_it_learns_from_some_rows_and_predicts_all(monkeypatch):
    monkeypatch.setattr(learning, "MOST_KERNEL_ROWS", 40)
    sample = rows(61, 5)
    path = LEARNED.fit_path(sample)
    assert len(path.predictor(1).surface.duals) == 40
    np.testing.assert_allclose(path.predict_fitted(sample.x, slice(None)), path.predict_all(sample.x))


def test_trees_find_a_corner_that_a_kernel_rounds_off():
    sample, new = (replace(each, y=5.0 * (each.x[:, :3] > -0.3).all(axis=1)) for each in (rows(300), rows(300, 1)))
    assert rmse(Trees().fit_path(sample).predictor(5), new) < rmse(LEARNED.fit_path(sample).predictor(1), new) / 1.5


@pytest.mark.parametrize("family", [LEARNED, Trees(), Blend()], ids=lambda family: family.tag())
def test_where_zero_lies_changes_no_prediction(family, landmarks):
    sample, new = (replace(each, x=np.exp(2 * each.x).round(1)) for each in (rows(230), rows(50, 1)))
    moved = family.fit_path(replace(sample, x=sample.x + 2000)).predict_all(new.x + 2000)
    np.testing.assert_allclose(moved, family.fit_path(sample).predict_all(new.x), atol=1e-6)


def test_a_blend_is_its_members_average_and_finds_their_fits():
    sample, new = rows(70), rows(10, 1).x
    members = [family.fit_path(sample) for family in Blend.members.values()]
    blend = Blend(10, 30, 60).fit_path(replace(sample, x=sample.x.copy())).predictor(1)
    np.testing.assert_allclose(blend.predict(new), np.dot([0.1, 0.3, 0.6], [m.predict_all(new)[-1] for m in members]))
    assert all(own is path.predictor(-1) for own, path in zip(blend.members, members, strict=True))


@pytest.mark.parametrize("family", [Kernel(), Trees(), Blend()], ids=lambda family: family.tag())
def test_inputs_that_never_vary_give_the_mean(family):
    sample = replace(rows(9), x=np.ones((9, 4)))
    np.testing.assert_allclose(family.fit_path(sample).predict_all(np.zeros((2, 4))), sample.y.mean())
