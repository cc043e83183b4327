"""Ridge regression in which each group of columns has its own penalty, learned from one Gram matrix.

A group's coefficients are taken to be normal, with a variance of their own, and its penalty is the noise over that
variance. MacKay's fixed point sets the variance to the group's sum of squared coefficients over the number of them that
the data determine. So a useless group shrinks away, and there is no grid to search.
"""

from dataclasses import dataclass
from functools import cached_property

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
    factor: Floats  # Cholesky's, of the Gram matrix with the penalties
    penalties: Floats  # of each column
    variances: Floats  # of each group
    noise: float

    @cached_property
    def root(self) -> Floats:
        """The coefficients' posterior covariance is noise · rootᵀ · root, which allows for the bias of shrinking."""
        from scipy.linalg import lapack

        return np.asarray(lapack.dtrtri(self.factor, lower=True)[0]) if self.factor.size else self.factor

    @cached_property
    def determined(self) -> Floats:
        """How far the data, rather than the penalty, decide each coefficient: from 0 to 1."""
        return np.asarray(1 - self.penalties * np.vecdot(self.root.T, self.root.T)).clip(0, 1)

    @property
    def parameters(self) -> float:
        """The effective number, with the intercept."""
        return 1 + float(self.determined.sum())


def shrink(
    moments: Moments, groups: Ints, kinds: Ints, variances: Floats, noise: float, rounds: int, least_noise: float
) -> Shrunken:
    """`groups` numbers each column's group, and `kinds` each group's kind. The variances and noise are a first guess.

    A few rounds predict better than convergence does, since stopping early keeps the variances from fitting noise.
    """
    fit = _solve(moments, groups, variances, noise)
    for _ in range(rounds):
        pulse()
        determined = np.bincount(groups, fit.determined, len(kinds))
        squares = np.bincount(groups, fit.coefficients**2, len(kinds))
        of_kind = np.bincount(kinds, squares) / (np.bincount(kinds, determined) + 1e-9)
        variances = np.clip((squares + _POOLING * of_kind[kinds]) / (determined + _POOLING), 1e-12, 1e6)
        sse = moments.total - fit.coefficients @ moments.cross - fit.penalties @ fit.coefficients**2
        fit = _solve(moments, groups, variances, max(float(sse) / max(moments.rows - fit.parameters, 1), least_noise))
    return fit


def gain(columns: Floats, residuals: Floats, noise: float) -> float:
    """Twice the log evidence that a group of centred columns would add, at the best of a few variances."""
    sizes, directions = np.linalg.eigh(columns @ columns.T)
    signal = (directions.T @ (columns @ residuals)) ** 2 / noise
    variances = 4.0 ** np.arange(5)[:, None] / len(residuals)
    spread = 1 + variances * sizes.clip(0)
    return float((signal * variances / spread - np.log(spread)).sum(axis=1).max())


def _solve(moments: Moments, groups: Ints, variances: Floats, noise: float) -> Shrunken:
    from scipy.linalg import cho_solve, cholesky

    penalties = np.asarray(noise / variances[groups]).clip(_LEAST_PENALTY * moments.rows)
    if not len(groups):  # scipy 1.13 refuses an empty system
        return Shrunken(moments.cross, moments.gram, penalties, variances, noise)
    penalised = moments.gram.copy().T  # symmetric, so this is the order that LAPACK works on in place
    penalised[np.diag_indices(len(groups))] += penalties
    factor = cholesky(penalised, lower=True, overwrite_a=True, check_finite=False)
    return Shrunken(cho_solve((factor, True), moments.cross, check_finite=False), factor, penalties, variances, noise)
