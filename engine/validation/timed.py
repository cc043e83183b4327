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


def forward_folds(times: Floats, asked: int | None) -> Folds:
    """k + 1 consecutive blocks; fold i fits blocks 0..i and scores block i + 1."""
    ordered = np.sort(times)
    pulse()
    distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
    count = fold_count(asked, len(distinct) - 1, "time step")
    starts = _block_starts(ordered, count + 1)
    if len(np.unique(starts)) <= count:  # runs of equal times swallowed a block
        starts = _block_starts(distinct, count + 1)
    pulse()
    return Folds((np.searchsorted(starts, times, side="right") - 2).astype(np.int16), count, forward=True)


def _block_starts(ordered: Floats, blocks: int) -> Floats:
    return np.array([block[0] for block in np.array_split(ordered, blocks)])
