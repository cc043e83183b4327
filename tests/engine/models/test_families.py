"""Each family against scikit-learn or scipy."""

import tracemalloc

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.interpolate import make_lsq_spline
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, PolynomialFeatures

from engine.analysis.analyst import analyse
from engine.analysis.inference.summary import summary_of
from engine.analysis.study import study_of
from engine.base.problems import InputError
from engine.models.ridge import PENALTIES
from engine.project import edits
from tests.engine.projects import curve, mixed, project_of, values


def their_mse(study, *steps):
    folds, sample = PredefinedSplit(study.split.folds.labels), study.sample
    return -cross_val_score(
        make_pipeline(*steps), sample.x, sample.y, cv=folds, scoring="neg_mean_squared_error"
    ).mean()


def powers(degree):
    return FunctionTransformer(lambda x: np.hstack([x**power for power in range(1, degree + 1)]))


def noise(rows, columns, **settings):
    random = np.random.default_rng(0)
    inputs = {f"v{index}": column for index, column in enumerate(random.normal(size=(columns, rows)))}
    return edits.with_model(project_of(**inputs, y=random.normal(size=rows)), **settings)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("interactions", [True, False])
def test_polynomials_in_several_inputs(intercept, interactions):
    project = mixed(80, inputs=("a", "b", "c"))
    study = study_of(edits.with_model(project, max_complexity=3, intercept=intercept, interactions=interactions))
    for degree in (1, 2, 3):
        features = PolynomialFeatures(degree, include_bias=False) if interactions else powers(degree)
        expected = their_mse(study, features, LinearRegression(fit_intercept=intercept))
        assert study.sweep.cv_mse[degree] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(("rows", "columns", "degree"), [(40, 1, 8), (30, 100, 1), (30, 4000, 3), (40_000, 2, 5)])
def test_ridge_whether_tall_or_wide(rows, columns, degree):
    study = study_of(edits.with_validation(noise(rows, columns, family="ridge", ridge_degree=degree), folds=3))
    for candidate in (2, 10, 18):
        model = make_pipeline(MinMaxScaler((-1, 1)), powers(degree), Ridge(PENALTIES[candidate], solver="svd"))
        assert study.sweep.cv_mse[candidate] == pytest.approx(their_mse(study, model), rel=1e-8)
    fitted = model.fit(study.sample.x, study.sample.y).predict(study.sample.x)
    np.testing.assert_allclose(study.evaluation.fit(18).predict(study.sample.x), fitted, atol=1e-8)
    assert study.sweep.train_mse[18] == pytest.approx(np.mean((study.sample.y - fitted) ** 2), rel=1e-5)


@pytest.mark.parametrize("knots", [0, 1, 5])
def test_splines_place_their_knots_by_each_folds_fitting_rows(knots):
    study = study_of(edits.with_model(mixed(80, inputs=("a",)), family="spline", max_complexity=5))
    errors = []
    for fold in range(10):
        fitting, held = (
            study.sample.take(rows(fold)) for rows in (study.split.folds.fitting, study.split.folds.held_out)
        )
        order = np.argsort(fitting.x[:, 0])
        x, y = fitting.x[order, 0], fitting.y[order]
        spline = make_lsq_spline(x, y, np.r_[[x[0]] * 3, np.quantile(x, np.linspace(0, 1, knots + 2)), [x[-1]] * 3])
        errors.append(np.mean((held.y - spline(held.x[:, 0])) ** 2))
    assert study.sweep.cv_mse[knots] == pytest.approx(np.mean(errors), rel=1e-9)


def test_fourier_terms_over_dates_take_a_year_as_their_period():
    day = np.arange(18_000, 19_500, 7)
    angle = 2 * np.pi * day / 365.2425
    analysis = analyse(edits.with_model(project_of(day=day, y=day / 100 + 2 * np.cos(2 * angle)), family="fourier"))
    assert analysis.complexity == 2
    assert analysis.model.coefficients.values == pytest.approx([0, 0.01, 0, 0, 0, 2], abs=1e-9)


def test_own_features_enter_one_at_a_time():
    project = edits.with_model(mixed(inputs=("a", "b")), family="features", features="log(a), a*b, sin(b)")
    study = study_of(project)
    for count in (1, 2, 3):
        features = FunctionTransformer(
            lambda x, n=count: np.c_[np.log(x[:, 0]), x.prod(axis=1), np.sin(x[:, 1])][:, :n]
        )
        assert study.sweep.cv_mse[count] == pytest.approx(their_mse(study, features, LinearRegression()), rel=1e-9)


def test_a_domain_error_names_the_formula_and_the_rows():
    project = edits.with_model(project_of(x=[1, 0, 2, -1, 3], y=range(5)), family="features", features="x, log(x)")
    with pytest.raises(InputError, match=r"“log\(x\)” is undefined or too large in rows 2 and 4"):
        analyse(project)


def test_screening_is_redone_in_every_fold_so_noise_stays_noise():
    study = study_of(noise(60, 2000, keep_top=5, max_complexity=1))
    expected = their_mse(study, SelectKBest(f_regression, k=5), LinearRegression())
    assert study.sweep.cv_mse[1] == pytest.approx(expected, rel=1e-9)
    assert study.sweep.best == 0


def test_more_inputs_than_rows_points_to_ridge_and_screening():
    assert "screening or ridge" in study_of(noise(20, 50)).sweep.unavailable[1]


def test_collinear_and_constant_columns_are_named_and_change_no_prediction():
    base = mixed()
    a, b, y = (values(base, name) for name in "aby")
    analysis = analyse(replace(project_of(a=a, b=b, total=a + 2 * b + 1, same=0 * a + 4, y=y), complexity=1))
    assert [notice.message for notice in analysis.notices] == [
        "Left out for being the same in every training row: “same”.",
        "Left out as collinear: “total” follows from “a” and “b”.",
    ]
    assert summary_of(analysis.model).terms == ("1", "a", "b")
    assert analysis.model.cv_mse == pytest.approx(study_of(project_of(a=a, b=b, y=y)).sweep.cv_mse[1])


def test_constant_and_repeated_features_are_named():
    project = edits.with_model(curve(), family="features", features="x, sin(x)^2 + cos(x)^2, 3*x")
    (notice,) = analyse(replace(project, complexity=3)).notices
    assert notice.message == "Left out as collinear: “sin(x)^2 + cos(x)^2” is constant; “3*x” follows from “x”."


@pytest.mark.parametrize(
    "project",
    [
        noise(20_000, 12, interactions=True),
        noise(50, 200, family="ridge", interactions=True),
        noise(4000, 100, family="ridge", ridge_degree=40),
        # Each fold's design would fit the limit; only the whole is over it.
        project_of(x=np.arange(4200), name=(np.arange(4200) // 2).astype(str), y=np.arange(4200) % 7),
        edits.with_model(project_of(x=range(9000), name=np.arange(9000).astype(str), y=range(9000)), family="spline"),
    ],
)
def test_an_oversize_design_is_refused_before_it_is_built(project):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="too large for memory"):
            analyse(project)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_ridge_survives_an_svd_that_does_not_converge(monkeypatch):
    def failing(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    project = edits.with_family(mixed(), "ridge")
    expected = study_of(project).sweep.cv_mse
    monkeypatch.setattr(np.linalg, "svd", failing)
    np.testing.assert_allclose(study_of(project).sweep.cv_mse, expected, rtol=1e-8)
