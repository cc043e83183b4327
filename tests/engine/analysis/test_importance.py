import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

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
    study = analyse(project).study
    x, y, folds = study.sample.x, study.sample.y, PredefinedSplit(study.split.folds.labels)

    def rmse(columns):
        return np.sqrt(np.mean((y - cross_val_predict(LinearRegression(), columns, y, cv=folds)) ** 2))

    found = importance(project)
    assert list(rises(found)) == ["b", "a", "c"]
    assert [rises(found)[name] for name in "abc"] == pytest.approx(
        [rmse(np.delete(x, at, 1)) - rmse(x) for at in range(3)]
    )
    assert found == importance(project)


def test_inputs_that_only_fit_noise_gain_nothing():
    *inputs, y = np.random.default_rng(1).normal(size=(31, 60))
    found = importance(project_of(**{f"x{index}": values for index, values in enumerate(inputs)}, y=y))
    assert np.mean(list(rises(found).values())) < 0


@pytest.mark.parametrize("split", SPLITS)
def test_every_split_ranks_the_idle_input_last(split):
    found = rises(importance(edits.with_validation(mixed(rows=200), **SPLITS[split])))
    assert list(found)[-1] == "c"
    assert min(found["a"], found["b"]) > 0.1 > 5 * found["c"]


def test_test_rows_change_nothing():
    project = mixed(test_fraction=0.2)
    row = int(analyse(project).study.split.test_rows[0])
    assert importance(project) == importance(with_values(with_values(project, "y", row, 1e6), "a", row, 99))


def test_inputs_that_stand_in_for_each_other_are_dropped_together():
    a, b, c, noise = np.random.default_rng(2).normal(size=(4, 300))
    found = importance(project_of(a=a, twin=a + 0.2 * b, c=c, y=2 * a + 0.2 * b + c + 0.1 * noise))
    assert {entry.input: entry.together_with for entry in found.entries} == {"a": ("twin",), "twin": ("a",), "c": ()}
    assert rises(found)["a"] == pytest.approx(1.9, abs=0.2)


@pytest.mark.parametrize("family", ["polynomial", "ridge"])
def test_a_total_beside_its_parts_does_not_lift_an_idle_input(family):
    for seed in range(3):
        a, b, c, idle, noise = np.random.default_rng(seed).normal(size=(5, 400))
        project = project_of(a=a, b=b, total=np.round(a + b, 2), c=c, idle=idle, y=a + 2 * b + c + noise)
        analysis = analyse(edits.with_family(project, family))
        found = rises(importance_of(analysis.study, analysis.complexity))
        assert found["total"] > found["c"] > 0.2 > 5 * found["idle"]


def test_of_very_many_inputs_the_leading_ones_are_measured():
    values = np.random.default_rng(3).normal(size=(400, 80))
    project = project_of(**{f"x{index}": column for index, column in enumerate(values)}, y=5 * values[333] + values[7])
    found = importance(edits.with_model(project, keep_top=3))
    assert (found.entries[0].input, len(found.entries), found.unmeasured) == ("x333", MOST_MEASURED, 280)


def test_it_starts_from_the_weighted_error_that_the_answer_gives():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    spread = np.where(np.arange(200) % 2, 0.1, 5)
    project = replace(project_of(("a", "b"), a=a, b=b, w=spread**-2, y=a + b + spread * noise), weights="w")
    study = analyse(project).study
    assert importance_of(study, 1).rmse == pytest.approx(np.sqrt(study.sweep.cv_mse[1]))
