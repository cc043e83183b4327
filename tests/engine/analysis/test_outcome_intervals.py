"""What is inferred of a yes or no, a share and a count: against statsmodels, and by simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from scipy.special import expit

from engine.analysis.analyst import analyse
from engine.analysis.checks.resampling import learning_curve, wins_over_shuffles
from engine.analysis.equations.equation import equation_of
from engine.analysis.inference.model import FittedModel
from engine.analysis.inference.prediction import predict_outcome
from engine.analysis.inference.summary import summary_of
from engine.analysis.measure.groups import groups_of
from engine.analysis.search import has_lapsed, search, search_key
from engine.data.dependence import Dependence
from engine.data.sample import Sample
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.project.edits import with_board, with_groups, with_model, with_validation
from engine.project.outcomes import with_outcome
from engine.project.project import Pin
from engine.sections.answer import verdict_of
from engine.sections.search_words import board_sentences
from engine.validation.evaluate import evaluate
from tests.engine.analysis.equations.test_equations import by_excel, by_python
from tests.engine.projects import untouched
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


def budworms():
    """Collett's moths, of which 20 of each sex had each dose."""
    doses, dead = np.tile(np.arange(6.0), 2), np.array([1, 4, 9, 13, 18, 20, 0, 2, 6, 10, 12, 16.0])
    project = untouched(("x",), x=doses, dose=2**doses, y=dead, sex=np.repeat(["M", "F"], 6), n=np.full(12, 20.0))
    return replace(with_outcome(project, "yes-no", "n"), goal="estimate")


def test_groups_are_compared_by_the_score_test():
    project = replace(with_groups(budworms(), "sex", "separate"), complexity=1)
    analysis = analyse(project)
    rows, groups = analysis.study.sample, groups_of(analysis)
    common = their_line(replace(rows, x=rows.x[:, :1]), "binomial").fit(tol=1e-13)
    expected = common.score_test(exog_extra=np.column_stack([rows.x[:, 1], rows.x.prod(axis=1)]))[1]
    assert groups.p_value == pytest.approx(float(np.squeeze(expected)), rel=1e-4)
    assert groups.differ


def test_a_named_curve_keeps_a_share_in_its_range():
    project = with_model(replace(budworms(), inputs=("dose",)), family="curve", curve="dose-response")
    values = {row.name: row.value for row in analyse(with_validation(project, method="holdout")).model.terms}
    assert 0 <= values["bottom"] < values["top"] <= 1


def test_the_sweep_stops_where_the_events_do_unless_it_is_told_otherwise():
    sample = draw("logistic", 100, np.random.default_rng(0))[0]
    project = with_validation(untouched(x=sample.x[:, 0], y=sample.y), test_fraction=0)
    assert len(analyse(project).study.axis) - 1 == min(sample.y.sum(), 100 - sample.y.sum()) // 10 + 1
    assert analyse(replace(with_model(project, max_complexity=10), complexity=10)).complexity == 10


def test_shuffles_the_learning_curve_and_pins_use_the_log_loss():
    sample = draw("logistic", 150, np.random.default_rng(0))[0]
    project = untouched(x=3 * sample.x[:, 0], y=sample.y)
    analysis = analyse(replace(project, pins=(Pin(("x",), Recipe(Polynomial(1)), 1),)))
    study, line = analysis.study, analysis.study.sweep.cv_mse[1]
    assert analysis.pins[0].cv_mse == pytest.approx(line)
    curve = learning_curve(study, 1)
    assert np.isfinite(curve.cv_mse).all()
    assert curve.cv_mse[-1] == pytest.approx(line, rel=0.02)
    assert list(wins_over_shuffles(study, 3))[-1].auto[1] == 3


@pytest.mark.usefixtures("few_trees")
def test_the_search_speaks_of_log_loss_and_accuracy():
    sample = draw("logistic", 150, np.random.default_rng(0))[0]
    project = with_validation(untouched(x=sample.x[:, 0], y=sample.y), folds=3)
    board = list(search(project))[-1]
    analysis = analyse(found := with_board(project, board))
    assert search_key(found) == search_key(project)
    assert not has_lapsed(board, found)
    assert {"Logistic regression", "Kernel model", "Boosted trees"} <= {entry.name for entry in board.entries}
    assert board.winner.cv_mse == pytest.approx(analysis.study.sweep.cv_mse[analysis.complexity])
    assert board.winner.accuracy == pytest.approx(analysis.chances.confusion(0.5).accuracy)
    said = " ".join([verdict_of(analysis).text, *board_sentences(project, board)])
    assert f"log loss of {board.nested_mse:.3g}" in said
    assert "off by" not in said


@pytest.mark.parametrize("law", ["logistic", "exposures"])
def test_the_equation_for_excel_and_python_gives_the_chance_or_rate(law):
    sample, loss = draw(law, 80, np.random.default_rng(0))
    model = line_of(sample, loss)
    for read in (by_python, by_excel):
        np.testing.assert_allclose(read(equation_of(model), sample.x), model.fit.predict(sample.x), rtol=1e-4)
