"""How close each kind of validation comes to the true error, over many samples."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Bools, Floats
from ...data.synthetic import Synthetic
from ...validation.folds import share_of
from .repeats import Repeats, basis, batches, check_size, draw, errors, nested_weights, true_errors

FOLD_COUNTS = (2, 5, 10)
METHODS = ("Hold-out", *(f"{count}-fold" for count in FOLD_COUNTS), "Leave-one-out")
HOLDOUT_SHARE = 0.2


def repeated_estimates(source: Synthetic, degree: int, samples: int = 2000) -> Iterator[Repeats]:
    """The truth is the error, on new rows, of the model fitted to the whole sample."""
    check_size(source, degree, source.rows // 2 if source.rows >= max(FOLD_COUNTS) else 0)
    random, repeats = np.random.default_rng(source.seed), Repeats.none(METHODS)
    for count in batches(samples, 8 * source.rows * (degree + 2)):
        x, y = draw(source, count, random)
        matrix = basis(x, source.low, source.high, degree)
        truths = true_errors(source, nested_weights(matrix, y)[..., -1:])[:, 0]
        repeats = repeats.extended(estimates_of(matrix, y), np.tile(truths, (len(METHODS), 1)))
        yield repeats


def estimates_of(matrix: Floats, y: Floats) -> Floats:
    """(methods, samples). The rows are already in random order, so row i goes to fold i mod k."""
    rows = np.arange(y.shape[1])

    def held_out_error(held: Bools) -> Floats:
        weights = nested_weights(matrix[:, ~held], y[:, ~held])[..., -1:]
        return errors(matrix[:, held], y[:, held], weights)[:, 0]

    holdout = held_out_error(rows < share_of(HOLDOUT_SHARE, len(rows)))
    by_folds = [np.mean([held_out_error(rows % k == fold) for fold in range(k)], axis=0) for k in FOLD_COUNTS]
    q = np.linalg.qr(matrix).Q
    residuals = y - (q @ (y[:, None] @ q).swapaxes(1, 2))[..., 0]
    return np.array([holdout, *by_folds, np.mean((residuals / (1 - (q**2).sum(axis=-1))) ** 2, axis=1)])
