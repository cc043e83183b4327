"""Tests of what classical least squares assumes of its noise."""

import numpy as np

from ..base.arrays import Floats, Ints
from .singular import thin_svd


def clustering_p(residuals: Floats, clusters: Ints) -> float:
    """The one-way F-test that rows of one cluster have like residuals. `clusters` count from 0."""
    from scipy.special import fdtrc

    sizes = np.bincount(clusters)
    means = np.bincount(clusters, residuals) / np.maximum(sizes, 1)
    count, within = int(np.count_nonzero(sizes)), float(np.sum((residuals - means[clusters]) ** 2))
    between = float(sizes @ (means - residuals.mean()) ** 2)
    if not (1 < count < len(residuals) and between > 0):
        return 1.0
    spare = len(residuals) - count
    return float(fdtrc(count - 1, spare, between / (count - 1) / (within / spare))) if within else 0.0


def koenker_p(residuals: Floats, regressors: Floats) -> float:
    """Koenker's test (1981) of even variance: n·R² of the squared residuals on the regressors is χ²."""
    from scipy.special import chdtrc

    squares = (residuals / (np.abs(residuals).max() or 1)) ** 2
    squares -= squares.mean()
    centred = (regressors - regressors.mean(axis=0)) / (np.linalg.norm(regressors, axis=0) + 1e-300)
    left, singular, _ = thin_svd(centred)
    left = left[:, singular > 1e-7]
    if not (left.size and squares @ squares > 1e-18):
        return 1.0
    return float(chdtrc(left.shape[1], len(squares) * np.sum((squares @ left) ** 2) / (squares @ squares)))
