"""Sweeps against plain refits by the normal equations, in 250-digit arithmetic."""

from decimal import Decimal, localcontext
from operator import mul

import numpy as np
import pytest

from engine import cross_validate
from engine.data.sample import Sample
from engine.validation.evaluate import evaluate
from engine.validation.fast.registry import ACCELERATORS
from engine.validation.folds import Folds
from engine.validation.shuffled import given_folds
from tests.engine.projects import recipe


def dot(these, those):
    return sum(map(mul, these, those))


def exact_errors(x, y, degree, labels):
    """The training MSE, and the MSE of each fold, for every degree."""
    size = degree + 1
    with localcontext(prec=250):
        sums = {label: np.full(3 * size, Decimal(0)) for label in set(labels)}  # of xᵏ, of y·xᵏ and of y²
        for at, value, label in zip(map(Decimal, x), map(Decimal, y), labels, strict=True):
            powers = np.cumprod([Decimal(1)] + [at - Decimal(x[0])] * (2 * degree))
            sums[label] += [*powers, *(powers[:size] * value), value**2]
        total = sum(sums.values())
        return mse(total, total, size), np.array([mse(total - held, held, size) for held in sums.values()])


def mse(fitted, scored, size):
    lower, inverse, weights, errors = [], [], np.full(size, Decimal(0)), []
    for row in range(size):  # one more row of the Cholesky factor and of its inverse is one more degree
        new = []
        for other in range(row):
            new.append((fitted[row + other] - dot(new, lower[other])) / lower[other][other])
        pivot = (fitted[2 * row] - dot(new, new)).sqrt()
        lower.append([*new, pivot])
        inverse.append([-dot(new[at:], [r[at] for r in inverse[at:]]) / pivot for at in range(row)] + [1 / pivot])
        weights[: row + 1] += np.array(inverse[row]) * dot(inverse[row], fitted[2 * size - 1 :])
        used = weights[: row + 1]
        if scored[0] == 1:  # one row, whose sums are its own powers and y
            errors.append((scored[2 * size - 1] - dot(used, scored)) ** 2)
        else:
            square = dot(used, [dot(used, scored[at:]) for at in range(row + 1)])
            errors.append((scored[-1] - 2 * dot(used, scored[2 * size - 1 :]) + square) / scored[0])
    return np.array(errors, float)


random = np.random.default_rng(0)
CASES = {  # x, highest degree, folds
    "years": (np.arange(1960.0, 2020), 12, 60),
    "years to degree 40": (np.arange(1900.0, 2020), 40, 5),
    "timestamps": (1.7e9 + random.uniform(0, 3600, 80), 15, 10),
    "timestamps in microseconds": (1.7e15 + 1000.0 * np.arange(40), 10, 40),
    "skewed": (random.lognormal(7, 0.8, 200).round(), 20, 10),
    "skewed, each row": (random.lognormal(7, 0.8, 70).round(), 20, 70),
    "nearly interpolated": (np.linspace(0, 1, 30), 25, 30),
    "one far point": (np.append(random.uniform(0, 1, 49), 1000), 10, 50),
    "compressed, to degree 40": (random.uniform(0, 1, 600), 40, 3),
    "compressed and skewed": (random.lognormal(0, 1, 1500), 20, 3),
    "compressed and very skewed": (random.lognormal(0, 2, 600), 15, 3),
    "compressed with a far point": (np.append(random.uniform(0, 1, 599), 1e4), 12, 3),
    "compressed in two tight clusters": (random.integers(0, 2, 600) + random.normal(0, 1e-3, 600), 12, 3),
    "compressed with ties": (random.integers(1990, 2006, 600) * 1.0, 15, 3),
    "compressed, each row": (random.lognormal(0, 1, 600), 6, 600),
    # Rows that share a value far from the rest. Rounding must not tell them apart.
    "a code for missing": (np.append(random.uniform(0, 100, 56), [9999] * 4), 12, 5),
    "a code for missing, compressed": (np.append(random.uniform(0, 100, 600), [9999] * 9), 12, 3),
    "a code for missing, each row": (np.append(random.uniform(0, 100, 5).repeat(2), [9999] * 600), 4, 610),
    "tenfold doses": (np.repeat(10.0 ** np.arange(7), 5), 6, 5),
    "tenfold doses, each row": (np.repeat(10.0 ** np.arange(7), 3), 6, 21),
    "twofold doses, compressed": (np.repeat(2.0 ** np.arange(30), 20), 10, 3),
    "skewed, in triplicate": (np.repeat(random.lognormal(0, 1.5, 150), 3), 20, 3),
    "ties between two clusters": (np.append(np.arange(600) % 2 + random.normal(0, 1e-3, 600), [0.5] * 6), 16, 3),
    # Spread evenly enough for Chebyshev's polynomials, or only just too unevenly.
    "even, each row": (1.7e9 + random.uniform(0, 3600, 510), 12, 510),
    "even whole numbers": (random.integers(0, 100, 900) * 1.0, 20, 3),
    "even but for a gap": (np.append(random.uniform(0, 1, 400), random.uniform(1.3, 2, 400)), 14, 3),
    "even, but each fold is a third of the range": (np.arange(900) % 3 + random.uniform(0, 1, 900), 8, 3),
}


@pytest.mark.parametrize("name", CASES)
def test_nine_digits(name):
    x, degree, count = CASES[name]
    noise = np.random.default_rng(1).normal(0, 0.3, len(x))
    y = 1000 + np.sin(3 * (x - x.min()) / (np.median(np.unique(x)) - x.min())) + noise
    labels = np.arange(len(x)) % count
    training, by_fold = exact_errors(x.tolist(), y.tolist(), degree, labels.tolist())
    sample = Sample.of_pairs(x, y)
    for accelerators in (ACCELERATORS, []):
        evaluation = evaluate(recipe(max_complexity=degree), sample, given_folds(labels), accelerators=accelerators)
        sweep, fitted = evaluation.sweep, evaluation.fit(degree).predict(sample.x)
        assert np.mean((y - fitted) ** 2) == pytest.approx(training[-1], rel=1e-9)
        np.testing.assert_allclose(sweep.train_mse, training, rtol=1e-9)
        np.testing.assert_allclose(sweep.cv_mse, by_fold.mean(axis=0), rtol=1e-9)
        np.testing.assert_allclose(sweep.cv_se, by_fold.std(axis=0, ddof=1) / np.sqrt(count), rtol=1e-8)


@pytest.mark.parametrize(("rows", "count"), [(40, 5), (40, 40), (900, 3), (600, 600)])
def test_a_nearly_exact_fit_keeps_the_digits_that_the_data_has(rows, count):
    """Noise of 1e-9 on values near 1 leaves about seven."""
    random = np.random.default_rng(2)
    x = random.uniform(0, 1, rows)
    y = 1 + x - x**3 + random.normal(0, 1e-9, rows)
    labels = np.arange(rows) % count
    training, by_fold = exact_errors(x.tolist(), y.tolist(), 5, labels.tolist())
    sweep = cross_validate(x, y, 5, labels)
    np.testing.assert_allclose(sweep.train_mse, training, rtol=1e-6)
    np.testing.assert_allclose(sweep.cv_mse, by_fold.mean(axis=0), rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_nearly_exact_fit_keeps_its_digits_far_beyond_its_rows(seed):
    random = np.random.default_rng(seed)
    x = np.sort(random.random(40))
    sample, folds = (
        Sample.of_pairs(x, np.exp(2 * x) + random.normal(0, 1e-8, 40)),
        Folds(np.arange(40) // 14 - 1, 2, True),
    )
    fast, plain = (evaluate(recipe(), sample, folds, accelerators=chosen).sweep for chosen in (ACCELERATORS, []))
    np.testing.assert_allclose(fast.cv_mse, plain.cv_mse, rtol=5e-6)
