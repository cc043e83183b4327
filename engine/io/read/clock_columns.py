"""Read a column of durations or times of day as a number of hours."""

import numpy as np

from ...base.arrays import Bools, Floats
from ...data.table import SECONDS_PER_DAY, Column
from .column_cells import Cells, Habit, Typed, finished

# A workbook shows 43 hours as a moment early in 1900. Its calendar is only sound from March.
_DAY_0, _MARCH_1900 = (float(np.datetime64(day).astype(int)) for day in ("1899-12-31", "1900-03-01"))


def hours_of(cells: Cells) -> Floats:
    hours, days = cells.spellings.hours, cells.spellings.days[0]
    early = (days >= _DAY_0) & (days < _MARCH_1900)
    if early.any() and not (days >= _MARCH_1900).any() and (np.isfinite(hours).any() or (days[early] % 1).any()):
        return np.where(early, np.round((days - _DAY_0) * SECONDS_PER_DAY, 3) / 3600, hours)
    return hours


def clock_column(cells: Cells, hours: Floats, habit: Habit) -> Typed:
    short = cells.text.str.contains(r"^[-+−]?[0-9]+:[0-9]{2}$").to_numpy() & ~np.isnan(hours)
    minutes_first = _are_minutes(cells, hours, short) or cells.name in habit.like.minutes_first
    message = f"times such as {cells.examples(~np.isnan(hours), 1)} were read as a number of hours (1:30 is 1.5)."
    if minutes_first:
        hours = np.where(short, hours / 60, hours)
        message = (
            f"times were read as a number of hours, taking {cells.examples(short, 1) or 'each'} as minutes and seconds."
        )
    notices = [cells.notice("clock-times", message)]
    column = Column(cells.name, "number", finished(cells, hours, "time", notices))
    return Typed(column, tuple(notices), minutes_first=minutes_first)


def _are_minutes(cells: Cells, hours: Floats, short: Bools) -> bool:
    """Whether 48:49 is minutes and seconds: as it is beside 1:00:25 or 47:02.5, but not beside 48:49:30."""
    if cells.text.str.contains(r"^[-+−]?[0-9]+:[0-9]{2}[.,]").any():
        return True
    full = np.abs(hours[~short & ~np.isnan(hours)])
    if not (short.any() and len(full)) or cells.text.str.contains("(?i)m").any():
        return False
    own = np.abs(hours[short])
    return bool(own.max() < 60 and np.median(own) > 60**0.5 * np.median(full))
