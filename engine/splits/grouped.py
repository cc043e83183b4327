"""Splits that never part a group."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from ..seeds import Stream, generator
from .folds import Folds, fold_count, share_of


def random_test_groups(groups: NDArray[Any], dealt: Bools, fraction: float, seed: int) -> Bools:
    """The rows of a random share of the groups."""
    distinct, first_rows = np.unique(groups[dealt], return_index=True)
    order = generator(seed, Stream.TEST).permutation(np.argsort(first_rows))
    return np.isin(groups, distinct[order[: share_of(fraction, len(distinct))]])


def grouped_folds(groups: NDArray[Any], asked: int | None, seed: int) -> Folds:
    """Shuffled groups, dealt largest first and back and forth, which keeps the folds near in size."""
    _, first_rows, group_of_row, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    count = fold_count(asked, len(sizes), "group")
    if count == len(groups):
        return Folds.leave_one_out(count)
    order = generator(seed, Stream.FOLDS).permutation(np.argsort(first_rows))
    order = order[np.argsort(-sizes[order], kind="stable")]
    turn, seat = np.divmod(np.arange(len(order)), count)
    fold_of_group = np.empty(len(order), np.int16)
    fold_of_group[order] = np.where(turn % 2, count - 1 - seat, seat)
    return Folds(fold_of_group[group_of_row], count)


def row_keys(columns: Iterable[Floats]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row: equal rows get equal keys."""
    keys = np.zeros(1, np.uint64)
    for values in columns:
        keys = (keys ^ (values + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)  # + 0.0 turns -0.0 into 0.0
        keys ^= keys >> np.uint64(29)
        keys *= np.uint64(0xBF58476D1CE4E5B9)
        keys ^= keys >> np.uint64(32)
    return keys
