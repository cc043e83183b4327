"""What y is taken to be, and what is then said of it."""

import re

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from sklearn import metrics

from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.analysis.search import search
from engine.base.problems import InputError
from engine.cli.library import analyze
from engine.io.read.frames import table_of_frame
from engine.io.save.project_file import load_project, save_project
from engine.project.board import Showing
from engine.project.classics import CLASSICS
from engine.project.columns import with_name
from engine.project.edits import with_board, with_model, with_target
from engine.project.goals import with_question
from engine.project.outcome_choices import with_reading
from engine.project.products import with_product
from engine.project.project import new_project
from engine.sections.answer import verdict_of
from engine.sections.notes.suggestions import suggestions_for

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-3, 3, 200)
IS_YES = RANDOM.random(200) < 1 / (1 + np.exp(1 - X))  # the rarer value


def project_of(y, **others):
    return new_project(table_of_frame(pd.DataFrame({"x": X, "y": y, **others})), "t", "y", ("x",))


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        (1, 0),
        (1, -1),
        (7, 3),
        ("Yes", "No"),
        ("TRUE", "FALSE"),
        ("Y", "N"),
        ("died", "lived"),
        ("F", "M"),
        ("ja", "nein"),
    ],
)
def test_every_spelling_of_a_yes_gives_the_same_fit(yes, no):
    expected = analyze({"x": X, "y": IS_YES * 1.0}, "y", "x", degree=1).model
    found = analyze(pd.DataFrame({"x": X, "y": np.where(IS_YES, yes, no)}), "y", "x", degree=1).model
    assert found.outcome == "yes-no" and found.coefficients == expected.coefficients and found.coefficients[1] > 0


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("pass", "fail"), ("paid", "unpaid"), ("some", "none")])
def test_the_value_that_means_yes_wins_over_the_rarer(yes, no):
    assert analyse(project_of(np.where(IS_YES, no, yes))).response.yes == str(yes)


def test_letter_case_and_initials_are_one_class():
    typed = np.where(IS_YES, RANDOM.choice(["Yes", "yes", "Y"], 200), RANDOM.choice(["No", "NO", "n"], 200))
    assert analyse(project_of(typed)).response.values.tolist() == IS_YES.tolist()


def test_three_classes_are_refused_until_one_is_chosen():
    project = project_of(np.where(IS_YES, "red", RANDOM.choice(["green", "blue"], 200)))
    with pytest.raises(InputError, match=r"3 classes.*one class against the rest"):
        analyse(project)
    assert analyse(with_reading(project, "yes-no", "RED")).response.values.tolist() == IS_YES.tolist()


def test_a_rare_yes_is_in_every_fold():
    analysis = analyse(project_of(np.arange(200) % 14 == 0))
    assert np.ptp(np.bincount(analysis.study.split.folds.labels, analysis.study.sample.y)) <= 1
    assert analysis.study.sample.y.sum() >= 10 and analysis.project.validation.method == "kfold"


def test_hits_misses_and_the_area_are_scikit_learns():
    analysis = analyse(project_of(IS_YES * 1.0))
    y, chances = analysis.study.sample.y, analysis.held_out_predictions
    table = analysis.chances.confusion(0.3)
    found = [[table.true_negatives, table.false_positives], [table.false_negatives, table.true_positives]]
    assert found == metrics.confusion_matrix(y, chances >= 0.3).tolist()
    assert analysis.chances.auc == pytest.approx(metrics.roc_auc_score(y, chances))
    assert analysis.study.sweep.cv_mse[analysis.complexity] == pytest.approx(metrics.log_loss(y, chances))


def test_nothing_said_of_a_yes_or_no_is_a_typical_miss():
    result = analyze({"x": X, "z": X[::-1], "y": IS_YES * 1.0}, "y", ["x", "z"], assess=True, importance=True)
    said = str(result.sections)
    assert "always guessing" in result.verdict and "off by" not in said and "RMSE" not in said


def test_a_setting_for_numbers_waits_while_y_is_a_yes_or_no():
    project = with_model(project_of(np.where(IS_YES, "Yes", "No"), size=np.exp(X)), scale="log", loss="huber")
    recipe = analyse(project).project.recipe
    assert (recipe.loss, recipe.scale) == ("binomial", None)
    assert analyse(with_target(project, "size")).project.recipe.scale == "log"


@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        (X.round(), {"outcome": "count"}, "below 0 in rows"),
        (X.round() + 9, {"out_of": "n"}, "more than its total"),
        (X, {"outcome": "yes-no"}, "too many different values"),
        (np.where(IS_YES, "a", "b"), {"outcome": "count"}, "holds text"),
        (IS_YES * 1.0, {"yes": "2"}, "is never “2”"),
    ],
)
def test_a_y_that_is_not_of_its_kind_is_refused(y, options, words):
    with pytest.raises(InputError, match=words):
        analyze(pd.DataFrame({"x": X, "y": y, "n": 10.0}), "y", "x", **options)


def test_counts_are_offered_with_their_exposure_and_the_choice_is_saved(tmp_path):
    holders = np.random.default_rng(1).integers(0, 400, 200)
    project = project_of(np.random.default_rng(2).poisson(0.1 * holders), holders=holders, z=X**2)
    (offer,) = [note for note in suggestions_for(analyse(project)) if note.kind == "count-offer"]
    chosen = with_name(with_name(with_product(offer.remedy, ("x", "z")), "holders", "people"), "z", "w")
    save_project(tmp_path / "p.foldlab", chosen, Looks())
    analysis = analyse(load_project(tmp_path / "p.foldlab")[0])
    assert analysis.response.totals.name == "people" and analysis.project.recipe.products == (("x", "w"),)
    assert analysis.model.fit.predict(np.zeros((1, 2))) == pytest.approx(0.1, rel=0.1)


def test_each_classic_sets_up_its_own_model():
    project = project_of(RANDOM.poisson(np.exp(X / 2)), ill=np.where(IS_YES, "Yes", "No"))
    found = {name.split()[0]: analyse(set_up(project)) for name, (_, set_up) in CLASSICS.items() if "4PL" not in name}
    assert {name: own.model.loss.tag for name, own in found.items()} == {
        "Linear": "squared",
        "Logistic": "binomial",
        "Poisson": "poisson",
        "ANOVA": "squared",
    }
    assert found["ANOVA"].project.effect == "ill" and all(own.model.term_count == 2 for own in found.values())


def test_whole_survey_weights_do_not_narrow_an_interval():
    frame = pd.DataFrame({"x": X, "y": IS_YES * 1.0, "people": np.random.default_rng(3).integers(900, 1100, 200)})
    plain, weighted = (analyze(frame, "y", "x", effect="x", weights=own).effect[0] for own in (None, "people"))
    assert weighted.standard_error == pytest.approx(plain.standard_error, rel=0.3)


@pytest.mark.parametrize("asked", [{"by": "kind", "degree": 1}, {"outcome": "count", "degree": 1}, {"family": "ridge"}])
def test_the_size_of_survey_weights_changes_nothing(asked):
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"x": X, "y": IS_YES * 1.0, "kind": random.choice(["a", "b"], 200)})
    people = random.integers(300, 3000, 200)
    whole, shares = (analyze(frame.assign(w=own), "y", "x", weights="w", **asked) for own in (people, people / 1e6))
    assert whole.verdict == shares.verdict and np.isnan(whole.model.aic)
    assert whole.model.coefficients == pytest.approx(shares.model.coefficients)
    assert whole.model.standard_errors == pytest.approx(shares.model.standard_errors, nan_ok=True)
    assert not (whole.by and whole.by.differ)


@pytest.mark.parametrize("rows", [10, 200])
def test_survey_weights_get_the_sandwich_whatever_else_is_tested(rows):
    random = np.random.default_rng(5)
    frame = pd.DataFrame({"x": X, "y": IS_YES * 1.0, "w": random.integers(300, 3000, 200), "site": np.arange(200) % 4})
    found = analyze(frame[:rows], "y", "x", effect="x", weights="w", group_column="site", folds=2)
    assert found.model.errors == "unequal"  # four sites are too few to cluster by


@pytest.mark.parametrize("method", ["kfold", "loo", "holdout"])
def test_the_deviance_is_of_each_row_in_any_unit_of_exposure(method):
    random = np.random.default_rng(6)
    days = random.uniform(1e3, 1e4, 200)
    frame = pd.DataFrame({"x": X, "y": random.poisson(days * np.exp(X / 3 - 5))})
    asked = {"exposure": "time", "degree": 1, "max_degree": 1, "method": method, "assess": True, "importance": True}
    found = [analyze(frame.assign(time=days / unit), "y", "x", **asked) for unit in (1, 365)]
    figures = [
        (own.candidates[1].train_mse, own.candidates[1].cv_loss, own.test.mse, own.importance[0].rise) for own in found
    ]
    assert figures[0] == pytest.approx(figures[1]) and figures[0][:3] == pytest.approx((1, 1, 1), abs=0.6)
    training = frame.assign(time=days).drop(found[0].rows.test_rows)
    expected = found[0].predict(training).value * training.time
    assert figures[0][0] == pytest.approx(metrics.mean_poisson_deviance(training.y, expected))


def test_a_rate_that_nothing_predicts_is_given_with_the_way_to_its_ratio():
    years = np.random.default_rng(7).uniform(50, 500, 200)
    frame = pd.DataFrame({"x": X, "y": np.random.default_rng(8).poisson(0.1 * years), "years": years})
    analysis = analyse(with_reading(new_project(table_of_frame(frame), "claims", "y", ("x",)), "count", "years"))
    verdict = verdict_of(analysis)
    assert verdict.headline == "Nothing here clearly predicts the rate of y per years."
    assert re.search(r"the rate of y per years is 0\.(099|10)\d* for every row", verdict.text)
    (note,) = (own for own in suggestions_for(analysis) if own.kind == "effect-offer")
    assert analyse(note.remedy).effects[0].ratio.value == pytest.approx(1, abs=0.02)


def test_an_effect_checks_its_lines_only_up_to_a_cubic():
    frame = pd.DataFrame({"x": X, "y": IS_YES * 1.0})
    assert len(analyze(frame, "y", "x", effect="x").candidates) == 4
    assert len(analyze(frame, "y", "x", effect="x", max_degree=10).candidates) == 11
    project = with_question(new_project(table_of_frame(frame), "table", "y", ("x",)), "measure")
    assert with_question(with_question(project, "effect"), "measure").recipe == project.recipe


def test_a_winner_is_quoted_by_the_whole_search_s_figures():
    project = new_project(table_of_frame(pd.DataFrame({"x": X[:50], "y": IS_YES[:50] * 1.0})), "table", "y", ("x",))
    *_, board = search(project)
    assert board.winner.nested.accuracy == pytest.approx(board.nested_accuracy)
    entries = tuple(replace(own, nested=own.nested and Showing(0.61, 0.62)) for own in board.entries)
    text = verdict_of(analyse(with_board(project, replace(board, entries=entries)))).text
    assert "for 61% of held-out rows" in text and "62% of the time" in text


def test_a_kernel_has_no_aic():
    found = analyze(pd.DataFrame({"x": X[:40], "y": np.sin(X[:40]) + IS_YES[:40] / 9}), "y", "x", family="kernel")
    assert np.isnan([found.model.aic, found.model.bic]).all()


@pytest.mark.parametrize("loss", ["binomial", "poisson"])
def test_a_loss_left_by_an_earlier_y_changes_no_suggestion(loss):
    project = project_of(np.exp(X + np.cos(np.arange(len(X))) / 9))
    project = with_model(replace(project, outcome="number", auto_family=False), max_complexity=1)
    left, plain = (suggestions_for(analyse(each)) for each in (with_model(project, loss=loss), project))
    assert "lower-error" in [note.kind for note in plain]
    assert [note.sentence for note in left] == [note.sentence for note in plain]
