"""The two forecasts that any other must beat. Each step, counted from the first, is predicted from earlier ones."""

import numpy as np

from ...base.arrays import Floats, Ints


def last_value(y: Floats, steps: Ints) -> Floats:
    latest = np.maximum.accumulate(np.where(np.isnan(y), np.argmax(~np.isnan(y)), np.arange(len(y))))
    return np.asarray(y[latest[np.clip(steps - 1, 0, len(y) - 1)]])


def last_season(y: Floats, season: int, steps: Ints) -> Floats:
    """The latest value at the same point of the season or, where there is none yet, the last value."""
    table = np.concatenate([np.full(season, np.nan), y, np.full(-len(y) % season, np.nan)]).reshape(-1, season)
    latest = np.maximum.accumulate(np.where(np.isnan(table), 0, np.arange(len(table))[:, None]))
    found = table[latest[np.clip(steps // season, 0, len(table) - 1), steps % season], steps % season]
    return np.where(np.isnan(found), last_value(y, steps), found)
