"""Ridge regression at every penalty from one SVD. It minimises SSE + λ‖w‖², and never shrinks the intercept."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..base.arrays import Floats
from ..base.progress import batches
from ..linalg.triangle import triangle_of
from .design import Design
from .fit import Fit

_CELLS_AT_ONCE = 300_000


@dataclass(frozen=True, eq=False)
class RidgeSolution:
    design: Design
    penalties: Floats
    means: Floats  # of the columns; zeros without an intercept
    directions: Floats  # (rank, columns)
    singular: Floats
    coordinates: Floats  # y - offset along the left singular vectors
    offset: float
    sse: Floats
    rows: int

    @cached_property
    def _gains(self) -> Floats:
        """(candidates, rank): s / (s² + λ)."""
        return self.singular / (self.singular**2 + self.penalties[:, None])

    def fit(self, candidate: int) -> Fit:
        gains = self._gains[candidate]
        weights = (gains * self.coordinates) @ self.directions
        if self.design.has_intercept:
            weights[0] = self.offset - self.means @ weights
        parameters = float(gains @ self.singular) + self.design.has_intercept
        root, sse, penalty = partial(self._root, gains), float(self.sse[candidate]), float(self.penalties[candidate])
        return Fit(self.design, weights, root, sse, self.rows, parameters, penalty=penalty)

    def predict_all(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = [self._scores(self.design.matrix(x[rows])) for rows in batches(len(x), len(self.means))]
            return self.offset + (self._gains * self.coordinates) @ np.hstack(scores)

    def in_sample(self, matrix: Floats, y: Floats) -> tuple[Floats, Floats]:
        scores = self._scores(matrix)
        leverages = (self._gains / self.singular) @ scores**2 + self.design.has_intercept / self.rows
        return y - self.offset - (self._gains * self.coordinates) @ scores, leverages

    def _scores(self, matrix: Floats) -> Floats:
        return self.directions @ (matrix - self.means).T

    def _root(self, gains: Floats) -> Floats:
        root = self.directions.T * gains
        if not self.design.has_intercept:
            return root
        root[0] = -self.means @ root
        return np.column_stack([np.eye(len(root), 1) / np.sqrt(self.rows), root])


def solve_ridge(design: Design, matrix: Floats, y: Floats, penalties: tuple[float, ...]) -> RidgeSolution:
    means = matrix.mean(axis=0) * design.has_intercept
    offset = float(y.mean()) * design.has_intercept
    centred, target = np.empty_like(matrix), y - offset
    for columns in batches(len(means), len(y)):
        np.subtract(matrix[:, columns], means[columns], out=centred[:, columns])
    if centred.size > _CELLS_AT_ONCE and len(y) > len(means):  # R has the same singular values and directions
        triangle = triangle_of(centred, target)
        centred, target = triangle[:, :-1], triangle[:, -1]
    left, singular, directions = _decomposed(centred)
    directions[:, : int(design.has_intercept)] = 0
    coordinates = target @ left
    grid = np.array(penalties)
    unfitted = grid[:, None] / (singular**2 + grid[:, None]) * coordinates
    sse = np.sum((target - left @ coordinates) ** 2) + np.sum(unfitted**2, axis=1)
    return RidgeSolution(design, grid, means, directions, singular, coordinates, offset, sse, len(y))


def _decomposed(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The SVD, without the directions that are only rounding. A large, wide matrix is taken in blocks of columns."""
    in_blocks = matrix.size > _CELLS_AT_ONCE and matrix.shape[1] > 2 * len(matrix)
    left, singular, directions = np.linalg.svd(triangle_of(matrix.T).T if in_blocks else matrix, full_matrices=False)
    rank = np.count_nonzero(singular > 1e-14 * singular.max(initial=0))
    left, singular, directions = left[:, :rank], singular[:rank], directions[:rank]
    if in_blocks:
        directions = np.empty((rank, matrix.shape[1]), order="F")
        for columns in batches(matrix.shape[1], len(matrix)):
            directions[:, columns] = (left / singular).T @ matrix[:, columns]
    return left, singular, directions
