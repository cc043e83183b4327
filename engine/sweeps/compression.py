"""Many rows of x and y as a few numbers that are exact for every polynomial up to a degree.

In the basis of its own orthonormal polynomials Q, a block of rows becomes: the tridiagonal matrix J that
multiplies by x, the constant vector √n·e₁, the coordinates Qᵀy, and the leftover sum of squares. Inner products
of polynomials with each other and with y are unchanged, so least squares on stacked blocks is least squares on
the rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..bases.orthogonal import distinct_values
from ..bases.recurrences import lanczos

BLOCK_ROWS = 10_000  # so that a block's basis stays in the processor's cache

ToRows = Callable[[Floats, Floats], object]  # writes vectors (any, entries) as values on the rows (any, rows)


@dataclass(frozen=True, eq=False)
class Block:
    diagonal: Floats
    coupling: Floats  # of each entry with the next; the last is 0
    ones: Floats
    y: Floats
    leftover: float
    distinct: Floats  # its values of x, or as many as the degree needs
    to_rows: ToRows | None


def plain_block(u: Floats, y: Floats) -> Block:
    """Rows as they are, one entry each."""
    return Block(u, np.zeros(len(u)), np.ones(len(u)), y, 0.0, u, lambda vectors, out: np.copyto(out, vectors))


def compressed_block(u: Floats, y: Floats, size: int, keep_basis: bool = False) -> Block:
    """Exact for polynomials with up to `size` coefficients."""
    if len(u) <= size:
        return plain_block(u, y)
    distinct = distinct_values(u, size + 1)
    if len(distinct) <= size:
        position = np.searchsorted(distinct, u)
        counts = np.bincount(position)
        means, weights = np.bincount(position, y) / counts, np.sqrt(counts)
        leftover = float(np.sum((y - means[position]) ** 2))
        to_rows = (lambda vectors, out: np.copyto(out, (vectors / weights)[:, position])) if keep_basis else None
        return Block(distinct, np.zeros(len(distinct)), weights, weights * means, leftover, distinct, to_rows)
    basis, recurrence, gram = lanczos(u, 1.0, size)
    # With gram = L·Lᵀ, the rows of L⁻¹·basis are orthonormal, and their recurrence follows from L alone.
    lower = np.linalg.cholesky(gram)
    inverse = np.linalg.inv(lower)
    recurrence = lower.T @ recurrence @ inverse[:-1, :-1].T
    diagonal, coupling, ones = np.zeros((3, len(basis)))  # no polynomial of the top degree is ever multiplied by x
    diagonal[:-1], coupling[:-1], ones[0] = recurrence.diagonal(), recurrence.diagonal(-1), np.sqrt(len(u))
    coordinates, residuals = np.zeros(len(basis)), y
    for _ in range(2):  # the second round keeps the digits of a nearly exact fit
        found = inverse @ (basis @ residuals)
        coordinates, residuals = coordinates + found, residuals - found @ inverse @ basis
    to_rows = (lambda vectors, out: np.matmul(vectors @ inverse, basis, out)) if keep_basis else None
    return Block(diagonal, coupling, ones, coordinates, float(residuals @ residuals), distinct, to_rows)


@dataclass(frozen=True, eq=False)
class Stack:
    """Blocks end to end: one small least-squares problem."""

    blocks: list[Block]

    @cached_property
    def ones(self) -> Floats:
        return np.concatenate([block.ones for block in self.blocks])

    @cached_property
    def y(self) -> Floats:
        return np.concatenate([block.y for block in self.blocks])

    @cached_property
    def _diagonal(self) -> Floats:
        return np.concatenate([block.diagonal for block in self.blocks])

    @cached_property
    def _coupling(self) -> Floats | None:
        coupling = np.concatenate([block.coupling for block in self.blocks])[:-1]
        return coupling if coupling.any() else None

    def times_x(self, vectors: Floats) -> Floats:
        product = vectors * self._diagonal
        if self._coupling is not None:
            product[..., :-1] += vectors[..., 1:] * self._coupling
            product[..., 1:] += vectors[..., :-1] * self._coupling
        return product


def blocks_by_label(labels: Ints, parts: int) -> Iterator[tuple[int, Ints]]:
    """Row indices in blocks of one label each, taken from one stretch of the table at a time."""
    stretches = max(1, round(len(labels) / (BLOCK_ROWS * parts)))
    stretch = -(-len(labels) // stretches)
    for start in range(0, len(labels), stretch):
        local = labels[start : start + stretch]
        order = np.argsort(local, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(local[order])) + 1):
            for block in np.array_split(rows, max(1, round(len(rows) / BLOCK_ROWS))):
                yield int(local[rows[0]]), block + start
