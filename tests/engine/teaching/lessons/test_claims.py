"""What each lesson says is so, on the lesson's own data and over many new samples."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from engine.teaching.lessons.captions import Writer
from engine.teaching.simulations.likelihood import NoisyLine, running_estimates
from tests.engine.teaching.lessons.stage import Facts, lesson

MANY, FEW = range(40), range(4)  # a few, where each seed is itself thousands of samples


def test_the_likeliest_line_is_least_squares_whatever_sigma():
    for seed in MANY:
        facts = Facts("likelihood", 4, seed)
        found, random = facts.result, np.random.default_rng(seed)
        assert [facts.offset, facts.slope] == pytest.approx(facts.analysis.model.coefficients.values)
        assert facts.sigma**2 == pytest.approx(facts.train_mse)
        assert facts.log_likelihood == facts.top_log_likelihood
        for offset, slope, sigma in np.array([facts.offset, facts.slope, facts.sigma]) + random.normal(0, 0.03, (9, 3)):
            other = NoisyLine(offset, slope, sigma)
            assert found.log(other) < found.log(replace(found.best, sigma=sigma)) < facts.top_log_likelihood


def test_estimates_converge_and_their_error_halves_as_rows_quadruple():
    source = lesson("likelihood").steps[4].data.source
    facts = Facts("likelihood", 5)
    assert (facts.true_offset, facts.true_slope, facts.true_sigma) == ("1", "2", "0.6")
    tables = (replace(source, rows=1000, seed=seed).table() for seed in range(400))
    misses = np.array([running_estimates(*(c.values for c in table.columns)) for table in tables]) - [[1], [2], [0.6]]
    typical = np.sqrt(np.mean(misses[..., [249, 999]] ** 2, axis=0))
    assert typical[:, 0] / typical[:, 1] == pytest.approx([2, 2, 2], rel=0.15)
    assert typical[:, 1].max() < 0.05


@pytest.mark.parametrize("intercept", [True, False])
def test_the_shown_matrices_solve_the_normal_equations(intercept):
    found = Facts("matrices", 2, intercept=intercept).result
    assert found.design.shape == (5, 1 + intercept)
    assert np.linalg.solve(found.gram, found.moments) == pytest.approx(found.weights)


def test_centring_makes_the_offset_the_mean_and_keeps_the_slope():
    centred, plain = Facts("matrices", 4), Facts("matrices", 4, knobs={"centre": 0})
    assert centred.first_weight == pytest.approx(centred.mean_y) != plain.first_weight
    assert centred.last_weight == pytest.approx(plain.last_weight)
    assert centred.result.gram[0, 1] == 0


def test_more_features_price_houses_better():
    for seed in range(10):
        one, several = Facts("matrices", 5, seed), Facts("matrices", 6, seed)
        assert one.prediction == pytest.approx(one.analysis.model.coefficients.values @ [1, 2500])
        assert several.cv_rmse < one.cv_rmse


def test_the_right_features_beat_as_many_powers_and_sum_to_the_fit():
    for seed in MANY:
        own, powers = Facts("features", 6, seed), Facts("features", 4, seed, complexity=4)
        assert own.true_mse < powers.true_mse
        for facts in (own, powers):
            curve = facts.analysis.model.fit.predict(facts.result.grid[:, None])
            assert facts.result.weighted.sum(axis=0) == pytest.approx(curve, abs=1e-8)


@pytest.mark.parametrize("sideways", [0, 1])
def test_degree_seven_has_no_training_error_and_shakes_most(sideways):
    samples = [Facts("overfitting", 4, seed, {"sideways": sideways}) for seed in MANY]
    for facts in samples:
        assert facts.train_mse == 0 < facts.analysis.study.true_mse[1] < facts.true_mse
        assert facts.line_moves < facts.quadratic_moves < facts.model_moves
    assert np.median([facts.model_moves / facts.line_moves for facts in samples]) > 4


def test_the_opening_samples_show_the_usual_case():
    cubic, split = Facts("generalisation", 2), Facts("train-validate-test", 4)
    assert cubic.train_mse < min(cubic.new_mse, cubic.true_mse) and cubic.true_best == 3
    assert split.peeked != split.best and max(split.best_mse, split.peeked_mse) < split.test_mse


def test_a_price_below_zero_is_written_properly_and_called_absurd():
    facts = Facts("matrices", 6, knobs={"input1": 500, "input2": 1850})
    assert re.search(
        r"priced at −\$[0-9,]+\. That is absurd", Writer(facts.step, facts.moment).plain(facts.step.caption)
    )


def test_training_error_falls_while_true_error_is_u_shaped():
    samples = [Facts("generalisation", 2, seed) for seed in MANY]
    for facts in samples:
        assert np.all(np.diff(facts.analysis.study.sweep.train_mse) <= 1e-12)
        assert 0 < facts.true_best < facts.max_degree
    assert np.mean([facts.true_mse > facts.train_mse for facts in samples]) > 0.8
    assert np.median([facts.new_mse / facts.true_mse for facts in samples]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seed", FEW)
def test_choosing_on_the_test_rows_flatters_and_choosing_on_validation_does_not(seed):
    facts = Facts("train-validate-test", 5, seed)
    assert (facts.fitting_rows, facts.validation_rows, facts.test_rows) == (80, 10, 10)
    assert facts.peeking_bias < -0.12
    assert abs(facts.honest_bias) < 0.06


@pytest.mark.parametrize(("name", "number"), [("k-fold", 2), ("leave-one-out", 1)])
def test_the_running_average_ends_at_the_cross_validation_error(name, number):
    for seed in MANY:
        facts = Facts(name, number, seed)
        assert facts.running_mse == pytest.approx(facts.fold_mse)  # the step opens on the first fold
        assert facts.result.running_mean[-1] == pytest.approx(facts.cv_mse)


def test_leave_one_out_takes_over_a_day_and_the_shortcut_is_exact():
    planned = Facts("leave-one-out", 3)
    assert (planned.planned_rows, planned.loo_time, planned.folds_time) == (100_000, "27.8 hours", "10 seconds")
    for seed in range(10):
        cost = Facts("leave-one-out", 4, seed, {"timed_rows": 200}).result
        assert cost.refits == 200
        assert cost.refit_mse == pytest.approx(cost.shortcut_mse, rel=1e-11)


@pytest.mark.parametrize("seed", FEW)
def test_few_folds_are_pessimistic_leave_one_out_is_fair_and_hold_out_is_noisy(seed):
    facts = Facts("estimates", 2, seed)
    assert facts.two_bias > 0.08
    assert facts.two_bias > facts.five_bias > facts.ten_bias > facts.loo_bias
    assert abs(facts.loo_bias) < 0.025
    assert facts.holdout_spread > 1.5 * facts.ten_spread


@pytest.mark.parametrize("seed", FEW)
def test_bias_variance_and_noise_add_up_to_the_measured_u(seed):
    facts = Facts("bias-variance", 4, seed)
    found, quoted = facts.result, (facts.bias_squared, facts.variance, facts.noise_part)
    assert sum(map(Decimal, quoted)) == Decimal(facts.total)
    assert found.total == pytest.approx(found.measured, rel=0.08)
    assert np.all(np.diff(found.variance) > 0)
    assert found.bias_squared[1] > 5 * found.variance[1] and found.variance[9] > 100 * found.bias_squared[9]
    assert found.total.argmin() == 3


def test_shuffled_folds_hide_a_change_of_regime_and_ordered_folds_warn():
    samples = [Facts("future", 2, seed) for seed in MANY]
    for facts in samples:
        assert facts.shuffled_rmse < 0.06 * facts.mean_y
        assert facts.cv_rmse > facts.shuffled_rmse
    assert np.quantile([facts.surprise for facts in samples], 0.1) > 5  # a cubic can follow the fall by luck
    assert np.mean([facts.last_value_rmse < facts.cv_rmse for facts in samples]) > 0.75


def test_no_split_foresees_the_recession():
    for seed in range(20):
        facts = Facts("future", 5, seed)
        days = facts.analysis.assessment.sample.x[:, 0]
        assert np.datetime64(int(days.min()), "D") == np.datetime64("2008-01-01")
        assert facts.shuffled_rmse < facts.cv_rmse < facts.test_rmse / 10 > facts.last_value_rmse


@pytest.mark.parametrize("seed", FEW)
def test_leaky_error_falls_below_the_noise_and_honest_error_does_not(seed):
    facts = Facts("leakage", 4, seed)
    assert (facts.columns, facts.kept) == (10_000, 50)
    assert facts.leaky_mean < 0.6 * facts.floor
    assert facts.honest_mean > facts.floor


def test_the_recipe_keeps_the_test_rows_sealed_until_it_assesses():
    for seed in range(5):
        split, scored, chosen, assessed, final = (Facts("recipe", number, seed) for number in range(1, 6))
        assert all(facts.analysis.assessment is None for facts in (split, scored, chosen))
        assert chosen.one_se == chosen.degree == assessed.degree == final.degree
        assert assessed.test_rmse < assessed.baseline_rmse
        assert (assessed.analysis.model.rows, final.analysis.model.rows) == (1350, 1500)
