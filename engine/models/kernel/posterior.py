"""Solving (K + N)α = y for the duals α, with N the rows' noise variances.

Up to a few thousand points that is one Cholesky factor. Beyond, K is replaced by the partially independent conditional
approximation (PIC): the points are halved into cells, K is exact within a cell, and between cells it is ΦΦᵀ, where Φ
holds the Nyström features of some landmarks. With D a cell's K + N - ΦΦᵀ, Woodbury's identity gives

    β = (I + Σ ΦᵀD⁻¹Φ)⁻¹ Σ ΦᵀD⁻¹y,  and in each cell α = D⁻¹(y - Φβ)

so time and memory grow in line with the rows.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from .covariance import Covariance, is_wide

_MOST_EXACT, _MOST_IN_A_CELL = 4_000, 750
_LANDMARKS, _WIDE_LANDMARKS = 500, 150
_JITTER = 1e-7  # of k(x, x); it keeps the factor of landmarks that nearly coincide sound


@dataclass(frozen=True, eq=False)
class Cells:
    """A balanced tree of cuts. Cut i parts its points between 2i + 1 and 2i + 2, and the last numbers are cells."""

    normals: Floats  # (cuts, columns)
    offsets: Floats

    def members(self, points: Floats) -> list[Ints]:
        """The points in each cell."""
        found: list[Ints] = [np.arange(len(points))]
        for cut, (normal, offset) in enumerate(zip(self.normals, self.offsets, strict=True)):
            beyond = points[found[cut]] @ normal > offset
            found += [found[cut][~beyond], found[cut][beyond]]
        return found[len(self.offsets) :]


def learn_cells(points: Floats, metric: Floats) -> Cells:
    """Each cut is at the median, across about the direction of most spread. The points are distinct."""
    is_exact = len(points) <= _MOST_EXACT and not is_wide(points)
    depth = 0 if is_exact else int(np.ceil(np.log2(len(points) / _MOST_IN_A_CELL)))
    normals = np.random.RandomState(0).normal(size=(2**depth - 1, points.shape[1]))
    offsets, parts = np.zeros(len(normals)), [points]
    for cut, normal in enumerate(normals):
        own = parts.pop(0)
        centred, start = (own - own.mean(axis=0)) * metric, normal.copy()
        for _ in range(3):  # the power method
            normal[:] = centred @ normal @ centred
            normal /= np.linalg.norm(normal)
        normal[:] = (normal + 0.01 * start) * metric  # a little askew, so that no two points tie
        along = own @ normal
        offsets[cut] = np.sort(along)[len(own) // 2 - 1 :][:2].mean()
        parts += [own[along <= offsets[cut]], own[along > offsets[cut]]]
    return Cells(normals, offsets)


@dataclass(frozen=True, eq=False)
class Expansion:
    """The fit in one cell: a sum of kernels, each centred on one of the points."""

    centres: Ints
    duals: Floats


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Nyström's features, φ(x) = L⁻¹k(Z, x) with LLᵀ = k(Z, Z), whose inner products approximate the kernel."""

    covariance: Covariance
    rows: Ints
    points: Floats
    root: Floats  # L⁻¹

    def features(self, points: Floats) -> Floats:
        return self.covariance.between(points, self.points) @ self.root.T


def learn_landmarks(covariance: Covariance, points: Floats, count: int | None = None) -> Landmarks:
    count = count or (_WIDE_LANDMARKS if is_wide(points) else _LANDMARKS)
    rows = np.random.RandomState(0).permutation(len(points))[:count]
    matrix = covariance.between(points[rows], points[rows], lower_only=True)
    return Landmarks(covariance, rows, points[rows], inverse_factor(matrix, _JITTER * matrix.diagonal()))


def solve(
    covariance: Covariance, points: Floats, y: Floats, noises: Floats, cells: Cells
) -> tuple[list[Expansion], Floats]:
    """Each cell's fit, and each point's dual."""
    from scipy.linalg import cho_solve, solve_triangular

    if not len(cells.offsets):
        factor = _factor(covariance.between(points, points, lower_only=True), noises)
        duals = cho_solve((factor, False), y, check_finite=False)
        return [Expansion(np.arange(len(y)), duals)], duals
    landmarks, members, duals = learn_landmarks(covariance, points), cells.members(points), np.empty(len(y))
    kept = []
    for rows in members:
        factor, features = _cell(landmarks, points[rows], noises[rows])
        white = solve_triangular(factor, np.column_stack([features, y[rows]]), trans="T", check_finite=False)
        kept.append((white.T @ white, solve_triangular(factor, white, check_finite=False)))  # both of [Φ, y]
    sums = sum((gram for gram, _ in kept), np.zeros_like(kept[0][0]))
    shared = cho_solve((_factor(sums[:-1, :-1], np.ones(len(sums) - 1)), False), sums[:-1, -1])
    expansions, less_shared = [], np.append(-shared, 1)  # [Φ, y] times this is y - Φβ
    for rows, (gram, solved) in zip(members, kept, strict=True):
        duals[rows] = solved @ less_shared
        of_landmarks = (shared - gram[:-1] @ less_shared) @ landmarks.root
        expansions.append(Expansion(np.append(rows, landmarks.rows), np.append(duals[rows], of_landmarks)))
    return expansions, duals


def precisions(covariance: Covariance, points: Floats, noises: Floats, cells: Cells) -> Floats:
    """The diagonal of (K + N)⁻¹. A point's miss when it is left out is its dual over this, exactly."""
    if not len(cells.offsets):
        root = inverse_factor(covariance.between(points, points, lower_only=True), noises)
        return np.asarray(np.vecdot(root.T, root.T))
    landmarks, members, found = learn_landmarks(covariance, points), cells.members(points), np.empty(len(points))
    gram, solved = np.zeros_like(landmarks.root), []
    for rows in members:
        factor, features = _cell(landmarks, points[rows], noises[rows])
        root = _inverted(factor)
        white = root @ features
        gram += white.T @ white
        found[rows] = np.vecdot(root.T, root.T)
        solved.append(root.T @ white)
    root = inverse_factor(gram, np.ones(len(gram)))
    for rows, own in zip(members, solved, strict=True):
        found[rows] -= ((own @ root.T) ** 2).sum(axis=1)
    return found


def _cell(landmarks: Landmarks, points: Floats, noises: Floats) -> tuple[Floats, Floats]:
    """D's factor, and Φ."""
    features = landmarks.features(points)
    rest = landmarks.covariance.between(points, points, lower_only=True) - features @ features.T
    return _factor(rest, noises), features


def inverse_factor(matrix: Floats, diagonal: Floats) -> Floats:
    """L⁻¹, where LLᵀ is the matrix plus this diagonal. It reads the lower triangle, and overwrites it."""
    return _inverted(_factor(matrix, diagonal))


def _inverted(factor: Floats) -> Floats:
    from scipy.linalg import lapack

    return np.asarray(lapack.dtrtri(factor, overwrite_c=True)[0].T)


def _factor(matrix: Floats, diagonal: Floats) -> Floats:
    """Lᵀ, since the transpose is the order that LAPACK works on in place."""
    from scipy.linalg import cholesky

    matrix[np.diag_indices(len(matrix))] += diagonal
    return np.asarray(cholesky(matrix.T, overwrite_a=True, check_finite=False))
