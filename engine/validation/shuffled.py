"""Seeded random splits that hold still while single rows are added and removed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Bools, Ints
from ..base.problems import InputError
from ..base.progress import pulse
from ..base.seeds import Stream, generator
from .folds import NEVER_HELD_OUT, Folds, fold_count, share_of

# A long table is shuffled a stretch at a time, in the processor's cache. Saved projects depend on this number.
_DEALT_AT_ONCE = 250_000


def random_test_rows(dealt: int, total: int, fraction: float, seed: int) -> Bools:
    """Drawn before any column is read, so a row stays a test row whichever columns are chosen."""
    is_test = np.zeros(total, bool)
    if fraction:
        is_test[generator(seed, Stream.TEST).permutation(dealt)[: share_of(fraction, dealt)]] = True
    return is_test


def shuffled_folds(rows: int, count: int, seed: int) -> Folds:
    return Folds.leave_one_out(rows) if count == rows else Folds(_deal(rows, count, seed), count)


def steady_folds(dealt: Bools, training: Bools, count: int, seed: int) -> Folds:
    """Shuffle the `dealt` rows, then move as few as keep the folds of the `training` rows even."""
    rows = int(np.count_nonzero(training))
    if count == rows or np.array_equal(dealt, training):
        return shuffled_folds(rows, count, seed)
    labels = np.full(len(dealt), NEVER_HELD_OUT, np.int16)
    labels[dealt] = _deal(int(np.count_nonzero(dealt)), count, seed)
    labels = labels[training]
    sizes = np.bincount(labels + 1, minlength=count + 1)[1:]
    wanted = np.full(count, rows // count)
    wanted[np.argsort(-sizes, kind="stable")[: rows % count]] += 1
    for fold in np.flatnonzero(sizes > wanted):
        labels[np.flatnonzero(labels == fold)[wanted[fold] :]] = NEVER_HELD_OUT
    room = np.maximum(wanted - sizes, 0)
    # Round by round, so that rows added in one stroke are spread over the folds.
    labels[labels == NEVER_HELD_OUT] = np.nonzero(np.arange(room.max())[:, None] < room)[1]
    return Folds(labels, count)


def stratified_folds(is_yes: Bools, count: int, seed: int) -> Folds:
    """Each class is dealt round the folds in a shuffled order, so every fold has the same share of yes."""
    if count == len(is_yes):
        return Folds.leave_one_out(count)
    order, labels = generator(seed, Stream.FOLDS).permutation(len(is_yes)), np.empty(len(is_yes), np.int16)
    labels[np.concatenate([order[is_yes[order]], order[~is_yes[order]]])] = np.arange(len(order)) % count
    return Folds(labels, count)


def holdout_folds(dealt: Bools, training: Bools, held: int, seed: int) -> Folds:
    order = generator(seed, Stream.FOLDS).permutation(np.flatnonzero(dealt))
    pulse()
    added = np.flatnonzero(training & ~dealt)
    if len(added):  # each at a random place of its own, or the first points of a drawn curve would be the ones held out
        places = generator(seed, Stream.ADDED_ROWS).random(len(dealt))[added]
        ranked = np.argsort(places)
        order = np.insert(order, (places[ranked] * (len(order) + 1)).astype(int), added[ranked])
    order = order[training[order]]
    if held >= len(order):
        raise InputError("The validation and test shares leave no rows to fit. Lower one of them.", "validation")
    labels = np.full(len(dealt), NEVER_HELD_OUT, np.int16)
    labels[order[:held]] = 0
    return Folds(labels[training], 1)


def given_folds(values: NDArray[Any]) -> Folds:
    """One fold for each distinct value."""
    distinct, labels = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        raise InputError("Every row has the same fold label. Give at least two different ones.", "validation")
    if len(distinct) == len(values):
        return Folds.leave_one_out(len(values))
    return Folds(labels.astype(np.int16), fold_count(len(distinct), len(values)))


def _deal(rows: int, count: int, seed: int) -> Ints:
    labels = np.empty(rows, np.int16)
    random, stretch = generator(seed, Stream.FOLDS), _DEALT_AT_ONCE // count * count
    for start in range(0, rows, stretch):
        pulse()
        some = labels[start : start + stretch]
        # Machine-sized integers shuffle twice as fast as short ones.
        dealt = np.tile(np.arange(count), len(some) // count + 1)[: len(some)]
        random.shuffle(dealt)
        some[:] = dealt
    return labels
