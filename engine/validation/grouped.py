"""Splits that never part a group."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Bools, Floats, Ints
from ..base.progress import pulse
from ..base.seeds import Stream, generator
from .folds import Folds, fold_count, share_of


def random_test_groups(groups: NDArray[Any], dealt: Bools, dealt_rows: int, fraction: float, seed: int) -> Bools:
    """The rows of a random share of the groups.

    A group's place in the draw is that of its first row, so a change to one group leaves the others where they were.
    """
    first_rows = _first_rows(groups)
    present, chosen = np.zeros((2, len(groups)), bool)
    present[first_rows[dealt]] = True
    pulse()
    order = generator(seed, Stream.TEST).permutation(dealt_rows)
    order = order[present[order]]
    chosen[order[: share_of(fraction, len(order))]] = True
    return np.asarray(chosen[first_rows])


def grouped_folds(groups: NDArray[Any], asked: int | None, seed: int) -> Folds:
    """Shuffled groups, dealt largest first and back and forth, which keeps the folds near in size."""
    group_of_row = _first_rows(groups)
    sizes = np.bincount(group_of_row)
    count = fold_count(asked, int(np.count_nonzero(sizes)), "group")
    if count == len(groups):
        return Folds.leave_one_out(count)
    order = generator(seed, Stream.FOLDS).permutation(np.flatnonzero(sizes))
    pulse()
    order = order[np.argsort(-sizes[order], kind="stable")]
    turn, seat = np.divmod(np.arange(len(order)), count)
    fold_of_group = np.empty(len(sizes), np.int16)
    fold_of_group[order] = np.where(turn % 2, count - 1 - seat, seat)
    return Folds(fold_of_group[group_of_row], count)


def _first_rows(groups: NDArray[Any]) -> Ints:
    """For each row, the first row of its group."""
    pulse()
    order = np.argsort(groups)
    pulse()
    ordered = groups[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    first_rows = np.empty_like(order)
    first_rows[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)))
    pulse()
    return first_rows


def row_keys(columns: Iterable[Floats]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row: equal rows get equal keys."""
    keys = np.zeros(1, np.uint64)
    for values in columns:
        pulse()
        keys = (keys ^ (values + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)  # + 0.0 turns -0.0 into 0.0
        keys ^= keys >> np.uint64(29)
        keys *= np.uint64(0xBF58476D1CE4E5B9)
        keys ^= keys >> np.uint64(32)
    return keys
