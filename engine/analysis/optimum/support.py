"""Whether any row was observed near some settings. Each may be in range while together they are not."""

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from ..explain.encoding import Encoding

_RARE = 0.995  # a quantile of the rows, so that one stray row vouches for nothing
_BEYOND, _GAP = 1.15, 1.5
_LEAST_GAP = 1.0  # in standard deviations


def is_far_from(rows: Sample, inputs: list[int], case: Floats) -> bool:
    """Beyond the ellipsoid that holds the rows (hidden extrapolation), or in a gap wider than any between them."""
    encoding = Encoding.of(rows, inputs)
    matrix, place = encoding.matrix(rows.x), encoding.matrix(case[None])
    if not matrix.shape[1]:
        return False
    precision = np.linalg.inv(matrix.T @ matrix / len(matrix) + 1e-4 * np.eye(matrix.shape[1]))
    reaches, reach = (np.sqrt(np.vecdot(each @ precision, each)) for each in (matrix, place))
    if reach[0] > _BEYOND * np.quantile(reaches, _RARE, method="higher"):
        return True
    distinct = np.unique(matrix, axis=0)
    lengths = np.vecdot(distinct, distinct)
    squares = lengths[:, None] + lengths - 2 * distinct @ distinct.T
    np.fill_diagonal(squares, np.inf)
    usual = np.sqrt(max(np.quantile(squares.min(axis=1), _RARE, method="lower"), 0))
    return bool(np.linalg.norm(distinct - place, axis=1).min() > max(_GAP * usual, _LEAST_GAP))
