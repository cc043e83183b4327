import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.inference.calibration import Calibration
from engine.analysis.inference.prediction import predict
from engine.project import edits
from engine.sections.interval_words import interval_basis
from tests.engine.projects import project_of


def fanned(rows, seed):
    """Skewed noise that grows with x."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, rows)
    return x, (0.05 + x) * random.gamma(3, 1 / 3, rows)


def model_of(x, y, **choices):
    return analyse(replace(project_of(x=x, y=y), **{"intervals": "calibrated"} | choices)).model


def test_they_cover_everywhere_where_classical_ones_do_not():
    x, y = fanned(20_000, 1)
    top = x > 2 / 3

    def inside(intervals):
        found = predict(model_of(*fanned(1500, 0), intervals=intervals), x[:, None])
        return (found.low <= y) & (y <= found.high)

    calibrated = inside("calibrated")
    assert 0.935 < calibrated.mean() < 0.965 and min(calibrated[top].mean(), calibrated[x < 1 / 3].mean()) > 0.92
    assert inside("classical")[top].mean() < 0.9


def test_they_stop_at_zero_unless_allowed():
    at = np.linspace(0, 1, 20)[:, None]
    assert predict(model_of(*fanned(300, 0)), at).low.min() == 0
    assert predict(model_of(*fanned(300, 0), below_zero=True), at).low.min() < 0


def test_few_rows_fall_back_and_say_so():
    assert "too few held-out rows" in interval_basis(model_of(*fanned(15, 0)))
    assert "of 300 held-out rows" in interval_basis(model_of(*fanned(300, 0)))


@pytest.mark.parametrize(
    "settings", [{"family": "ridge"}, {"family": "lasso", "lasso_degree": 7}, {"family": "additive"}]
)
@pytest.mark.parametrize("rule", ["best", "one-se"])
def test_a_penalised_band_covers_the_true_curve(settings, rule):
    at, covered = np.linspace(-0.95, 0.95, 40), []
    for seed in range(30):
        random = np.random.default_rng(seed)
        x = random.uniform(-1, 1, 80)
        project = edits.with_model(project_of(x=x, y=np.sin(3 * x) + random.normal(0, 0.3, 80)), **settings)
        found = predict(analyse(replace(edits.with_validation(project, folds=5), rule=rule)).model, at[:, None])
        covered.append((found.fit_low <= np.sin(3 * at)) & (np.sin(3 * at) <= found.fit_high))
    assert np.mean(covered) > 0.93


@pytest.mark.parametrize(("count", "rank"), [(30, 30), (50, 49), (100, 96), (210, 201)])
def test_the_margin_is_the_conformal_order_statistic(count, rank):
    """The ⌈0.95(n + 1)⌉th smallest miss. With one prediction for all, each is judged against the mean of the rest."""
    sizes = np.random.default_rng(0).permutation(np.arange(1.0, count + 1)) + 1e4
    sizes[sizes > 1e4 + rank] *= 1.5
    sizes[sizes < 1e4 + rank] *= 0.7
    margin = Calibration.of(np.zeros(count), sizes).margin(np.zeros(1))[0]
    assert margin == pytest.approx(1e4 + rank, rel=0.1)
