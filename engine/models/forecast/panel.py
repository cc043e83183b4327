"""Series side by side, so that one pass of numpy serves many series and many origins.

Each is a row, from its first step on. A weight of 0 marks a gap, or the padding after its end.
"""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats


def stacked(rows: Sequence[Floats]) -> Floats:
    """Padded with zeros, which also stand in for NaN."""
    panel = np.zeros((len(rows), max(map(len, rows))))
    for padded, row in zip(panel, rows, strict=True):
        padded[: len(row)] = row
    return np.where(np.isnan(panel), 0.0, panel)


def ratio(above: Floats, below: Floats) -> Floats:
    """Where both are 0, as they are for an empty sum, it is 0."""
    return np.asarray(above / np.maximum(below, 1e-200))


def weighted_mean(values: Floats, weights: Floats, axis: int = -1) -> Floats:
    return ratio((values * weights).sum(axis), weights.sum(axis))


def akaike_weights(costs: Floats, axis: int = -1) -> Floats:
    """Proportional to exp(−cost / 2), for costs on the scale of a deviance."""
    weights = np.exp((costs.min(axis, keepdims=True) - costs) / 2)
    return np.asarray(weights / weights.sum(axis, keepdims=True))


def interpolated(z: Floats, weights: Floats) -> Floats:
    """With a straight line across each gap, and the nearest value beyond either end."""
    count, steps, known = z.shape[1], np.arange(z.shape[1]), weights > 0
    before = np.maximum.accumulate(np.where(known, steps, -1), axis=1)
    after = np.minimum.accumulate(np.where(known, steps, count)[:, ::-1], axis=1)[:, ::-1]
    before, after = np.where(before < 0, after, before), np.where(after == count, before, after)
    rows = np.arange(len(z))[:, None]
    start, end = z[rows, before], z[rows, after]
    return np.asarray(start + (end - start) * (steps - before) / np.maximum(after - before, 1))


def by_season(values: Floats, season: int, spare: int = 0) -> Floats:
    """(..., steps) -> (..., seasons, points of the season), filled up with zeros, and with `spare` empty seasons."""
    count = values.shape[-1]
    table = np.zeros((*values.shape[:-1], count + -count % season + spare * season))
    table[..., :count] = values
    return table.reshape(*values.shape[:-1], -1, season)
