"""Series with many zeros: at the same points of every season, or scattered, as the demand for a spare part is."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from .panel import akaike_weights, by_season, ratio, weighted_mean

_CHANCE_RATES = np.array([0.01, 0.03, 0.06, 0.12, 0.25, 0.45])
_SIZE_RATE = 0.1
_RECENT_STEPS = 24


def always_zero(y: Floats, weights: Floats, season: int) -> Bools:
    """The points of the season that have only ever been 0, too often for chance: a shop's Sundays, or the night."""
    seen, sold = (by_season(1.0 * each, season).sum(0) for each in (weights > 0, (weights > 0) & (y != 0)))
    chance_of_zero = (seen[sold > 0].sum() - sold.sum() + 1) / (seen[sold > 0].sum() + 2)
    return np.asarray((sold == 0) & (seen > 1) & (chance_of_zero**seen * season < 0.1))


def is_intermittent(y: Floats, weights: Floats, season: int) -> bool:
    """Whether it is never negative, and has lately been 0 at least half the time."""
    values = y[weights > 0]
    return bool(values.min() >= 0 and np.mean(values[-max(2 * season, _RECENT_STEPS) :] == 0) >= 0.5)


def demand_rate(y: Floats, weights: Floats, lengths: Ints, season: int, horizon: int) -> Floats:
    """(rows, steps + horizon): the mean of each step, given those before it.

    It is the method of Teunter, Syntetos and Babai (2011), which smooths the chance of a demand and its size apart.
    The rates for the chance are averaged by their likelihoods. A season multiplies it, as far as one shows.
    """
    count, steps = y.shape[1], np.arange(y.shape[1] + horizon)
    seen, occurs = 1.0 * (weights > 0), 1.0 * (y > 0) * (weights > 0)
    index = _seasonal_index(y, weights, season)[:, steps % season]
    early = seen * (steps[:count] < max(2 * season, _RECENT_STEPS))
    chance = weighted_mean(occurs, early)[:, None].repeat(len(_CHANCE_RATES), axis=1)
    size = weighted_mean(y, weights * occurs)
    # Off season, a step says little of the level, so each one counts as far as demand was to be expected in it.
    exposure = np.minimum(seen * index[:, :count], 1 / _CHANCE_RATES[-1])
    chances, sizes = np.empty((count + 1, *chance.shape)), np.empty((count + 1, len(y)))
    chances[0], sizes[0] = chance, size
    for step in range(count):
        chances[step + 1] = chance = chance + _CHANCE_RATES * (occurs[:, step, None] - exposure[:, step, None] * chance)
        sizes[step + 1] = size = size + _SIZE_RATE * occurs[:, step] * (y[:, step] - size)
    expected = np.clip(chances[:-1] * exposure.T[..., None], 1e-3, 1 - 1e-3)
    likelihoods = np.where(occurs.T[..., None] > 0, expected, 1 - expected)
    shares = akaike_weights(-2 * (seen.T[..., None] * np.log(likelihoods)).sum(0))
    rates = ((chances * shares).sum(2) * sizes).T
    return np.asarray(np.take_along_axis(rates, np.minimum(steps, lengths[:, None]), axis=1) * index)


def _seasonal_index(y: Floats, weights: Floats, season: int) -> Floats:
    """Each point's mean over the whole mean, shrunk to 1 by the James–Stein factor 1 − c/F."""
    table, used = by_season(y, season), by_season(weights, season)
    shape, mean = weighted_mean(table, used, 1), weighted_mean(y, weights)[:, None]
    freedom = np.count_nonzero(weights, axis=1) - season
    between = (used.sum(1) * (shape - mean) ** 2).sum(1) / max(season - 1, 1)
    within = (used * (table - shape[:, None]) ** 2).sum((1, 2)) / np.maximum(freedom, 1)
    gain = np.maximum(1 - 1.5 * within / (between + 1e-200), 0) * (2 * freedom > season)
    return np.asarray(1 + gain[:, None] * (ratio(shape, mean) - 1) * used.any(1))


def demand_limit(y: Floats, means: Floats) -> Floats:
    """The 97.5% point of a step with this mean, if a demand, when there is one, is like those so far."""
    sizes = y[y > 0]
    if not len(sizes):
        return means
    chances = np.maximum(means / sizes.mean(), 1e-9)
    # The next of n sizes lies below the kth with the chance k / (n + 1).
    limits = np.quantile(sizes, np.clip(1 - 0.025 / np.minimum(chances, 1), 0, 1), method="weibull")
    return np.maximum(np.where(chances > 0.025, limits * np.maximum(chances, 1), 0), means)
