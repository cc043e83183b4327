"""Where residuals stand out: a scan with windows of every width, each scored by its sum over its standard error."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints


class Bump(NamedTuple):
    """For each sample, a run of rows."""

    start: Ints
    stop: Ints
    height: Floats  # the mean residual in it


def excursion(x: Floats, y: Floats) -> float:
    """How far y strays from the line through its ends: negative if mostly by dips. The rows are in the order of x."""
    ends = max(len(y) // 25, 1)
    left, right = y[:ends].mean(), y[-ends:].mean()
    above = y - left - (right - left) * (x - x[0]) / (x[-1] - x[0] or 1)
    size = float(np.abs(above).max()) or 1.0
    return size if np.square(above / size) @ above >= 0 else -size


def highest_bumps(residuals: Floats, weights: Floats, count: int) -> list[Bump]:
    """Arrays are (samples, rows), in the order of x. The bumps stand above zero, and lie apart where they can."""
    samples, rows = np.arange(len(residuals)), residuals.shape[1]
    widths = [2**power for power in range(1, max(rows, 2).bit_length())]
    start = np.concatenate([np.arange(0, rows, max(width // 4, 1)) for width in widths])
    width = np.concatenate([np.full(-(-rows // max(width // 4, 1)), width) for width in widths])
    stop = np.minimum(start + width, rows)
    totals = np.zeros((2, len(residuals), rows + 1))
    np.cumsum([residuals * weights, weights], axis=2, out=totals[:, :, 1:])
    sums, sizes = totals[:, :, stop] - totals[:, :, start]
    own = np.count_nonzero(weights, axis=1)[:, None]  # a short sample is padded with rows of no weight
    fits = (start + width <= own) & (2 * width <= np.maximum(own, 4)) & (sizes > 0)
    scores, bumps = np.where(fits, sums / np.sqrt(sizes + 1e-300), -np.inf), []
    for _ in range(count):
        best = scores.argmax(axis=1)
        bumps.append(Bump(start[best], stop[best], sums[samples, best] / (sizes[samples, best] + 1e-300)))
        scores[(start < stop[best, None]) & (stop > start[best, None])] = -np.inf
    return bumps
