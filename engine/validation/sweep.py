"""The errors of every candidate, and the choice among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Sweep:
    """Arrays are indexed by complexity, with NaN where a candidate is unavailable.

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
        self.count = 0
        self.total = np.zeros(candidates)
        self._norm = np.zeros(candidates)

    def add(self, errors: Floats) -> None:
        """Add errors shaped (candidates, any)."""
        with np.errstate(over="ignore", invalid="ignore"):
            norm = np.sqrt(np.vecdot(errors, errors))
            if np.isinf(norm).any():
                norm = np.hypot.reduce(errors, axis=1)
            self.count += errors.shape[1]
            self.total += errors.sum(axis=1)
            self._norm = np.hypot(self._norm, norm)

    @property
    def mean(self) -> Floats:
        return self.total / self.count

    @property
    def standard_error(self) -> Floats:
        """The sample SD over √count."""
        if self.count < 2:
            return np.full(len(self.total), np.nan)
        with np.errstate(invalid="ignore"):
            ratio = self._norm / np.where(self.total == 0, 1, self.mean)
            excess = ratio**2 / self.count - 1  # equal errors leave only rounding, which the root would magnify
            return np.asarray(self.mean * np.sqrt(np.where(excess < 1e-13, 0, excess) / (self.count - 1)))


Scores = tuple[Floats, Floats, Floats]  # validation MSE, its standard error, and SSE


def row_scores(tally: Tally) -> Scores:
    """For leave-one-out and hold-out, whose standard error is that of the single rows' squared errors."""
    return tally.mean, tally.standard_error, tally.total


def fold_scores(fold_sse: Floats, sizes: Ints) -> Scores:
    """The plain mean of the fold MSEs, from `fold_sse` shaped (folds, candidates)."""
    with np.errstate(over="ignore", invalid="ignore"):
        mse = fold_sse / sizes[:, None]
        mean = mse.mean(axis=0)
        spread = np.hypot.reduce(mse - mean, axis=0) / np.sqrt(len(mse) * (len(mse) - 1))
        return mean, np.where(spread < 1e-12 * mean, 0, spread), fold_sse.sum(axis=0)
