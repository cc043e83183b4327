"""How close each kind of validation comes to the true error, over many samples."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...data.synthetic import Synthetic
from ...validation.folds import Folds, share_of
from .polynomials import fitted, held_out_residuals, holding_out
from .repeats import Repeats, batches, check_size, draw

FOLD_COUNTS = (2, 5, 10)
METHODS = ("Hold-out", *(f"{count}-fold" for count in FOLD_COUNTS), "Leave-one-out")
HOLDOUT_SHARE = 0.2


def repeated_estimates(source: Synthetic, degree: int, samples: int = 2000) -> Iterator[Repeats]:
    """The truth is the error, on new rows, of the model fitted to the whole sample."""
    check_size(source, degree, source.rows // 2 if source.rows >= max(FOLD_COUNTS) else 0)
    random, repeats = np.random.default_rng(source.seed), Repeats.none(METHODS)
    for count in batches(samples, 8 * source.rows * (degree + 2)):
        x, y = draw(source, count, random)
        truths = source.true_mse(fitted(x, y, degree, 0, source.quadrature()[0])[1][:, -1])
        repeats = repeats.extended(estimates_of(x, y, degree), np.tile(truths, (len(METHODS), 1)))
        yield repeats


def estimates_of(x: Floats, y: Floats, degree: int) -> Floats:
    """(methods, samples). The rows are already in random order, so row i goes to fold i mod k."""
    rows = y.shape[1]

    def estimate(folds: Folds) -> Floats:
        held = folds.labels >= 0
        squares = held_out_residuals(x, y, degree, folds)[:, degree, held] ** 2
        return np.asarray(squares @ (1 / folds.sizes[folds.labels[held]]) / folds.count)

    by_folds = (Folds(np.arange(rows) % count, count) for count in (*FOLD_COUNTS, rows))
    return np.array([estimate(folds) for folds in (holding_out(share_of(HOLDOUT_SHARE, rows), rows), *by_folds)])
