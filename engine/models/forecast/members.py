"""The methods that are combined. Each continues series from which the season has been taken out."""

from collections.abc import Callable, Sequence

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import pulse
from .panel import akaike_weights, ratio, weighted_mean

# From the origins (rows, origins), each a count of steps known, and a horizon, to forecasts (rows, origins, horizon).
Member = Callable[[Ints, int], Floats]
# Pairs of Holt's β, as a share of α, and the damping φ.
Trends = Sequence[tuple[float, float]]

NO_TREND: Trends = ((0.0, 0.0),)
_ALPHAS = np.array([0.02, 0.08, 0.2, 0.36, 0.56, 0.78, 1.0])
_RATE_TEMPERING = 2
_TAIL_FREEDOM = 4  # of Student's t, so that one odd step does not set the rates


def least_squares_slope(z: Floats, weights: Floats) -> Floats:
    steps = np.arange(z.shape[1], dtype=float)
    centred = steps - weighted_mean(steps, weights)[:, None]
    return ratio((weights * centred * z).sum(1), (weights * centred**2).sum(1))


def robust_drift(z: Floats, lengths: Ints, half_life: float) -> Floats:
    """Huber's mean of the changes, in which older ones fade: after the robust trend of Grambsch and Stahel (1990)."""
    changes, ages = np.diff(z), lengths[:, None] - np.arange(2, z.shape[1] + 1)
    weights = np.where(ages < 0, 0, 0.5 ** (np.maximum(ages, 0) / half_life))
    drift = weighted_mean(changes, weights)
    for _ in range(4):
        sizes = np.abs(changes - drift[:, None]) + 1e-12
        drift = weighted_mean(changes, weights * np.minimum(1, weighted_mean(sizes, weights)[:, None] / sizes))
    return drift


def exponential_smoothing(z: Floats, weights: Floats, models: Sequence[tuple[Floats, Trends]]) -> list[Member]:
    """Damped-trend smoothing (Gardner and McKenzie, 1985) about a fixed drift d, one member for each (d, trends):

        ŷ = level + d + φ·slope,   level ← ŷ + α·e,   slope ← φ·slope + αβ·e,   where e = y − ŷ.

    With no trend and half the least-squares slope as d, it is Theta (Hyndman and Billah, 2003). Nothing is optimised:
    all the rates of a grid run at once, and are averaged by their likelihoods.
    """
    grid = [(at, *trend, alpha) for at, (_, trends) in enumerate(models) for trend in trends for alpha in _ALPHAS]
    model, beta, phi, alpha = np.array(grid).T
    drift, gain = np.array([drift for drift, _ in models]).T[:, model.astype(int)], alpha * beta
    count, steps = z.shape[1], np.arange(z.shape[1])

    early = (1 - alpha) ** steps[:, None] + 1e-30  # the backcast of simple smoothing gives the level to start from
    level = ((weights * z) @ early - drift * ((weights * steps + weights) @ early)) / (weights @ early)
    slope = np.zeros_like(level)
    errors, levels, slopes = np.empty((3, count, *level.shape))
    for step, values in enumerate(z.T[:, :, None]):
        slope = slope * phi
        expected = level + drift + slope
        error = np.subtract(values, expected, out=errors[step])
        level = np.add(expected, alpha * error, out=levels[step])
        slope = np.add(slope, gain * error, out=slopes[step])
    pulse()
    costs = _student_deviance(errors[1:], weights[:, 1:]) / _RATE_TEMPERING
    rows = np.arange(len(z))[:, None]

    def member(at: int) -> Member:
        own = slice(*model.searchsorted([at, at + 1]))
        shares = akaike_weights(costs[:, own])[:, None]

        def forecasts(origins: Ints, horizon: int) -> Floats:
            leads = np.arange(1, horizon + 1)
            line = (levels[origins - 1, rows, own] * shares).sum(2, keepdims=True) + models[at][0][
                :, None, None
            ] * leads
            return np.asarray(line + (slopes[origins - 1, rows, own] * shares) @ np.cumsum(phi[own, None] ** leads, 1))

        return forecasts

    return [member(at) for at in range(len(models))]


def _student_deviance(errors: Floats, weights: Floats) -> Floats:
    """(steps, rows, rates) -> (rows, rates), with the scale from the mean absolute error. It overwrites the errors."""
    observed = np.maximum(np.count_nonzero(weights, axis=1), 1)[:, None]
    sizes = np.abs(errors, out=errors)
    sizes *= np.sqrt(weights).T[:, :, None]
    scale = sizes.sum(0) / observed + 1e-10  # at 4 degrees of freedom, the two are equal
    sizes /= scale * np.sqrt(_TAIL_FREEDOM)
    tails = np.log1p(np.square(sizes, out=sizes), out=sizes).sum(0)
    return np.asarray(2 * observed * np.log(scale) + (_TAIL_FREEDOM + 1) * tails)


def autoregression(z: Floats, lengths: Ints, slope: Floats, most_lags: int) -> Member:
    """About a line of this slope. Burg's (1968) estimates of each order, which never explode, averaged by AIC."""
    steps, rows = np.arange(z.shape[1]), np.arange(len(z))[:, None, None]
    within, lags = 1.0 * (steps < lengths[:, None]), most_lags
    mean = weighted_mean(z - slope[:, None] * steps, within)
    forward = backward = centred = (z - mean[:, None] - slope[:, None] * steps) * within
    orders, costs = np.zeros((len(z), lags + 1, lags)), np.zeros((len(z), lags + 1))
    for lag in range(lags):
        forward, backward = forward[:, 1:] * within[:, lag + 1 :], backward[:, :-1] * within[:, lag + 1 :]
        allowed = lag < np.maximum(lengths // 6, 1)
        reflection = allowed * 2 * (forward * backward).sum(1) / ((forward**2 + backward**2).sum(1) + 1e-18)
        orders[:, lag + 1, :lag] = orders[:, lag, :lag] - reflection[:, None] * orders[:, lag, :lag][:, ::-1]
        orders[:, lag + 1, lag] = reflection
        costs[:, lag + 1] = costs[:, lag] + lengths * np.log(np.maximum(1 - reflection**2, 1e-6)) + 2
        forward, backward = forward - reflection[:, None] * backward, backward - reflection[:, None] * forward
    oldest_first = np.einsum("ro,rol->rl", akaike_weights(costs / 2), orders)[:, ::-1, None]
    padded = np.column_stack([np.zeros((len(z), lags)), centred])

    def forecasts(origins: Ints, horizon: int) -> Floats:
        path = np.empty((*origins.shape, lags + horizon))
        path[..., :lags] = padded[rows, origins[..., None] + np.arange(lags)]
        for lead in range(horizon):
            path[..., lags + lead] = (path[..., lead : lags + lead] @ oldest_first)[..., 0]
        line = mean[:, None, None] + slope[:, None, None] * (origins[..., None] + np.arange(horizon))
        return np.asarray(path[..., lags:] + line)

    return forecasts


def seasonal_walk(z: Floats, seasons: Ints, drift: Floats) -> Member:
    """The seasonal random walk with drift. It keeps what the smoothed season left of the latest one."""
    rows = np.arange(len(z))[:, None, None]

    def forecasts(origins: Ints, horizon: int) -> Floats:
        known, leads, season = origins[..., None], np.arange(horizon), seasons[:, None, None]
        source = known - season + leads % season
        source = np.where(source < 0, known - 1, source)
        return np.asarray(z[rows, source] + drift[:, None, None] * (known + leads - source))

    return forecasts
