"""Screening columns of pure noise before the split, against screening them inside each fold."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.sample import Sample, Variable
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...models.steps import centred_sums
from ...validation.evaluate import evaluate
from ...validation.folds import Folds
from .repeats import Repeats

METHODS = ("Leaky: choose columns, then split", "Honest: choose inside each fold")
LEAKY, HONEST = range(2)
ROWS = 100
FOLDS = 10
NOISE_VARIANCE = 1.0


class Leakage(Repeats, frozen=True, eq=False):
    """The errors over all tables so far, with the details of the first."""

    y: Floats
    predictions: Floats  # (methods, rows), each made while its row was held out
    correlations: Floats  # (columns,)
    kept: int

    @property
    def weakest_kept(self) -> float:
        return float(np.sort(np.abs(self.correlations))[-self.kept])


def repeated_screening(seed: int, columns: int = 10_000, keep: int = 50, tables: int = 20) -> Iterator[Leakage]:
    """y is independent of every column, so nothing can truly predict it better than its variance."""
    if not 1 <= keep <= min(columns, ROWS * 2 // 3):
        raise InputError(f"{keep} columns cannot be kept. Keep from 1 to {min(columns, ROWS * 2 // 3)}.")
    random, repeats, first = np.random.default_rng(seed), Repeats.none(METHODS), None
    variables = tuple(Variable(str(column)) for column in range(columns))
    recipe, folds = Recipe(Polynomial(1), keep_top=keep), Folds(np.arange(ROWS) % FOLDS, FOLDS)
    for _ in range(tables):
        x, y = random.standard_normal((ROWS, columns), np.float32), random.standard_normal(ROWS)
        sample = Sample(variables, x.astype(float), y)
        honest = evaluate(recipe, sample, folds)
        both = evaluate(recipe, honest.prepared, folds), honest  # the columns that all rows would choose: the leak
        first = first or (y, y - [each.held_out_residuals(1) for each in both], _correlations(sample))
        mse = np.array([each.sweep.cv_mse[1:] for each in both])
        repeats = repeats.extended(mse, np.full_like(mse, NOISE_VARIANCE))
        yield Leakage(METHODS, repeats.estimates, repeats.truths, *first, keep)


def _correlations(sample: Sample) -> Floats:
    _, products, squares = centred_sums(sample, sample.numeric())
    return np.asarray(products / np.sqrt(squares * len(sample) * sample.y.var()))
