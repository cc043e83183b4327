"""Ridge regression at every penalty from one SVD. It minimises SSE + λ‖w‖², and never shrinks the intercept."""

from functools import cached_property, partial

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import batches
from .singular import thin_svd
from .solution import Estimate
from .triangle import triangle_of

_CELLS_AT_ONCE = 300_000


class RidgeSolution(Struct, frozen=True, eq=False, dict=True):
    intercept: bool  # the first column is then all ones
    penalties: Floats
    means: Floats  # of the columns; zeros without an intercept
    directions: Floats  # (rank, columns)
    singular: Floats
    coordinates: Floats  # y - offset along the left singular vectors
    offset: float
    sse: Floats
    rows: int
    mean_weight: float  # the penalty is for weights that average 1, so that their unit does not matter

    @cached_property
    def _gains(self) -> Floats:
        """(candidates, rank): s / (s² + λ)."""
        return self.singular / (self.singular**2 + self.penalties[:, None])

    def estimate(self, candidate: int) -> Estimate:
        gains = self._gains[candidate]
        coefficients = (gains * self.coordinates) @ self.directions
        if self.intercept:
            coefficients[0] = self.offset - self.means @ coefficients
        parameters, penalty = float(gains @ self.singular) + self.intercept, float(self.penalties[candidate])
        return Estimate(coefficients, partial(self._root, gains), float(self.sse[candidate]), parameters, {}, penalty)

    def predict(self, matrix: Floats) -> Floats:
        return self.offset + (self._gains * self.coordinates) @ self._scores(matrix)

    def in_sample(self, matrix: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Residuals and leverages of unweighted fitting rows, each (candidates, rows)."""
        scores = self._scores(matrix)
        leverages = (self._gains / self.singular) @ scores**2 + self.intercept / self.rows
        return y - self.offset - (self._gains * self.coordinates) @ scores, leverages

    def _scores(self, matrix: Floats) -> Floats:
        return self.directions @ (matrix - self.means).T

    def _root(self, gains: Floats) -> Floats:
        root = self.directions.T * gains
        if self.intercept:
            root[0] = -self.means @ root
            root = np.column_stack([np.eye(len(root), 1) / np.sqrt(self.rows), root])
        return np.asarray(root / np.sqrt(self.mean_weight))


def solve_ridge(matrix: Floats, y: Floats, weights: Floats | None, intercept: bool, penalties: Floats) -> RidgeSolution:
    means, offset = np.average(matrix, 0, weights) * intercept, float(np.average(y, 0, weights)) * intercept
    centred, target, mean_weight = np.empty_like(matrix), y - offset, 1.0
    for columns in batches(len(means), len(y)):
        np.subtract(matrix[:, columns], means[columns], out=centred[:, columns])
    if weights is not None:
        mean_weight = float(weights.mean())
        centred *= np.sqrt(weights / mean_weight)[:, None]
        target *= np.sqrt(weights / mean_weight)
    if centred.size > _CELLS_AT_ONCE and len(y) > len(means):  # R has the same singular values and directions
        triangle = triangle_of(centred, target)
        centred, target = triangle[:, :-1], triangle[:, -1]
    return _solved(centred, target, means, offset, len(y), intercept, penalties, mean_weight)


def ridge_from_triangle(
    triangle: Floats, offset: float, rows: int, intercept: bool, penalties: Floats
) -> RidgeSolution:
    """From the R of the columns and y - offset. Below the row of an intercept, they are centred already."""
    means = triangle[0] / triangle[0, 0] if intercept else np.zeros(triangle.shape[1])
    rest = triangle[int(intercept) :]
    return _solved(rest[:, :-1], rest[:, -1], means[:-1], offset + float(means[-1]), rows, intercept, penalties, 1.0)


def _solved(
    centred: Floats,
    target: Floats,
    means: Floats,
    offset: float,
    rows: int,
    intercept: bool,
    penalties: Floats,
    mean_weight: float,
) -> RidgeSolution:
    left, singular, directions = _decomposed(centred)
    directions[:, : int(intercept)] = 0
    directions[:, ~centred.any(axis=0)] = 0  # or its rounding would multiply whatever value a later row has there
    coordinates = target @ left
    unfitted = penalties[:, None] / (singular**2 + penalties[:, None]) * coordinates
    sse = mean_weight * (np.sum((target - left @ coordinates) ** 2) + np.sum(unfitted**2, axis=1))
    found = means, directions, singular, coordinates, offset, sse
    return RidgeSolution(intercept, penalties, *found, rows, mean_weight)


def _decomposed(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The SVD, without the directions that are only rounding. A large, wide matrix is taken in blocks of columns."""
    in_blocks = matrix.size > _CELLS_AT_ONCE and matrix.shape[1] > 2 * len(matrix)
    left, singular, directions = thin_svd(triangle_of(matrix.T).T if in_blocks else matrix)
    rank = np.count_nonzero(singular > 1e-14 * singular.max(initial=0))
    left, singular, directions = left[:, :rank], singular[:rank], directions[:rank]
    if in_blocks:
        directions = np.empty((rank, matrix.shape[1]), order="F")
        for columns in batches(matrix.shape[1], len(matrix)):
            directions[:, columns] = (left / singular).T @ matrix[:, columns]
    return left, singular, directions
