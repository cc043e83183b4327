"""The singular value decomposition."""

import numpy as np

from ..base.arrays import Floats


def thin_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """numpy's quick method now and then fails to converge where columns repeat. The older one does not."""
    try:
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        from scipy.linalg import svd

        left, singular, right = svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return left, singular, right
