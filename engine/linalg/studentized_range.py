"""The distribution of the range of k standard normals over an independent estimate of their SD, for Tukey's test.

P(Q ≤ q) = ∫ P(range ≤ q·s) f(s) ds, with P(range ≤ w) = k ∫ φ(z) (Φ(z) − Φ(z − w))^(k−1) dz. Both are by the trapezium
rule, which converges very fast on smooth integrands that die away. scipy's own takes far longer for each value.
"""

import numpy as np

from ..base.arrays import Floats

_Z = np.linspace(-8, 12, 81)
_ROUNDS, _POINTS = 4, 6
_SCALES, _LARGE = 81, 1e6


def range_p(q: Floats, count: int, freedom: float) -> Floats:
    """P(Q > q) for `count` means."""
    from scipy.special import ndtr

    freedom = min(freedom, _LARGE)
    spread = (2 * freedom) ** -0.5  # of log s
    logs = np.linspace(-9 * spread - 12 / freedom, 7 * spread, _SCALES)
    density = np.exp(freedom * (logs - np.expm1(2 * logs) / 2))
    widths = q[:, None, None] * np.exp(logs)[:, None]
    highest = np.exp(-(_Z**2) / 2) * ndtr(_Z) ** (count - 1)  # the density of the largest
    with np.errstate(divide="ignore"):
        beyond = -np.expm1((count - 1) * np.log1p(-ndtr(_Z - widths) / ndtr(_Z)))
    return np.asarray(beyond @ highest @ density / (highest.sum() * density.sum()))


def range_95(count: int, freedom: float) -> float:
    """It lies between the limit for one pair and Bonferroni's for all, and is closed in on from there."""
    from scipy.special import stdtrit

    low, high = np.sqrt(2) * stdtrit(freedom, 1 - 0.05 / np.array([1.9, 1.1 * count * (count - 1)]))
    for _ in range(_ROUNDS):
        grid = np.linspace(low, high, _POINTS)
        found = float(np.interp(-0.05, -range_p(grid, count, freedom), grid))
        low, high = found - (grid[1] - grid[0]) / 2, found + (grid[1] - grid[0]) / 2
    return found
