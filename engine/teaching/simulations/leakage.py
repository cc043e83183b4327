"""Screening columns of pure noise before the split, against screening them inside each fold."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Bools, Floats, Ints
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
    fitting = np.arange(ROWS) % FOLDS != np.arange(FOLDS + 1)[:, None]  # the last line is all rows
    for _ in range(tables):
        x, y = random.standard_normal((ROWS, columns), np.float32).astype(float), random.standard_normal(ROWS)
        correlations = _correlations(x, y, fitting)
        kept = np.argpartition(-np.abs(correlations), keep - 1)[:, :keep]
        # The leak is to give every fold the columns that all rows would choose.
        predictions = np.array([_held_out(x, y, fitting[:-1], each) for each in (kept[[-1] * FOLDS], kept[:-1])])
        first = first or (y, predictions, correlations[-1])
        mse = np.mean((y - predictions) ** 2, axis=1, keepdims=True)
        repeats = repeats.extended(mse, np.full_like(mse, NOISE_VARIANCE))
        yield Leakage(METHODS, repeats.estimates, repeats.truths, *first, keep)


def _correlations(x: Floats, y: Floats, fitting: Bools) -> Floats:
    """(folds, columns): Pearson's correlation of each column with y, on each fold's fitting rows."""
    shares = fitting / fitting.sum(axis=1, keepdims=True)
    centred = y - shares @ y[:, None]
    variances = (shares @ np.square(x) - (shares @ x) ** 2) * np.vecdot(shares, centred**2)[:, None]
    return np.asarray((shares * centred) @ x / np.sqrt(variances))


def _held_out(x: Floats, y: Floats, fitting: Bools, kept: Ints) -> Floats:
    """Each row's prediction by the least-squares line that its fold fits to the columns `kept` (folds, keep).

    Independent noise is well conditioned, so the normal equations lose nothing.
    """
    designs = np.concatenate([np.ones((FOLDS, 1, ROWS)), x.T[kept]], axis=1)
    seen = designs * fitting[:, None]
    coefficients = np.linalg.solve(seen @ designs.mT, seen @ y[:, None])
    return np.asarray((coefficients.mT @ designs)[:, 0].sum(axis=0, where=~fitting))
