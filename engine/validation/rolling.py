"""Rolling origins: forward folds that are each one horizon long."""

import numpy as np

from ..base.arrays import Ints
from ..base.problems import InputError
from ..base.wording import counted
from .folds import Folds, fold_count
from .settings import DEFAULT_FOLDS

FEWEST_STEPS = 3  # to forecast from
_WANTED_ERRORS, _MOST_ORIGINS = 60, 30


def checked_horizon(span: int, horizon: int) -> int:
    """How far ahead a history of this many steps can check: at least a third of it must come before an origin."""
    return min(horizon, span - max(FEWEST_STEPS, span // 3))


def rolling_folds(steps: Ints, horizon: int, season: int, asked: int | None) -> Folds:
    """Blocks are counted back from the last step. One that has no rows is passed over."""
    places = steps - steps.min()
    span = int(places.max()) + 1
    if (horizon := checked_horizon(span, horizon)) < 1:
        cause = f"A forecast cannot be checked on a history of {counted(span, 'step')}."
        raise InputError(f"{cause} Add earlier rows, so that there are at least {FEWEST_STEPS + 1}.", "model")
    blocks = (span - 1 - places) // horizon
    latest_first = np.unique(blocks)

    def after(start: int) -> int:
        """How many blocks have this many steps before them."""
        return int(np.count_nonzero(span - (latest_first + 1) * horizon >= max(start, FEWEST_STEPS)))

    # An origin with little behind it says little about a forecast from all rows, so it is used only for want of others.
    ample = after(max(2 * season, span // 4))
    usable = ample if ample >= 2 else min(after(season), 3) or min(after(0), 3)
    wanted = min(max(_WANTED_ERRORS // horizon, DEFAULT_FOLDS), _MOST_ORIGINS)
    count = min(usable, wanted) if asked is None else fold_count(asked, after(0), "horizon")
    labels = np.maximum(count - 1 - latest_first.searchsorted(blocks), -1)
    return Folds(labels.astype(np.int16), count, forward=True)
