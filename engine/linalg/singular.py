"""The singular value decomposition."""

import numpy as np

from ..base.arrays import Floats


def thin_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """X = U·diag(s)·Vᵀ. Divide and conquer now and then fails where columns repeat, and QR iteration does not."""
    try:
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        from scipy.linalg import svd

        left, singular, right = svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return left, singular, right
