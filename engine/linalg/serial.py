"""Noise that follows an AR(1) process: rows that lie g steps apart have the correlation ρ^g."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from .qr import r_factor_of

_GRID = np.array([0, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.87, 0.92, 0.96, 0.98, 0.995])
_MOST_ROWS = 3_000  # to estimate ρ from
_CLEAR_RATIO = 2.71  # the likelihood ratio that ρ = 0 exceeds one time in twenty


class Autoregression(Struct, frozen=True, eq=False):
    rho: float
    order: Ints  # the rows, in time order
    gaps: Floats  # the steps before each of those; infinite where a series starts
    ratio: float = 0.0  # twice the restricted log-likelihood that it gains over ρ = 0

    @classmethod
    def fitted(cls, basis: Floats, residuals: Floats, steps: Floats) -> "Autoregression":
        """By restricted maximum likelihood (REML), which allows for how the fit has flattened its own residuals."""
        order = np.argsort(steps, kind="stable")
        gaps = np.diff(steps[order], prepend=-np.inf)
        first = order[:_MOST_ROWS]
        columns = np.column_stack([np.linalg.qr(basis[first]).Q, residuals[first]])

        def cost(rho: float) -> float:
            pulse()
            carried = rho ** gaps[: len(first)]
            diagonal = np.abs(r_factor_of(_whitened(columns, carried)).diagonal())
            logs = 2 * np.log(np.maximum(diagonal, 1e-150))
            return float((len(first) - len(logs) + 1) * logs[-1] + logs[:-1].sum() + np.log1p(-(carried**2)).sum())

        costs = [cost(rho) for rho in _GRID]
        at = int(np.argmin(costs))
        finer = np.linspace(_GRID[max(at - 1, 0)], _GRID[min(at + 1, len(_GRID) - 1)], 9)
        least, rho = min((cost(rho), float(rho)) for rho in finer)
        return cls(rho, order, gaps, costs[0] - least)

    @classmethod
    def detected(cls, basis: Floats, residuals: Floats, steps: Floats) -> "Autoregression | None":
        """None unless independent noise is rejected at 5%. Most rows are spared the fit by their lag-1 correlation."""
        ordered = residuals[np.argsort(steps, kind="stable")]
        if not ordered[1:] @ ordered[:-1] > (len(ordered) ** -0.5 - basis.shape[1] / len(ordered)) * (
            ordered @ ordered
        ):
            return None
        found = cls.fitted(basis, residuals, steps)
        return found if found.ratio > _CLEAR_RATIO else None

    @property
    def effective_rows(self) -> float:
        """How many independent rows would pin down a mean as well."""
        carried = self.rho**self.gaps
        return float(np.sum((1 - carried) / (1 + carried)))

    def whitened(self, columns: Floats) -> Floats:
        """The Prais–Winsten transform, with the rows put in time order."""
        return _whitened(columns[self.order], self.rho**self.gaps)

    def root(self, basis: Floats, residuals: Floats) -> Floats:
        """root · rootᵀ = σ² BᵀRB, the covariance of least squares on an orthonormal B under the correlations R."""
        from scipy.linalg import solve_banded

        white = r_factor_of(self.whitened(np.column_stack([basis, residuals])))
        sigma = abs(white[-1, -1]) / np.sqrt(len(basis) - basis.shape[1])
        carried = self.rho**self.gaps
        bands = np.array([-carried, np.ones(len(carried))]) / np.sqrt(1 - carried**2)
        return np.asarray(sigma * r_factor_of(solve_banded((0, 1), bands, basis[self.order])).T)


def _whitened(columns: Floats, carried: Floats) -> Floats:
    before = np.roll(columns, 1, axis=0)
    return np.asarray((columns - carried[:, None] * before) / np.sqrt(1 - carried**2)[:, None])
