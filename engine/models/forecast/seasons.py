"""A season that may change slowly, by smoothing each of its points across the years, as STL does.

Cleveland, Cleveland, McRae and Terpenning (1990). Two nested seasons are taken out in turn, as in MSTL.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from .panel import akaike_weights, by_season, interpolated, ratio, weighted_mean

_DISCOUNTS = np.array([1, 0.9, 0.8, 0.65, 0.45, 0.2])  # of a season's weight, for each season that it lies away
_DISCOUNT_TEMPERING = 4
_END_WEIGHT = 0.4  # of the half season at either end, where the trend is extrapolated
_SHRINKAGE = 1.2
_OWN_SHARE = 0.7  # of a harmonic's shrinkage that follows its own F statistic, and not the whole season's


def has_season(lengths: Ints | int, season: int) -> bool | np.ndarray:
    """Whether enough of it has come round again to be told from noise."""
    return (season > 1) & (2 * lengths > 3 * season)


def seasonal_component(z: Floats, weights: Floats, lengths: Ints, season: int, horizon: int) -> Floats:
    """(rows, steps + horizon). It is 0 for a row that is too short."""
    count, steps = z.shape[1], np.arange(z.shape[1] + horizon)
    if not np.any(has_season(lengths, season)):
        return np.zeros((len(z), len(steps)))
    within = 1.0 * (steps[:count] < lengths[:, None])
    inner = (steps[:count] >= season // 2) & (steps[:count] < lengths[:, None] - season // 2)

    # A first shape from the centred moving average alone lets the trend be carried to both ends.
    table = by_season(z - _local_line(interpolated(z, weights), within, season), season)
    shape = weighted_mean(table, by_season(weights * np.where(inner, 1, 1e-3), season), 1)
    trend = _local_line(interpolated(z - shape[:, steps[:count] % season], weights), within, season)
    table = by_season(z - trend, season, spare=1)
    used = by_season(weights * np.where(inner, 1, _END_WEIGHT), season, spare=1)
    observed = np.count_nonzero(weights, axis=1)
    used *= (observed / used.sum((1, 2)))[:, None, None]

    gains = _harmonic_gains(table, used, observed) * np.asarray(has_season(lengths, season))[:, None]
    shapes = np.fft.irfft(np.fft.rfft(_smoothed_across(table, used, observed)) * gains[:, None], season)
    return shapes[:, np.minimum(steps // season, shapes.shape[1] - 1), steps % season]


def _local_line(z: Floats, within: Floats, season: int) -> Floats:
    """Local linear regression in a window of one season. Away from the ends it is the centred moving average."""
    count, half, t = z.shape[1], season // 2, np.arange(z.shape[1], dtype=float)
    terms = np.zeros((5, len(z), count + 2 * half + 1))
    terms[..., half + 1 : half + 1 + count] = within, within * t, within * t * t, within * z, within * t * z
    totals = terms.cumsum(-1)
    sums = totals[..., 2 * half + 1 :] - totals[..., :count]
    if season % 2 == 0:  # the window's two ends count by half
        sums = (sums + totals[..., 2 * half : 2 * half + count] - totals[..., 1 : count + 1]) / 2
    size, sum_t, sum_tt, sum_z, sum_tz = sums
    size = np.maximum(size, 0.5)
    centre = sum_t / size
    slope = (sum_tz - centre * sum_z) / np.maximum(sum_tt - centre * sum_t, 1e-3)
    return np.asarray(sum_z / size + (t - centre) * slope)


def _smoothed_across(table: Floats, used: Floats, observed: Ints) -> Floats:
    """Two-sided exponential smoothing of each point of the season, averaged over discounts by leave-one-out error."""
    seasons = np.arange(table.shape[1])
    kernels = (_DISCOUNTS[:, None] ** seasons + 1e-9)[:, None, np.abs(seasons[:, None] - seasons)] / (1 + 1e-9)
    sums, totals = kernels @ (used * table), kernels @ used
    left_out = (sums - used * table) / (totals - used + 1e-6)
    errors = (used * (table - left_out) ** 2).sum((2, 3))
    shares = akaike_weights(observed * np.log(errors + 1e-20) / _DISCOUNT_TEMPERING, 0)
    return np.asarray(np.einsum("kr,krsp->rsp", shares, ratio(sums, totals)))


def _harmonic_gains(table: Floats, used: Floats, observed: Ints) -> Floats:
    """(rows, harmonics): the positive-part James–Stein factor 1 − c/F, which removes what is only noise."""
    season, shape = table.shape[2], weighted_mean(table, used, 1)
    residuals = (table - shape[:, None]) * np.sqrt(used)
    points = used.any(1).sum(1)
    repeats = np.maximum(observed - points - 1, 1) / season
    power = np.abs(np.fft.rfft(shape)[:, 1:]) ** 2 * (observed / points)[:, None]
    noise = (np.abs(np.fft.rfft(residuals)[..., 1:]) ** 2).sum(1) / repeats[:, None]
    pooled = noise.mean(1, keepdims=True)
    statistics = power / (np.maximum(noise, (noise + pooled) / 2) + 1e-30)
    own = 1 - _SHRINKAGE / np.maximum(statistics, _SHRINKAGE)
    whole = np.maximum(1 - _SHRINKAGE * pooled / (power.mean(1, keepdims=True) + 1e-30), 0)
    gains = _OWN_SHARE * own + (1 - _OWN_SHARE) * whole
    shows = (observed > points + 1) & (statistics.mean(1) > 1 + 2 * np.sqrt(2 / season))
    return np.column_stack([np.zeros(len(gains)), gains * shows[:, None]])
