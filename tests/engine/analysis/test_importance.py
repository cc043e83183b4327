import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression

from engine.analysis.analyst import analyse
from engine.analysis.explain.importance import MOST_MEASURED, importance_of
from engine.project import edits
from tests.engine.projects import SPLITS, mixed, project_of, with_values


def importance(project, degree=1):
    analysis = analyse(replace(edits.with_model(project, max_complexity=degree), complexity=degree))
    return importance_of(analysis.study, analysis.complexity)


def rises(found):
    return {entry.input: entry.rise for entry in found.entries}


def test_it_agrees_with_scikit_learn_on_the_same_folds():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 600))
    project = project_of(a=a, b=b, c=c, y=a + 3 * b + noise)
    study, expected = analyse(project).study, []
    x, y, folds = study.sample.x, study.sample.y, study.split.folds
    for fold in range(folds.count):
        fitting, held = folds.fitting(fold), folds.held_out(fold)
        model = LinearRegression().fit(x[fitting], y[fitting])
        scoring = "neg_root_mean_squared_error"
        expected.append(
            permutation_importance(model, x[held], y[held], scoring=scoring, random_state=0).importances_mean
        )
    found = importance(project)
    assert list(rises(found)) == ["b", "a", "c"]
    assert [rises(found)[name] for name in "abc"] == pytest.approx(np.mean(expected, axis=0), rel=0.05, abs=0.01)
    assert (found.notes, found) == ([], importance(project))


def test_inputs_that_only_fit_noise_gain_nothing():
    *inputs, y = np.random.default_rng(1).normal(size=(31, 60))
    found = importance(project_of(**{f"x{index}": values for index, values in enumerate(inputs)}, y=y))
    assert abs(np.mean(list(rises(found).values()))) < 0.01 * found.rmse


@pytest.mark.parametrize("split", SPLITS)
def test_every_split_ranks_the_idle_input_last(split):
    found = rises(importance(edits.with_validation(mixed(rows=200), **SPLITS[split])))
    assert list(found)[-1] == "c"
    assert min(found["a"], found["b"]) > 0.15


def test_test_rows_change_nothing():
    project = mixed(test_fraction=0.2)
    row = int(analyse(project).study.split.test_rows[0])
    assert importance(project) == importance(with_values(with_values(project, "y", row, 1e6), "a", row, 99))


def test_it_says_when_numbers_or_categories_share_their_importance():
    a, b, c, noise = np.random.default_rng(2).normal(size=(4, 300))
    side = np.where(c > 0, "up", "down")
    found = importance(project_of(a=a, twin=a + 0.2 * b, c=c, side=side, y=2 * a + 0.2 * b + c + 0.1 * noise))
    assert {frozenset(pair[:2]) for pair in found.related} == {frozenset(["a", "twin"]), frozenset(["c", "side"])}
    assert "share their importance" in found.notes[0]


def test_of_very_many_inputs_the_leading_ones_are_measured():
    values = np.random.default_rng(3).normal(size=(400, 80))
    project = project_of(**{f"x{index}": column for index, column in enumerate(values)}, y=5 * values[333] + values[7])
    found = importance(edits.with_model(project, keep_top=3))
    assert (found.entries[0].input, len(found.entries), found.unmeasured) == ("x333", MOST_MEASURED, 280)
    assert "not the other 280" in found.notes[-1]


def test_it_starts_from_the_weighted_error_that_the_answer_gives():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    spread = np.where(np.arange(200) % 2, 0.1, 5)
    project = replace(project_of(("a", "b"), a=a, b=b, w=spread**-2, y=a + b + spread * noise), weights="w")
    study = analyse(project).study
    assert importance_of(study, 1).rmse == pytest.approx(np.sqrt(study.sweep.cv_mse[1]))
