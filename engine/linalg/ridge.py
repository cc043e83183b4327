"""Ridge regression at every penalty from one SVD. It minimises SSE + λ‖w‖², and never shrinks the intercept.

With the centred X = U·diag(s)·Vᵀ, the coefficients are w = V·diag(s / (s² + λ))·Uᵀy, and a row's leverage is
Σⱼ uⱼ²·sⱼ² / (sⱼ² + λ), plus 1 / n for the intercept.
"""

from functools import cached_property, partial

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import batches
from .qr import r_factor_of
from .singular import thin_svd
from .solution import Estimate

_CELLS_AT_ONCE = 300_000
_MOST_SHIFT = 0.2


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

    def in_sample(self, matrix: Floats, y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        """Residuals and leverages of fitting rows, each (candidates, rows), such that r / (1 - h) is leave-one-out.

        Leaving out a row moves the mean weight, and so λ, by a factor 1 + δ. Each row is given its own λ through the
        series 1 / (s² + λ + λδ) = Σₖ (-λδ)ᵏ / (s² + λ)ᵏ⁺¹. Where that is slow its leverage is 1, to have it refitted.
        """
        scores, relative = self._scores(matrix), 1.0 if weights is None else weights / self.mean_weight
        shifts = np.asarray((1 - relative) / max(self.rows - 1, 1))
        is_slow = np.abs(shifts) > _MOST_SHIFT
        largest = np.abs(shifts).max(where=~is_slow, initial=1e-20)
        squares, decay = scores**2, self.penalties[:, None] / (self.singular**2 + self.penalties[:, None])
        fitted, leverages = (self._gains * self.coordinates) @ scores, (self._gains / self.singular) @ squares
        for power in range(1, int(np.log(1e-14) / np.log(largest)) + 1):
            scores, squares, gains = scores * -shifts, squares * -shifts, self._gains * decay**power
            fitted += (gains * self.coordinates) @ scores
            leverages += (gains / self.singular) @ squares
        leverages = relative * (leverages + self.intercept / self.rows)
        leverages[:, is_slow] = 1
        return y - self.offset - fitted, leverages

    def basis(self, matrix: Floats) -> Floats:
        """(rank, rows): any intercept, then the left singular vectors. They are orthonormal on the fitting rows."""
        return self.mapping.T @ matrix.T

    @property
    def mapping(self) -> Floats:
        """(columns, rank): from the coefficients of `basis` to the matrix's."""
        return self._root(1 / self.singular)

    @property
    def basis_penalties(self) -> Floats:
        """(candidates, rank): the penalty on each coefficient of `basis`, for a mean weight of 1."""
        penalties = self.penalties[:, None] / (self.singular**2 * self.mean_weight)
        return np.pad(penalties, ((0, 0), (int(self.intercept), 0)))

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
        r_factor = r_factor_of(centred, target)
        centred, target = r_factor[:, :-1], r_factor[:, -1]
    return _solved(centred, target, means, offset, len(y), intercept, penalties, mean_weight)


def ridge_from_r_factor(
    r_factor: Floats, offset: float, rows: int, total_weight: float, intercept: bool, penalties: Floats
) -> RidgeSolution:
    """From the R of the columns and y - offset. Below the row of an intercept, they are centred already."""
    means = r_factor[0] / r_factor[0, 0] if intercept else np.zeros(r_factor.shape[1])
    mean_weight = total_weight / rows
    rest = r_factor[int(intercept) :] / np.sqrt(mean_weight)
    return _solved(
        rest[:, :-1], rest[:, -1], means[:-1], offset + float(means[-1]), rows, intercept, penalties, mean_weight
    )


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
    left, singular, directions = thin_svd(r_factor_of(matrix.T).T if in_blocks else matrix)
    rank = np.count_nonzero(singular > 1e-14 * singular.max(initial=0))
    left, singular, directions = left[:, :rank], singular[:rank], directions[:rank]
    if in_blocks:
        directions = np.empty((rank, matrix.shape[1]), order="F")
        for columns in batches(matrix.shape[1], len(matrix)):
            directions[:, columns] = (left / singular).T @ matrix[:, columns]
    return left, singular, directions
