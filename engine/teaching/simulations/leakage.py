"""Screening columns of pure noise before the split, against screening them inside each fold."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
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
    for _ in range(tables):
        x, y = random.standard_normal((ROWS, columns), np.float32), random.standard_normal(ROWS)
        predictions, correlations = screened_predictions(x, y, np.arange(ROWS) % FOLDS, keep)
        first = first or (y, predictions, correlations)
        mse = np.mean((predictions - y) ** 2, axis=1, keepdims=True)
        repeats = repeats.extended(mse, np.full_like(mse, NOISE_VARIANCE))
        yield Leakage(METHODS, repeats.estimates, repeats.truths, *first, keep)


def screened_predictions(x: Floats, y: Floats, labels: Ints, keep: int) -> tuple[Floats, Floats]:
    """Held-out predictions by each method, and every column's correlation with y over all rows."""
    fitting = labels != np.arange(labels.max() + 2)[:, None]  # the last of these leaves nothing out
    shares = (fitting / fitting.sum(axis=1, keepdims=True)).astype(x.dtype)
    centred = y - shares @ y[:, None]
    spreads = (shares @ x**2 - (shares @ x) ** 2) * (shares * centred**2).sum(axis=1, keepdims=True)
    correlations = (shares * centred).astype(x.dtype) @ x / np.sqrt(spreads)
    strongest = np.argpartition(-np.abs(correlations), keep - 1, axis=1)[:, :keep]
    predictions = np.empty((2, len(y)))
    for fold, rows in enumerate(fitting[:-1]):
        for method, chosen in ((LEAKY, strongest[-1]), (HONEST, strongest[fold])):
            matrix = np.column_stack([np.ones(len(y)), x[:, chosen]])
            # Independent noise columns are nearly orthogonal, so the normal equations lose no digits that matter.
            weights = np.linalg.solve(matrix[rows].T @ matrix[rows], y[rows] @ matrix[rows])
            predictions[method, ~rows] = matrix[~rows] @ weights
    return predictions, correlations[-1]
