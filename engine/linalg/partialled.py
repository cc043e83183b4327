"""Curves along one input, with a span of linear terms partialled out (Frisch, Waugh and Lovell).

With Q an orthonormal basis of the span, a curve's columns C have the coefficients of (I - QQᵀ)·y on (I - QQᵀ)·C.
As in `gram`, None is where it cannot vouch for them.
"""

from contextlib import suppress

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from .gram import Span, condition_of
from .nested import WELL_CONDITIONED

_SAFE_TO_SUBTRACT = 1e-4
_WORST_CURVE = 1e8  # a condition number. Curves go through QR, which does not square it


class Partialled(Struct, frozen=True, eq=False):
    """Several sets of curves. Each array starts with the set, and a set's spare columns count for nothing."""

    span: Span
    used: Bools  # (sets, columns)
    r_factors: Floats  # the curves are an orthonormal basis times these
    projections: Floats  # (sets, columns, kept): that basis, in the span's
    residual_r: Floats  # R of what the span leaves of it
    root: Floats  # the inverse of that
    coordinates: Floats  # of y in those new directions

    def fits(self, sizes: Ints) -> tuple[Floats, Floats, Floats] | None:
        """With a set's first columns: the span's coefficients, the curve's, and the SSE. Sizes are (sets, fits)."""
        span, eye = self.span, np.eye(self.used.shape[1])
        added = self.coordinates[:, None] * (np.arange(len(eye)) < sizes[..., None])
        with suppress(np.linalg.LinAlgError):
            own = np.linalg.inv(np.where(self.used[:, None], self.r_factors, eye)) @ self.root * self.used[:, None]
            if condition_of(own, span.rows.total_weight) + span.condition * condition_of(self.root, 1) < _WORST_CURVE:
                coordinates = span.coordinates - added @ self.root.mT @ self.projections
                coefficients = coordinates.reshape(sizes.size, -1) @ span.root.T
                return coefficients, added @ own.mT, span.sse - np.vecdot(added, added)
        return None

    def compressed(self, at: int, means: Floats) -> tuple[Floats, Floats]:
        """One set's columns, and y, in the span's basis followed by the new directions and by what is left of y.

        The columns start with one more row, for the means that were taken from them.
        """
        size, span = np.count_nonzero(self.used[at]), self.span
        bases = np.vstack([self.projections[at, :size].T, self.residual_r[at, :size, :size], np.zeros(size)])
        added = self.coordinates[at, :size]
        y = np.concatenate([span.coordinates, added, [np.sqrt(span.sse - added @ added)]])
        return np.vstack(
            [np.sqrt(span.rows.total_weight) * means[at, :, :size], bases @ self.r_factors[at, :size, :size]]
        ), y


def partial_out(span: Span, curves: Floats, used: Bools, places: Ints, sums: Floats | None) -> Partialled | None:
    """`curves` is (sets, values, columns), centred, and `places` says which value each row has.

    `sums` spares a pass over the rows: it is (values, kept), the centred columns summed over the rows at each value.
    """
    rows, roots = span.rows, np.sqrt(np.bincount(places, span.rows.weights))[:, None]
    bases, r_factors = np.linalg.qr(curves * roots)
    bases = (bases / roots).mT * used[..., None]
    projections = np.zeros((*used.shape, len(span.kept)))
    products = rows.products(bases[used].take(places, axis=1), span.kept) if sums is None else bases[used] @ sums
    projections[used] = products @ span.root
    with suppress(np.linalg.LinAlgError):
        residual_r, coordinates = _residual_r(span, bases, projections, places)
        root, rest = np.linalg.inv(residual_r), span.sse
        is_inexact = np.vecdot(coordinates, coordinates).max() < (1 - _SAFE_TO_SUBTRACT) * rest
        if is_inexact and condition_of(root, 1) < _WORST_CURVE:
            return Partialled(span, used, r_factors, projections, residual_r, root, coordinates)
    return None


def _residual_r(span: Span, bases: Floats, projections: Floats, places: Ints) -> tuple[Floats, Floats]:
    """R of what the span leaves of each basis, and y's coordinates there. It may correct `projections`."""
    weights = span.rows.weights
    gram, with_y = (
        np.eye(projections.shape[1]) - projections @ projections.mT,
        np.bincount(places, weights * span.residuals)[:, None],
    )
    least = (span.condition / WELL_CONDITIONED) ** 2
    with suppress(np.linalg.LinAlgError):
        np.linalg.cholesky(gram - least * np.eye(projections.shape[1]))  # it fails if any mix keeps less than that
        lower = np.linalg.cholesky(gram)
        return lower.mT, np.linalg.solve(lower, bases @ with_y)[..., 0]
    # Some mix of the curves nearly lies in the span, as when it and a rare level both single out one row.
    # Subtraction leaves that mix no digits, so its rows are projected.
    sizes, eigenvectors = np.linalg.eigh(gram)
    bases, rotated, near = eigenvectors.mT @ bases, eigenvectors.mT @ projections, sizes < least
    gram, cross = sizes[..., None] * np.eye(projections.shape[1]), bases @ with_y
    left, rotated[near] = _projected(span, bases[near].take(places, axis=1), rotated[near])
    for at in np.flatnonzero(near.any(axis=1)):
        own = left[near.nonzero()[0] == at]  # they come first in their set
        products = np.array([np.bincount(places, each) for each in own * weights]) @ bases[at].T
        products[:, : len(own)], cross[at, : len(own), 0] = own * weights @ own.T, own * weights @ span.residuals
        gram[at, : len(own)], gram[at, :, : len(own)] = products, products.T
    lower, projections[:] = np.linalg.cholesky(gram), eigenvectors @ rotated
    if (lower.diagonal(0, 1, 2) ** 2 < _SAFE_TO_SUBTRACT * gram.diagonal(0, 1, 2)).any():
        raise np.linalg.LinAlgError("Two such mixes are nearly alike.")
    back, residual_r = np.linalg.qr(lower.mT @ eigenvectors.mT)
    return residual_r, (back.mT @ np.linalg.solve(lower, cross))[..., 0]


def _projected(span: Span, vectors: Floats, projections: Floats) -> tuple[Floats, Floats]:
    """What the span leaves of some vectors, and their coordinates in it: from the rows, projected twice."""
    rows = span.rows
    left = vectors - rows.combined(projections @ span.root.T, span.kept)
    more = rows.products(left, span.kept) @ span.root
    return left - rows.combined(more @ span.root.T, span.kept), projections + more
