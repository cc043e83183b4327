"""What solving a design matrix gives: estimates for several candidates at once."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from msgspec import Struct, field

from ..base.arrays import Floats


class Estimate(Struct, frozen=True, eq=False, dict=True):
    coefficients: Floats  # of the matrix's leading columns
    find_root: Callable[[], Floats]  # put off, because for a wide model it is large and seldom needed
    sse: float
    parameters: float  # under a penalty, the effective number
    # Columns whose coefficient is 0: a penalty removed them, or they are combinations of the earlier ones listed.
    left_out: dict[int, list[int]] = field(default_factory=dict)
    penalty: float | None = None
    # Where a category was absorbed, each level's weight. The basis then ends with the levels' scaled indicators.
    level_totals: Floats | None = None

    @cached_property
    def root(self) -> Floats:
        """(columns, rank): the coefficients' covariance is σ² · root · rootᵀ."""
        return self.find_root()


class Solution(Protocol):
    @property
    def sse(self) -> Floats:
        """(candidates,), with NaN where the rows cannot determine the candidate."""

    def estimate(self, candidate: int) -> Estimate: ...

    def predict(self, matrix: Floats) -> Floats:
        """(rows, columns) -> (candidates, rows). It may overwrite the matrix."""
