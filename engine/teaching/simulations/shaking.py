"""How far a fitted curve moves when its points move a little."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import InputError
from .polynomials import fitted
from .repeats import MOST_DEGREE

SHAKES = 30


class Shaken(Struct, frozen=True, eq=False):
    """Index 0 along the shakes is the points as they were."""

    x: Floats  # (shakes + 1, rows)
    y: Floats
    grid: Floats
    curves: Floats  # (degrees, shakes + 1, grid)
    nudge: float  # the SD of each point's move

    def movement(self, degree: int) -> float:
        """The largest move of the curve between the outermost points, averaged over the shakes."""
        inside = (self.grid >= self.x[0].min()) & (self.grid <= self.x[0].max())
        curves = self.curves[degree][:, inside]
        return float(np.abs(curves[1:] - curves[0]).max(axis=1).mean())


def shaken(x: Floats, y: Floats, max_degree: int, share: float, sideways: bool, seed: int) -> Shaken:
    """Each point moves at random, by about `share` of the range of y or, `sideways`, of x."""
    if max_degree >= min(len(np.unique(x)), MOST_DEGREE + 1):
        raise InputError(f"Degree {max_degree} cannot be shaken with these points. Lower the degree.")
    nudge = share * float(np.ptp(x if sideways else y))
    moves = np.vstack([np.zeros(len(x)), nudge * np.random.default_rng(seed).standard_normal((SHAKES, len(x)))])
    xs, ys = x + moves * sideways, y + moves * (not sideways)
    low, high = float(x.min()), float(x.max())
    grid = low + (high - low) * np.arange(-12, 133) / 120
    return Shaken(xs, ys, grid, fitted(xs, ys, max_degree, 0, grid)[1].swapaxes(0, 1), nudge)
