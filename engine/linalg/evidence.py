"""Ridge regression in which each group of columns has its own penalty, learned from one Gram matrix.

A group's coefficients are taken to be normal, with a variance of their own, and its penalty is the noise over that
variance. MacKay's fixed point sets the variance to the group's sum of squared coefficients over the number of them that
the data determine. So a useless group shrinks away, and there is no grid to search.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import pulse

_POOLING = 1.5  # a group's variance leans on that of its kind, as if by this many well-determined coefficients
_LEAST_PENALTY = 1e-10  # a row; it keeps the Cholesky factor sound when columns repeat each other and y is exact


@dataclass(frozen=True, eq=False)
class Moments:
    """Weighted sums about the means. y has variance near 1, and the weights have mean 1."""

    gram: Floats
    cross: Floats  # of the columns with y
    total: float  # of y with itself
    rows: int


@dataclass(frozen=True, eq=False)
class Shrunken:
    coefficients: Floats
    root: Floats  # their posterior covariance is noise · rootᵀ · root, which allows for the bias of shrinking
    parameters: float  # the effective number, with the intercept
    variances: Floats  # of each group
    noise: float


def shrink(moments: Moments, groups: Ints, kinds: Ints, variances: Floats, noise: float, rounds: int) -> Shrunken:
    """`groups` numbers each column's group, and `kinds` each group's kind. The variances and noise are a first guess.

    A few rounds predict better than convergence does, since stopping early keeps the variances from fitting noise.
    """
    fit = _solve(moments, groups, variances, noise)
    for _ in range(rounds):
        pulse()
        penalties = _penalties(moments, groups, fit.variances, fit.noise)
        determined = np.bincount(groups, _determined(fit.root, penalties), len(kinds))
        squares = np.bincount(groups, fit.coefficients**2, len(kinds))
        of_kind = np.bincount(kinds, squares) / (np.bincount(kinds, determined) + 1e-9)
        variances = np.clip((squares + _POOLING * of_kind[kinds]) / (determined + _POOLING), 1e-12, 1e6)
        sse = moments.total - fit.coefficients @ moments.cross - penalties @ fit.coefficients**2
        fit = _solve(moments, groups, variances, max(float(sse) / max(moments.rows - fit.parameters, 1), 1e-12))
    return fit


def gain(columns: Floats, residuals: Floats, noise: float) -> float:
    """Twice the log evidence that a group of centred columns would add, at the best of a few variances."""
    sizes, directions = np.linalg.eigh(columns @ columns.T)
    signal = (directions.T @ (columns @ residuals)) ** 2 / noise
    variances = 4.0 ** np.arange(5)[:, None] / len(residuals)
    spread = 1 + variances * sizes.clip(0)
    return float((signal * variances / spread - np.log(spread)).sum(axis=1).max())


def _solve(moments: Moments, groups: Ints, variances: Floats, noise: float) -> Shrunken:
    from scipy.linalg import cholesky, lapack

    if not len(groups):
        return Shrunken(np.zeros(0), np.zeros((0, 0)), 1.0, variances, noise)
    penalties = _penalties(moments, groups, variances, noise)
    penalised = moments.gram.copy().T  # symmetric, so this is the order that LAPACK works on in place
    penalised[np.diag_indices(len(groups))] += penalties
    factor = cholesky(penalised, lower=True, overwrite_a=True, check_finite=False)
    root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return Shrunken(root.T @ (root @ moments.cross), root, 1 + _determined(root, penalties).sum(), variances, noise)


def _penalties(moments: Moments, groups: Ints, variances: Floats, noise: float) -> Floats:
    return np.asarray(noise / variances[groups]).clip(_LEAST_PENALTY * moments.rows)


def _determined(root: Floats, penalties: Floats) -> Floats:
    """How far the data, rather than the penalty, decide each coefficient: from 0 to 1."""
    return np.asarray(1 - penalties * np.einsum("ij,ij->j", root, root)).clip(0, 1)
