"""Every shortcut gives what fitting each fold afresh gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine import Sweep, cross_validate
from engine.analysis.study import study_of
from engine.models.fit import predict_each
from engine.project import edits
from engine.validation.fast import compression, leverages, one_input, shared_basis
from engine.validation.fast.pairs import Outliers
from engine.validation.refits import Refits
from tests.engine.projects import MODELS, SPLITS, edited, mixed, project_of, with_new_level, with_values

seeds = st.integers(0, 10_000)
SPREADS = {
    "even": lambda random, rows: random.uniform(-1, 1, rows),
    "skewed": lambda random, rows: random.lognormal(0, 1.2, rows),
    "far point": lambda random, rows: np.append(random.uniform(0, 1, rows - 1), 30),
    "lone middle point": lambda random, rows: np.append(
        np.arange(rows - 1) % 2 + random.normal(0, 0.003, rows - 1), 0.5
    ),
    "tied far points": lambda random, rows: np.where(np.arange(rows) % 5, random.uniform(0, 1, rows), 99),
    "few values": lambda random, rows: np.append(random.integers(0, 4, rows - 1), 1.5),
}


def plain_errors(study, fold):
    """Held-out errors (candidates, rows), learning everything again from the fold's fitting rows."""
    sample, folds = study.sample, study.split.folds
    fitting, held = sample.take(folds.fitting(fold)), sample.take(folds.held_out(fold))
    return held.y - study.project.recipe.fit(fitting).predict_all(held.x)


def assert_equals_plain_refits(study, rtol=1e-8):
    folds, sweep, evaluation = study.split.folds, study.sweep, study.evaluation
    errors = [plain_errors(study, fold) for fold in range(folds.count)]
    by_fold = np.array([np.mean(fold**2, axis=1) for fold in errors])
    spread = by_fold if folds.count > 1 else errors[0].T ** 2
    close = {"rtol": rtol, "atol": 100 * sweep.rounding}
    np.testing.assert_allclose(sweep.cv_mse, by_fold.mean(axis=0), **close)
    np.testing.assert_allclose(sweep.cv_sse, np.sum(np.hstack(errors) ** 2, axis=1), **close)
    np.testing.assert_allclose(sweep.cv_se, spread.std(axis=0, ddof=1) / np.sqrt(len(spread)), rtol=100 * rtol)
    shown, last = sweep.best, folds.count - 1
    held = study.sample.take(folds.held_out(last))
    close = {"rtol": 1e-6, "atol": 1e-6 * np.sqrt(sweep.cv_mse[shown]) + 1e-11}
    np.testing.assert_allclose(evaluation.held_out_residuals(shown)[folds.held_out(last)], errors[last][shown], **close)
    np.testing.assert_allclose(held.y - evaluation.fit(shown, last).predict(held.x), errors[last][shown], **close)
    np.testing.assert_allclose(np.sqrt(evaluation.fold_mse(shown, last)), np.sqrt(by_fold[last, shown]), **close)
    np.testing.assert_allclose(np.mean(evaluation.residuals(shown) ** 2), sweep.train_mse[shown], rtol=100 * rtol)


@pytest.mark.parametrize("spread", SPREADS)
@settings(max_examples=10)
@given(seed=seeds, rows=st.sampled_from([25, 130, 700]), split=st.sampled_from(list(SPLITS)), exact=st.booleans())
def test_one_pass_over_one_input(spread, seed, rows, split, exact):
    rows = min(rows, 130) if split == "loo" else rows
    random = np.random.default_rng(seed)
    x = SPREADS[spread](random, rows)
    y = 5 + (x / x.max()) ** 2 + random.normal(0, 1e-6 if exact else 0.3, rows)
    project = project_of(("x",), x=x, y=y, day=random.integers(0, 99, rows), site=np.arange(rows) % 9)
    project = edits.with_validation(edits.with_model(project, max_complexity=6), seed=seed, **SPLITS[split])
    with pytest.MonkeyPatch.context() as patch:  # so that small tables are cut into several blocks
        patch.setattr(compression, "BLOCK_ROWS", 40)
        patch.setattr(leverages, "BLOCK_ROWS", 40)
        patch.setattr(leverages, "_PLAIN_ROWS", 30)
        patch.setattr(one_input, "_PLAIN_ROWS_A_FOLD", 3)
        assert_equals_plain_refits(study_of(project), rtol=1e-5 if exact else 1e-8)


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=3)
@given(seed=seeds, rare_level=st.booleans())
def test_leave_one_out_in_every_family(name, seed, rare_level):
    project = replace(mixed(36, seed), recipe=MODELS[name])
    project = with_new_level(project, 0, "kind", "rare") if rare_level else project
    assert_equals_plain_refits(study_of(edits.with_validation(project, method="loo")))


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("name", ["polynomial", "spline", "ridge"])
def test_folds_are_scored_as_defined(name, split):
    assert_equals_plain_refits(study_of(edits.with_validation(replace(mixed(), recipe=MODELS[name]), **SPLITS[split])))


@given(seed=seeds, spread=st.sampled_from(list(SPREADS)), rows=st.integers(3, 900))
def test_training_error_never_rises_with_degree(seed, spread, rows):
    random = np.random.default_rng(seed)
    x = np.append(SPREADS[spread](random, rows), [0.1, 0.2])
    errors = cross_validate(x, random.normal(size=len(x)), 25).train_mse
    assert np.isfinite(errors[:2]).all()
    assert not np.any(np.diff(errors) > 0)


@given(
    seed=seeds, shift=st.integers(-(2**40), 2**40), scale=st.sampled_from([-3, 1e-20, 1 / 7, 1e20]), loo=st.booleans()
)
def test_shifting_or_scaling_x_changes_nothing(seed, shift, scale, loo):
    random = np.random.default_rng(seed)
    x = random.integers(0, 4096, 50) / 1024  # so that shifting rounds nothing away
    y, folds = np.sin(2 * x) + random.normal(0, 0.2, 50), "loo" if loo else 5
    plain = cross_validate(x, y, 10, folds)
    for moved in (cross_validate(x + shift, y, 10, folds), cross_validate(x * scale, y, 10, folds)):
        np.testing.assert_allclose(moved.cv_mse, plain.cv_mse, rtol=1e-9)
        assert (moved.best, moved.one_se) == (plain.best, plain.one_se)


def test_a_degree_that_some_fold_cannot_determine_is_never_chosen():
    x = np.array([0.0, 0, 1, 1, 2, 2, 3])
    sweep = cross_validate(x, x**3, 5, "loo")
    assert np.isfinite(sweep.cv_mse).tolist() == [True] * 3 + [False] * 3
    assert sweep.train_mse[3] < 1e-25
    assert "held out" in sweep.unavailable[3]
    assert "too few" in sweep.unavailable[4]
    assert sweep.best <= 2


@pytest.mark.parametrize("rows", [20, 3000])
@pytest.mark.parametrize("folds", [5, "loo"])
def test_a_tie_within_rounding_goes_to_the_simpler_model(rows, folds):
    x = np.linspace(1990, 2020, rows)
    assert cross_validate(x, 3 + (x - 2000) ** 2, 8, folds).best == 2
    assert cross_validate(x, np.full(rows, 0.1), 8, folds).best == 0


def test_the_one_se_choice_is_the_simplest_within_one_se_of_the_best():
    errors = np.array([9, 2.6, 2.4, np.nan, 2])
    sweep = Sweep(errors, errors, np.array([9, 9, 0, np.nan, 0.5]), errors, (None,) * 5, 0.0)
    assert (sweep.best, sweep.one_se) == (4, 2)


@pytest.mark.parametrize("name", [*MODELS, "one input", "one spline", "tied far points"])
def test_curves_drawn_together_equal_those_drawn_alone(name):
    project = replace(mixed(), recipe=MODELS[name]) if name in MODELS else mixed(inputs=("a",))
    project = edits.with_family(project, "spline") if name == "one spline" else project
    study = study_of(with_values(project, "a", slice(5), 999) if name == "tied far points" else project)
    for complexity in (0, len(study.axis) - 1):
        fits, x = study.evaluation.fold_fits(complexity, 10), study.sample.x
        assert len(fits) == 10
        np.testing.assert_allclose(predict_each(fits, x), [fit.predict(x) for fit in fits], rtol=1e-7)


@given(seed=seeds, spread=st.sampled_from(list(SPREADS)), size=st.integers(1, 21))
def test_probing_finds_the_outliers_that_sorting_would(seed, spread, size):
    x = SPREADS[spread](np.random.default_rng(seed), 20_000)
    distinct = np.unique(x)
    found = Outliers(x, size).among(distinct)
    assert found[:size].all() and found[-size:].all()
    assert found.sum() <= 3 * size + 2
    assert spread != "lone middle point" or found[distinct == 0.5].all()


@pytest.mark.parametrize("far", [-1e5, 1e5])
@pytest.mark.parametrize("name", MODELS)
def test_leave_one_out_with_a_far_first_row_is_exact_for_the_other_rows(name, far):
    project = replace(mixed(36, inputs=("b", "a", "c", "kind")), recipe=MODELS[name])
    study = study_of(edits.with_validation(with_values(project, "b", 0, far), method="loo"))
    expected = [plain_errors(study, row)[-1, 0] for row in range(1, 36)]
    np.testing.assert_allclose(study.evaluation.held_out_residuals(len(study.axis) - 1)[1:], expected, rtol=1e-5)


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=2)
@given(seed=seeds, split=st.sampled_from(["kfold", "holdout", "time", "group"]), intercept=st.booleans())
def test_one_pass_over_many_rows(name, spread, seed, split, intercept):
    project = replace(mixed(900, seed), recipe=edited(MODELS[name], intercept=intercept))
    project = with_values(project, "a", slice(None), 2 + SPREADS[spread](np.random.default_rng(seed), 900))
    project = with_new_level(project, 0, "kind", "rare") if seed % 3 == 0 else project
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shared_basis, "MANY_ROWS", 0)
        assert_equals_plain_refits(study_of(edits.with_validation(project, **SPLITS[split])), rtol=1e-7)


@pytest.mark.parametrize("name", ["ridge", "spline", "fourier"])
@pytest.mark.parametrize(("start", "noise"), [(0, 0.3), (0, 1e-6), (1.7e9, 0.3)])
def test_many_rows_are_fitted_once_even_on_timestamps_or_a_nearly_exact_curve(name, start, noise, monkeypatch):
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 6000)
    project = edits.with_family(project_of(x=start + x, y=x / 50 + random.normal(0, noise, len(x))), name)
    with monkeypatch.context() as patch:
        patch.delattr(Refits, "misses_in")
        study = study_of(project)
    assert_equals_plain_refits(study, rtol=1e-7)


@pytest.mark.parametrize("name", ["spline", "fourier"])
def test_a_wide_table_leaves_out_the_same_repeated_columns(name):
    random = np.random.default_rng(0)
    levels = {f"c{at}": random.integers(0, 9, 300).astype(str) for at in range(8)}
    x, other = random.normal(size=(2, 300))
    project = project_of(x=x, other=other, twice=2 * other, **levels, again=levels["c3"], y=np.sin(x) + other**2)
    project = edits.with_model(edits.with_family(project, name), max_complexity=3)
    study = study_of(project)
    assert len(study.evaluation.fit(1).linear.estimate.left_out) == 9
    assert_equals_plain_refits(study)


@pytest.mark.parametrize("rows", [9, 14])
def test_splines_on_hardly_more_rows_than_terms(rows):
    x = np.arange(rows) ** 1.5
    assert_equals_plain_refits(study_of(edits.with_family(project_of(x=x, y=np.sin(x)), "spline")), rtol=1e-6)


@pytest.mark.parametrize("spread", SPREADS)
@settings(max_examples=4)
@given(seed=seeds, split=st.sampled_from(["kfold", "holdout", "group", "loo"]), intercept=st.booleans())
def test_spline_folds_solved_side_by_side(spread, seed, split, intercept):
    project = replace(mixed(60, seed, inputs=("a", "b")), recipe=edited(MODELS["spline"], intercept=intercept))
    project = with_values(project, "a", slice(None), 2 + SPREADS[spread](np.random.default_rng(seed), 60))
    assert_equals_plain_refits(study_of(edits.with_validation(project, **SPLITS[split])), rtol=1e-7)


@pytest.mark.parametrize("name", ["spline", "fourier", "polynomial", "ridge"])
def test_leave_one_out_where_single_rows_make_inputs_vary(name):
    project = replace(mixed(36, inputs=("a", "b", "c")), recipe=MODELS[name])
    for row, column in enumerate("bc"):
        project = with_values(project, column, slice(None), np.eye(36)[row])
    assert_equals_plain_refits(study_of(edits.with_validation(project, method="loo")))
