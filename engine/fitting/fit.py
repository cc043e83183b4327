"""One fitted model, and a set of them that share a design."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..arrays import Floats
from ..bases.design import Design

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    weights: Floats  # (columns,), on the design's leading columns
    root: Floats  # (columns, rank): the weights' covariance is σ² · root · rootᵀ
    sse: float
    rows: int
    parameters: float  # for ridge, the effective number
    # Columns that are combinations of earlier ones, with those columns. Their weight is 0.
    left_out: dict[int, list[int]] = field(default_factory=dict)
    penalty: float | None = None

    def predict(self, x: Floats) -> Floats:
        """(rows, inputs) -> (rows,)."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.concatenate([matrix @ self.weights for matrix in self._matrices(x)])

    def leverage(self, x: Floats) -> Floats:
        """The variance of each prediction, in units of σ²."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.concatenate([((matrix @ self.root) ** 2).sum(axis=1) for matrix in self._matrices(x)])

    def _matrices(self, x: Floats) -> Iterator[Floats]:
        return (self.design.matrix(chunk, len(self.weights)) for chunk in row_chunks(x, self.design))


class Solution(Protocol):
    """Every candidate of one stage, fitted to the same rows."""

    @property
    def design(self) -> Design: ...

    @property
    def sse(self) -> Floats:
        """(candidates,), with NaN where these rows cannot determine the candidate."""

    def fit(self, candidate: int) -> Fit: ...

    def predict_all(self, x: Floats) -> Floats:
        """(rows, inputs) -> (candidates, rows), with NaN where a prediction is not determined."""

    def in_sample(self, matrix: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Residuals and leverages of fitting rows, each (candidates, rows)."""


def row_chunks(x: Floats, design: Design) -> list[Floats]:
    """Few enough rows at a time that their design matrix stays small."""
    step = max(64, _CELLS_AT_ONCE // (len(design.products) + 1))
    return [x[start : start + step] for start in range(0, max(len(x), 1), step)]
