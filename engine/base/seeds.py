"""Independent random streams from one seed, so that one shuffle never disturbs another."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """Saved projects depend on these numbers: never change one."""

    TEST = 1
    FOLDS = 2
    SYNTHETIC_X = 3
    SYNTHETIC_NOISE = 4
    LEARNING_CURVE = 5
    ADDED_ROWS = 20
    EXPLANATION = 30
    SEARCH = 31
    CURVE_STARTS = 50
    DISCOVERY = 60


def generator(seed: int, stream: Stream) -> np.random.RandomState:
    """RandomState's draws are frozen across numpy versions, so a saved seed always gives the same rows."""
    return np.random.RandomState(np.random.PCG64([seed, int(stream)]))
