"""The bias-reduced sandwich covariance of least squares: CR2 (Bell and McCaffrey, 2002), or HC2 for single rows.

With B orthonormal, r the residuals and H = BBᵀ, it is Σ_g s_g s_gᵀ, where s_g = B_gᵀ (I − H_gg)^(−1/2) r_g.
Degrees of freedom are Satterthwaite's, and for several contrasts those of Pustejovsky and Tipton's HTZ test (2018).
"""

from functools import cached_property

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from .singular import thin_svd
from .sparse import Matrix, dense, gram_root, row_squares, rows_times

_FULL_LEVERAGE = 1 - 1e-9
_MOST_WORK = 2e8  # multiplications for the degrees of freedom; with so many rows they no longer matter


class Sandwich(Struct, frozen=True, eq=False, dict=True):
    """Each cluster is turned to its own principal directions, in which H_gg is diagonal."""

    directions: Matrix  # (directions, columns), in the order of their clusters. Sparse only past `_MOST_WORK`
    residuals: Floats
    starts: Ints  # each cluster's first direction

    @classmethod
    def of_rows(cls, basis: Matrix, residuals: Floats) -> "Sandwich":
        return cls(basis if _work(basis) > _MOST_WORK else dense(basis), residuals, np.arange(len(residuals)))

    @classmethod
    def of_clusters(cls, basis: Floats, residuals: Floats, clusters: Ints) -> "Sandwich":
        order = np.argsort(clusters, kind="stable")
        _, firsts, sizes = np.unique(clusters[order], return_index=True, return_counts=True)
        directions, turned, counts = [], [], []
        for size in np.unique(sizes).tolist():  # clusters of one size are decomposed together
            pulse()
            rows = order[firsts[sizes == size, None] + np.arange(size)]
            left, singular, right = thin_svd(basis[rows])
            directions.append((singular[..., None] * right).reshape(-1, basis.shape[1]))
            turned.append(np.einsum("gnd,gn->gd", left, residuals[rows]).ravel())
            counts += [singular.shape[1]] * len(rows)
        return cls(np.vstack(directions), np.concatenate(turned), np.cumsum([0, *counts[:-1]]))

    @cached_property
    def leverages(self) -> Floats:
        return row_squares(self.directions)

    @cached_property
    def _inflation(self) -> Floats:
        return np.where(self.leverages < _FULL_LEVERAGE, np.maximum(1 - self.leverages, 1e-300) ** -0.5, 0)

    @cached_property
    def root(self) -> Floats:
        """root · rootᵀ is the covariance."""
        return gram_root(self._by_cluster(rows_times(self.directions, self._inflation * self.residuals)))

    def freedom(self, contrasts: Floats) -> Floats:
        """For each row of `contrasts`, tested alone."""
        if len(contrasts) * _work(self.directions) > _MOST_WORK:
            return np.full(len(contrasts), self._crude_freedom)
        return np.array([self.joint_freedom(contrast[None]) for contrast in contrasts])

    def joint_freedom(self, contrasts: Floats) -> float:
        """Of the Wishart distribution whose total variance matches that of the contrasts' estimated covariance."""
        count, width = contrasts.shape
        if count**2 * _work(self.directions) > _MOST_WORK or not np.isfinite(contrasts).all():
            return self._crude_freedom
        arms = self.directions @ np.linalg.qr(contrasts.T).Q * self._inflation[:, None]
        count = arms.shape[1]
        own = self._by_cluster(arms[:, :, None] * arms[:, None, :])
        shared = self._by_cluster(arms[:, :, None] * self.directions[:, None, :])
        overlap, flat = shared @ shared.mT, shared.reshape(len(shared), -1)
        gram = (flat.T @ flat).reshape(count, width, count, width)
        own_traces, overlap_traces = np.einsum("gss->g", own), np.einsum("gss->g", overlap)
        variance = own_traces @ (own_traces - 2 * overlap_traces) + np.sum(gram**2)
        variance += np.sum(own * (own - 2 * overlap)) + np.einsum("satb,sbta->", gram, gram)
        mean = (own_traces.sum() - overlap_traces.sum()) / count
        return float(count * (count + 1) * mean**2 / variance) if variance > 0 else np.nan

    @property
    def _crude_freedom(self) -> float:
        rows, columns = self.directions.shape
        return len(self.starts) - 1 if len(self.starts) < rows else rows - columns

    def _by_cluster(self, values: Matrix) -> Matrix:
        return values if len(self.starts) == values.shape[0] else np.add.reduceat(values, self.starts)


def _work(directions: Matrix) -> int:
    rows, columns = directions.shape
    return int(rows * columns**2)
