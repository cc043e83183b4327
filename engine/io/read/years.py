"""Dates that do not give their year in full. The whole column decides, so that it never jumps a century."""

import re

import numpy as np

from ...base.arrays import Bools, Floats
from ...data.months import MONTHS
from .column_cells import Cells
from .dates import read_dates

LATEST_SHORT_YEAR = 2049
STAND_IN_YEAR = 2001
_MONTH = f"(?:{'|'.join(name for name in MONTHS if name.isalpha())})"
_DAY, _TIME = "[0-9]{1,2}(?:st|nd|rd|th)?", "(,? [0-9]{1,2}:.*)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NAMED = rf"(?i)^({_WEEKDAY}(?:{_MONTH}\.?[-/ ]{_DAY}|{_DAY}(?:\.? |[-/.]){_MONTH}))\.?{_TIME}$"
_DIGITS = rf"^([0-9]{{1,2}}[-/.][0-9]{{1,2}})\.?{_TIME}$"
_SURELY_A_DAY = r"(?i)^[0-9]|[a-z.][-/ ][0-9]$|[0-9](?:st|nd|rd|th)|:"


def years_of(days: Floats) -> Floats:
    years = np.floor(np.nan_to_num(days)).astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    return np.where(np.isnan(days), np.nan, years)


def in_one_century(days: Floats, short: Bools, middle: int | None) -> Floats:
    """Two-digit years lie about `middle`, or else as close together as they can."""
    years = years_of(days)
    if not (short := short & ~np.isnan(years)).any():
        return days
    full = years[~short & ~np.isnan(years)]
    if middle is None and len(full):
        middle = int(np.median(full))
    if middle is None:
        ends = np.unique(years[short] % 100)
        last = ends[np.argmax(np.diff(ends, append=ends[0] + 100))]
        latest = LATEST_SHORT_YEAR - (LATEST_SHORT_YEAR - last) % 100
    else:
        latest = middle + 50
    return _moved(days, np.where(short, latest - (latest - years) % 100 - years, 0))


def without_year(cells: Cells, dated: bool, middle: int | None) -> Floats | None:
    """Each order's reading of a column such as "Apr 10". "10/04" counts only in a column that is `dated`."""
    found = cells.spellings
    present = ~(found.missing | found.no_value | found.error)
    first = cells.batch.text[cells.start + int(present.argmax())]
    pattern = next((each for each in (_NAMED, _DIGITS)[: 1 + dated] if re.match(each, first)), None)
    if pattern is None or found.plain[present].all():
        return None
    text = cells.text.filter(present)
    if 2 * text.str.contains(pattern).sum() <= len(text):
        return None
    if pattern == _NAMED and not text.str.contains(_SURELY_A_DAY).any():
        # "Jan-24, Feb-24" are months. Days change more often than their month does.
        months, numbers = (text.str.extract(part).fill_null("").to_numpy() for part in ("([^-/ ]+)", "([0-9]+)$"))
        by_day = np.sum(numbers[1:] != numbers[:-1]) >= (np.sum(months[1:] != months[:-1]) or 1)
        if np.any(numbers > "31") or not (by_day or middle == STAND_IN_YEAR):
            return None
    days = read_dates(cells.text.str.replace(pattern, "${1} 2000${2}")).days  # a leap year has every day
    return np.stack([_in_turn(each) for each in days])


def _in_turn(days: Floats) -> Floats:
    """Rows in order pass into the next year after December."""
    known = ~np.isnan(days)
    steps = np.diff(days[known], prepend=days[known][:1])
    turns = np.where(np.abs(steps) > 200, -np.sign(steps), 0)
    onward = steps + 366 * turns
    years = np.zeros(len(days))
    if min(np.count_nonzero(onward > 0), np.count_nonzero(onward < 0)) == 0 and len(turns):
        years[known] = np.cumsum(turns) - np.cumsum(turns).min()
    leap_day = np.floor(days) == np.datetime64("2000-02-29").astype(int)
    return _moved(days, years + (-years[leap_day][0] if leap_day.any() else STAND_IN_YEAR - 2000))


def _moved(days: Floats, years: Floats) -> Floats:
    whole = np.floor(np.nan_to_num(days)).astype("datetime64[D]")
    month = whole.astype("datetime64[M]")
    later = (month + (12 * years).astype(int)).astype("datetime64[D]")
    return np.asarray(days + (later - month.astype("datetime64[D]")).astype(float))
