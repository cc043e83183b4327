"""Standard errors against statsmodels, and how often their intervals hold the truth."""

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from scipy import optimize, signal, stats

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict
from engine.project import edits
from engine.project.goals import with_question
from engine.project.shape_trials import with_curve
from tests.engine.projects import untouched

ROWS, RUNS = 80, 60
SUBJECT = np.arange(ROWS) // 4


def noise(kind, random, x):
    white = random.normal(size=ROWS)
    if kind == "serial":
        return signal.lfilter([0.7], [1, -0.7], white)
    if kind == "clustered":
        return 0.4 * white + random.normal(size=ROWS)[SUBJECT]
    return white * (0.1 + (x - x.mean()) ** 2 / x.var()) if kind == "unequal" else white


def study(kind, seed, curve=False):
    """A line of slope 2, or a decay at the rate 0.3. Only the goal and the model are set."""
    random = np.random.default_rng([seed, 1])
    x = np.linspace(0, 10, ROWS) if kind == "serial" else np.sort(random.uniform(0, 10, ROWS))
    y = (5 + 20 * np.exp(-0.3 * x) if curve else 1 + 2 * x) + 0.5 * noise(kind, random, x)
    project = untouched(("x",), x=x, y=y, **({"subject": SUBJECT} if kind == "clustered" else {}))
    project = with_curve(project, "exponential") if curve else edits.with_model(project, max_complexity=1)
    return edits.with_validation(with_question(project, "measure"), folds=2), x, y


def errors_of(project):
    return [row.standard_error for row in analyse(project).model.terms if not row.derived]


def test_uneven_scatter_gives_hc2_in_the_table_and_the_band():
    project, x, y = study("unequal", 0)
    expected, model = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC2"), analyse(project).model
    assert errors_of(project) == pytest.approx(expected.bse)
    band = predict(model, x[:, None])
    margins = stats.t.ppf(0.975, model.covariance.freedom) * expected.get_prediction().se_mean
    np.testing.assert_allclose(band.fit_high - band.values, margins)


def test_clusters_give_cr2_with_satterthwaites_degrees_of_freedom():
    project, x, y = study("clustered", 0)
    design = sm.add_constant(x)
    fit, inverse = sm.OLS(y, design).fit(), np.linalg.pinv(design)
    leftover, arms = np.eye(ROWS) - design @ inverse, []
    for rows in np.split(np.arange(ROWS), ROWS // 4):
        values, vectors = np.linalg.eigh(leftover[np.ix_(rows, rows)])
        arms.append(leftover[:, rows] @ (vectors / np.sqrt(values)) @ vectors.T @ inverse[1, rows])
    error, gram = np.linalg.norm(np.array(arms) @ y), np.array(arms) @ np.transpose(arms)
    slope = analyse(project).model.terms[1]
    assert slope.standard_error == pytest.approx(error)
    assert slope.high - slope.value == pytest.approx(error * stats.t.ppf(0.975, gram.trace() ** 2 / np.sum(gram**2)))
    assert error == pytest.approx(fit.get_robustcov_results("cluster", groups=SUBJECT).bse[1], rel=0.1)  # CR1


def test_wandering_noise_gives_the_errors_of_an_autoregression():
    project, x, y = study("serial", 0)
    design, rho = sm.add_constant(x), analyse(project).model.covariance.rho
    correlations, inverse = rho ** np.abs(np.subtract.outer(np.arange(ROWS), np.arange(ROWS))), np.linalg.pinv(design)
    variance = sm.GLS(y, design, correlations).fit().scale
    assert errors_of(project) == pytest.approx(np.sqrt(variance * np.diag(inverse @ correlations @ inverse.T)))
    assert rho == pytest.approx(sm.GLSAR(y, design, 1).iterative_fit(20).model.rho[0], abs=0.1)


def test_a_curve_has_hc2_of_its_jacobian():
    project, x, y = study("unequal", 0, curve=True)
    found = optimize.least_squares(lambda p: p[0] + p[1] * np.exp(-p[2] * x) - y, [5, 20, 0.3], "3-point", xtol=1e-13)
    rate = next(row for row in analyse(replace(project, errors="unequal")).model.terms if row.name == "rate")
    assert rate.standard_error == pytest.approx(sm.OLS(found.fun, found.jac).fit().HC2_se[2], rel=1e-4)


@pytest.mark.parametrize("curve", [False, True], ids=["line", "curve"])
@pytest.mark.parametrize("kind", ["classical", "unequal", "clustered", "serial"])
def test_an_interval_holds_the_truth_and_is_no_wider_than_it_must_be(kind, curve):
    models, (name, truth) = (
        [analyse(study(kind, seed, curve)[0]).model for seed in range(RUNS)],
        (("rate", -0.3) if curve else ("x", 2)),
    )
    rows = [next(row for row in model.terms if row.name == name) for model in models]
    assert np.mean([model.error_kind == kind for model in models]) > 0.8
    assert np.mean([row.low < truth < row.high for row in rows]) > 0.86  # 95%, less three standard errors
    spread = np.sqrt(np.mean([(row.value - truth) ** 2 for row in rows]))
    assert np.median([row.high - row.low for row in rows]) < 1.5 * 2 * 1.96 * spread


def test_a_fit_through_every_row_has_no_sandwich():
    project = edits.with_validation(untouched(x=np.array([2.0, 5.0]), y=np.array([1.0, 0.0])), test_fraction=0)
    model = analyse(replace(project, outcome="yes-no", errors="unequal", complexity=1)).model
    assert model.covariance.kind == "classical" and model.terms[-1].standard_error > 0.1
