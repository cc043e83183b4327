import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.analysis.metrics import margin_in_metric
from engine.analysis.seal.assessment import assessed
from engine.analysis.seal.looks import Looks, looks_notice
from engine.base.problems import InputError
from engine.data.synthetic import TRUTHS, Synthetic
from engine.io.read.reading import read_table
from engine.project import edits
from engine.project.project import Pin, new_project, synthetic_project
from engine.sections.answer import verdict_of
from resources import EXAMPLES
from tests.engine.projects import MODELS, SPLITS, curve, mixed, project_of, recipe, values, with_new_level, with_values


def test_auto_mpg_gives_the_values_in_an_introduction_to_statistical_learning():
    project = new_project(read_table(EXAMPLES / "auto-mpg.csv").table, "Auto", "mpg", ("horsepower",))
    sweep = analyse(edits.with_validation(project, method="loo", test_fraction=0)).study.sweep
    assert sweep.cv_mse[1:3] == pytest.approx([24.23151, 19.24821], abs=5e-6)
    assert sweep.best == 7


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=4)
@given(seed=st.integers(0, 1000), split=st.sampled_from(list(SPLITS)))
def test_changing_the_test_rows_changes_nothing_that_is_shown(name, seed, split):
    project = replace(mixed(seed=seed, test_fraction=0.2), recipe=MODELS[name])
    project = edits.with_validation(project, seed=seed, **SPLITS[split])
    before = analyse(project)
    rows = before.study.split.test_rows
    for column in ("a", "b", "c", "y"):
        project = with_values(project, column, rows, -1e6 * values(project, column)[rows])
    after = analyse(with_new_level(project, rows[0], "kind", "new"))
    np.testing.assert_array_equal(after.study.split.test_rows, rows)
    np.testing.assert_array_equal(after.study.sweep.cv_mse, before.study.sweep.cv_mse)
    np.testing.assert_array_equal(after.model.linear.estimate.coefficients, before.model.linear.estimate.coefficients)
    assert (verdict_of(after), after.notices) == (verdict_of(before), before.notices)
    assert (after.profile.low, after.typical_row()) == (before.profile.low, before.typical_row())


def test_the_test_error_is_that_of_the_training_fit():
    project = replace(curve(test_fraction=0.2), complexity=3)
    analysis = assessed(analyse(project))
    x, y, split = values(project, "x"), values(project, "y"), analysis.study.split
    fitted = np.polyfit(x[split.training_rows], y[split.training_rows], 3)
    squares = (y - np.polyval(fitted, x))[split.test_rows] ** 2
    assert analysis.assessment.mse == pytest.approx(squares.mean())
    assert analysis.assessment.se == pytest.approx(squares.std(ddof=1) / np.sqrt(12))
    refitted = assessed(analysis, refit=True)
    assert refitted.model.coefficients.values == pytest.approx(np.polyfit(x, y, 3)[::-1])
    assert refitted.assessment.mse == assessed(refitted).assessment.mse == analysis.assessment.mse


@pytest.mark.parametrize(
    ("change", "still_revealed"),
    [
        (lambda project: replace(project, metric="sse"), True),
        (lambda project: edits.with_validation(project, folds=5), True),
        (lambda project: edits.with_model(project, max_complexity=6), True),
        (lambda project: replace(project, complexity=4), False),
        (lambda project: edits.with_model(project, intercept=False), False),
        (lambda project: edits.with_validation(project, test_fraction=0.3), False),
        (lambda project: with_values(project, "y", slice(9), 0), False),
        (edits.reshuffled, False),
    ],
)
def test_changing_the_model_or_its_rows_seals_the_test_rows_again(change, still_revealed):
    project, analyst = replace(curve(test_fraction=0.2), complexity=3), Analyst()
    sealed = analyst.analyse(Request(project, refit=True))
    assert (sealed.assessment, sealed.test_curve, sealed.refitted) == (None, None, False)
    assert (
        analyst.analyse(Request(change(project), reveal=sealed.fingerprint)).assessment is not None
    ) == still_revealed


def test_the_test_curve_is_every_candidates_test_error_and_ends_with_its_sweep():
    project, analyst = replace(curve(test_fraction=0.2), complexity=4), Analyst()
    for shown in (project, edits.reshuffled(project)):
        analysis = analyst.analyse(Request(shown))
        peeking = Request(shown, peek=analysis.study.fingerprint(0))
        assert analyst.analyse(peeking).test_curve[4] == pytest.approx(assessed(analysis).assessment.mse)
    assert analyst.analyse(replace(peeking, project=project)).test_curve is None


def test_looks_are_counted_per_model_and_outlive_edits_and_shuffles():
    project = replace(curve(test_fraction=0.2), complexity=3)
    looks = Looks()
    for shown in (project, edits.with_validation(project, folds=5), edits.reshuffled(project)):
        looks = looks.after_scoring(assessed(analyse(shown)))
    assert len(looks.at(with_values(project, "y", 0, 9))) == 2
    assert not looks.at(curve(seed=1))
    assert looks_notice(1) is None
    assert "no longer a clean estimate" in looks_notice(2).message


def test_another_complexity_or_fold_reads_no_rows():
    project, analyst = curve(2000), Analyst()
    first = analyst.analyse(Request(project))
    expected = analyse(replace(project, complexity=5))
    first.study.sample.x[:] = first.study.sample.y[:] = np.nan
    later = analyst.analyse(Request(replace(project, complexity=5, metric="sse", rule="one-se"), fold=3))
    np.testing.assert_array_equal(later.model.linear.estimate.coefficients, expected.model.linear.estimate.coefficients)
    assert (later.fold.mse, later.fold.rows) == (expected.study.evaluation.fold_mse(5, 3), 200)
    assert len(later.fold_fits) == 10


def test_leave_one_out_shows_the_fits_of_twenty_folds():
    project = edits.with_validation(replace(curve(39), complexity=2), method="loo")
    x, y, fits = values(project, "x"), values(project, "y"), analyse(project).fold_fits
    expected = [np.polyval(np.polyfit(np.delete(x, row), np.delete(y, row), 2), 0.5) for row in range(0, 39, 2)]
    assert [fit.predict(np.array([[0.5]]))[0] for fit in fits] == pytest.approx(expected)


def test_a_complexity_that_cannot_be_fitted_falls_back_and_says_so():
    analysis = analyse(replace(project_of(x=[1, 2, 3, 1, 2, 3], y=[1, 5, 2, 2, 4, 3]), complexity=6))
    assert analysis.complexity == 2
    assert analysis.notices[0].message.startswith("Degree 6 cannot be fitted, so degree 2 is shown.")


def test_pins_are_scored_on_the_same_folds_and_fail_alone():
    project = mixed(inputs=("a",))
    pins = (Pin(("b", "kind"), recipe(), 1), Pin(("b",), recipe(family="features", features="log(b)"), 1))
    good, bad = analyse(replace(project, pins=pins)).pins
    assert good.cv_mse == pytest.approx(analyse(replace(project, inputs=("b", "kind"))).study.sweep.cv_mse[1])
    assert good.label == "Degree 1 in b and kind"
    assert "“log(b)” is undefined" in bad.unavailable


def test_metrics():
    project = curve(63)
    sweep = analyse(project).study.sweep
    mse, rmse, sse = (analyse(replace(project, metric=metric)).curves for metric in ("mse", "rmse", "sse"))
    assert mse.high == pytest.approx(sweep.cv_mse + sweep.cv_se)
    assert rmse.validation == pytest.approx(np.sqrt(sweep.cv_mse))
    assert sse.validation == pytest.approx(sweep.cv_sse)
    assert sse.training == pytest.approx(63 * sweep.train_mse)
    assert margin_in_metric(100, 0.01, "rmse", 5) == pytest.approx(np.sqrt(100.01) - 10, rel=1e-4)


@pytest.mark.parametrize("truth", TRUTHS.values())
def test_the_true_error_is_the_error_on_many_new_rows(truth):
    analysis = analyse(replace(synthetic_project(Synthetic(truth)), complexity=3))
    x, y = (column.values for column in Synthetic(truth, rows=200_000, seed=1).table().columns)
    squares = (y - analysis.model.fit.predict(x[:, None])) ** 2
    assert analysis.study.true_mse[3] == pytest.approx(squares.mean(), rel=0.02)


@pytest.mark.parametrize(
    ("project", "cause", "topic"),
    [
        (replace(mixed(), target="kind", inputs=("a",)), "“kind” holds text", "data"),
        (replace(mixed(), inputs=()), "No input is chosen", "data"),
        (replace(mixed(), inputs=("a", "y")), "both x and y", "data"),
        (replace(mixed(), inputs=("a", "a")), "repeat", "data"),
        (replace(mixed(), inputs=("Kind",)), "Did you mean “kind”", "data"),
        (project_of(x=[], y=[]), "no usable rows", "data"),
        (project_of(x=[1, np.nan], y=[1, 2]), r"only 1 usable row \(1 with no value for “x”\)", "data"),
        (project_of(x=[3, 3, 3], y=[1, 2, 3]), "“x” is constant", "data"),
        (project_of(x=[1, 2, 3], y=[1, 2, 1e99]), "Change its units", "data"),
        (edits.with_validation(curve(5), folds=6), "6 folds cannot be made from 5 rows. Use at most 5", "validation"),
        (edits.with_validation(curve(900), folds=501), "too many", "validation"),
        (edits.with_validation(curve(5), test_fraction=0.9), "Lower the test share", "validation"),
        (edits.with_validation(curve(), test_fraction=np.nan), "test fraction", "validation"),
        (edits.with_validation(curve(), method="group"), "needs a group column", "validation"),
        (edits.with_validation(mixed(), method="time", time_column="kind"), "no order in time", "validation"),
        (edits.with_model(curve(), max_complexity=41), "from 0 to 40", "model"),
        (edits.with_model(mixed(inputs=("kind",)), family="spline"), "need a number or date", "model"),
        (edits.with_model(mixed(), family="features", features="kind^2"), "holds text", "model"),
        (replace(curve(), complexity=-1), "complexity is -1", "model"),
    ],
)
def test_bad_input_is_refused_with_its_cause(project, cause, topic):
    with pytest.raises(InputError, match=cause) as refusal:
        analyse(project)
    assert refusal.value.topic == topic


def test_dropped_rows_are_counted_once_each_with_their_reason():
    project = project_of(x=[1, 2, np.nan, np.nan, 5, 6, 7, 8], y=[1, 2, np.nan, 4, 5, 7, 6, 9])
    usable = analyse(edits.with_deleted(edits.with_excluded(project, [0, 1]), [1])).study.usable
    assert (usable.used_count, usable.dropped) == (4, 3)
    assert usable.reasons == ("1 excluded by you", "1 with no value for “y”", "1 with no value for “x”")
