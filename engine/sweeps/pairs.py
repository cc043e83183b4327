"""Rows of one x and y, on their way into blocks and back out as fitted models."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..bases.design import assemble
from ..bases.orthogonal import OrthogonalPowers, unit_range
from ..fitting.nested import NestedSolution
from ..progress import pulse
from ..sample import Sample
from .compression import Block, compressed_block, merged_block, plain_block
from .subsets import SubsetFits


class Pairs:
    """To be fitted with up to `size` coefficients."""

    def __init__(self, sample: Sample, size: int) -> None:
        self.x, self.y, self.size = sample.x[:, 0], sample.y, size
        self._centre, self._scale = unit_range(self.x)
        self._offset = float(self.y.mean())

    def __len__(self) -> int:
        return len(self.y)

    def scaled(self, rows: Ints | slice) -> tuple[Floats, Floats]:
        """x within -1..1, and y centred."""
        return (self.x[rows] - self._centre) * (1 / self._scale), self.y[rows] - self._offset

    def blocks(self, rows: Ints, keep_basis: bool = False) -> list[tuple[Ints, Block]]:
        """These rows as up to two blocks, each with its rows. Values that stand apart keep entries of their own."""
        apart = self.stand_apart(rows)
        blocks = []
        if apart.any():
            own, rows = rows[apart], rows[~apart]
            u, y = self.scaled(own)
            few = len(own) <= self.size
            blocks.append((own, plain_block(u, y) if few else merged_block(u, y, np.unique(u), keep_basis)))
        if len(rows):
            blocks.append((rows, compressed_block(*self.scaled(rows), self.size, keep_basis)))
        return blocks

    def stand_apart(self, rows: Ints | slice) -> Bools:
        """Which rows are at a value of x that the polynomials might single out."""
        x, (low, high, lone) = self.x[rows], self._apart
        apart = (x <= low) | (x >= high)
        for value in lone:
            apart |= x == value
        return apart

    @cached_property
    def _apart(self) -> tuple[float, float, Floats]:
        """Bounds that cut off `size` values at each end, and the values between them that are furthest from others."""
        pulse()
        values = np.unique(self.x)
        pulse()
        if len(values) <= 2 * self.size + 2:
            return np.inf, np.inf, values[:0]
        inner = values[self.size - 1 : len(values) - self.size + 1]
        gaps = np.diff(inner)
        wide = np.flatnonzero(gaps[:-1] > (inner[-1] - inner[0]) / (10 * self.size))
        nearest = np.minimum(gaps[wide], gaps[wide + 1])
        return inner[0], inner[-1], inner[1 + wide[np.argsort(-nearest)[: self.size]]]

    def solution(self, fits: SubsetFits, subset: int, leftover: float, rows: int) -> NestedSolution:
        """One subset's fits in the units of the rows, given the leftover and row count of its blocks."""
        rank, anchors = int(fits.ranks[subset]), fits.anchors[subset]
        anchors = anchors and replace(anchors, basis=anchors.basis * rows**0.5)
        powers = OrthogonalPowers(0, self._centre, self._scale, fits.recurrences[subset, :rank, : rank - 1], anchors)
        design, root = assemble([powers], rank - 1, intercept=True), np.eye(rank) * rows**-0.5
        coordinates, sse = fits.coordinates[subset, :rank], fits.sse[subset] + leftover
        return NestedSolution(design, root, coordinates, self._offset, np.arange(1, rank + 1), sse, rows)
