"""Inputs as columns for a flexible model: levels as contrasts, and numbers standardised, and logged if long-tailed.

The logarithm is the three-parameter one, log(x - origin), whose origin is learned as the one that leaves no skewness.
Where zero lies therefore plays no part, and years or kelvins give the same model as ages or degrees Celsius.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints

_REACH = 2.0  # standard deviations beyond the fitted range, after which an input has no further effect
_LESS_SKEWED = 0.25  # what a logarithm must take off an input's skewness to be used
_GAPS = 2.0 ** np.r_[3:-6:-1, -6:-25:-2]  # from the origin up to the lowest value, in standard deviations
_PROBES = 300


@dataclass(frozen=True, eq=False)
class Line:
    """A number, or with a shift the logarithm of the number plus that, standardised."""

    input: int
    low: float
    high: float
    shift: float | None
    centre: float
    scale: float

    def columns(self, x: Floats) -> Floats:
        values = np.minimum(np.maximum(x[:, self.input], self.low), self.high)
        return ((values if self.shift is None else np.log(values + self.shift))[None] - self.centre) / self.scale


def learn_lines(x: Floats, index: int, least_skewness: float = _LESS_SKEWED) -> list[Line]:
    """For a number that varies: its line, then one in its logarithm if that is less skewed."""
    values = x[:, index]
    low, high = float(values.min()), float(values.max())
    centre, scale, skewness = map(float, _moments(values))
    lines = [Line(index, low - _REACH * scale, high + _REACH * scale, None, centre, scale)]
    if skewness > max(least_skewness, (6 / len(values)) ** 0.5):  # the second is its standard error
        gap = scale * _symmetrising_gap((values - low) / scale)
        centre, scale, skewness_of_log = map(float, _moments(np.log(values - low + gap)))
        if abs(skewness_of_log) < skewness - _LESS_SKEWED and low - gap / 2 > low - gap:
            lines.append(Line(index, low - gap / 2, lines[0].high, gap - low, centre, scale))
    return lines


def _symmetrising_gap(excess: Floats) -> float:
    """The g for which log(excess + g) has no skewness.

    Many ties at the lowest value keep it skewed for any g, so g is at least a share of the others' median.
    """
    ordered = np.sort(excess)
    probes = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), _PROBES)).round().astype(int)]
    skewness = np.minimum.accumulate(_moments(np.log(probes + _GAPS[:, None]))[2])
    ties = int(ordered.searchsorted(0, "right"))
    least = ordered[(ties + len(ordered)) // 2] * min(2 * ties / len(ordered), 0.5)
    return float(max(np.exp(np.interp(0, -skewness, np.log(_GAPS))), least))


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, standard deviation and skewness, along the last axis."""
    count = values.shape[-1]
    centres = values.sum(axis=-1) / count
    centred = values - centres[..., None]
    squares = centred * centred
    scales = np.sqrt(squares.sum(axis=-1) / count)
    return centres, scales, np.vecdot(squares, centred) / count / np.maximum(scales**3, 1e-300)


@dataclass(frozen=True, eq=False)
class Levels:
    """Columns that give each of a category's levels an effect. Any other level is predicted as the average one."""

    input: int
    levels: Floats  # ascending
    table: Floats  # (columns, levels + 1): the columns at each level, and last at any other
    spread: float  # the root of the columns' summed variances

    def columns(self, x: Floats) -> Floats:
        places = self.levels.searchsorted(codes := x[:, self.input])
        return self.table.take(np.where(self.levels.take(places, mode="clip") == codes, places, -1), axis=1)

    def standardised(self) -> "Levels":
        return Levels(self.input, self.levels, self.table / self.spread, 1.0)


def learn_levels(x: Floats, categories: list[int], most: int) -> list[Levels]:
    """The `most` commonest levels of all these categories together: an indicator for each, less its share."""
    counts = [np.bincount(x[:, index].astype(int)) for index in categories]
    ranked = np.sort(np.concatenate([np.zeros(most + 1, int), *counts]))
    too_rare, found = ranked[-most - 1], []
    for index, count in zip(categories, counts, strict=True):
        if len(kept := np.flatnonzero((count > too_rare) & (count < len(x)))):
            shares = count[kept] / len(x)
            table = np.eye(len(kept), len(kept) + 1) - shares[:, None]
            if count[kept].sum() == len(x):
                # They sum to 0. A reflection turns that sum into the last column, which can then go.
                root = np.sqrt(len(kept))
                table = table[:-1] - (table.sum(axis=0) / root + table[-1]) / (root + 1)
            found.append(Levels(index, kept.astype(float), table, float(np.sqrt(shares @ (1 - shares)))))
    return found


def varying_numbers(x: Floats, y: Floats, weights: Floats, categories: list[int], most: int) -> list[int]:
    """The inputs that are numbers and vary; of very many, those most correlated with y."""
    # The cube of a smaller spread underflows.
    varying = np.setdiff1d(np.flatnonzero(np.ptp(x, axis=0) > 1e-90), categories)
    if len(varying) > most:
        target, columns = weights * (y - np.average(y, weights=weights)), (x[:, index] for index in varying)
        matches = [abs((values - values.mean()) @ target) / values.std() for values in columns]
        varying = np.sort(varying[largest(np.array(matches), most)])
    return [int(index) for index in varying]


def largest(values: Floats, count: int) -> Ints:
    """Positions, largest first. Values that tie but for rounding keep their order."""
    return np.argsort(-np.round(values / (np.abs(values).max(initial=0) + 1e-300), 9), kind="stable")[:count]
