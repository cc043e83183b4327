"""The combined forecast: a Box–Cox scale, a regression, the seasons, and a weighted mean of unlike methods.

A few origins cannot tell good methods apart, so none is chosen: a combination errs less (Bates and Granger, 1969).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import pulse
from .box_cox import box_cox, box_cox_power, inverse_box_cox
from .calendar import Calendar
from .intermittent import always_zero, demand_rate, is_intermittent
from .members import (
    NO_TREND,
    Member,
    autoregression,
    exponential_smoothing,
    least_squares_slope,
    robust_drift,
    seasonal_walk,
)
from .naive import last_value
from .panel import interpolated, stacked, weighted_mean
from .regression import Regression, harmonic_regression
from .seasons import has_season, seasonal_component
from .series import Series

COMBINED, SHORT, INTERMITTENT, CONSTANT = "combined", "short", "intermittent", "constant"
SHORT_HISTORY = 10  # steps. With fewer, only the first three members are used

_WINDOW, _LONGEST_WINDOW = 600, 4100  # older steps add time, and nothing else
_STEPS_AT_ONCE = 5_000  # of all the rows of a panel, so that its grids stay in the processor's cache
_DAMPED: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.03, 0.97), (0.12, 0.94), (0.35, 0.88), (0.8, 0.8))
_BRIEF: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.12, 0.9), (0.35, 0.8), (0.8, 0.6))
# Each member's prior weight, for steps under a year and for yearly ones, whose trends last longer.
MEMBERS = {
    "simple exponential smoothing": (1, 5),
    "Theta": (2, 1),
    "smoothing with a drift": (2, 3),
    "a damped trend": (3, 1),
    "a damped trend about the drift": (2, 8),
    "an autoregression": (4, 2),
    "an autoregression about a line": (2, 0),
    "a seasonal random walk": (2, 0),
}
_LEFT_BY_DAYS = 0.6  # of the squared changes
_DRIFT_HALF_LIFE = 8  # years
_WEIGHING_ORIGINS, _WEIGHING_POWER = 12, 3


@dataclass(frozen=True, eq=False)
class Combination:
    """One series' fit. `path` has a prediction for each step and some to come, before the inputs have their effect."""

    kind: str
    first: int  # the calendar's step at which the path starts
    path: Floats
    regression: Regression
    power: float = 1.0  # the path is box_cox(y / unit, power)
    unit: float = 1.0
    noise: float = 0.0  # its variance about the level, which turns a median into a mean
    zero: Bools | None = None  # the points of the season that are always 0
    floor: float = -np.inf
    shares: tuple[float, ...] = ()  # of the members
    seasons: tuple[float, ...] = ()  # the length in steps of each one that showed
    by_days: Calendar | None = None  # if the path is for a month of average length

    def predict(self, steps: Ints, inputs: Floats, shift: float = 0.0) -> Floats:
        """At the calendar's steps. `shift` is added on the scale of the path."""
        places = np.clip(steps - self.first, 0, len(self.path) - 1)
        values = self.path[places]
        if self.kind in (COMBINED, SHORT):
            medians = inverse_box_cox(values + inputs @ self.regression.effects + shift, self.power)
            values = self.unit * medians * (1 + (1 - self.power) * min(self.noise, 1) / 2)
        if self.by_days:
            values = values * self.by_days.month_lengths(steps)
        return np.where(self.is_zero(steps), 0.0, np.maximum(values, self.floor))

    def is_zero(self, steps: Ints) -> Bools:
        return np.zeros(len(steps), bool) if self.zero is None else self.zero[(steps - self.first) % len(self.zero)]


def window_of(calendar: Calendar) -> int:
    """How many of the latest steps are fitted."""
    return int(min(max(_WINDOW, 4 * calendar.cycle, 4 * calendar.season), max(_LONGEST_WINDOW, 3 * calendar.season)))


def combine(histories: Sequence[Series], horizon: int) -> list[Combination]:
    """Fit series that share a calendar. Each gets the fit that it would get alone."""
    found: dict[int, Combination] = {}
    waiting: dict[tuple[bool, int], list[tuple[int, Series, Bools | None]]] = {}
    evened = [_evened_months(history) for history in histories]
    for at, history in enumerate(evened):
        series, zero = _open_steps(history)
        values, season = series.y[series.weights > 0], _longest_season(series)
        if len(values) < 3 or values.min() == values.max():
            path = last_value(np.where(series.weights > 0, series.y, np.nan), np.arange(len(series) + horizon))
            found[at] = Combination(
                CONSTANT, series.first, path, Regression.of_nothing(series.inputs.shape[1]), zero=zero
            )
        else:
            sparse = not series.inputs.shape[1] and is_intermittent(series.y, series.weights, season)
            waiting.setdefault((sparse, season), []).append((at, series, zero))
    for (sparse, season), jobs in waiting.items():
        jobs.sort(key=lambda job: -len(job[1]))
        while jobs:
            pulse()
            size = max(_STEPS_AT_ONCE // len(jobs[0][1]), 8)
            panel, jobs = jobs[:size], jobs[size:]
            fits = (_intermittent if sparse else _combined)([series for _, series, _ in panel], season, horizon)
            found |= {at: replace(fit, zero=zero) for (at, _, zero), fit in zip(panel, fits, strict=True)}
    return [
        found[at] if own is histories[at] else replace(found[at], by_days=own.calendar) for at, own in enumerate(evened)
    ]


def _evened_months(series: Series) -> Series:
    """As if every month were as long, where their lengths make up much of the change from one to the next."""
    calendar = series.calendar
    if not calendar.day or calendar.tick != 1 or len(series) < SHORT_HISTORY or not np.nanmin(series.y) > 0:
        return series
    even = series.y / calendar.month_lengths(series.first + np.arange(len(series)))
    before, after = (np.nansum(np.diff(np.log(y)) ** 2) for y in (series.y, even))
    return replace(series, y=even) if after < _LEFT_BY_DAYS * before else series


def _open_steps(history: Series) -> tuple[Series, Bools | None]:
    """The latest steps, from when it began to sell, with a gap at each point of the season that is always 0."""
    series = history.between(len(history) - window_of(history.calendar), len(history))
    if np.nanmin(series.y) != 0 or np.nanmax(series.y) == 0:
        return series, None
    began = series.between(int(np.argmax(series.y > 0)), len(series))
    if len(began) >= 3 and not is_intermittent(began.y, began.weights, 1):
        series = began
    for season in sorted({_longest_season(series), series.calendar.season}, reverse=True):
        if season > 1 and (zero := always_zero(series.y, series.weights, season)).any():
            return replace(series, weights=series.weights * ~zero[np.arange(len(series)) % season]), zero
    return series, None


def _longest_season(series: Series) -> int:
    """Of those that are a whole number of steps, and that the series is long enough to show."""
    calendar = series.calendar
    return next((season for season in (calendar.outer_season, calendar.season) if has_season(len(series), season)), 1)


def _panel(rows: Sequence[Series]) -> tuple[Floats, Floats, Ints]:
    """Values, weights whose mean is 1, and lengths."""
    y, weights = stacked([series.y for series in rows]), stacked([series.weights for series in rows])
    weights *= (np.count_nonzero(weights, axis=1) / weights.sum(1))[:, None]
    return y, weights, np.array([len(series) for series in rows])


def _intermittent(rows: Sequence[Series], season: int, horizon: int) -> list[Combination]:
    y, weights, lengths = _panel(rows)
    paths = demand_rate(y, weights, lengths, season, horizon)
    return [
        Combination(INTERMITTENT, series.first, path[: len(series) + horizon], Regression.of_nothing(0), floor=0.0)
        for series, path in zip(rows, paths, strict=True)
    ]


def _combined(rows: Sequence[Series], season: int, horizon: int) -> list[Combination]:
    calendar, (y, weights, lengths) = rows[0].calendar, _panel(rows)
    count, seen = y.shape[1], weights > 0
    inputs = np.array([stacked([series.inputs[:, at] for series in rows]) for at in range(rows[0].inputs.shape[1])])
    lowest = np.where(seen, y, np.inf).min(1)
    positive = np.where(seen & (lowest > 0)[:, None], y, 1.0)
    units = np.where(lowest > 0, np.exp(weighted_mean(np.log(positive), 1.0 * seen)), np.abs(y).max(1))
    relative = np.where((lowest > 0)[:, None], positive / units[:, None], 1.0)
    powers = box_cox_power(np.where(seen, relative, 1.0), weights, inputs, season, calendar.yearly)
    powers = np.where(lowest > 0, powers, 1.0)

    z = box_cox(np.where(seen, y / units[:, None], 1.0), powers[:, None])
    centres = weighted_mean(z, weights)[:, None]
    sizes = np.sqrt(weighted_mean((z - centres) ** 2, weights))[:, None] + 1e-100
    z = (z - centres) / sizes
    regular = np.zeros((len(rows), count + horizon))
    regressions = [Regression.of_nothing(len(inputs))] * len(rows)
    for at, series in enumerate(rows if len(inputs) or calendar.smooth_cycle else ()):
        own = slice(len(series))
        # Where the season is the year, Fourier terms take its smooth part, and it keeps the rest.
        inner = 1 if season == round(calendar.smooth_cycle) and not len(inputs) else season
        found = harmonic_regression(z[at, own], weights[at, own], series.inputs, inner, calendar.smooth_cycle)
        regular[at] = found.swing(np.arange(count + horizon))
        z[at, own] -= series.inputs @ found.effects
        regressions[at] = found.scaled(sizes[at, 0])
    shown = {calendar.smooth_cycle: np.asarray(regular.any(axis=1))}
    for each in sorted({season, min(season, calendar.season)}, reverse=True):
        regular += (component := seasonal_component(z - regular[:, :count], weights, lengths, each, horizon))
        shown[each] = np.asarray(component.any(axis=1))

    adjusted = interpolated(z - regular[:, :count], weights)
    members = _members(adjusted, weights, lengths, season, calendar)
    shares = _shares(members, adjusted, weights, lengths, calendar)
    known = np.maximum(np.arange(count), 1)[None].repeat(len(rows), axis=0)
    fitted, ahead = (
        np.einsum("mr,mroh->roh", shares, [member(origins, leads) for member in members]).reshape(len(rows), -1)
        for origins, leads in ((known, 1), (lengths[:, None], horizon))
    )
    noises = _noise_variance(adjusted, weights) * sizes[:, 0] ** 2
    fits = []
    for at, series in enumerate(rows):
        path = np.append(fitted[at, : len(series)], ahead[at]) + regular[at, : len(series) + horizon]
        kind = SHORT if len(series) < SHORT_HISTORY else COMBINED
        scale = float(powers[at]), float(units[at]), float(noises[at])
        floor = 0.0 if lowest[at] >= 0 else -np.inf
        path = centres[at] + sizes[at] * path
        seasons = tuple(sorted(length for length, rows_shown in shown.items() if rows_shown[at]))
        fits.append(
            Combination(kind, series.first, path, regressions[at], *scale, None, floor, tuple(shares[:, at]), seasons)
        )
    return fits


def _members(z: Floats, weights: Floats, lengths: Ints, season: int, calendar: Calendar) -> list[Member]:
    """In the order of MEMBERS."""
    level, slope = np.zeros(len(z)), least_squares_slope(z, weights)
    if calendar.yearly:
        drift = robust_drift(z, lengths, _DRIFT_HALF_LIFE)
    else:  # the changes of shorter steps are mostly noise, which a line averages out
        ages = np.maximum(lengths[:, None] - np.arange(z.shape[1]), 0)
        drift = least_squares_slope(z, weights * 0.5 ** (ages / max(2 * calendar.season, 2 * calendar.cycle, 12)))
    smoothers = [(level, NO_TREND), (slope / 2, NO_TREND), (drift, NO_TREND), (slope / 2, _DAMPED), (drift, _BRIEF)]
    return [
        *exponential_smoothing(z, weights, smoothers),
        autoregression(z, lengths, level, 9),
        autoregression(z, lengths, slope, 4),
        seasonal_walk(z, np.full(len(z), season), slope * 0.75),
    ]


def _shares(members: Sequence[Member], z: Floats, weights: Floats, lengths: Ints, calendar: Calendar) -> Floats:
    """(members, rows): the prior weight, over a power of the mean absolute error from origins within the series."""
    longest = max(calendar.season, 6)
    reach = np.minimum(longest, np.maximum(lengths // 3, 1))
    earliest, latest = np.maximum(lengths // 3, lengths - 8 * max(longest, 12)), lengths - np.maximum(reach // 2, 1)
    origins = np.linspace(earliest, latest, _WEIGHING_ORIGINS, axis=1).astype(int)
    leads, rows = np.arange(reach.max()), np.arange(len(z))[:, None, None]
    steps = origins[..., None] + leads
    scored = (steps < lengths[:, None, None]) & (leads < reach[:, None, None])
    steps = np.minimum(steps, z.shape[1] - 1)
    used = weights[rows, steps] * scored
    errors = np.array([(used * np.abs(z[rows, steps] - member(origins, len(leads)))).sum((1, 2)) for member in members])
    power = np.maximum(_WEIGHING_POWER, 1.5 * np.sqrt((lengths - earliest) / reach))  # more evidence counts for more
    shares = np.array(list(MEMBERS.values()))[:, int(calendar.yearly), None] / (errors + 1e-8) ** power
    shares[3:, lengths < SHORT_HISTORY] = 0
    return np.asarray(shares / shares.sum(0))


def _noise_variance(z: Floats, weights: Floats) -> Floats:
    """Of a level plus noise: minus the autocovariance of its changes."""
    paired = 1.0 * (weights[:, 1:] * weights[:, :-1] > 0)
    changes = np.diff(z)
    changes -= weighted_mean(changes, paired)[:, None]
    return np.maximum(-weighted_mean(changes[:, 1:] * changes[:, :-1], paired[:, 1:] * paired[:, :-1]), 0)
