"""Many rows of x and y as a few numbers that are exact for every polynomial up to a degree.

In the basis of its own orthonormal polynomials Q, a block of rows becomes: the tridiagonal matrix J that
multiplies by x, the constant vector √n·e₁, the coordinates Qᵀy, and the leftover sum of squares. Inner products
of polynomials with each other and with y are unchanged, so least squares on stacked blocks is least squares on
the rows. J is the Jacobi matrix of Gauss quadrature, found by the Lanczos recurrence. With weights, every vector
carries a factor of √w, so the recurrence starts from √w and n is Σw.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...linalg.chebyshev import Chebyshev
from ...linalg.recurrences import lanczos, made_orthonormal
from ...models.orthogonal import distinct_values

BLOCK_ROWS = 10_000  # so that a block's basis stays in the processor's cache
# Vectors whose inner products are this near the identity's can be made orthonormal with no loss.
_DRIFT = 0.01
_SAFE_TO_SUBTRACT = 0.01  # the share of y's sum of squares that is left over

ToRows = Callable[[Floats, Floats], object]  # writes vectors (any, entries) as values on the rows (any, rows)


class Block(Struct, frozen=True, eq=False):
    diagonal: Floats
    coupling: Floats | None  # of each entry with the next, the last being 0; None if each is one value of x
    ones: Floats
    y: Floats
    leftover: float
    distinct: Floats  # its values of x, or as many as the degree needs
    to_rows: ToRows | None


class Rows(NamedTuple):
    u: Floats
    y: Floats  # times √w
    roots: Floats | None = None  # √w


def plain_block(rows: Rows) -> Block:
    """Rows as they are, one entry each."""
    ones = np.ones(len(rows.u)) if rows.roots is None else rows.roots
    return Block(rows.u, None, ones, rows.y, 0.0, rows.u, lambda vectors, out: np.copyto(out, vectors))


def merged_block(rows: Rows, distinct: Floats, keep_basis: bool) -> Block:
    """One entry for each of the distinct values: the weighted mean of y there, with their total weight."""
    position, roots = np.searchsorted(distinct, rows.u), plain_block(rows).ones
    totals = np.bincount(position, roots**2)
    means, ones = np.bincount(position, roots * rows.y) / totals, np.sqrt(totals)
    # A long running sum loses digits, so a second round corrects it.
    means += np.bincount(position, roots * (rows.y - roots * means[position])) / totals
    leftover = float(np.sum((rows.y - roots * means[position]) ** 2))
    to_rows = (lambda vectors, out: np.multiply((vectors / ones)[:, position], roots, out)) if keep_basis else None
    return Block(distinct, None, ones, ones * means, leftover, distinct, to_rows)


def compressed_block(rows: Rows, size: int, keep_basis: bool = False, is_even: bool = False) -> Block:
    """Exact for polynomials with up to `size` coefficients. It takes half the time where u is evenly spread."""
    u, y, roots = rows
    if len(u) <= size:
        return plain_block(rows)
    distinct = distinct_values(u, size + 1)
    if len(distinct) <= size:
        return merged_block(rows, distinct, keep_basis)
    start, total_weight = (1.0, len(u)) if roots is None else (roots, roots @ roots)
    chebyshev = Chebyshev.across(u, size) if is_even else None
    if not (chebyshev and (found := chebyshev.orthonormal(basis := chebyshev.at(u, start)))):
        basis, recurrence, gram = lanczos(u, start, size, _DRIFT)
        found = (np.eye(len(basis)), recurrence) if gram is None else made_orthonormal(gram, recurrence)
    inverse, recurrence = found
    diagonal, coupling, ones = np.zeros((3, len(basis)))  # no polynomial of the top degree is ever multiplied by x
    diagonal[:-1], coupling[:-1], ones[0] = recurrence.diagonal(), recurrence.diagonal(-1), np.sqrt(total_weight)
    coordinates, total = inverse @ (basis @ y), float(y @ y)
    leftover = total - float(coordinates @ coordinates)
    if leftover < _SAFE_TO_SUBTRACT * total:  # a second round keeps the digits of a nearly exact fit
        residuals = y - coordinates @ inverse @ basis
        more = inverse @ (basis @ residuals)
        coordinates, leftover = coordinates + more, float(np.sum((residuals - more @ inverse @ basis) ** 2))
    to_rows = (lambda vectors, out: np.matmul(vectors @ inverse, basis, out)) if keep_basis else None
    return Block(diagonal, coupling, ones, coordinates, leftover, distinct, to_rows)


def blocks_by_label(labels: Ints, parts: int) -> Iterator[tuple[int, Ints]]:
    """Row indices in blocks of one label each, taken from one stretch of the table at a time."""
    stretches = max(1, round(len(labels) / (BLOCK_ROWS * parts)))
    stretch = -(-len(labels) // stretches)
    for start in range(0, len(labels), stretch):
        local = labels[start : start + stretch]
        order = np.argsort(local, kind="stable")
        firsts = local.searchsorted(np.arange(-1, parts + 1, dtype=local.dtype), sorter=order).tolist()
        order += start
        for label, (first, end) in enumerate(pairwise(firsts), -1):
            count = end - first
            pieces = max(round(count / BLOCK_ROWS), min(count, 1))
            for piece in range(pieces):
                yield label, order[first + count * piece // pieces : first + count * (piece + 1) // pieces]


class Stack:
    """Blocks end to end: one small least-squares problem."""

    def __init__(self, blocks: list[Block]) -> None:
        self.ones = np.concatenate([block.ones for block in blocks])
        self.y = np.concatenate([block.y for block in blocks])
        self._diagonal = np.concatenate([block.diagonal for block in blocks])
        coupling = np.concatenate([np.zeros(len(b.y)) if b.coupling is None else b.coupling for b in blocks])
        self._couplings = (coupling, np.roll(coupling, 1)) if coupling.any() else None
        # The entries that are each one value of x, in the order of those values.
        points = np.flatnonzero(np.concatenate([np.full(len(block.y), block.coupling is None) for block in blocks]))
        points = points[self._diagonal[points].argsort()]
        u = self._diagonal[points]
        first = np.ones(len(u), bool)
        first[1:] = u[1:] != u[:-1]
        self.points, self.u = points[first], u[first]
        self._ties, self._tied_to = points[~first], self.points[first.cumsum()[~first] - 1]
        self._tie_ratios = self.ones[self._ties] / self.ones[self._tied_to]

    def times_x(self, vectors: Floats) -> Floats:
        product: Floats = np.multiply(vectors, self._diagonal, order="C")
        if self._couplings:
            # The last coupling is 0, so the vectors can lie end to end, which is quicker.
            flat, (onward, back) = product.reshape(-1), self._couplings
            flat[1:] += (vectors * onward).reshape(-1)[:-1]
            flat[:-1] += (vectors * back).reshape(-1)[1:]
        return product

    def even_out_ties(self, vectors: Floats) -> None:
        """Give entries at the same x the same value, which rounding has made differ."""
        if len(self._ties):
            vectors[..., self._ties] = vectors[..., self._tied_to] * self._tie_ratios
