"""Ways to continue a series, which has a value for each step: NaN in a gap, but never at either end.

It needs numpy alone, since an exported script carries its text.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import product

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import pulse

# Predictions at any steps, counted from the series' first. Within the series, each is for one step ahead.
Course = Callable[[Ints], Floats]
# A member of the blend. Given how many steps it may know, it forecasts some later ones.
Member = Callable[[int, Ints], Floats]

_LEVEL_RATES = 0.02, 0.08, 0.18, 0.32, 0.5, 0.72, 0.98
_SEASON_RATES = 0.1, 0.25, 0.45, 0.7
# For each kind of trend: how fast the slope learns beside the level, how much of it each step keeps, and the share of
# the whole series' slope that it settles at.
_TRENDS = (
    [(0.03, 0.97, 0.5), (0.12, 0.94, 0.5), (0.35, 0.88, 0.5), (0.8, 0.85, 0.5), (0.0, 0.0, 0.0)],
    [(0.0, 0.0, 0.5)],
    [(0.0, 0.0, 1.0), (0.03, 1.0, 1.0), (0.15, 1.0, 1.0)],
)
_HALF_LIVES = 0.8, 2.5  # in seasons
_MOST_LAGS, _MOST_HARMONICS = 9, 8
_WINDOW, _LONGEST_WINDOW = 600, 3000  # older steps add time, and nothing else
_TRIALS = 10  # origins
# Each member's say before the trials: the three trends, the two half-lives, and the autoregression.
_SAY = np.array([1, 1, 1, 0.5, 0.5, 1])
# Akaike's weights are flattened by these, since the closest fit is seldom the best forecast.
_DOUBT_OF_RATES, _DOUBT_OF_SCALE = 3, 8


def last_value(y: Floats) -> Course:
    known = y[np.maximum.accumulate(np.where(np.isnan(y), 0, np.arange(len(y))))]
    return lambda steps: known[np.clip(steps - 1, 0, len(y) - 1)]


def last_season(y: Floats, season: int) -> Course:
    """The latest value at the same point of the season or, where there is none yet, the last value."""
    table = np.pad(y, (season, -len(y) % season), constant_values=np.nan).reshape(-1, season)
    latest = np.maximum.accumulate(np.where(np.isnan(table), 0, np.arange(len(table))[:, None]))
    known, fallback = np.take_along_axis(table, latest, axis=0), last_value(y)

    def course(steps: Ints) -> Floats:
        found = known[np.clip(steps // season, 0, len(known) - 1), steps % season]
        return np.where(np.isnan(found), fallback(steps), found)

    return course


def blend(y: Floats, weights: Floats, season: int, cycle: float) -> Course:
    """An average of unlike forecasters, in which those that did well from recent origins count for more.

    Only the latest steps are fitted, until a prediction for earlier ones is asked for.
    """
    window = int(min(max(_WINDOW, 4 * cycle, 4 * season), _LONGEST_WINDOW))

    @cache
    def stretch(back: int) -> tuple[int, Course]:
        pulse()
        end = len(y) - back * window
        known = np.flatnonzero(weights[:end])
        start, end = int(known[min(int(known.searchsorted(end - window)), len(known) - 1)]), int(known[-1]) + 1
        return start, _remembered(np.array([y[start:end], weights[start:end]], float).tobytes(), season, cycle)

    def course(steps: Ints) -> Floats:
        found, backs = np.empty(len(steps)), (len(y) - 1 - steps.clip(0, len(y) - 1)) // window
        for back in np.unique(backs).tolist():
            start, own = stretch(back)
            found[backs == back] = own(steps[backs == back] - start)
        return found

    return course


@lru_cache(maxsize=128)
def _remembered(values: bytes, season: int, cycle: float) -> Course:
    """An undo, another horizon or a change to a late row asks again for most of the same few dozen fits."""
    y, weights = np.frombuffer(values).reshape(2, -1)
    return _blended(y, weights, season, cycle)


def _blended(y: Floats, weights: Floats, season: int, cycle: float) -> Course:
    count, lowest = len(y), np.nanmin(y)
    if np.count_nonzero(weights) < 4 or lowest == np.nanmax(y):
        return last_value(y)
    weights, reach = weights / weights[weights > 0].mean(), min(max(season, 4), count // 3)
    earliest = max(count // 3, count - 8 * max(reach, 12), 2)
    origins = [*np.unique(np.linspace(earliest, count - reach, _TRIALS).astype(int)).tolist(), count]
    scales = [_Scaled(y, weights, season, cycle, origins, logged) for logged in (False, True)[: 1 + (lowest > 0)]]
    by_scale = _shares(np.array([scale.cost for scale in scales]) / _DOUBT_OF_SCALE)

    def forecasts(origin: int, steps: Ints) -> Floats:
        """(members, steps)"""
        return np.tensordot(by_scale, [scale.forecasts(origin, steps) for scale in scales], 1)

    errors = []
    for origin in origins[:-1]:
        steps = np.arange(origin, origin + reach)
        errors.append(
            np.nan_to_num((y[steps] - forecasts(origin, steps)) / (np.nanmax(y) - lowest)) ** 2 @ weights[steps]
        )
    shares = _SAY / (np.sum(errors, axis=0) + 1e-30) ** 1.5
    shares /= shares.sum()
    fitted = by_scale @ [scale.fitted for scale in scales]

    def course(steps: Ints) -> Floats:
        found, later = fitted[steps.clip(0, count - 1)], steps >= count
        if later.any():
            found[later] = shares @ forecasts(count, steps[later])
        return np.asarray(found.clip(min=0) if lowest >= 0 else found)

    return course


class _Scaled:
    """The members, fitted to y or to its logarithm once any long cycle is taken out."""

    def __init__(self, y: Floats, weights: Floats, season: int, cycle: float, origins: list[int], logged: bool) -> None:
        z, steps = np.log(y) if logged else y, np.arange(len(y))
        self._logged, self._centre, self._size = logged, np.nanmean(z), np.nanstd(z) or 1.0
        z = (z - self._centre) / self._size
        self._swing = _swing(z, cycle)
        z = z - self._swing(steps)
        shape = _seasonal_shape(z, season)
        fitted, variance, smoothed = _smoothed(z, weights, shape, origins)
        faded = [partial(_faded, z, weights, len(shape), life * max(season, 4)) for life in _HALF_LIVES]
        self._members: list[Member] = [*smoothed, *faded, _autoregression(z, shape)]
        self.fitted = self._restored(fitted, steps)
        stretch = np.log(self._size) + (self._centre if logged else 0)  # the Jacobian, which makes the scales compare
        self.cost = np.count_nonzero(weights) * (np.log(variance) + 2 * stretch)

    def forecasts(self, origin: int, steps: Ints) -> Floats:
        return self._restored(np.array([member(origin, steps) for member in self._members]), steps)

    def _restored(self, z: Floats, steps: Ints) -> Floats:
        z = (z + self._swing(steps)) * self._size
        return np.asarray(np.exp(self._centre + z.clip(max=50)) if self._logged else self._centre + z)


def _shares(costs: Floats) -> Floats:
    """Akaike's weights."""
    shares = np.exp((costs.min() - costs) / 2)
    return np.asarray(shares / shares.sum())


def _bridged(z: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(z))
    return np.asarray(np.interp(np.arange(len(z)), known, z[known]))


def _swing(z: Floats, cycle: float) -> Course:
    """Sines and cosines, as many as BIC allows. Each step's debt to the one before is taken out first, or the
    wandering of a random walk would pass for a cycle."""
    pairs = np.flatnonzero(~np.isnan(z[1:] + z[:-1])) + 1
    if not cycle or len(z) < 2 * cycle or len(pairs) < 30:
        return lambda steps: np.zeros(len(steps))

    def waves(steps: Ints) -> Floats:
        angles = 2 * np.pi * np.outer(steps, np.arange(1, min(_MOST_HARMONICS, int(cycle / 4)) + 1)) / cycle
        return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(steps), 2 * angles.shape[1])

    steps = np.arange(len(z))
    table = np.column_stack([np.ones(len(z)), steps / len(z), waves(steps), z])
    misses = z - table[:, :-1] @ np.linalg.lstsq(table[pairs, :-1], z[pairs])[0]
    carry = np.clip(misses[pairs] @ misses[pairs - 1] / (misses[pairs] @ misses[pairs] + 1e-30), 0, 0.99)
    triangle = np.asarray(np.linalg.qr(table[pairs] - carry * table[pairs - 1], mode="r"))
    sizes = np.arange(2, table.shape[1], 2)
    left = np.cumsum(triangle[::-1, -1] ** 2)[::-1][sizes]
    size = sizes[np.argmin(len(pairs) * np.log(left + 1e-20) + sizes * np.log(len(pairs)))]
    found = np.linalg.lstsq(triangle[:size, :size], triangle[:size, -1])[0][2:]
    return lambda steps: waves(steps)[:, : size - 2] @ found


def _seasonal_shape(z: Floats, season: int) -> Floats:
    """Each point of the season's mean distance from a moving average, shrunk by how much of that is noise.

    Where no season shows, it is a single 0.
    """
    if season < 2 or len(z) <= season * 3 // 2:
        return np.zeros(1)
    kernel = np.ones(season) if season % 2 else np.convolve(np.ones(season), [0.5, 0.5])
    trend = np.convolve(_bridged(z), kernel / season, "valid")
    rise = np.pad(trend, len(kernel) // 2, "reflect", reflect_type="odd")
    known = np.flatnonzero(~np.isnan(z))
    points, misses = known % season, (z - rise)[known] - np.mean((z - rise)[known])
    counts = np.bincount(points, minlength=season)
    shape, used = np.bincount(points, misses, season) / np.maximum(counts, 1), int(np.count_nonzero(counts))
    noise = np.sum((misses - shape[points]) ** 2) / max(len(known) - used - 1, 1)
    ratio = counts @ shape**2 / max(used - 1, 1) / (noise + 1e-30)  # the F statistic
    shows = len(known) > used + 1 and ratio > 1 + 2 * np.sqrt(2 / season)
    return np.asarray(shape * (1 - 1 / ratio)) if shows else np.zeros(1)


def _smoothed(z: Floats, weights: Floats, shape: Floats, origins: list[int]) -> tuple[Floats, float, list[Member]]:
    """Holt and Winters' smoothing, at every rate on a grid at once: the fit, its variance, and each trend's member."""
    count, season = len(z), len(shape)
    trends = [(kind, *trend) for kind, some in enumerate(_TRENDS) for trend in some]
    grid = product(trends, _LEVEL_RATES, _SEASON_RATES if season > 1 else [0.0])
    kinds, learns, keeps, settles, alpha, gamma = np.array([(*trend, a, g) for trend, a, g in grid]).T
    beta, gamma, steps = alpha * learns, gamma * (1 - alpha), np.arange(count)
    adjusted = _bridged(z - shape[steps % season])
    drift = np.polyfit(steps, adjusted, 1)[0]
    shapes, values, fitted = np.outer(shape, np.ones(len(alpha))), z.tolist(), np.empty((count, len(alpha)))
    rest, states = drift * settles, {}

    def run(order: Ints, level: Floats, excess: Floats, rest: Floats) -> tuple[Floats, Floats]:
        """`excess` is the slope beyond the one that it settles at."""
        for step in order.tolist():
            excess = excess * keeps
            level = level + rest + excess
            fitted[step] = level + shapes[step % season]
            if values[step] == values[step]:
                miss = values[step] - fitted[step]
                level, excess = level + alpha * miss, excess + beta * miss
                shapes[step % season] += gamma * miss
        return level, excess

    # Smoothing backward to the first step gives the state to start from.
    start = min(count, max(60, 4 * season))
    near = adjusted[max(start - max(season, 5), 0) : start]
    level, excess = run(steps[start - 1 :: -1], near.mean() + rest * (len(near) + 1) / 2, rest - drift, -rest)
    level, excess = level - rest + excess * keeps, -excess
    for begin, origin in zip([0, *origins], origins, strict=False):
        level, excess = run(steps[begin:origin], level, excess, rest)
        states[origin] = level, excess, shapes.copy()
    variances = weights @ np.nan_to_num(z[:, None] - fitted) ** 2 / weights.sum() + 1e-24
    costs = (np.count_nonzero(weights) * np.log(variances) + 2 * (settles > 0) + 2 * (learns > 0)) / _DOUBT_OF_RATES

    def member(kind: int) -> Member:
        own = np.flatnonzero(kinds == kind)
        shares, kept = _shares(costs[own]), np.unique(keeps[own])
        by_kept = shares * (keeps[own] == kept[:, None])
        means = {at: (float(a[own] @ shares), by_kept @ b[own], c[:, own] @ shares) for at, (a, b, c) in states.items()}
        return partial(_continued, means, rest[own] @ shares, kept)

    return fitted @ _shares(costs), float(variances.min()), [member(kind) for kind in range(len(_TRENDS))]


def _continued(
    states: dict[int, tuple[float, Floats, Floats]], rest: float, keeps: Floats, origin: int, steps: Ints
) -> Floats:
    (level, excess, shape), leads = states[origin], steps[:, None] - origin + 1
    sums = np.where(keeps < 1, keeps * (1 - keeps**leads) / np.maximum(1 - keeps, 1e-9), leads)
    return np.asarray(level + rest * leads[:, 0] + sums @ excess + shape[steps % len(shape)])


def _faded(z: Floats, weights: Floats, season: int, half_life: float, origin: int, steps: Ints) -> Floats:
    """Weighted least squares in which old steps fade: a line, and a term for each point of the season.

    The last miss is carried forward by the misses' own correlation.
    """
    past = np.flatnonzero(weights[:origin])
    points, fade = past % season, weights[past] * 0.5 ** np.minimum((past[-1] - past) / half_life, 500)
    totals = np.bincount(points, fade, season)
    when, mean = (
        np.where(totals > 0, np.bincount(points, fade * each, season) / (totals + 1e-300), fade @ each / fade.sum())
        for each in (past, z[past])
    )
    since, above = past - when[points], z[past] - mean[points]
    slope = fade * since @ above / (fade * since @ since + 1e-9)
    misses = above - slope * since
    recent = misses * np.sqrt(fade)
    carry = np.clip(recent[1:] @ recent[:-1] / (recent @ recent + 1e-300), 0, 0.95)
    line = mean[steps % season] + slope * (steps - when[steps % season])
    return np.asarray(line + misses[-1] * carry ** (steps - past[-1]))


def _autoregression(z: Floats, shape: Floats) -> Member:
    """For a series that swings about a mean. Burg's estimates of each order, which never explode, averaged by AIC."""
    adjusted = _bridged(z - shape[np.arange(len(z)) % len(shape)])
    mean, lags = adjusted.mean(), max(min(_MOST_LAGS, len(z) // 6), 1)
    padded = np.pad(adjusted - mean, (lags, 0))
    forward, backward = padded[lags + 1 :], padded[lags:-1]
    orders, costs = np.zeros((lags + 1, lags)), np.zeros(lags + 1)
    for lag in range(lags):
        partial_r = 2 * forward @ backward / (forward @ forward + backward @ backward + 1e-20)
        orders[lag + 1, : lag + 1] = *(orders[lag, :lag] - partial_r * orders[lag, :lag][::-1]), partial_r
        costs[lag + 1] = costs[lag] + len(z) * np.log(max(1 - partial_r**2, 1e-6)) + 2
        forward, backward = (forward - partial_r * backward)[1:], (backward - partial_r * forward)[:-1]
    oldest_first = (_shares(costs / 2) @ orders)[::-1]

    def member(origin: int, steps: Ints) -> Floats:
        leads = np.minimum(steps - origin, _LONGEST_WINDOW)
        path = np.append(padded[origin : origin + lags], np.empty(leads.max() + 1))
        for lead in range(leads.max() + 1):
            path[lags + lead] = oldest_first @ path[lead : lags + lead]
        return np.asarray(mean + path[lags + leads] + shape[steps % len(shape)])

    return member
