"""Rolling origins: forward folds that are each one horizon long."""

import numpy as np

from ..base.arrays import Ints
from ..base.problems import InputError
from ..base.wording import counted
from .folds import Folds, fold_count
from .settings import DEFAULT_FOLDS

FEWEST_STEPS = 4  # to forecast from
_WANTED_MISSES, _MOST_ORIGINS = 60, 30


def rolling_folds(steps: Ints, horizon: int, season: int, asked: int | None) -> Folds:
    """Blocks are counted back from the last step. One that has no rows is passed over."""
    places = steps - steps.min()
    span = int(places.max()) + 1
    blocks = (span - 1 - places) // horizon
    latest_first = np.unique(blocks)

    def after(start: int) -> int:
        """How many blocks have this many steps before them."""
        return int(np.count_nonzero(span - (latest_first + 1) * horizon >= max(start, FEWEST_STEPS)))

    if not after(0):
        most = span - FEWEST_STEPS
        remedy = f"Forecast at most {most:,}, or add earlier rows." if most > 0 else "Add earlier rows."
        cause = f"A forecast {counted(horizon, 'step')} ahead cannot be checked on a history of {span:,}."
        raise InputError(f"{cause} {remedy}", "model")
    # An origin with little behind it says little about a forecast from all rows, so it is used only for want of others.
    ample = after(max(2 * season, span // 4))
    usable = ample if ample >= 2 else min(after(season), 3) or min(after(0), 3)
    wanted = min(max(_WANTED_MISSES // horizon, DEFAULT_FOLDS), _MOST_ORIGINS)
    count = min(usable, wanted) if asked is None else fold_count(asked, after(0), "horizon")
    labels = np.maximum(count - 1 - latest_first.searchsorted(blocks), -1)
    return Folds(labels.astype(np.int16), count, forward=True)
