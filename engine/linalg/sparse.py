"""Tall matrices that may be sparse, as a basis is when a category has many levels."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..base.arrays import Floats, Ints
from .qr import r_factor_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "Floats | csr_array"

_WIDE = 300  # columns, from which QR takes several times as long as Cholesky


def beside_levels(columns: Floats, levels: Ints, totals: Floats) -> Matrix:
    """These columns, and then each level's indicator over the root of its total weight."""
    from scipy.sparse import csr_array

    rows, width = columns.shape
    values = np.column_stack([columns, totals[levels] ** -0.5])
    places = np.column_stack([np.broadcast_to(np.arange(width), columns.shape), width + levels])
    return csr_array((values.ravel(), places.ravel(), np.arange(rows + 1) * (width + 1)), (rows, width + len(totals)))


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())


def is_finite(matrix: Matrix) -> bool:
    return bool(np.isfinite(matrix if isinstance(matrix, np.ndarray) else matrix.data).all())


def rows_times(matrix: Matrix, factors: Floats) -> Matrix:
    scaled = matrix * factors[:, None]
    return scaled if isinstance(scaled, np.ndarray) else scaled.tocsr()


def row_squares(matrix: Matrix) -> Floats:
    return np.asarray(np.vecdot(matrix, matrix) if isinstance(matrix, np.ndarray) else (matrix**2).sum(axis=1))


def gram_root(matrix: Matrix) -> Floats:
    """root · rootᵀ = matrixᵀ · matrix."""
    rows, width = matrix.shape
    if rows < width or not is_finite(matrix) or (width < _WIDE and isinstance(matrix, np.ndarray)):
        return r_factor_of(dense(matrix)).T
    from scipy.linalg.lapack import dpstrf

    # Pivoted Cholesky, since a level with a single row can leave it singular.
    factor, pivots, rank, _ = dpstrf(dense(matrix.T @ matrix), lower=True)
    return np.asarray((np.tril(factor) * (np.arange(width) < rank))[np.argsort(pivots)])
