"""The terms of an additive model. Each gives a few columns, (columns, rows), that share one penalty."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol, cast

import numpy as np

from ...base.arrays import Floats
from ..encoding import Line

_FARTHEST = 1e100  # fitted ranges from zero; a line that went on for ever would overflow
_BY_RANK = 0.3  # how far a curve's detail goes to where the values are dense, rather than evenly along them
_SMOOTHNESS = 1.5  # wave k of a curve is expected to be k to this power times smaller than the first
_EDGE = 0.2  # beyond the range, a curve keeps the mean slope of this last share of it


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

    def unbounded(self) -> "Term":
        """One number's line or curve, followed however far that number goes."""
        return replace(self, factors=tuple(map(_unbounded, self.factors)))


def _unbounded(factor: Columns) -> Columns:
    match factor:
        case Line():
            far = _FARTHEST * (factor.high - factor.low)
            return replace(factor, low=-far if factor.shift is None else factor.low, high=far)
        case Waves():
            return replace(factor, line=cast(Line, _unbounded(factor.line)))
    return factor


def columns_on(x: Floats) -> Callable[[Columns], Floats]:
    """The columns of any factor on these rows. Many terms share a factor, so each is worked out once."""
    return cache(lambda factor: factor.columns(x))


def products(factors: list[Floats]) -> Floats:
    """Each column of the first times each column of the last, if there are two."""
    first, last = factors[0], factors[-1]
    return first if len(factors) == 1 else (first[:, None] * last).reshape(len(first) * len(last), -1)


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
    edges: Floats  # (waves, 2): their slopes below the range, and above it

    def columns(self, x: Floats) -> Floats:
        along = self.line.columns(x)[0]
        waves = _waves(np.interp(along, self.knots, self.angles), len(self.sizes), self.phase)
        if len(outside := np.flatnonzero((along < self.knots[0]) | (along > self.knots[-1]))):
            below, above = along[outside] - self.knots[0], along[outside] - self.knots[-1]
            waves[:, outside] += self.edges @ [np.minimum(below, 0), np.maximum(above, 0)]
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
    edge = _EDGE * (knots[-1] - knots[0])  # the sines are 0 at both ends
    inward = _waves(np.interp([knots[0] + edge, knots[-1] - edge], knots, angles), count, phase)
    return Waves(line, knots, angles, phase, means, slopes, sizes / spread, beside_line * inward / [edge, -edge])


def _waves(angles: Floats, count: int, phase: float) -> Floats:
    """sin(k · angle + phase) for k from 1, by the recurrence, which is several times quicker than so many sines."""
    waves, twice_cosine = np.empty((count + 1, len(angles))), 2 * np.cos(angles)
    waves[0], waves[1] = np.sin(phase), np.sin(angles + phase)
    for k in range(2, count + 1):
        waves[k] = twice_cosine * waves[k - 1] - waves[k - 2]
    return waves[1:]
