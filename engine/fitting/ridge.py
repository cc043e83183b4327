"""Ridge regression at every penalty from one SVD. It minimises SSE + λ‖w‖², and never shrinks the intercept."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bases.design import Design
from .fit import Fit, row_chunks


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

    @property
    def _gains(self) -> Floats:
        """(candidates, rank): s / (s² + λ)."""
        return self.singular / (self.singular**2 + self.penalties[:, None])

    def fit(self, candidate: int) -> Fit:
        gains = self._gains[candidate]
        root = self.directions.T * gains
        weights = root @ self.coordinates
        if self.design.has_intercept:
            weights[0] = self.offset - self.means @ weights
            root[0] = -self.means @ root
            root = np.column_stack([np.eye(len(root), 1) / np.sqrt(self.rows), root])
        parameters = float(gains @ self.singular) + self.design.has_intercept
        penalty = float(self.penalties[candidate])
        return Fit(self.design, weights, root, float(self.sse[candidate]), self.rows, parameters, penalty=penalty)

    def predict_all(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = np.hstack([self._scores(self.design.matrix(chunk)) for chunk in row_chunks(x, self.design)])
            return self.offset + (self._gains * self.coordinates) @ scores

    def in_sample(self, matrix: Floats, y: Floats) -> tuple[Floats, Floats]:
        scores = self._scores(matrix)
        leverages = (self._gains / self.singular) @ scores**2 + self.design.has_intercept / self.rows
        return y - self.offset - (self._gains * self.coordinates) @ scores, leverages

    def _scores(self, matrix: Floats) -> Floats:
        return self.directions @ (matrix - self.means).T


def solve_ridge(design: Design, matrix: Floats, y: Floats, penalties: tuple[float, ...]) -> RidgeSolution:
    means = matrix.mean(axis=0) * design.has_intercept
    offset = float(y.mean()) * design.has_intercept
    left, singular, directions = np.linalg.svd(matrix - means, full_matrices=False)
    real = singular > 1e-14 * singular.max(initial=0)
    left, singular, directions = left[:, real], singular[real], directions[real]
    directions[:, : int(design.has_intercept)] = 0
    coordinates = (y - offset) @ left
    grid = np.array(penalties)
    unfitted = grid[:, None] / (singular**2 + grid[:, None]) * coordinates
    sse = np.sum((y - offset - left @ coordinates) ** 2) + np.sum(unfitted**2, axis=1)
    return RidgeSolution(design, grid, means, directions, singular, coordinates, offset, sse, len(y))
