"""Least-squares polynomials of every degree, fitted to many samples at once. x and y are (samples, rows)."""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from ...base.arrays import Bools, Floats
from ...linalg.recurrences import arnoldi, coordinates_in
from ...validation.folds import NEVER_HELD_OUT, Folds

_LEAST_SLACK = 1e-4  # with 1 - h below this, r / (1 - h) loses too many digits


def held_out_residuals(x: Floats, y: Floats, max_degree: int, folds: Folds) -> Floats:
    """(samples, degrees, rows), with NaN for a row that is never held out. `folds` divides every sample alike.

    Leave-one-out is r / (1 - h), from the one fit to all rows.
    """
    samples, to_fit = _Samples(x, y, max_degree + 1), np.arange(folds.count)
    if folds.is_leave_one_out:
        basis, residuals = samples.fit(np.ones(x.shape[1], bool))
        slack = 1 - np.square(basis).cumsum(axis=1)
        residuals /= np.maximum(slack, _LEAST_SLACK)
        to_fit = folds.labels[(slack[:, -1] < _LEAST_SLACK).any(axis=0)]
    else:
        residuals = np.full((len(x), max_degree + 1, x.shape[1]), np.nan)
    for fold in to_fit.tolist():
        rows = np.flatnonzero(folds.held_out(fold))
        residuals[..., rows] = samples.fit(folds.fitting(fold))[1][..., rows]
    return residuals


def holding_out(first: int, rows: int) -> Folds:
    return Folds(np.where(np.arange(rows) < first, 0, NEVER_HELD_OUT), 1)


def fitted(x: Floats, y: Floats, max_degree: int, held: int, grid: Floats) -> tuple[Floats, Floats]:
    """Fit every degree to all but the first `held` rows. Gives the residuals of those, and the curves along the grid.

    A polynomial is fixed by its values at Chebyshev's nodes, so only those are predicted: as rows with a y of 0.
    """
    nodes, (low, high) = chebpts1(max_degree + 1), (grid.min(), grid.max())
    probes = np.tile(low + (high - low) * (nodes + 1) / 2, (len(x), 1))
    x, y = np.hstack([probes, x]), np.hstack([np.zeros_like(probes), y])
    _, residuals = _Samples(x, y, max_degree + 1).fit(np.arange(x.shape[1]) >= len(nodes) + held)
    along = np.linalg.solve(*(chebvander(u, max_degree).T for u in (nodes, (2 * grid - low - high) / (high - low))))
    return residuals[..., len(nodes) : len(nodes) + held], residuals[..., : len(nodes)] @ -along


class _Samples:
    """The `Entries` of an Arnoldi process that runs on every sample side by side."""

    def __init__(self, x: Floats, y: Floats, size: int) -> None:
        ordered = np.sort(x)
        self._u = (x - ordered[:, [x.shape[1] // 2]]) / (ordered[:, -1:] - ordered[:, :1])
        self._y, self._size, self.ones = y, size, np.ones(x.shape[1])
        self._twins = None  # for each row, one that stands for all of its sample with the same x
        if (repeats := np.diff(ordered, prepend=np.nan) == 0).any():
            order, firsts = x.argsort(), np.maximum.accumulate(np.where(repeats, 0, np.arange(x.shape[1])), axis=1)
            self._twins = np.take_along_axis(np.take_along_axis(order, firsts, 1), order.argsort(), 1)[:, None]

    def times_x(self, vectors: Floats) -> Floats:
        return (vectors.reshape(self._u.shape) * self._u).reshape(vectors.shape)

    def even_out_ties(self, vectors: Floats) -> None:
        if self._twins is not None:
            vectors[:] = np.take_along_axis(vectors, self._twins, 2)

    def fit(self, fitting: Bools) -> tuple[Floats, Floats]:
        """The basis that is orthonormal on these rows, and the residuals of every row: (samples, degrees, rows)."""
        basis, _, _ = arnoldi(self, np.broadcast_to(fitting, self._u.shape), self._size)
        y = self._y - self._y @ (fitting / np.count_nonzero(fitting))[:, None]
        residuals = (np.tri(self._size) * coordinates_in(basis, y, fitting)[:, None]) @ basis
        return basis, np.subtract(y[:, None], residuals, residuals)
