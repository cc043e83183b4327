"""The singular value decomposition."""

import numpy as np

from ..base.arrays import Floats
from .qr import r_factor_of


def thin_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """X = U·diag(s)·Vᵀ. Divide and conquer now and then fails where columns repeat, and QR iteration does not."""
    try:
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        from scipy.linalg import svd

        left, singular, right = svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return left, singular, right


def whitening(matrix: Floats, least: float) -> tuple[Floats, Floats]:
    """The W that makes X·W orthonormal, and the directions with no singular value above `least`, both as columns.

    They come from the SVD of R, which for a tall X is several times quicker than its own.
    """
    _, singular, right = thin_svd(r_factor_of(matrix))
    kept = singular > least
    return right[kept].T / singular[kept], right[~kept].T
