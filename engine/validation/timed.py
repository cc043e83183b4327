"""Splits that only ever predict later rows from earlier ones."""

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.progress import pulse
from .folds import Folds, fold_count, share_of


def latest_rows(times: Floats, dealt: Bools, fraction: float) -> Bools:
    """The test rows: all at or after one moment, so equal times stay together."""
    known = np.sort(times[dealt])
    pulse()
    count = share_of(fraction, len(known))
    return times >= known[-count] if count else np.zeros(len(times), bool)


def forward_folds(times: Floats, asked: int | None, warm_up: float = 0.0) -> Folds:
    """k + 1 consecutive blocks; fold i fits blocks 0..i and scores block i + 1. Block 0 is `warm_up` of the rows."""
    ordered = np.sort(times)
    pulse()
    if warm_up:
        later = np.unique(ordered[ordered > ordered[min(share_of(warm_up, len(ordered)), len(ordered)) - 1]])
        starts = _block_starts(later, fold_count(asked, len(later), "time step"))
        return Folds((np.searchsorted(starts, times, side="right") - 1).astype(np.int16), len(starts), forward=True)
    distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
    count = fold_count(asked, len(distinct) - 1, "time step")
    starts = _block_starts(ordered, count + 1)
    if len(np.unique(starts)) <= count:  # runs of equal times swallowed a block
        starts = _block_starts(distinct, count + 1)
    pulse()
    return Folds((np.searchsorted(starts, times, side="right") - 2).astype(np.int16), count, forward=True)


def _block_starts(ordered: Floats, blocks: int) -> Floats:
    return np.array([block[0] for block in np.array_split(ordered, blocks)])
