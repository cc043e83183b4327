"""Weights, robust fits, groups, unusual rows, replicates and x from y, against statsmodels and by simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from msgspec.structs import replace

from engine import InputError, analyze
from engine.analysis.analyst import analyse
from engine.analysis.checks.influence import most_influential
from engine.analysis.checks.replicates import replicates_of
from engine.analysis.inference.prediction import predict
from engine.analysis.inference.summary import summary_of
from engine.analysis.measure.groups import groups_of
from engine.analysis.measure.inverse import solutions_of
from engine.analysis.seal.assessment import assessed
from engine.analysis.seal.looks import Looks
from engine.io.save.project_file import project_bytes, project_from_bytes
from engine.project import columns, edits
from engine.project.shape_trials import with_curve
from engine.project.weights import with_weights
from engine.sections.check_words import without_row_sentence
from engine.sections.groups import group_sentences
from engine.sections.notes.suggestions import suggestions_for
from tests.engine.io.export.test_script import check
from tests.engine.projects import mixed, project_of, values, with_values

STANDARDS = np.repeat([1.0, 2, 5, 10, 20, 50, 100], 3)


def line(project, **settings):
    return replace(edits.with_model(project, max_complexity=1, **settings), complexity=1)


def calibration(seed=0):
    y = 4 + 12 * STANDARDS + STANDARDS * np.random.default_rng(seed).normal(0, 0.5, len(STANDARDS))
    return line(project_of(("dose",), dose=STANDARDS, sd=STANDARDS / 2, y=y))


def two_groups(level=0.0, slope=0.0, rows=60):
    random = np.random.default_rng(3)
    x, second = random.uniform(1, 9, rows), np.arange(rows) % 2
    y = 20 + x + second * (level + slope * (x - 5)) + random.normal(0, 0.5, rows)
    return edits.with_groups(line(project_of(("x",), x=x, site=np.array(["old", "new"])[second], y=y)), "site")


def notes(project):
    return {note.kind: note for note in suggestions_for(analyse(project))}


@pytest.mark.parametrize("weights", ["1/x^2", "1/dose^2", "0.25/sd^2"])
def test_weights_give_weighted_least_squares(weights):
    project = calibration()
    model = analyse(with_weights(project, weights)).model
    theirs = sm.WLS(values(project, "y"), sm.add_constant(STANDARDS), STANDARDS**-2).fit()
    np.testing.assert_allclose(
        [summary_of(model).coefficients, summary_of(model).standard_errors], [theirs.params, theirs.bse]
    )
    limits = theirs.get_prediction([1, 30], weights=30.0**-2).conf_int(obs=True)[0]
    found = predict(model, np.array([[30.0]]))
    np.testing.assert_allclose([found.low[0], found.high[0]], limits, rtol=0.02 if "sd" in weights else 1e-9)


def test_the_test_error_is_weighted_too():
    analysis = assessed(analyse(edits.with_validation(with_weights(calibration(), "1/x^2"), test_fraction=0.3)))
    test = analysis.assessment
    assert test.mse == pytest.approx(
        np.average((test.sample.y - test.predictions) ** 2, weights=test.sample.x[:, 0] ** -2)
    )


def test_a_bad_weight_is_named_and_a_missing_one_is_counted():
    project = with_weights(calibration(), "1/sd^2")
    with pytest.raises(InputError, match="not a positive number in row 4"):
        analyse(with_values(project, "sd", 3, 0))
    assert analyse(with_values(project, "sd", 3, np.nan)).study.usable.reasons == ("1 with no value for “sd”",)
    with pytest.raises(InputError, match="In the weights"):
        with_weights(project, "1/nothing")
    assert columns.with_name(project, "sd", "error bar").weights == "1/[error bar]^2"


def test_weights_are_suggested_only_where_the_scatter_fans_out():
    assert notes(calibration())["fanning"].remedy.weights == "1/x^2"
    for seed in range(20):
        even = STANDARDS + np.random.default_rng(seed).normal(size=len(STANDARDS))
        assert "fanning" not in notes(line(project_of(x=STANDARDS, y=even)))


def with_outlier():
    x = np.linspace(0, 10, 30)
    return line(project_of(x=x, y=2 * x + np.random.default_rng(0).normal(size=30) + 15 * (x == 10)))


def test_a_robust_fit_is_hubers():
    project = notes(with_outlier())["unusual-row"].remedy
    theirs = sm.RLM(values(project, "y"), sm.add_constant(values(project, "x"))).fit(tol=1e-12)
    ours = summary_of(analyse(project).model)
    np.testing.assert_allclose(ours.coefficients, theirs.params, rtol=1e-4)
    np.testing.assert_allclose(ours.standard_errors, theirs.bse, rtol=0.1)


def test_cooks_distance_and_what_leaving_a_row_out_changes():
    project = edits.with_excluded(with_outlier(), [0])
    x, y, analysis = sm.add_constant(values(project, "x")[1:]), values(project, "y")[1:], analyse(project)
    distances = sm.OLS(y, x).fit().get_influence().cooks_distance[0]
    found = most_influential(analysis)
    assert [each.row - 1 for each in found] == np.argsort(-distances)[:5].tolist()
    assert found[0].cooks_distance == pytest.approx(distances.max())
    assert without_row_sentence(analysis, 29).endswith(f"to {sm.OLS(y[:-1], x[:-1]).fit().params[1]:.2f}.")


def test_the_three_forms_are_an_analysis_of_covariance():
    project = two_groups(0.3, 0.1)
    frame = pd.DataFrame({name: values(project, name) for name in ("x", "site", "y")})
    theirs = sm.stats.anova_lm(*(smf.ols(f"y ~ {terms}", frame).fit() for terms in ("x", "x + site", "x * site")))
    groups = groups_of(analyse(project))
    np.testing.assert_allclose([form.sse for form in groups.forms.values()], theirs.ssr)
    assert groups.forms["separate"].p_value == pytest.approx(theirs["Pr(>F)"].iloc[2])
    own = frame[frame.site == 0]
    np.testing.assert_allclose(summary_of(groups.levels["new"]).standard_errors, smf.ols("y ~ x", own).fit().bse)


@pytest.mark.parametrize(
    ("level", "slope", "said"),
    [
        (0, 0, "no clear difference"),
        (2, 0, "the level, but not clearly the slope"),
        (2, 1, "both the level and the slope"),
    ],
)
def test_it_says_how_the_groups_differ(level, slope, said):
    analysis = analyse(two_groups(level, slope))
    assert said in group_sentences(analysis, groups_of(analysis))[0]


def test_a_shifted_curve_finds_its_offsets():
    x, second = np.tile(np.linspace(0, 8, 15), 2), np.repeat([0, 1], 15)
    project = project_of(("x",), x=x, batch=second, y=1 + 5 * np.exp(-0.6 * x) + 2 * second)
    fit = analyse(edits.with_groups(with_curve(project, "exponential"), "batch", "shifted")).model.fit.predictor
    np.testing.assert_allclose([*fit.shape.values, *fit.offsets], [1, 5, -0.6, 0, 2], rtol=1e-7)


def test_the_groups_follow_other_edits():
    project = edits.with_groups(mixed(inputs=("a",)), "kind")
    assert edits.with_inputs(project, ["kind", "b"]).inputs == ("b", "kind")
    assert edits.with_inputs(project, ["a", "b"]).group is None
    assert edits.with_family(project, "lasso").group == "kind" and columns.with_name(project, "kind", "k").group == "k"
    assert edits.with_groups(project, None).inputs == ("a",)


def test_the_lack_of_fit_test():
    y = np.sqrt(STANDARDS) + np.random.default_rng(0).normal(0, 0.5, len(STANDARDS))
    project, frame = line(project_of(x=STANDARDS, y=y)), pd.DataFrame({"x": STANDARDS, "y": y})
    theirs = sm.stats.anova_lm(smf.ols("y ~ x", frame).fit(), smf.ols("y ~ C(x)", frame).fit())
    found = replicates_of(analyse(project))
    assert found.lack_of_fit == pytest.approx(theirs["Pr(>F)"].iloc[1])
    np.testing.assert_allclose(found.standard_errors, frame.groupby("x").y.sem())


def test_limits_for_x_from_y_cover_as_they_claim():
    random, inside = np.random.default_rng(0), []
    for seed in range(150):
        true = random.uniform(3, 80, 8)
        readings = 4 + 12 * true + true * random.normal(0, 0.5, 8)
        found = solutions_of(analyse(with_weights(calibration(seed), "1/x^2")), readings.tolist())
        inside += [each.low <= x <= each.high for each, x in zip(found, true, strict=True)]
    assert 0.93 < np.mean(inside) < 0.97


@pytest.mark.parametrize(
    ("shape", "true"),
    [
        ("dose-response", {"bottom": 1, "top": 9, "ec50": 3, "hill": 2}),
        ("michaelis-menten", {"vmax": 10, "km": 2}),
        ("exponential", {"plateau": 1, "amplitude": 8, "rate": -0.4}),
    ],
)
def test_intervals_for_parameters_cover_as_they_claim(shape, true):
    x, inside = np.linspace(0, 12, 30), []
    curves = {
        "dose-response": 1 + 8 / (1 + (x / 3) ** 2),
        "michaelis-menten": 10 * x / (2 + x),
        "exponential": 1 + 8 * np.exp(-0.4 * x),
    }
    for seed in range(150):
        project = project_of(x=x, y=curves[shape] + np.random.default_rng(seed).normal(0, 0.3, 30))
        found = analyse(with_curve(edits.with_validation(project, folds=2), shape)).model.terms
        inside += [each.low <= true[each.name] <= each.high for each in found if each.name in true]
    assert 0.92 < np.mean(inside) < 0.98


def test_x_from_y_gives_every_crossing_and_says_what_it_cannot():
    x = np.linspace(-3, 3, 40)
    noise = np.random.default_rng(0).normal(0, 0.1, 40)
    first, second, none = solutions_of(analyse(replace(project_of(x=x, y=x**2 + noise), complexity=2)), [4, 50])
    np.testing.assert_allclose([first.value, second.value], [-2, 2], atol=0.05)
    assert np.isnan(none.value) and none.remark.startswith("above the fitted range")
    (flat,) = solutions_of(analyse(line(project_of(x=x, y=0.001 * x + noise + noise[::-1]))), [2 * noise.mean()])
    assert np.isnan([flat.low, flat.high]).all() and "no lower limit" in flat.remark


CASES = {
    "weighted": {},
    "weighted, left out": {"method": "loo"},
    "log y, screened": {"inputs": ("a", "b", "kind"), "scale": "log", "keep_top": 1},
    "ridge": {"family": "ridge", "ridge_degree": 2},
    "lasso": {"family": "lasso", "inputs": ("a", "b")},
    "additive": {"family": "additive"},
    "robust": {"loss": "huber"},
    "common": {"grouping": "common"},
    "shifted": {"grouping": "shifted"},
    "separate and robust": {"grouping": "separate", "loss": "huber"},
    "shifted ridge": {"grouping": "shifted", "family": "ridge", "ridge_degree": 2},
    "curves": {"grouping": "separate", "family": "curve", "curve": "logarithmic"},
}


@pytest.mark.parametrize("name", CASES)
def test_it_reaches_the_script_and_the_project_file(name, tmp_path):
    settings = dict(CASES[name])
    project = mixed(45, test_fraction=0.1, inputs=settings.pop("inputs", ("a",)))
    project = with_weights(with_values(project, "y", slice(None), 9 + values(project, "y")), "1/x + c")
    project = edits.with_validation(project, folds=2, method=settings.pop("method", "kfold"))
    project = edits.with_groups(project, "kind") if "grouping" in settings else project
    project = replace(edits.with_model(project, max_complexity=1, **settings), readings=(9.0,))
    check(project, tmp_path)
    reopened, _ = project_from_bytes(project_bytes(project, Looks()))
    assert (reopened.recipe, reopened.weights, reopened.readings) == (project.recipe, project.weights, (9.0,))


def test_the_library_has_every_key():
    table = two_groups(2, 1).table
    result = analyze(table, y="y", x="x", by="site", degree=1, weights="1/x", solve_x=[25], test_fraction=0)
    assert result.by.levels["old"].terms == ["1", "x"] and result.by.forms["separate"].p_value < 1e-6
    assert [each.group for each in result.solutions] == ["new", "old"] and len(result.influence) == 5
    with pytest.raises(InputError, match="take a real change for an outlier"):
        analyze(table, y="y", x="x", forecast=2, robust=True)
