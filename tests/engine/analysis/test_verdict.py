import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import tukey_hsd

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.base.wording import listed, rounded
from engine.io.render.text import as_text
from engine.project import edits
from engine.project.goals import with_effect, with_question
from engine.sections.answer import verdict_of
from engine.sections.findings import Findings
from engine.sections.registry import printed_sections
from tests.engine.projects import MODELS, curve, mixed, project_of, untouched

X = np.arange(30.0)


def verdict(project, complexity=None, **model):
    return verdict_of(analyse(replace(edits.with_model(project, **model), complexity=complexity)))


def test_a_small_gain_is_not_said_with_two_equal_figures():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    found = verdict(project_of(x=x, y=1.27 * noise + 0.4 * x), 1)
    assert found.headline.endswith("off by 1.3.") and found.details[0].endswith("the mean (1.34).")


def test_a_difference_between_two_levels_is_named_when_neither_differs_from_the_reference():
    y = np.tile([-1.0, 1.0], 15) + np.repeat([0, -0.7, 0.7], 10)
    project = with_effect(project_of(x=np.repeat(["a", "b", "c"], 10), y=y), "x")
    low, high = (limits[2, 1] for limits in tukey_hsd(*y.reshape(3, 10)).confidence_interval())
    assert f"c is 1.40 above b (95% interval {low:.3f} to {high:.2f}," in verdict_of(analyse(project)).text


def test_it_names_the_model_its_error_and_its_gain_over_the_mean():
    analysis = analyse(replace(curve(200), complexity=3))
    mean, cubic = np.sqrt(analysis.study.sweep.cv_mse[[0, 3]])
    assert verdict_of(analysis).headline == f"Predictions of y are typically off by {cubic:.2f}."
    assert (
        verdict_of(analysis).details[0]
        == f"That is {1 - cubic / mean:.0%} less error than guessing the mean ({mean:.2f})."
    )


@pytest.mark.parametrize(
    ("complexity", "standing"), [(None, "best"), (1, "underfits"), (18, "overfits"), (28, "unscored")]
)
def test_the_standing(complexity, standing):
    assert verdict(curve(30), complexity, max_complexity=28).standing == standing


def test_a_model_within_one_se_is_not_called_an_overfit():
    assert verdict(curve(200), 4).standing in ("best", "good")
    assert verdict(curve(200), 5).standing in ("best", "good")


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (lambda: verdict(project_of(x=X, y=2 * X + 1)), "Degree 1 predicts y exactly. That is over 99% less"),
        (lambda: verdict(project_of(x=X, y=2 * X + 1), 0), "Degree 1 is exact."),
        (lambda: verdict(project_of(x=X, y=0 * X + 7)), "“y” is the same in every row"),
        (lambda: verdict(project_of(x=X, y=X % 2), 0), "No model tried predicts clearly better than the mean."),
        (lambda: verdict(project_of(x=X, y=X % 2), 8), "worse than guessing the mean"),
        (lambda: verdict(curve(), max_complexity=3), "a more complex one may do better"),
        (lambda: verdict(curve(), max_complexity=0), "It ignores the inputs, and always guesses the mean."),
    ],
)
def test_special_cases(found, words):
    assert words in found().text


@pytest.mark.parametrize("name", MODELS)
def test_every_family_is_held_to_the_same_mean(name):
    expected = analyse(mixed()).study.sweep.cv_mse[0]
    assert analyse(replace(mixed(), recipe=MODELS[name])).study.baseline_mse == pytest.approx(expected)


def test_numbers_and_lists_in_a_sentence():
    numbers = [0, 0.09996, -4.356, 41234.5, 2.5e-7, 1e20, np.nan]
    assert [rounded(value) for value in numbers] == ["0", "0.100", "−4.36", "41,234", "2.50e−7", "1.00e20", "–"]
    assert [listed("abcd"[:count], 3) for count in (1, 2, 4)] == ["a", "a and b", "a, b, c and 1 more"]


@pytest.mark.parametrize(
    ("others", "words"),
    [
        (
            {f"gene{n}": np.sin(n * X) for n in range(1, 60)},
            "too many inputs: 60, with 27 rows to fit in a fold. Use scr",
        ),
        ({"id": X.astype(str)}, "“id” has 30 levels in 30 rows"),
        ({"sparse": np.where(X < 3, X**2, np.nan)}, "Left out: 27 with no value for “sparse”"),
    ],
)
def test_when_no_input_can_be_used_the_cause_is_named(others, words):
    found = verdict(project_of(x=X, y=X + X % 3, **others))
    assert "Degree 1 cannot be scored." in found.text
    assert words in found.text


def test_a_pin_is_labelled_with_what_it_uses():
    project = edits.with_pin(edits.with_model(mixed(), family="features", features="log(a), b"), 1)
    project = edits.with_pin(edits.with_model(project, family="polynomial", keep_top=1), 1)
    labels = [pin.label for pin in analyse(edits.with_pin(project, 0)).pins]
    assert labels[0] == "1 feature in a and kind, from log(a)"
    assert labels[1:] == ["Degree 1 in a and kind, top 1 of 4 inputs", "Degree 0, top 1 of 4 inputs"]


@pytest.mark.parametrize("method", ["kfold", "loo", "holdout"])
def test_rounding_is_not_shown_as_an_error(method):
    for y in (0.1 * X + 0.7, np.where(X % 2, 0.7, -0.7)):
        project = edits.with_model(project_of(x=X + 7, y=y), max_complexity=1, intercept=y[1] != 0.7)
        at = int(project.recipe.family.intercept)
        analysis = analyse(edits.with_pin(edits.with_validation(project, method=method), at))
        assert analysis.study.sweep.cv_se[at] == 0
        assert not at or (analysis.pins[0].train_mse, analysis.pins[0].cv_mse, analysis.model.residual_sd) == (0, 0, 0)


@pytest.mark.parametrize("rows", [30, 3000])
def test_a_family_that_an_id_rules_out_names_it(rows):
    x = np.arange(float(rows))
    with pytest.raises(InputError, match=f"“id” has {rows:,} levels"):
        verdict(project_of(x=x, id=x.astype(str), y=x % 3), family="spline")


@pytest.mark.parametrize("question", ["predict", "measure", "effect"])
@pytest.mark.parametrize("inputs", [("x", "z"), ("z", "x")])
def test_an_empty_input_whose_gaps_are_filled_changes_no_fit_and_is_reported(question, inputs):
    y = np.cos(X)
    both, alone = (
        analyse(edits.with_model(with_question(untouched(own, x=y * np.nan, z=y**3, y=y), question), fill_gaps=True))
        for own in (inputs, ("z",))
    )
    assert both.study.sweep.cv_mse[1] == pytest.approx(alone.study.sweep.cv_mse[1])
    assert "“x”" in as_text(printed_sections(Findings(both)))
