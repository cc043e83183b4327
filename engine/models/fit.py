"""One fitted model, and a set of them that share a design."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from ..base.arrays import Floats
from ..base.progress import batches
from .design import Design


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    weights: Floats  # (columns,), on the design's leading columns
    find_root: Callable[[], Floats]  # put off, because for a wide model it is large and seldom needed
    sse: float
    rows: int
    parameters: float  # for ridge, the effective number
    # Columns that are combinations of earlier ones, with those columns. Their weight is 0.
    left_out: dict[int, list[int]] = field(default_factory=dict)
    penalty: float | None = None

    @cached_property
    def root(self) -> Floats:
        """(columns, rank): the weights' covariance is σ² · root · rootᵀ."""
        return self.find_root()

    def predict(self, x: Floats) -> Floats:
        """(rows, inputs) -> (rows,)."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.concatenate([matrix @ self.weights for matrix in self._matrices(x)])

    def leverage(self, x: Floats) -> Floats:
        """The variance of each prediction, in units of σ²."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.concatenate([((matrix @ self.root) ** 2).sum(axis=1) for matrix in self._matrices(x)])

    def _matrices(self, x: Floats) -> Iterator[Floats]:
        return (self.design.matrix(x[rows], len(self.weights)) for rows in batches(len(x), len(self.weights)))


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
