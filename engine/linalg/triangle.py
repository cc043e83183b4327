"""The R of a QR factorisation, a block of rows at a time."""

import numpy as np

from ..base.arrays import Floats
from ..base.progress import pulse

_BLOCK_CELLS = 60_000  # so that a block stays in the processor's cache


def triangle_of(matrix: Floats, y: Floats | None = None, weights: Floats | None = None) -> Floats:
    """R of the matrix, with y as one more column if it is given, and each row times the root of its weight."""
    width = matrix.shape[1] + (y is not None)
    step = max(_BLOCK_CELLS // max(width, 1), 4 * width)
    triangle = np.empty((0, width))
    for start in range(0, len(matrix), step):
        pulse()
        rows = slice(start, start + step)
        block = matrix[rows]
        stacked = np.empty((len(triangle) + len(block), width), order="F")
        stacked[: len(triangle)], stacked[len(triangle) :, : block.shape[1]] = triangle, block
        if y is not None:
            stacked[len(triangle) :, -1] = y[rows]
        if weights is not None:
            stacked[len(triangle) :] *= np.sqrt(weights[rows])[:, None]
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    return triangle
