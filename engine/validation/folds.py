"""A division of rows into test rows and folds."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Ints
from ..base.problems import InputError
from ..base.progress import batches
from ..base.wording import counted
from .settings import DEFAULT_FOLDS, MAX_FOLDS

NEVER_HELD_OUT = -1


class Folds(Struct, frozen=True, eq=False, dict=True):
    """`labels[i]` is the fold that holds out training row i. A forward fold fits only the rows of lower labels."""

    labels: Ints
    count: int
    forward: bool = False

    @classmethod
    def leave_one_out(cls, rows: int) -> "Folds":
        return cls(np.arange(rows), rows)

    @property
    def is_leave_one_out(self) -> bool:
        return self.count == len(self.labels)

    @cached_property
    def sizes(self) -> Ints:
        """How many rows each fold holds out."""
        counts = (np.bincount(self.labels[rows] + 1, minlength=self.count + 1) for rows in batches(len(self.labels), 1))
        return np.ones(self.count, int) if self.is_leave_one_out else np.sum(list(counts), axis=0)[1:]

    def fitting(self, fold: int) -> Bools:
        return self.labels < fold if self.forward else self.labels != fold

    def held_out(self, fold: int) -> Bools:
        return np.asarray(self.labels == fold)


class Split(Struct, frozen=True, eq=False):
    """Row indices into the table, ascending. The folds divide `training_rows`."""

    training_rows: Ints
    test_rows: Ints
    folds: Folds
    excluded_rows: Ints  # would be training rows; an excluded test row stays sealed, so it is not among them
    sealed_rows: Ints  # the test rows, and those that would be but for a gap, exclusion or deletion

    @property
    def rows(self) -> Ints:
        """The training rows and the test rows."""
        return np.sort(np.concatenate([self.training_rows, self.test_rows]))


def fold_count(asked: int | None, available: int, unit: str = "row") -> int:
    """The number of folds to use, when at most `available` are possible."""
    count = min(DEFAULT_FOLDS, available) if asked is None else asked
    if count > available or available < 2:
        remedy = f"Use at most {available} folds." if available >= 2 else "Use another method, or add data."
        cause = f"{max(count, 2):,} folds cannot be made from {counted(available, unit)}."
        raise InputError(f"{cause} {remedy}", "validation")
    if count > MAX_FOLDS and (count < available or unit != "row"):
        raise InputError(f"{count:,} folds are too many. Use at most {MAX_FOLDS}, or leave-one-out.", "validation")
    return count


def share_of(fraction: float, total: int) -> int:
    """A share that is asked for is never rounded down to nothing."""
    return max(1, int(fraction * total + 0.5)) if fraction > 0 and total else 0
