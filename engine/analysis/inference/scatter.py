"""Noise that grows with the signal, as an assay's does: Rocke and Lorenzato's variance, a + b·y².

The fit stays unweighted. Only its intervals follow the noise, which a few rows show better through this one ratio
than through their own residuals.
"""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...linalg.qr import r_factor_of

MOST_ROWS = 100  # with more rows, the held-out misses show any pattern well enough
_FEWEST_SPARE = 6  # rows beyond the parameters
_FLOORS = np.geomspace(0.01, 3, 24)  # the y at which both parts are equal, over the largest y
_CLEAR = 2.71 / 2  # in log-likelihood: 5%, on one side


class GrowingScatter(Struct, frozen=True, eq=False):
    constant: float
    relative: float
    root: Floats  # root · rootᵀ is the covariance of the fit's coordinates
    t_95: float

    @classmethod
    def detected(cls, basis: Floats, residuals: Floats, fitted: Floats) -> "GrowingScatter | None":
        """From an orthonormal basis. None unless the restricted likelihood rejects even noise.

        The variance is averaged over the ratios by their likelihood, since the likeliest alone is too sure of itself.
        """
        from scipy.special import softmax, stdtrit

        spare, size = len(basis) - basis.shape[1], float(np.abs(fitted).max())
        if spare < _FEWEST_SPARE or not (np.isfinite(basis).all() and size > 0):
            return None
        shapes = np.vstack([np.ones(len(fitted)), _FLOORS[:, None] ** 2 + (fitted / size) ** 2])
        q, r = np.linalg.qr(basis / np.sqrt(shapes)[:, :, None])
        whitened = (residuals / np.sqrt(shapes))[:, :, None]
        scales = ((whitened - q @ (q.mT @ whitened)) ** 2).sum(axis=(1, 2)) / spare
        volumes = np.log(np.abs(r.diagonal(0, 1, 2))).sum(axis=1)
        likelihoods = -(spare * np.log(scales) + np.log(shapes).sum(axis=1)) / 2 - volumes
        if not likelihoods.max() - likelihoods[0] > _CLEAR:
            return None
        shares = softmax(likelihoods[1:]) * scales[1:]
        constant, relative = float(shares @ _FLOORS**2), float(shares.sum()) / size**2
        root = r_factor_of(basis * np.sqrt(constant + relative * fitted**2)[:, None]).T
        return cls(constant, relative, root, float(stdtrit(spare - 1, 0.975)))

    def of_rows(self, fitted: Floats) -> Floats:
        """The variance of a new row about each of these values."""
        return self.constant + self.relative * fitted**2

    def of_fit(self, basis: Floats) -> Floats:
        """The variance of the curve at these rows."""
        return np.asarray(((basis @ self.root) ** 2).sum(axis=1))
