"""Indicator columns for a category."""

from decimal import Decimal

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..data.sample import Sample
from .terms import Expansion, Frame, Level


class Indicators(Struct, frozen=True, eq=False):
    """A level that the fitting rows lacked gets each indicator's mean: it is predicted as the average category."""

    input: int
    seen: Ints
    levels: Ints  # those with a column: all that were seen, or all but the first
    shares: Floats
    step: int

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(self.step, self.input)] * len(self.levels)

    def columns(self, x: Floats, count: int) -> Floats:
        matches = x[:, self.input] == self.seen[:, None].astype(float)
        columns: Floats = matches[len(self.seen) - len(self.levels) :][:count].astype(float).T
        if np.count_nonzero(matches) < len(x):
            columns[~matches.any(axis=0)] = self.shares[:count]
        return columns

    def places(self, x: Floats) -> Ints:
        """Each row's indicator, from 1. The baseline is 0, and a level that was not seen is one past the last."""
        codes = x[:, self.input]
        places = np.minimum(self.seen.searchsorted(codes), len(self.seen) - 1)
        return np.where(self.seen[places] == codes, places + 1 - len(self.seen), 1) + len(self.levels)

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        return [{(Level(self.input, int(level)),): Decimal(1)} for level in self.levels[:count]]


def learn_indicators(sample: Sample, step: int, intercept: bool, every_level: bool = False) -> list[Indicators]:
    """Each category's first level is its baseline, except in the first category of a model with no intercept."""
    parts = []
    for position, index in enumerate(sample.categorical()):
        counts = np.bincount(sample.x[:, index].astype(int), sample.weights)
        seen = np.flatnonzero(counts)
        levels = seen if every_level or (position == 0 and not intercept) else seen[1:]
        parts.append(Indicators(index, seen, levels, counts[levels] / sample.total_weight, step))
    return parts
