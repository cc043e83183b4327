"""The errors of every candidate, and the choice among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Sweep:
    """Arrays are indexed by complexity, with NaN where a candidate is unavailable.

    For a yes or no, or a count, the log loss or the deviance stands for the squared error throughout.
    A candidate that only the folds cannot determine still has its training error.
    """

    train_mse: Floats
    cv_mse: Floats
    cv_se: Floats
    cv_sse: Floats
    unavailable: tuple[str | None, ...]  # the reason, for each candidate that cannot be scored
    rounding: float  # an MSE this small is rounding error

    @cached_property
    def best(self) -> int:
        """The lowest validation error. A tie within rounding goes to the simpler model."""
        return self._simplest_within(float(np.nanmin(self.cv_mse)))

    @cached_property
    def one_se(self) -> int:
        """The simplest model within one standard error of the best."""
        return self._simplest_within(self.cv_mse[self.best] + np.nan_to_num(self.cv_se[self.best]))

    def without_rounding(self, mse: float) -> float:
        return 0.0 if mse <= self.rounding else float(mse)

    def _simplest_within(self, error: float) -> int:
        return int(np.argmax(self.cv_mse <= error * (1 + 1e-11) + self.rounding))


def rounding_floor(y: Floats) -> float:
    low, high = float(y.min()), float(y.max())
    return (1e-13 * (high - low)) ** 2 + (2e-15 * max(-low, high)) ** 2


class Tally:
    """Running mean and standard error of squared errors, for every candidate at once."""

    def __init__(self, candidates: int) -> None:
        self.count, self.total, self._norm = np.zeros((3, candidates))

    def add(self, squares: Floats, first: int = 0) -> None:
        """Add those of the candidates from `first` on, shaped (candidates, any)."""
        these = slice(first, first + len(squares))
        with np.errstate(over="ignore", invalid="ignore"):
            norm = np.sqrt(np.vecdot(squares, squares))
            if np.isinf(norm).any():
                norm = np.hypot.reduce(squares, axis=1)
            self.count[these] += squares.shape[1]
            self.total[these] += squares.sum(axis=1)
            self._norm[these] = np.hypot(self._norm[these], norm)

    @property
    def mean(self) -> Floats:
        return self.total / self.count

    @property
    def standard_error(self) -> Floats:
        """The sample SD over √count."""
        with np.errstate(invalid="ignore"):
            ratio = self._norm / np.where(self.total == 0, 1, self.mean)
            excess = ratio**2 / self.count - 1  # equal errors leave only rounding, which the root would magnify
            return np.asarray(self.mean * np.sqrt(np.where(excess < 1e-13, 0, excess) / (self.count - 1)))
