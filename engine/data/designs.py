"""Telling a designed experiment by its settings: each factor takes a few values, evenly and whatever the others are."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats

FEWEST_RUNS, MOST_RUNS, MOST_FACTORS = 8, 250, 8
_COMPOSITE_SETTINGS, _MOST_SETTINGS = 5, 12
_STRAY_RUNS = 3  # that may have been lost or repeated


def is_factor(values: Floats) -> bool:
    """Whether it was set to a few values, as often above its middle one as below."""
    if not FEWEST_RUNS <= len(values) <= MOST_RUNS or np.isnan(values).any():
        return False
    count = len(np.unique(values))
    return (
        2 <= count <= min(max(_COMPOSITE_SETTINGS, len(values) / 3), _MOST_SETTINGS, len(values) * 0.6)
        and abs(_coded(values).sum()) <= _STRAY_RUNS
    )


def is_design(columns: Sequence[Floats]) -> bool:
    """Whether these are factors, and orthogonal but for a few runs."""
    if not 2 <= len(columns) <= MOST_FACTORS or not all(map(is_factor, columns)):
        return False
    correlations = np.corrcoef([_coded(values) for values in columns]) - np.eye(len(columns))
    return bool(np.abs(correlations).max() <= min(_STRAY_RUNS / len(columns[0]), 0.3))


def _coded(values: Floats) -> Floats:
    """By rank, from -1 to 1, since doses are often spaced by ratios."""
    ranks = np.unique(values, return_inverse=True)[1]
    return np.asarray(2 * ranks / ranks.max() - 1)
