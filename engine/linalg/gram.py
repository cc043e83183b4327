"""The normal equations XᵀWX·β = XᵀWy, for many columns that are well conditioned but for exact dependence.

They square the condition number, and cannot tell exact dependence from near. So a function here gives None
unless it can show that a QR factorisation of the rows would agree with it.
"""

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from .nested import DEPENDENT, WELL_CONDITIONED

_JITTER = 1e-14  # above rounding, so that Cholesky's method gets past a dependent column
_SUSPECT = 1e-9
_NEGLIGIBLE = 1e-9  # a share of a column this small is rounding
_NEARLY_EXACT = 1e-12  # the share of y's sum of squares below which rounding could show in a fit's errors


def gram_of(matrix: Floats, weights: Floats | None) -> Floats:
    """XᵀWX."""
    scaled = matrix if weights is None else matrix * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


class Centred:
    """Some rows of a matrix and of y, less their weighted means. The first column is ones, the rest of size 1.

    With G the Gram matrix of these rows and m their means, the centred one is G - Σw·mmᵀ.
    """

    def __init__(self, matrix: Floats, gram: Floats, y: Floats, weights: Floats, chosen: Bools) -> None:
        """`gram` is that of the chosen rows, and is overwritten."""
        self.matrix, self.chosen, self.count = matrix, chosen, int(np.count_nonzero(chosen))
        self.weights: Floats = weights[chosen]
        self.gram, self.total_weight = gram, float(self.weights.sum())
        self.means: Floats = gram[0] / self.total_weight
        self.gram -= self.means[:, None] * gram[0]
        self.offset = float(self.weights @ y[chosen]) / self.total_weight
        self.y: Floats = y[chosen] - self.offset

    def combined(self, coefficients: Floats, columns: Ints) -> Floats:
        """(any, columns) -> (any, rows)."""
        padded = np.zeros((len(coefficients), len(self.means)))
        padded[:, columns] = coefficients
        padded[:, 0] = -padded @ self.means
        return (padded @ self.matrix.T).compress(self.chosen, axis=1)

    def products(self, vectors: Floats, columns: Ints) -> Floats:
        """Weighted inner products: (any, rows) -> (any, columns)."""
        padded = np.zeros((len(vectors), len(self.chosen)))
        padded[:, self.chosen] = (vectors - vectors @ self.weights[:, None] / self.total_weight) * self.weights
        return (padded @ self.matrix).take(columns, axis=1)

    def vanish(self, coefficients: Floats, columns: Ints, floors: Floats) -> bool:
        """Whether each of these combinations has a sum of squares within its floor. They involve few columns."""
        involved = (np.abs(coefficients) > _NEGLIGIBLE).any(axis=0)
        coefficients, columns = coefficients[:, involved], columns[involved]
        left = (coefficients @ self.matrix.take(columns, axis=1).T).compress(self.chosen, axis=1)
        left -= coefficients @ self.means[columns, None]
        return bool((left**2 @ self.weights <= floors).all())


class Span(Struct, frozen=True, eq=False):
    """The span of some centred columns, with y projected on it."""

    rows: Centred
    offered: Ints
    kept: Ints  # those that add something to the ones before them
    r_factor: Floats  # R of the kept columns
    root: Floats  # its inverse: the kept columns times it are orthonormal
    condition: float
    coordinates: Floats  # of y in that basis
    residuals: Floats
    sse: float

    @property
    def coefficients(self) -> Floats:
        return self.root @ self.coordinates

    def of_columns(self, columns: Ints) -> Floats:
        """(kept, columns): the coordinates of columns that lie in it."""
        found, is_kept = np.empty((len(columns), len(self.kept))), np.isin(columns, self.kept)
        found[is_kept] = self.r_factor.T[self.kept.searchsorted(columns[is_kept])]
        found[~is_kept] = self.rows.gram[columns[~is_kept]].take(self.kept, axis=1) @ self.root
        return found.T


def span_of(rows: Centred, offered: Ints) -> Span | None:
    """Cholesky's RᵀR = XᵀWX. A tiny pivot marks a column as dependent, and R is then found again without it."""
    from scipy.linalg import lapack

    jittered = rows.gram.take(offered, 0).take(offered, 1).T
    jittered[np.diag_indices(len(offered))] += _JITTER * rows.total_weight
    r_factor, failed = lapack.dpotrf(jittered, overwrite_a=True, clean=False)
    adds = r_factor.diagonal() ** 2 > _SUSPECT * rows.total_weight
    if failed or np.count_nonzero(adds) < 2:
        return None
    kept, suspects = offered[adds], offered[~adds]
    r_factor, failed = lapack.dpotrf(rows.gram.take(kept, 0).take(kept, 1).T, overwrite_a=True)
    root = lapack.dtrtri(r_factor)[0]
    if failed or (condition := condition_of(root, rows.total_weight)) > WELL_CONDITIONED:
        return None
    # The rows themselves must show that a suspect column is a combination of earlier ones.
    combinations = (rows.gram[suspects].take(kept, axis=1) @ root * (kept < suspects[:, None])) @ root.T
    floors = DEPENDENT**2 / 4 * rows.gram.diagonal()[suspects]
    if not rows.vanish(np.hstack([combinations, -np.eye(len(suspects))]), np.append(kept, suspects), floors):
        return None
    coordinates = rows.products(rows.y[None], kept) @ root
    residuals = rows.y - rows.combined(coordinates @ root.T, kept)[0]
    sse = float(rows.weights @ residuals**2)
    is_inexact = sse > _NEARLY_EXACT * (rows.weights @ rows.y**2)
    return Span(rows, offered, kept, r_factor, root, condition, coordinates[0], residuals, sse) if is_inexact else None


def ridge_coefficients(r_factor: Floats, coordinates: Floats, penalties: Floats) -> Floats:
    """Ridge at each penalty, from rows T of full rank that have the columns' inner products: Tᵀ(TTᵀ + λ)⁻¹y.

    TTᵀ is only made tridiagonal, by Householder reflections, which takes a tenth of the time of an SVD.
    """
    from scipy.linalg import lapack

    workspace = 32 * len(r_factor)
    reflectors, diagonal, subdiagonal, scales, _ = lapack.dsytrd((r_factor @ r_factor.T).T, lower=True, lwork=workspace)
    reflectors = np.asfortranarray(reflectors[1:, :-1])

    def reflected(vectors: Floats, transpose: str) -> Floats:
        return np.vstack(
            [vectors[:1], lapack.dormqr("L", transpose, reflectors, scales, vectors[1:], len(penalties))[0]]
        )

    # One long system, whose blocks do not touch.
    count, target = len(penalties), reflected(coordinates[:, None], "T")[:, 0]
    blocks = (diagonal + penalties[:, None]).ravel(), np.tile(np.append(subdiagonal, 0), count)[:-1]
    solved = lapack.dptsv(*blocks, np.tile(target, count))[2].reshape(count, -1)
    return reflected(solved.T, "N").T @ r_factor


def condition_of(root: Floats, total_weight: float) -> float:
    """Of columns of size 1 on rows of this weight, from the root that makes them orthonormal."""
    return float(np.sqrt(total_weight) * np.abs(root).sum(axis=-2).max(initial=0))
