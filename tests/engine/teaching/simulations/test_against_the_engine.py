"""The simulations validate thousands of samples at once, which must agree with taking each alone."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import norm

from engine import cross_validate
from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.data.sample import Sample, Variable
from engine.data.synthetic import Synthetic
from engine.project.project import new_project, synthetic_project
from engine.teaching.lessons.step_settings import with_settings
from engine.teaching.simulations import polynomials, repeats
from engine.teaching.simulations.bias_variance import decomposition
from engine.teaching.simulations.cost import duration, timed_validation
from engine.teaching.simulations.estimates import estimates_of, repeated_estimates
from engine.teaching.simulations.future import forecasts, simulated_prices
from engine.teaching.simulations.leakage import HONEST, LEAKY, repeated_screening
from engine.teaching.simulations.likelihood import NoisyLine, likelihood, running_estimates
from engine.teaching.simulations.selection import repeated_selection
from engine.teaching.simulations.shaking import shaken
from engine.validation.evaluate import evaluate
from engine.validation.folds import Folds
from tests.engine.projects import recipe

SOURCE = Synthetic(rows=40, low=2, high=5)
RUNS = {
    "selection": lambda seed: repeated_selection(Synthetic(rows=100, seed=seed), 10),
    "estimates": lambda seed: repeated_estimates(Synthetic(seed=seed), 3),
    "decomposition": lambda seed: decomposition(Synthetic(seed=seed), 10),
    "screening": lambda seed: repeated_screening(seed, 500),
}


def pairs(source=SOURCE):
    return [column.values for column in source.table().columns]


def test_batched_fits_have_the_engines_training_and_true_errors():
    x, y = pairs()
    _, curves = polynomials.fitted(x[None], y[None], 10, 0, np.append(x, SOURCE.quadrature()[0]))
    study = analyse(with_settings(synthetic_project(SOURCE), {"test_fraction": 0})).study
    assert np.mean((curves[0, :, :40] - y) ** 2, axis=1) == pytest.approx(study.sweep.train_mse, rel=1e-9)
    assert SOURCE.true_mse(curves[0, :, 40:]) == pytest.approx(study.true_mse, rel=1e-9)


def test_batched_estimates_are_the_engines_on_the_same_folds():
    x, y = repeats.draw(replace(SOURCE, rows=43), 3, np.random.default_rng(0))
    holdout, *others = estimates_of(x, y, 3)[:, 1]
    x, y = x[1], y[1]
    expected = [cross_validate(x, y, 3, np.arange(43) % k).cv_mse[3] for k in (2, 5, 10, 43)]
    assert others == pytest.approx(expected, rel=1e-9)
    assert holdout == pytest.approx(np.mean((np.polynomial.Polynomial.fit(x[9:], y[9:], 3)(x[:9]) - y[:9]) ** 2))


def test_honest_screening_chooses_inside_each_fold_and_leaky_screening_does_not():
    random, found = np.random.default_rng(0), next(repeated_screening(0, 300, 8))
    x, y = random.standard_normal((100, 300), np.float32).astype(float), random.standard_normal(100)

    def plain_mse(columns, keep):
        sample = Sample(tuple(Variable(f"c{n}") for n in range(columns.shape[1])), columns, y)
        given = recipe(max_complexity=1, keep_top=keep), sample, Folds(np.arange(100) % 10, 10)
        return evaluate(*given, accelerators=()).sweep.cv_mse[1]

    mse = np.mean((found.predictions - y) ** 2, axis=1)
    assert found.correlations == pytest.approx(np.corrcoef(y, x.T)[0, 1:])
    assert found.estimates[:, 0] == pytest.approx(mse)
    assert mse[HONEST] == pytest.approx(plain_mse(x, 8))
    assert mse[LEAKY] == pytest.approx(plain_mse(x[:, np.argsort(-np.abs(found.correlations))[:8]], None))


SPREADS = {
    "even": lambda u: u,
    "doses": lambda u: np.resize([0, 1, 3, 10, 30, 100], u.shape) * 1.0,
    "timestamps": lambda u: 1.7e9 + 1e4 * u,
    "a far point": lambda u: np.where(np.arange(24) == 7, 300, u),
    "a far pair": lambda u: np.where(np.arange(24) % 16 == 2, 300, u),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    "folds", [Folds(np.arange(24) % 4, 4), polynomials.holding_out(5, 24), Folds.leave_one_out(24)]
)
def test_samples_side_by_side_have_the_held_out_residuals_of_the_plain_loop(spread, folds):
    random = np.random.default_rng(0)
    x, y = SPREADS[spread](random.uniform(size=(3, 24))), random.normal(size=(3, 24))
    for found, *pair in zip(polynomials.held_out_residuals(x, y, 3, folds), x, y, strict=True):
        plain = evaluate(recipe(max_complexity=3), Sample.of_pairs(*pair), folds, accelerators=())
        np.testing.assert_allclose(found, [plain.held_out_residuals(degree) for degree in range(4)], rtol=1e-7)


@pytest.mark.parametrize(
    "run",
    [
        repeated_selection(Synthetic(rows=20), 15, 200),
        repeated_estimates(Synthetic(rows=32), 15, 200),
        repeated_estimates(Synthetic(rows=10), 0, 200),
        repeated_screening(0, 100, 66, 2),
        repeated_screening(0, 1, 1, 2),
    ],
)
def test_a_simulation_at_its_limits_gives_every_estimate(run):
    assert np.isfinite([*run][-1].estimates).all()


def test_the_log_likelihood_is_that_of_the_gaussians():
    x, y = pairs()
    line = NoisyLine(0.5, -0.2, 0.7)
    assert likelihood(x, y, line).log(line) == pytest.approx(norm.logpdf(y, 0.5 - 0.2 * x, 0.7).sum())
    assert running_estimates(x + 1e6, y)[1, 9] == pytest.approx(np.polyfit(x[:10], y[:10], 1)[0])
    with pytest.raises(InputError, match="no maximum"):
        likelihood(x, 1 + 2 * x)


@pytest.mark.parametrize("sideways", [False, True])
def test_a_shake_moves_one_coordinate_and_is_refitted(sideways):
    x, y = pairs()
    found = shaken(x, y, 4, 0.02, sideways, 0)
    assert (np.all(found.x == x), np.all(found.y == y)) == (not sideways, sideways)
    assert found.curves[4, 7] == pytest.approx(np.polynomial.Polynomial.fit(found.x[7], found.y[7], 4)(found.grid))


def test_the_last_value_baseline_repeats_the_day_before_each_fold():
    table = simulated_prices(0)
    project = new_project(table, "", "simulated price", ("day",))
    study = analyse(with_settings(project, {"method": "time", "folds": 4, "test_fraction": 0.2})).study
    blocks = table.columns[1].values[:200].reshape(5, 40)
    assert forecasts(study, 1).last_value == pytest.approx(np.mean((blocks[1:] - blocks[:-1, -1:]) ** 2))


@pytest.mark.parametrize("name", RUNS)
def test_a_simulation_is_seeded_and_fills_in(name):
    def numbers(result):
        return result.total if name == "decomposition" else result.estimates

    run = RUNS[name](1)
    first, second = next(run), next(run)
    assert 0 < first.count < second.count <= 200
    assert np.array_equal(numbers(first), numbers(next(RUNS[name](1))))
    assert not np.array_equal(numbers(first), numbers(next(RUNS[name](2))))


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (repeated_selection(Synthetic(rows=10), 10), "cannot be fitted to 8 rows"),
        (repeated_estimates(Synthetic(rows=1001), 3), "up to 1,000 rows"),
        (decomposition(Synthetic(noise=0), 3), "needs noise"),
        (repeated_screening(0, 100, 90), "cannot be kept"),
        (timed_validation(Synthetic(rows=10), 3), "too high"),
    ],
)
def test_an_impossible_simulation_is_refused(run, message):
    with pytest.raises(InputError, match=message):
        next(run)


def test_durations_read_naturally():
    assert [duration(s) for s in (0.00031, 0.482, 10, 200, 1e6)] == [
        "0.3 ms",
        "482 ms",
        "10 seconds",
        "3.3 minutes",
        "11.6 days",
    ]
