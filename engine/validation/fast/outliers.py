"""Values of x that stand apart from the others, so that polynomials of a high degree might single them out."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import batches

_PROBE_ROWS = 2000
_STEPS_A_DEGREE = 10  # polynomials cannot single out a value that has neighbours within this fraction of their waves


class Outliers:
    """The `size` lowest and highest distinct values, and up to `size` lone ones between them."""

    def __init__(self, x: Floats, size: int) -> None:
        values = _telling_values(x, size)
        self._low, self._high, self._lone = np.inf, np.inf, values[:0]
        if len(values) > 2 * size + 2:
            inner = values[size - 1 : len(values) - size + 1]
            gaps = np.diff(inner)
            nearest = np.minimum(gaps[:-1], gaps[1:])
            lone = np.flatnonzero(nearest > (inner[-1] - inner[0]) / (_STEPS_A_DEGREE * size))
            self._low, self._high, self._lone = inner[0], inner[-1], inner[1 + lone[np.argsort(-nearest[lone])[:size]]]

    def among(self, x: Floats) -> Bools:
        found = (x <= self._low) | (x >= self._high)
        for value in self._lone:
            found |= x == value
        return found


def _telling_values(x: Floats, size: int) -> Floats:
    """Distinct values that include every outlier: those of a probe, and all that lie beyond it or in its gaps.

    This spares sorting every row, which would take a quarter of a sweep's time.
    """
    probe = np.unique(x[:: max(1, len(x) // _PROBE_ROWS)])
    if len(probe) <= 2 * size + 2:
        return np.unique(np.concatenate([np.unique(x[rows]) for rows in batches(len(x), 1)]))
    low, high, count = probe[size], probe[-size - 1], 2 * _STEPS_A_DEGREE * size

    def bins(values: Floats) -> Ints:
        return np.asarray((values.clip(low, high) - low) / (high - low) * count, int)

    unprobed = np.ones(count + 1, bool)
    unprobed[bins(probe)] = False
    unprobed[[0, -1]] = True
    found = (np.unique(x[rows][unprobed[bins(x[rows])]]) for rows in batches(len(x), 8))
    return np.unique(np.concatenate([probe, *found]))
