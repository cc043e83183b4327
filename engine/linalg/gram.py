"""Least squares and ridge from inner products, for many columns that are well conditioned but for exact repeats.

Inner products square the condition number, and cannot tell a repeat from a near one. So a function here gives None
unless it can show that a QR factorisation of the rows would agree with it.
"""

from contextlib import suppress

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from .nested import DEPENDENT, WELL_CONDITIONED

_NUDGE = 1e-14  # above rounding, so that Cholesky's method gets past a repeat
_DOUBTED = 1e-9
_NEARLY_EXACT = 1e-12  # the share of y's sum of squares below which rounding could show in a fit's errors
_SAFE_TO_SUBTRACT = 1e-4
_FEW_COLUMNS, _OFTEN = 40, 8  # summing pays for more columns than this, where values repeat so often
_WORST_CURVE = 1e8  # a condition number. Curves go through QR, which does not square it


class Centred:
    """Some rows of a matrix and of y, less their means. The first column is all ones, and the rest are of size 1.

    It takes the inner products of the whole matrix, and subtracts those of the other rows.
    """

    def __init__(self, matrix: Floats, gram: Floats, y: Floats, chosen: Bools) -> None:
        self.matrix, self.chosen, self.count = matrix, chosen, int(np.count_nonzero(chosen))
        others = matrix[~chosen]
        self.gram: Floats = gram - others.T @ others
        self.means: Floats = self.gram[0] / self.count
        self.gram -= self.means[:, None] * self.gram[0]
        self.offset = float(y[chosen].mean())
        self.y: Floats = y[chosen] - self.offset

    def combined(self, coefficients: Floats, columns: Ints) -> Floats:
        """(any, columns) -> (any, rows)."""
        padded = np.zeros((len(coefficients), len(self.means)))
        padded[:, columns] = coefficients
        padded[:, 0] = -padded @ self.means
        return (padded @ self.matrix.T).compress(self.chosen, axis=1)

    def products(self, vectors: Floats, columns: Ints) -> Floats:
        """(any, rows) -> (any, columns)."""
        padded = np.zeros((len(vectors), len(self.chosen)))
        padded[:, self.chosen] = vectors - vectors.mean(axis=1, keepdims=True)
        return (padded @ self.matrix).take(columns, axis=1)

    def sums(self, places: Ints, columns: Ints) -> Floats:
        """(places, columns): over the rows that share each place. Every place has some."""
        counts, order = np.bincount(places), np.flatnonzero(self.chosen)[np.argsort(places)]
        sums = np.add.reduceat(self.matrix[order], np.cumsum(counts) - counts)
        return np.asarray(sums - counts[:, None] * self.means).take(columns, axis=1)


class Span(Struct, frozen=True, eq=False):
    """The span of some centred columns, with y projected on it."""

    rows: Centred
    kept: Ints  # the columns that add something to those before them
    root: Floats  # the kept columns times it are orthonormal
    coordinates: Floats  # of y in that basis
    residuals: Floats

    @property
    def slopes(self) -> Floats:
        return self.root @ self.coordinates


def span_of(rows: Centred, offered: Ints) -> Span | None:
    from scipy.linalg import lapack

    gram = rows.gram.take(offered, 0).take(offered, 1)
    nudged = gram.copy().T
    nudged[np.diag_indices(len(offered))] += _NUDGE * rows.count
    factor, failed = lapack.dpotrf(nudged, overwrite_a=True, clean=False)
    adds = factor.diagonal() ** 2 > _DOUBTED * rows.count
    if failed or np.count_nonzero(adds) < 2:
        return None
    kept, doubted, beside = offered[adds], offered[~adds], gram[adds]
    factor, failed = lapack.dpotrf(beside.compress(adds, axis=1).T, overwrite_a=True)
    root = lapack.dtrtri(factor, overwrite_c=True)[0]
    if failed or _condition(root, rows.count) > WELL_CONDITIONED:
        return None
    # The rows themselves must show that a doubted column is a combination of earlier ones.
    coordinates = rows.products(rows.y[None], kept) @ root
    shares = np.vstack([beside[:, ~adds].T @ root * (kept < doubted[:, None]), coordinates]) @ root.T
    combined = rows.combined(np.hstack([shares, -np.eye(len(shares), len(doubted))]), np.append(kept, doubted))
    left, residuals = combined[:-1], rows.y - combined[-1]
    are_repeats = (np.vecdot(left, left) <= DEPENDENT**2 / 4 * gram.diagonal()[~adds]).all()
    is_inexact = residuals @ residuals > _NEARLY_EXACT * (rows.y @ rows.y)
    return Span(rows, kept, root, coordinates[0], residuals) if are_repeats and is_inexact else None


def with_curves(span: Span, curves: Floats, places: Ints, sizes: Ints) -> tuple[Floats, Floats, Floats] | None:
    """Fits of the span beside the first few columns of a curve: the span's slopes, the curve's, and the SSE.

    `curves` is (sets, values, columns), centred, and `places` says which value each row has. `sizes` is (sets, fits),
    ascending, and each result starts with that shape.
    """
    rows, (sets, values, width) = span.rows, curves.shape
    used, roots = np.arange(width) < sizes[:, -1:], np.sqrt(np.bincount(places))[:, None]
    bases, triangles = np.linalg.qr(curves * roots)
    bases = ((bases / roots).mT * used[..., None]).reshape(sets * width, values)
    if sets * width > _FEW_COLUMNS and values < rows.count / _OFTEN:
        shared = bases @ rows.sums(places, span.kept) @ span.root
    else:
        shared = rows.products(bases.take(places, axis=1), span.kept) @ span.root
    with suppress(np.linalg.LinAlgError):
        shares, root, coordinates = _beyond(span, bases, shared, places, used)
        added = coordinates[:, None] * (np.arange(width) < sizes[..., None])
        sse = span.residuals @ span.residuals - np.vecdot(added, added)
        own = np.linalg.inv(np.where(used[:, None], triangles, np.eye(width))) @ root * used[:, None]
        is_precise = _condition(np.concatenate([own, shares.mT @ root], axis=1), rows.count) < _WORST_CURVE
        if is_precise and sse.min() > _SAFE_TO_SUBTRACT * (span.residuals @ span.residuals):
            return span.slopes - added @ root.mT @ shares, added @ own.mT, sse
    return None


def _beyond(span: Span, bases: Floats, shared: Floats, places: Ints, used: Bools) -> tuple[Floats, Floats, Floats]:
    """For each set: the span's slopes for its basis, a root for what they leave of it, and y's coordinates there."""
    rows, shares, eye = span.rows, shared @ span.root.T, np.eye(used.shape[1])
    by_set = *used.shape, len(span.kept)
    with suppress(np.linalg.LinAlgError):
        root = np.linalg.inv(np.linalg.cholesky(eye - shared.reshape(by_set) @ shared.reshape(by_set).mT, upper=True))
        if max(_condition(root, 1), _condition(shares.reshape(by_set).mT @ root, rows.count)) < WELL_CONDITIONED:
            cross = (bases @ np.bincount(places, span.residuals)).reshape(used.shape)
            return shares.reshape(by_set), root, (cross[:, None] @ root)[:, 0]
    # A curve nearly lies in the span, as when it and a rare level both single out one row. Project the rows, twice.
    left = bases.take(places, axis=1) - rows.combined(shares, span.kept)
    more = rows.products(left, span.kept) @ span.root @ span.root.T
    left = (left - rows.combined(more, span.kept)).reshape(*used.shape, rows.count)
    basis, triangles = np.linalg.qr(left.mT)
    root = np.linalg.inv(np.where(used[:, None], triangles, eye))
    return (shares + more).reshape(by_set), root, span.residuals @ basis * used


def shrunken_slopes(triangle: Floats, coordinates: Floats, penalties: Floats) -> Floats:
    """Ridge at each penalty, from rows T of full rank that have the columns' inner products: Tᵀ(TTᵀ + λ)⁻¹y.

    TTᵀ is only made tridiagonal, which takes a tenth of the time of an SVD.
    """
    from scipy.linalg import lapack

    room = 32 * len(triangle)
    mirrors, diagonal, beside, scales, _ = lapack.dsytrd((triangle @ triangle.T).T, lower=True, lwork=room)
    mirrors = np.asfortranarray(mirrors[1:, :-1])

    def turned(vectors: Floats, way: str) -> Floats:
        return np.vstack([vectors[:1], lapack.dormqr("L", way, mirrors, scales, vectors[1:], len(penalties))[0]])

    # One long system, whose blocks do not touch.
    count, target = len(penalties), turned(coordinates[:, None], "T")[:, 0]
    blocks = (diagonal + penalties[:, None]).ravel(), np.tile(np.append(beside, 0), count)[:-1]
    solved = lapack.dptsv(*blocks, np.tile(target, count))[2].reshape(count, -1)
    return turned(solved.T, "N").T @ triangle


def _condition(root: Floats, rows: int) -> float:
    """Of columns of size 1 on so many rows, from the root that makes them orthonormal."""
    return float(np.sqrt(rows) * np.abs(root).sum(axis=-2).max(initial=0))
