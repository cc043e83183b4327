import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from engine import cross_validate
from engine.analysis.checks.resampling import learning_curve, wins_over_shuffles
from engine.analysis.checks.residuals import normal_quantiles, row_results
from engine.analysis.study import study_of
from engine.base.problems import InputError
from engine.project import edits
from tests.engine.projects import MODELS, SPLITS, curve, mixed, project_of, with_values


def test_wins_count_the_choice_under_each_shuffle_of_the_same_training_rows():
    study = study_of(curve(30, test_fraction=0.2))
    tallies = list(wins_over_shuffles(study, 12))
    sweeps = [cross_validate(study.sample.x, study.sample.y, seed=seed) for seed in range(12)]
    assert [tally.shuffles for tally in tallies] == list(range(1, 13))
    assert tallies[0].best[study.sweep.best] == 1
    assert tallies[-1].best.tolist() == np.bincount([sweep.best for sweep in sweeps], minlength=11).tolist()
    assert tallies[-1].one_se.tolist() == np.bincount([sweep.one_se for sweep in sweeps], minlength=11).tolist()
    assert np.count_nonzero(tallies[-1].best) > 1


@pytest.mark.parametrize("settings", [SPLITS["loo"], SPLITS["time"], {"fold_column": "site"}])
def test_folds_that_are_not_random_are_not_shuffled(settings):
    with pytest.raises(InputError, match="not random"):
        next(wins_over_shuffles(study_of(edits.with_validation(mixed(inputs=("a",)), **settings))))


@pytest.mark.parametrize("name", ["polynomial", "screening", "spline", "ridge"])
def test_the_learning_curve_ends_at_the_validation_error(name):
    study = study_of(replace(mixed(60), recipe=MODELS[name]))
    found = learning_curve(study, 2)
    assert found.rows[-1] == 54
    assert found.cv_mse[-1] == pytest.approx(study.sweep.cv_mse[2])


@pytest.mark.parametrize("method", ["kfold", "loo", "holdout"])
def test_the_learning_curves_close_in_on_the_noise(method):
    found = learning_curve(study_of(edits.with_validation(curve(2000), method=method)), 3)
    assert found.train_mse[0] < 0.04 < found.cv_mse[0]
    assert [found.train_mse[-1], found.cv_mse[-1]] == pytest.approx([0.04, 0.04], rel=0.2)


def test_row_results():
    study = study_of(edits.with_validation(curve(), method="holdout"))
    x, y, held = study.sample.x[:, 0], study.sample.y, study.split.folds.held_out(0)
    found = row_results(study, 3)
    np.testing.assert_allclose(found.fitted, np.polyval(np.polyfit(x, y, 3), x))
    np.testing.assert_allclose(found.held_out, np.where(held, np.polyval(np.polyfit(x[~held], y[~held], 3), x), np.nan))


@pytest.mark.parametrize("count", [9, 50_000])
def test_normal_residuals_lie_on_the_diagonal_with_both_tails_kept(count):
    ideal = stats.norm.ppf((np.arange(count) + 0.5) / count)
    expected, found, _ = normal_quantiles(np.random.default_rng(0).permutation(5 * ideal))
    assert len(found) <= 2000
    np.testing.assert_allclose(found * ideal.std(), expected, atol=1e-9)
    np.testing.assert_allclose(expected[[0, 1, -2, -1]], ideal[[0, 1, -2, -1]])


@pytest.mark.parametrize("settings", [{"folds": 50}, {"method": "group", "group_column": "site", "folds": 50}])
def test_with_many_folds_the_learning_curve_still_scores_every_row(settings):
    random = np.random.default_rng(0)
    project = project_of(("x",), x=random.random(200), site=np.arange(200) // 2, y=random.normal(size=200))
    project = edits.with_validation(project, **settings)
    first_fold = np.flatnonzero(study_of(project).split.folds.held_out(0))
    study = study_of(with_values(project, "y", first_fold, 50))
    assert learning_curve(study, 0).cv_mse[-1] == pytest.approx(study.sweep.cv_mse[0], rel=0.01)
