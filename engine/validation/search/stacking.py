"""The shares of a blend, from its members' held-out residuals: stacked regression, pulled toward equal shares.

With C the members' weighted residual cross-products, the shares s minimise sᵀCs / min diag C + (30 / rows)·‖s - s̄‖²,
in steps of 5%. On few rows, the shares that fit best are mostly luck.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from ...base.arrays import Floats

_STEP, _PULL = 5, 30


def shares_for(residuals: Floats, weights: Floats, loss_of: Callable[[Floats], Floats] | None = None) -> list[int]:
    """`residuals` is (members, rows). The shares are percentages. `loss_of` scores rows of shares, in place of C."""
    grid = np.array([each for each in product(range(0, 101, _STEP), repeat=len(residuals)) if sum(each) == 100])
    shares, scaled = grid / 100, residuals * np.sqrt(weights / weights.mean())
    scaled /= np.abs(scaled).max() or 1
    products = scaled @ scaled.T
    errors = loss_of(shares) if loss_of else np.vecdot(shares @ products, shares)
    errors = errors / max(errors[grid.max(axis=1) == 100].min(), 1e-100)
    rows = weights.sum() ** 2 / (weights @ weights)  # Kish's effective number
    unevenness = ((shares - 1 / len(residuals)) ** 2).sum(axis=1)
    return [int(share) for share in grid[np.argmin(errors + _PULL / rows * unevenness)]]
