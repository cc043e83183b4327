"""Rows of one x and y, on their way into blocks and back out as fitted models."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...models.design import assemble
from ...models.nested import NestedSolution
from ...models.orthogonal import OrthogonalPowers, unit_range
from .compression import Block, compressed_block, merged_block, plain_block
from .outliers import Outliers
from .subsets import SubsetFits


class Pairs:
    """To be fitted with up to `size` coefficients."""

    def __init__(self, sample: Sample, size: int) -> None:
        self.x, self.y, self.size = np.ascontiguousarray(sample.x[:, 0]), np.ascontiguousarray(sample.y), size
        self._centre, self._scale = unit_range(self.x)
        self._offset = float(self.y.mean())

    def __len__(self) -> int:
        return len(self.y)

    def scaled(self, rows: Ints | slice) -> tuple[Floats, Floats]:
        """x within -1..1, and y centred."""
        return self._scaled(self.x[rows], self.y[rows])

    def _scaled(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return (x - self._centre) * (1 / self._scale), y - self._offset

    def blocks(self, rows: Ints, keep_basis: bool = False) -> list[tuple[Ints, Block]]:
        """These rows as up to two blocks, each with its rows. Outliers in x keep entries of their own."""
        x, y = self.x.take(rows), self.y.take(rows)
        apart, blocks = self.outliers.among(x), []
        if apart.any():
            u, centred = self._scaled(x[apart], y[apart])
            few = len(u) <= self.size
            blocks.append(
                (rows[apart], plain_block(u, centred) if few else merged_block(u, centred, np.unique(u), keep_basis))
            )
            rest = ~apart
            rows, x, y = rows[rest], x[rest], y[rest]
        if len(rows):
            blocks.append((rows, compressed_block(*self._scaled(x, y), self.size, keep_basis)))
        return blocks

    @cached_property
    def outliers(self) -> Outliers:
        return Outliers(self.x, self.size)

    def solution(self, fits: SubsetFits, subset: int, leftover: float, rows: int) -> NestedSolution:
        """One subset's fits in the units of the rows, given the leftover and row count of its blocks."""
        rank, anchors = int(fits.ranks[subset]), fits.anchors[subset]
        anchors = anchors and replace(anchors, basis=anchors.basis * rows**0.5)
        powers = OrthogonalPowers(0, self._centre, self._scale, fits.recurrences[subset, :rank, : rank - 1], anchors)
        design, root = assemble([powers], rank - 1, intercept=True), np.eye(rank) * rows**-0.5
        coordinates, sse = fits.coordinates[subset, :rank], fits.sse[subset] + leftover
        return NestedSolution(design, root, coordinates, self._offset, np.arange(1, rank + 1), sse, rows)
