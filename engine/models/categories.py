"""Indicator columns for a category."""

from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..data.sample import Sample
from .terms import Expansion, Frame, Level

if TYPE_CHECKING:
    from scipy.sparse import csr_array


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

    def sparse_columns(self, x: Floats, count: int) -> "csr_array":
        from scipy.sparse import csr_array

        codes = x[:, self.input]
        rows, unseen = np.flatnonzero(np.isin(codes, self.levels[:count])), ~np.isin(codes, self.seen)
        ones = csr_array((np.ones(len(rows)), (rows, self.levels.searchsorted(codes[rows]))), shape=(len(x), count))
        return ones + csr_array(unseen[:, None]) @ csr_array(self.shares[None, :count]) if unseen.any() else ones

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
