"""Coefficients, measures of fit and intervals, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import extrapolated, predict, predict_table
from engine.analysis.inference.summary import summary_of
from engine.base.problems import InputError
from engine.models.terms import factor_values
from engine.project import edits
from tests.engine.projects import MODELS, curve, mixed, project_of, table_of, values, with_values


def plain_columns(model, x):
    terms, x = model.coefficients.terms, model.fit.preparation.inputs(x)
    return np.array([np.prod([np.ones(len(x)), *(factor_values(f, x, {}) for f in term)], axis=0) for term in terms]).T


def model_of(project, complexity, **settings):
    return analyse(replace(edits.with_model(project, **settings), complexity=complexity)).model


@pytest.mark.parametrize("name", [*(name for name in MODELS if "ridge" not in name), "one input", "through the origin"])
def test_the_summary_and_the_intervals(name):
    project = replace(mixed(80), recipe=MODELS[name]) if name in MODELS else mixed(80, inputs=("a",))
    model = model_of(project, 2, **({"intercept": False} if name == "through the origin" else {}))
    columns, summary = plain_columns(model, model.sample.x), summary_of(model)
    theirs = sm.OLS(model.sample.y, columns).fit()
    ours = [summary.coefficients, summary.standard_errors, summary.low, summary.high]
    np.testing.assert_allclose(ours, [theirs.params, theirs.bse, *theirs.conf_int().T], rtol=1e-7)
    ours = [summary.sse, summary.residual_sd**2, summary.sigma**2, summary.r_squared, summary.log_likelihood]
    np.testing.assert_allclose(
        ours, [theirs.ssr, theirs.scale, theirs.ssr / 80, theirs.rsquared, theirs.llf], rtol=1e-9
    )
    np.testing.assert_allclose([summary.aic, summary.bic], [theirs.aic, theirs.bic], rtol=1e-9)
    new = analyse(replace(project, table=mixed(seed=1).table)).study.sample.x
    found, frame = predict(model, new), theirs.get_prediction(plain_columns(model, new)).summary_frame()
    ours = [found.values, found.fit_high, found.low, found.high]
    np.testing.assert_allclose(ours, frame[["mean", "mean_ci_upper", "obs_ci_lower", "obs_ci_upper"]].T, rtol=1e-7)


@pytest.mark.parametrize("name", ["ridge", "screened ridge"])
def test_ridge_coefficients_give_its_predictions_and_claim_no_standard_errors(name):
    model = model_of(replace(mixed(), recipe=MODELS[name]), 12)
    summary, x = summary_of(model), model.sample.x
    np.testing.assert_allclose(plain_columns(model, x) @ summary.coefficients, model.fit.predict(x), atol=1e-12)
    assert np.isnan(summary.standard_errors).all()
    assert np.all(predict(model, x).margin > 1.96 * np.sqrt(model.cv_mse))


def test_terms_run_by_degree_and_then_by_input():
    summary = summary_of(model_of(mixed(inputs=("b", "kind", "a")), 2))
    assert summary.terms == ("1", "b", "kind=q", "kind=r", "a", "b^2", "a^2")


def test_plain_powers_of_a_year_keep_thirteen_digits():
    year = np.arange(1990, 2021)
    model = model_of(project_of(year=year, y=7 - 5 * year + 3 * year**2 + year**3), 3)
    assert model.coefficients.values == pytest.approx([7, -5, 3, 1], rel=1e-13)


def test_held_out_r_squared_pools_the_residuals():
    analysis = analyse(curve(63))
    residuals, y = analysis.study.evaluation.held_out_residuals(analysis.complexity), analysis.study.sample.y
    assert analysis.held_out_r_squared == pytest.approx(1 - np.mean(residuals**2) / y.var())


def test_what_is_undefined_is_nan():
    assert np.isnan(summary_of(model_of(project_of(x=[1, 2, 3], y=[0.1] * 3), 1)).r_squared)
    interpolating = summary_of(model_of(project_of(x=[1, 2, 3], y=[1, 5, 2]), 2))
    assert np.isnan([interpolating.residual_sd, interpolating.aic, *interpolating.standard_errors]).all()


def test_a_table_is_predicted_by_column_and_level_names():
    model = model_of(mixed(inputs=("a", "kind")), 1)
    found = predict_table(model, table_of(KIND=["R", "p", "q", "new", "p", "p"], a=[1, 1, 1, 1, 99, np.nan]))
    r, p, q, unseen, _, missing = found.predictions.values
    assert [p, q, r] == pytest.approx(model.fit.predict(np.array([[1.0, 0], [1, 1], [1, 2]])))
    assert unseen == pytest.approx(np.average([p, q, r], weights=[17, 17, 16]))
    assert np.isnan(missing)
    assert found.extrapolated.tolist() == [False] * 4 + [True, False]
    assert [notice.code for notice in found.notices] == ["unseen-category", "unpredicted-rows"]


@pytest.mark.parametrize(
    ("table", "cause"), [(table_of(z=[1]), "no column named “x”"), (table_of(x=["a"]), "category")]
)
def test_a_table_without_the_inputs_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        predict_table(model_of(curve(), 1), table)


def test_an_input_that_screening_dropped_neither_flags_nor_blocks_a_prediction():
    project = mixed(inputs=("b", "c"))
    model = model_of(with_values(project, "y", slice(None), values(project, "b")), 1, keep_top=1)
    x = np.array([[0.5, 99], [0.5, np.nan], [99, 0.5]])
    assert predict(model, x).values == pytest.approx([0.5, 0.5, 99])
    assert extrapolated(model, x).tolist() == [False, False, True]


def test_r_squared_with_no_intercept_is_named_unless_the_terms_hold_a_constant():
    share, noise = np.random.default_rng(0).uniform(size=(2, 40))
    y = 100 + share + noise
    through_zero = summary_of(model_of(project_of(x=share, y=y), 1, intercept=False))
    assert through_zero.r_squared_name == "R² about zero" and through_zero.r_squared > 0.5
    of_a_whole = summary_of(model_of(project_of(a=share, b=1 - share, y=y), 1, intercept=False))
    assert of_a_whole.r_squared_name == "R²"
    assert of_a_whole.r_squared == pytest.approx(np.corrcoef(share, y)[0, 1] ** 2)


def test_a_constant_y_has_no_r_squared():
    analysis = analyse(project_of(x=np.arange(30.0), y=np.full(30, 0.1)))
    assert np.isnan(analysis.held_out_r_squared) and np.isnan(summary_of(analysis.model).r_squared)
