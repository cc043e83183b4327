from dataclasses import replace

import numpy as np
import pytest

from engine import edits
from engine.analysis import analyse
from engine.wording import listed, rounded
from tests.engine.projects import MODELS, curve, mixed, project_of

X = np.arange(30.0)


def verdict(project, complexity=None, **model):
    return analyse(replace(edits.with_model(project, **model), complexity=complexity)).verdict


def test_it_names_the_model_its_error_and_its_gain_over_the_mean():
    analysis = analyse(replace(curve(200), complexity=3))
    mean, cubic = np.sqrt(analysis.study.sweep.cv_mse[[0, 3]])
    assert analysis.verdict.headline == f"Degree 3 predicts y to about ±{cubic:.2f}."
    assert (
        analysis.verdict.details[0]
        == f"That is {1 - cubic / mean:.0%} less error than always predicting the mean (±{mean:.2f})."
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
        (lambda: verdict(project_of(x=X, y=X % 2), 0), "no better than predicting the mean"),
        (lambda: verdict(project_of(x=X, y=X % 2), 8), "worse than predicting the mean"),
        (lambda: verdict(curve(), max_complexity=3), "a more complex one may do better"),
        (lambda: verdict(curve(), max_complexity=0), "Only it was tried."),
    ],
)
def test_special_cases(found, words):
    assert words in found().text


@pytest.mark.parametrize("name", MODELS)
def test_every_family_is_held_to_the_same_mean(name):
    expected = analyse(mixed()).study.sweep.cv_mse[0]
    assert analyse(replace(mixed(), model=MODELS[name])).study.baseline_mse == pytest.approx(expected)


def test_numbers_and_lists_in_a_sentence():
    numbers = [0, 0.09996, -4.356, 41234.5, 2.5e-7, 1e20, np.nan]
    assert [rounded(value) for value in numbers] == ["0", "0.100", "−4.36", "41,234", "2.50e−7", "1.00e20", "–"]
    assert [listed("abcd"[:count], 3) for count in (1, 2, 4)] == ["a", "a and b", "a, b, c and 1 more"]
