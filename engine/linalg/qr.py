"""R factors: the upper triangular R of X = QR. Since RᵀR = XᵀX, its few rows stand for all of X in least squares."""

from contextlib import suppress

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.progress import pulse

_BLOCK_CELLS = 60_000  # so that a block stays in the processor's cache
_SAFE_TO_SQUARE = 1e3  # a condition number
_FEW_COLUMNS = 8


def root_weighted(values: Floats, weights: Floats | None) -> Floats:
    """Values (..., rows) times √w, in place. That makes weighted least squares ordinary: Σ w·r² = ‖√w·y - √w·Xβ‖²."""
    if weights is not None:
        values *= np.sqrt(weights)
    return values


def r_factor_of(matrix: Floats, y: Floats | None = None, weights: Floats | None = None) -> Floats:
    """R of the matrix, with y as one more column if it is given, and each row times the root of its weight.

    It is Householder's QR, a block of rows at a time (TSQR): the R of [A; B] is the R of [R(A); B].
    """
    width = matrix.shape[1] + (y is not None)
    step = max(_BLOCK_CELLS // max(width, 1), 8 * width)
    r_factor = np.empty((0, width))
    for start in range(0, len(matrix), step):
        pulse()
        rows = slice(start, start + step)
        block = matrix[rows]
        stacked = np.empty((len(r_factor) + len(block), width), order="F")
        stacked[: len(r_factor)], stacked[len(r_factor) :, : block.shape[1]] = r_factor, block
        if y is not None:
            stacked[len(r_factor) :, -1] = y[rows]
        root_weighted(stacked[len(r_factor) :].T, None if weights is None else weights[rows])
        r_factor = np.asarray(np.linalg.qr(stacked, mode="r"))
    return r_factor


def r_factor_with_dependent(matrix: Floats, dependent: Bools) -> Floats:
    """A square R, where these columns are known to be combinations of earlier ones. Their rows are empty."""
    order, r_factor = np.argsort(dependent, kind="stable"), np.zeros((len(dependent), len(dependent)))
    others = order[: np.count_nonzero(~dependent)]
    r_factor[others] = r_factor_of(matrix[:, order])[: len(others), np.argsort(order)]
    return np.triu(r_factor)


def cholesky_r_factors(matrices: Floats) -> tuple[Floats, Floats | None]:
    """A square R for each of a stack, as Cholesky's factor of XᵀX, which is several times quicker than QR.

    That squares the condition number, so R⁻¹ is found to check it, and is given too. Past the limit R comes from QR,
    with no inverse.
    """
    grams = matrices.swapaxes(1, 2) @ matrices
    lengths = np.sqrt(grams.diagonal(0, 1, 2))[:, None]
    if lengths.all() and np.isfinite(lengths).all():
        with suppress(np.linalg.LinAlgError):
            unit_factors = np.linalg.cholesky(grams / lengths / lengths.swapaxes(1, 2), upper=True)
            if np.square(inverses := np.linalg.inv(unit_factors)).sum(axis=(1, 2)).max() < _SAFE_TO_SQUARE**2:
                return unit_factors * lengths, inverses / lengths.mT
    r_factors = np.zeros_like(grams)
    for r_factor, matrix in zip(r_factors, matrices, strict=True):
        r_factor[: len(matrix)] = r_factor_of(matrix)
    return r_factors, None


def r_factors_of_runs(columns: Floats, sizes: Ints) -> Floats:
    """A square R for each run of rows: (width, rows) -> (runs, width, width). It overwrites the columns."""
    width, filled = len(columns), np.flatnonzero(sizes)
    starts, r_factors = (np.cumsum(sizes) - sizes)[filled], np.zeros((len(sizes), width, width))
    if width > _FEW_COLUMNS:
        for run, rows in zip(filled, np.split(columns.T, starts[1:]), strict=True):
            r_factors[run, : len(rows)] = r_factor_of(rows)
        return r_factors
    # Modified Gram-Schmidt, on thousands of runs at once. Its R is as accurate as Householder's.
    for part in np.array_split(np.arange(len(filled)), min(len(filled), 1 + columns.size // (4 * _BLOCK_CELLS))):
        pulse()
        runs, first = filled[part], starts[part[0]]
        block, within = columns[:, first : first + sizes[runs].sum()], starts[part] - first
        for at, column in enumerate(block):
            products = np.add.reduceat(block[at:] * column, within, axis=1)
            multipliers = products / np.where(products[0] > 0, products[0], np.inf)
            r_factors[runs, at, at:] = (multipliers * np.sqrt(products[0])).T
            block[at + 1 :] -= np.repeat(multipliers[1:], sizes[runs], axis=1) * column
    return r_factors
