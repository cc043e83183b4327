"""Chebyshev's polynomials, which need no learning and are nearly orthogonal on rows that fill their range."""

from contextlib import suppress
from functools import cache

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from .recurrences import made_orthonormal

_MOST_GROWTH = 30  # of rounding errors, on average, in making the polynomials orthonormal


class Chebyshev(Struct, frozen=True):
    """The first `size` of them, at least two, across centre ± reach."""

    centre: float
    reach: float
    size: int

    @classmethod
    def across(cls, u: Floats, size: int) -> "Chebyshev":
        low, high = float(u.min()), float(u.max())
        return cls((low + high) / 2, (high - low) / 2 or 1.0, size)

    def at(self, u: Floats, start: Floats | float = 1.0) -> Floats:
        """(size, rows), each row times `start`: Tₖ₊₁ = 2t·Tₖ - Tₖ₋₁."""
        basis, twice = np.empty((self.size, len(u))), (u - self.centre) * (2 / self.reach)
        basis[0] = start
        np.multiply(twice, 0.5 * start, basis[1])
        for before, last, vector in zip(basis, basis[1:], basis[2:], strict=False):
            np.subtract(np.multiply(twice, last, vector), before, vector)
        return basis

    def orthonormal(self, basis: Floats) -> tuple[Floats, Floats] | None:
        """As `made_orthonormal`, from their values. None unless those rows are spread evenly enough."""
        # Since 2·Tⱼ·Tₖ = Tⱼ₊ₖ + Tⱼ₋ₖ, two rows of the Gram matrix give all the rest.
        first, last = basis @ basis[0], basis @ basis[-1]
        sums = np.concatenate([first, 2 * last[1:] - first[-2::-1]])
        places, stay, step = _tables(self.size)
        with suppress(np.linalg.LinAlgError):
            found = made_orthonormal(sums[places].sum(axis=0) / 2, self.centre * stay + self.reach * step)
            if first[0] * np.vdot(found[0], found[0]) < _MOST_GROWTH * self.size:
                return found
        return None


@cache
def _tables(size: int) -> tuple[Ints, Floats, Floats]:
    """j + k and |j - k|, then the recurrences that multiply by 1 and by x."""
    (j, k), times_x = np.indices((size, size)), (np.eye(size, size - 1, 1) + np.eye(size, size - 1, -1)) / 2
    times_x[1, 0] = 1
    return np.array([j + k, np.abs(j - k)]), np.eye(size, size - 1), times_x
