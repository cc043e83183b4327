"""Rows of one x and y, on their way into blocks and back out as fitted models."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import batches
from ...data.sample import Sample
from ...linalg.chebyshev import Chebyshev
from ...linalg.nested import NestedSolution
from ...models.design import assemble
from ...models.linear import LinearPath
from ...models.orthogonal import OrthogonalPowers, unit_range
from .compression import Block, Rows, compressed_block, merged_block, plain_block
from .subsets import SubsetFits

_PROBE_ROWS = 2000
_STEPS_A_DEGREE = 10  # polynomials cannot single out a value that has neighbours within this fraction of their waves


class Outliers:
    """Values of x that stand apart, so that polynomials of a high degree might single them out.

    They are the `size` lowest and highest distinct values, and up to `size` lone ones between them.
    """

    def __init__(self, x: Floats, size: int) -> None:
        values = _telling_values(x, size)
        self._low, self._high, self._lone = np.inf, np.inf, values[:0]
        if len(values) > 2 * size + 2:
            inner = values[size - 1 : len(values) - size + 1]
            gaps = np.diff(inner)
            nearest = np.minimum(gaps[:-1], gaps[1:])
            lone = np.flatnonzero(nearest > (inner[-1] - inner[0]) / (_STEPS_A_DEGREE * size))
            self._low, self._high, self._lone = inner[0], inner[-1], inner[1 + lone[np.argsort(-nearest[lone])[:size]]]

    def among(self, x: Floats) -> Bools:
        found = (x <= self._low) | (x >= self._high)
        for value in self._lone:
            found |= x == value
        return found


def _telling_values(x: Floats, size: int) -> Floats:
    """Distinct values that include every outlier: those of a probe, and all that lie beyond it or in its gaps.

    This spares sorting every row, which would take a quarter of a sweep's time.
    """
    probe = np.unique(x[:: max(1, len(x) // _PROBE_ROWS)])
    if len(probe) <= 2 * size + 2:
        return np.unique(np.concatenate([np.unique(x[rows]) for rows in batches(len(x), 1)]))
    low, high, count = probe[size], probe[-size - 1], 2 * _STEPS_A_DEGREE * size

    def bins(values: Floats) -> Ints:
        return np.asarray((values.clip(low, high) - low) / (high - low) * count, int)

    unprobed = np.ones(count + 1, bool)
    unprobed[bins(probe)] = False
    unprobed[[0, -1]] = True
    found = (np.unique(x[rows][unprobed[bins(x[rows])]]) for rows in batches(len(x), 8))
    return np.unique(np.concatenate([probe, *found]))


class Pairs:
    """To be fitted with up to `size` coefficients."""

    def __init__(self, sample: Sample, size: int) -> None:
        self.x, self.y, self.size = np.ascontiguousarray(sample.x[:, 0]), np.ascontiguousarray(sample.y), size
        self._centre, self._scale = unit_range(self.x)
        self._offset = sample.mean(self.y)
        self.roots = None if sample.weights is None else np.sqrt(sample.weights)

    def __len__(self) -> int:
        return len(self.y)

    def scaled(self, rows: Ints | slice) -> Rows:
        """x within -1..1, and y centred."""
        u, y = (self.x[rows] - self._centre) * (1 / self._scale), self.y[rows] - self._offset
        return Rows(u, y) if self.roots is None else Rows(u, y * (roots := self.roots[rows]), roots)

    def unweighted(self, residuals: Floats, rows: Ints) -> Floats:
        """From √w·r (..., rows) to r, in place."""
        return residuals if self.roots is None else np.divide(residuals, self.roots[rows], residuals)

    def blocks(self, rows: Ints, keep_basis: bool = False) -> list[tuple[Ints, Block]]:
        """These rows as up to two blocks, each with its rows. Outliers in x keep entries of their own."""
        blocks = []
        if self.outliers and (apart := self.outliers.among(self.x.take(rows))).any():
            own = self.scaled(rows[apart])
            block = plain_block(own) if len(own.u) <= self.size else merged_block(own, np.unique(own.u), keep_basis)
            blocks.append((rows[apart], block))
            rows = rows[~apart]
        if len(rows):
            blocks.append((rows, compressed_block(self.scaled(rows), self.size, keep_basis, not self.outliers)))
        return blocks

    @cached_property
    def outliers(self) -> Outliers | None:
        """None where x and its weights fill its range so evenly that no value can stand apart."""
        chebyshev, probe = Chebyshev.across(self.x, self.size), slice(None, None, max(1, len(self) // _PROBE_ROWS))
        start = 1.0 if self.roots is None else self.roots[probe]
        is_even = self.size > 1 and chebyshev.orthonormal(chebyshev.at(self.x[probe], start))
        return None if is_even else Outliers(self.x, self.size)

    def path(self, fits: SubsetFits, subset: int, leftover: float, total_weight: float) -> LinearPath:
        """One subset's fits in the units of the rows, given the leftover and the weight of its blocks."""
        rank, anchors = int(fits.ranks[subset]), fits.anchors[subset]
        anchors = anchors and replace(anchors, basis=anchors.basis * total_weight**0.5)
        powers = OrthogonalPowers(0, self._centre, self._scale, fits.recurrences[subset, :rank, : rank - 1], anchors)
        design, root = assemble([powers], rank - 1, intercept=True), np.eye(rank) * total_weight**-0.5
        coordinates, sse = fits.coordinates[subset, :rank], fits.sse[subset] + leftover
        solution = NestedSolution(root, coordinates, self._offset, design.sizes, np.arange(1, rank + 1), sse)
        return LinearPath(design, solution, rank)
