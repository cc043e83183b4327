"""The terms of an additive model. Each gives a few columns, (columns, rows), that share one penalty."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np

from ...base.arrays import Floats

_REACH = 2.0  # standard deviations beyond the fitted range, after which an input has no further effect
_LESS_SKEWED = 0.25  # what a logarithm must take off an input's skewness to be used
_BY_RANK = 0.3  # how far a curve's detail goes to where the values are dense, rather than evenly along them
_SMOOTHNESS = 1.5  # wave k of a curve is expected to be k to this power times smaller than the first


class Columns(Hashable, Protocol):
    def columns(self, x: Floats) -> Floats:
        """(rows, inputs) -> (columns, rows)."""


@dataclass(frozen=True, eq=False)
class Term:
    kind: str  # terms of one kind learn their penalties partly from each other
    inputs: tuple[int, ...]
    factors: tuple[Columns, ...]  # one for each input

    def columns(self, columns_of: Callable[[Columns], Floats]) -> Floats:
        return products([columns_of(factor) for factor in self.factors])


def columns_on(x: Floats) -> Callable[[Columns], Floats]:
    """The columns of any factor on these rows. Many terms share a factor, so each is worked out once."""
    return cache(lambda factor: factor.columns(x))


def products(factors: list[Floats]) -> Floats:
    """Each column of the first times each column of the last, if there are two."""
    first, last = factors[0], factors[-1]
    return first if len(factors) == 1 else (first[:, None] * last).reshape(len(first) * len(last), -1)


@dataclass(frozen=True, eq=False)
class Line:
    """A number, standardised. With a shift, it is the logarithm of the number plus that."""

    input: int
    low: float
    high: float
    shift: float | None
    centre: float
    scale: float

    def columns(self, x: Floats) -> Floats:
        values = np.minimum(np.maximum(x[:, self.input], self.low), self.high)
        return ((values if self.shift is None else np.log(values + self.shift))[None] - self.centre) / self.scale


def learn_lines(x: Floats, index: int) -> list[Line]:
    """For a number that varies: its line, then one in its logarithm if that exists and is less skewed."""
    values = x[:, index]
    low, high = float(values.min()), float(values.max())
    centre, scale, skewness = _shape(values)
    lines = [Line(index, low - _REACH * scale, high + _REACH * scale, None, centre, scale)]
    if low >= 0 and skewness > _LESS_SKEWED:
        shift = 0.0 if low > 0 else float(np.median(values[values > 0])) / 2
        centre, scale, skewness_of_log = _shape(np.log(values + shift))
        if scale > 1e-9 and abs(skewness_of_log) < skewness - _LESS_SKEWED:
            lines.append(Line(index, low / 2, lines[0].high, shift, centre, scale))
    return lines


def _shape(values: Floats) -> tuple[float, float, float]:
    """The mean, standard deviation and skewness."""
    centre = float(values.sum()) / len(values)
    centred = values - centre
    squares = centred * centred
    scale = (float(squares.sum()) / len(values)) ** 0.5
    return centre, scale, float(squares @ centred) / len(values) / scale**3 if scale else 0.0


@dataclass(frozen=True, eq=False)
class Waves:
    """Sines or cosines of a number's place in its fitted range, less their means and slopes, each at its own size."""

    line: Line
    knots: Floats  # along the line
    angles: Floats  # at the knots, from 0 to π
    phase: float
    means: Floats  # these three are (waves, 1)
    slopes: Floats
    sizes: Floats

    def columns(self, x: Floats) -> Floats:
        along = self.line.columns(x)[0]
        waves = _waves(np.interp(along, self.knots, self.angles), len(self.sizes), self.phase)
        return np.asarray((waves - self.means - self.slopes * along) * self.sizes)


def learn_waves(along: Floats, line: Line, most: int, beside_line: bool) -> Waves | None:
    """Sines bend a line that is already in the model. Cosines stand alone, and level off at the ends of the range.

    `along` is the line's column. None for a number with only two values.
    """
    distinct, counts = np.unique(along, return_counts=True)
    if len(distinct) < 3:
        return None
    ranks = np.linspace(0, 1, min(len(distinct), 9))
    knots = np.interp(ranks * (len(distinct) - 1), np.arange(len(distinct)), distinct)
    angles = np.pi * (_BY_RANK * ranks + (1 - _BY_RANK) * (knots - knots[0]) / (knots[-1] - knots[0]))
    count, phase = min(most, len(distinct) - 1 - beside_line), 0.0 if beside_line else np.pi / 2
    waves, shares = _waves(np.interp(distinct, knots, angles), count, phase), counts[:, None] / len(along)
    means, slopes = waves @ shares, beside_line * (waves * distinct) @ shares
    sizes = np.arange(1.0, count + 1)[:, None] ** -(_SMOOTHNESS if beside_line else 1)
    spread = np.sqrt(np.sum(((waves - means - slopes * distinct) * sizes) ** 2 @ shares))
    return Waves(line, knots, angles, phase, means, slopes, sizes / spread)


def _waves(angles: Floats, count: int, phase: float) -> Floats:
    """sin(k · angle + phase) for k from 1, by the recurrence, which is several times quicker than so many sines."""
    waves, twice_cosine = np.empty((count + 1, len(angles))), 2 * np.cos(angles)
    waves[0], waves[1] = np.sin(phase), np.sin(angles + phase)
    for k in range(2, count + 1):
        waves[k] = twice_cosine * waves[k - 1] - waves[k - 2]
    return waves[1:]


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
