"""What each lesson says is so, on the lesson's own data and over many new samples."""

import re
from decimal import Decimal

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.checks.influence import most_influential
from engine.teaching.lessons.beats import staged
from engine.teaching.lessons.captions import Writer
from engine.teaching.lessons.catalogue import list_lessons
from engine.teaching.simulations.likelihood import NoisyLine, running_estimates
from resources import LESSONS
from tests.engine.teaching.lessons.stage import Facts, lesson

MANY, FEW = range(40), range(4)  # a few, where each seed is itself thousands of samples


def test_the_likeliest_line_is_least_squares_whatever_sigma():
    for seed in MANY:
        facts = Facts("likelihood", "likeliest σ", seed, beat=1)
        found, random = facts.result, np.random.default_rng(seed)
        assert [facts.offset, facts.slope] == pytest.approx(facts.analysis.model.coefficients.values)
        assert facts.sigma**2 == pytest.approx(facts.train_mse)
        assert facts.log_likelihood == facts.top_log_likelihood
        for offset, slope, sigma in np.array([facts.offset, facts.slope, facts.sigma]) + random.normal(0, 0.03, (9, 3)):
            other = NoisyLine(offset, slope, sigma)
            assert found.log(other) < found.log(replace(found.best, sigma=sigma)) < facts.top_log_likelihood


def test_estimates_converge_and_their_error_halves_as_rows_quadruple():
    source = lesson("likelihood").steps[-1].data.source
    facts = Facts("likelihood", "More data")
    assert (facts.true_offset, facts.true_slope, facts.true_sigma) == ("1", "2", "0.6")
    tables = (replace(source, rows=1000, seed=seed).table() for seed in range(400))
    misses = np.array([running_estimates(*(c.values for c in table.columns)) for table in tables]) - [[1], [2], [0.6]]
    typical = np.sqrt(np.mean(misses[..., [249, 999]] ** 2, axis=0))
    assert typical[:, 0] / typical[:, 1] == pytest.approx([2, 2, 2], rel=0.15)
    assert typical[:, 1].max() < 0.05


@pytest.mark.parametrize("intercept", [True, False])
def test_the_shown_matrices_solve_the_normal_equations(intercept):
    found = Facts("matrices", "The normal", intercept=intercept).result
    assert found.design.shape == (5, 1 + intercept)
    assert np.linalg.solve(found.gram, found.moments) == pytest.approx(found.weights)


def test_centring_makes_the_offset_the_mean_and_keeps_the_slope():
    centred, plain = Facts("matrices", "Centre", knobs={"centre": 1}), Facts("matrices", "Centre")
    assert centred.first_weight == pytest.approx(centred.mean_y) != plain.first_weight
    assert centred.last_weight == pytest.approx(plain.last_weight)
    assert centred.result.gram[0, 1] == 0


def test_more_features_price_houses_better():
    for seed in range(10):
        one, several = Facts("matrices", "Price", seed), Facts("matrices", "More features", seed, beat=1)
        assert one.prediction == pytest.approx(one.analysis.model.coefficients.values @ [1, *one.result.inputs])
        assert several.cv_rmse < one.cv_rmse


def test_the_right_features_beat_as_many_powers_and_sum_to_the_fit():
    for seed in MANY:
        own, powers = Facts("features", "Any function", seed, beat=-1), Facts("features", 2, seed, beat=-1)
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
    cubic, split = Facts("generalisation", 2), Facts("train-validate-test", "temptation", beat=1)
    assert cubic.train_mse < min(cubic.new_mse, cubic.true_mse) and cubic.true_best == 3
    assert split.peeked != split.best and split.peeked_mse == pytest.approx(split.test_mse)
    assert split.true_mse > split.best_true_mse and split.top_cv_mse > 5 * split.best_mse


def test_a_price_below_zero_is_written_properly_and_called_absurd():
    facts = Facts("matrices", "Price", knobs={"input1": 100})
    said = Writer(facts.step, facts.moment).plain(facts.step.beats[0].say)
    assert re.search(r"at −\$[0-9,]+, which is absurd", said)


def test_training_error_falls_while_true_error_is_u_shaped():
    samples = [Facts("generalisation", 2, seed) for seed in MANY]
    for facts in samples:
        assert np.all(np.diff(facts.analysis.study.sweep.train_mse) <= 1e-12)
        assert 0 < facts.true_best < facts.max_degree
    assert np.mean([facts.true_mse > facts.train_mse for facts in samples]) > 0.8
    assert np.median([facts.new_mse / facts.true_mse for facts in samples]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seed", FEW)
def test_choosing_on_the_test_rows_flatters_and_choosing_on_validation_does_not(seed):
    facts = Facts("train-validate-test", 6, seed)
    assert (facts.fitting_rows, facts.validation_rows, facts.test_rows) == (80, 10, 10)
    assert facts.peeking_bias < -0.12
    assert abs(facts.honest_bias) < 0.06


@pytest.mark.parametrize(("name", "number", "beat"), [("k-fold", 2, 3), ("leave-one-out", 1, 1)])
def test_the_running_average_ends_at_the_cross_validation_error(name, number, beat):
    for seed in MANY:
        facts = Facts(name, number, seed, beat=beat)
        assert facts.running_mse == pytest.approx(facts.fold_mse)  # the first fold
        assert facts.result.running_mean[-1] == pytest.approx(facts.cv_mse)


def test_leave_one_out_takes_over_a_day_and_the_shortcut_is_exact():
    planned = Facts("leave-one-out", 3, beat=1)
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
    samples = [Facts("future", 3, seed, beat=1) for seed in MANY]
    for facts in samples:
        assert facts.shuffled_rmse < 0.06 * facts.mean_y
        assert facts.cv_rmse > facts.shuffled_rmse
    assert np.quantile([facts.surprise for facts in samples], 0.1) > 5  # a cubic can follow the fall by luck
    assert np.mean([facts.last_value_rmse < facts.cv_rmse for facts in samples]) > 0.75


def test_no_split_foresees_the_recession():
    for seed in range(20):
        facts = Facts("future", 4, seed, beat=1)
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
        split, scored, chosen, assessed, final = (Facts("recipe", number, seed, beat=-1) for number in range(1, 6))
        assert all(facts.analysis.assessment is None for facts in (split, scored, chosen))
        assert chosen.one_se == chosen.degree == assessed.degree == final.degree
        assert assessed.test_rmse < assessed.baseline_rmse
        assert (assessed.analysis.model.rows, final.analysis.model.rows) == (1350, 1500)


def test_ridge_tames_the_wild_fit_and_only_the_lasso_drops_weights():
    samples = [Facts("penalties", 2, seed, beat=-1) for seed in MANY]
    assert np.mean([facts.true_mse < facts.rival_true_mse for facts in samples]) > 0.9
    assert all(Facts("penalties", 4, complexity=at).kept_weights == 6 for at in range(0, 25, 4))
    assert 0 < Facts("penalties", 5, beat=1).kept_weights < 6


def test_the_spline_beats_the_polynomial_and_waves_beat_both_on_seasons():
    for seed in MANY:
        facts = Facts("splines", 2, seed, beat=1)
        assert facts.true_mse < facts.rival_true_mse
    powers, waves = Facts("splines", 4, beat=1), Facts("splines", 5, beat=1)
    assert waves.test_rmse < powers.test_rmse / 5 and waves.cv_rmse < powers.cv_rmse / 5


def test_shuffled_folds_flatter_a_model_of_few_patients():
    samples = [Facts("more-data", 5, seed, beat=1) for seed in MANY]
    assert all(facts.shuffled_rmse < facts.test_rmse and facts.folds == 7 for facts in samples)
    assert np.mean([facts.best < facts.shuffled_best for facts in samples]) > 0.8


def test_leverage_is_how_far_the_line_follows_and_defeats_hubers_loss():
    facts = Facts("outliers", 2)
    x, y = facts.analysis.profile.x, facts.analysis.study.sample.y
    raised = np.polyval(np.polyfit(x, y + (x == 12), 1) - np.polyfit(x, y, 1), 12)
    assert facts.leverage == pytest.approx(raised)
    assert facts.cooks_distance == pytest.approx(most_influential(facts.analysis, 12)[0].cooks_distance)
    middle, resisted, pulled = (Facts("outliers", number, beat=1) for number in (1, 4, 5))
    assert middle.slope == pytest.approx(middle.slope_without)
    assert (
        abs(resisted.model_slope - resisted.slope_without) < 0.1 < 0.5 < abs(pulled.model_slope - pulled.slope_without)
    )


def test_the_error_peaks_near_one_weight_a_row_and_a_penalty_removes_the_peak():
    for seed in MANY:
        facts, penalised = Facts("double-descent", 3, seed, {"waves": 14}), Facts("double-descent", 4, seed, beat=1)
        assert 10 <= facts.peak <= 16 and facts.last_mse < facts.waves_true_mse
        assert penalised.waves_true_mse < facts.waves_true_mse
    assert Facts("double-descent", 3).peak == 14


@pytest.mark.parametrize("name", [entry.name for entry in list_lessons(LESSONS)])
def test_every_beat_is_one_sentence_that_types_no_result(name):
    # Names of methods, and one remark on custom, are not results.
    allowed = r"pin[0-3]|\{\{[^:]*?\}\}|\\\(.*?\\\)|(2|5|10)-fold|5 or 10 folds|(15|25|50)%|over 5"
    for step in lesson(name).steps:
        for sentence in (step.caption, *(beat.say for beat in step.beats), step.question):
            assert not re.search(r"[0-9]", re.sub(allowed, "", sentence)), sentence
            assert not re.search(r"[.?!] [A-Z{]", sentence.replace("{{end}}", "")), sentence
        assert step.beats or step.derivation or step.ask or step.claims


def test_the_lectures_teach_every_topic_by_name():
    words = " ".join(
        " ".join([step.title, *(staged(step, beat).caption for beat in range(step.last_beat + 1))]).casefold()
        for step in lesson("model-evaluation").steps
    )
    topics = "for any θ", "independent and identically distributed", "gradient in matrix form", "train and test"
    assert [topic for topic in (*topics, "as simple as possible", "that is overfitting") if topic not in words] == []
