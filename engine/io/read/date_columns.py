"""Read a column of dates in one order of day, month and year, and report what is doubtful about it."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...data.read_as import DateOrder, Offsets
from ...data.table import SECONDS_PER_DAY, Column, date_text
from .column_cells import Cells, Habit, Typed, finished
from .dates import ORDERS, read_dates
from .options import ORDER_WORDS
from .periods import local_days, longer_periods
from .years import STAND_IN_YEAR, in_one_century, years_of

SERIAL_OF_1970 = 25_569
SAMPLE = 100_000
_MOST_CHANGES = 24


def with_digit_dates(cells: Cells, asked: bool) -> Floats:
    """The dates, counting cells such as 20240131 or 202401 and, if asked for, a year alone or a serial number."""
    digits = cells.text.str.contains("^[12][0-9]{3}(?:[0-9]{2}){0,2}$" if asked else "^(?:18|19|20)(?:[0-9]{2}){2,3}$")
    days = cells.spellings.days.copy()
    if digits.any():
        whole = cells.text.filter(digits).str.replace("^(....)$", "${1}01").str.replace("^(......)$", "${1}01")
        days[:, digits.to_numpy()] = read_dates(whole).days
    if asked:
        serial = is_serial(cells.spellings.point)
        days[:, serial] = np.round((cells.spellings.point[serial] - SERIAL_OF_1970) * SECONDS_PER_DAY) / SECONDS_PER_DAY
    return days


def is_serial(numbers: Floats) -> Bools:
    """Whether each could be a spreadsheet's number for a day from 1927 to 2119."""
    return (numbers >= 10_000) & (numbers < 80_000)


def date_column(cells: Cells, days: Floats, chosen: DateOrder | None, habit: Habit, has_year: bool = True) -> Typed:
    found, middle = cells.spellings, dict(habit.like.middle_years).get(cells.name)
    if (local := local_days(cells)) is not None:
        days = local
    if has_year and found.short_year.any():
        days = np.stack([in_one_century(each, found.short_year, middle) for each in days])
    readable = dict(zip(ORDERS, np.count_nonzero(~np.isnan(days), axis=1), strict=True))
    by_order = dict(zip(ORDERS, days, strict=True))
    fitting = [order for order in ORDERS if readable[order] == max(readable.values())]
    order = chosen or (habit.date_order if habit.date_order in fitting else _likeliest(cells, by_order, fitting))
    assert order is not None
    values, notices = by_order[order], []
    # Year first with a two-digit year is rare: the notice about short years covers it.
    rivals = [by_order[rival] for rival in fitting if rival not in (order, "ymd")]
    differing = np.abs(rivals[0] - values) > 0 if rivals and chosen is None else np.zeros(len(values), bool)
    if differing.any() and order != habit.like.date_order:
        first = np.argmax(differing)
        message = (
            f"{cells.examples(differing, 1)} was read {ORDER_WORDS[order]}, as {date_text(values[first])}, but could "
            f"mean {date_text(rivals[0][first])}. Set the date order if that is wrong."
        )
        notices.append(cells.notice("ambiguous-date", message))
    short = (found.short_year | (not has_year)) & ~np.isnan(values)
    years = years_of(values[short]).astype(int)
    if short.any() and not has_year:
        message = (
            f"{cells.examples(short, 1)} was read as a day with no year, and placed at "
            f"{date_text(values[np.argmax(short)])}. If that is wrong, write full years."
        )
        notices.append(cells.notice("no-year", message))
    elif short.any():
        message = (
            f"{cells.examples(short, 1)} was read as {date_text(values[np.argmax(short)])}: "
            "two-digit years were taken to run from "
            f"{years.min()} to {years.max()}. If that is wrong, set the date order or write full years."
        )
        notices.append(cells.notice("two-digit-years", message))
    offsets: Offsets = ()
    if found.offset.any() and local is None:
        offsets = _offsets(values, found.offset)
        message = f"times with an offset, such as {cells.examples(found.offset != 0, 1)}, were converted to UTC."
        notices.append(cells.notice("time-zones", message))
    matters = not all(np.array_equal(values, other, equal_nan=True) for other in days)
    if (longer := longer_periods(cells, values)).any():
        message = (
            f"years or quarters, such as {cells.examples(longer, 1)}, are listed beside the shorter periods within "
            "them, so they were left missing. To use them instead, save them as a table of their own."
        )
        notices.append(cells.notice("mixed-periods", message))
    values = np.where(longer, np.nan, finished(cells, np.where(longer, 0, values), "date", notices))
    column = Column(cells.name, "date", values)
    middle = STAND_IN_YEAR if not has_year else int(years.min() + years.max()) // 2 if len(years) else None
    mattered, guessed = order if matters else None, bool(differing.any())
    return Typed(column, tuple(notices), None, mattered, guessed, middle_year=middle, offsets=offsets)


def _offsets(times: Floats, minutes: Ints) -> Offsets:
    """None unless they are those of one place, whose clock changes by an hour, and seldom."""
    order = np.argsort(times)[: np.count_nonzero(~np.isnan(times))]
    times, minutes = times[order], minutes[order]
    starts = np.append(0, np.flatnonzero(np.diff(minutes)) + 1)
    if not len(times) or np.ptp(minutes) > 60 or len(starts) > _MOST_CHANGES or np.any(np.diff(times[starts[1:]]) < 20):
        return ()
    return tuple(zip(times[starts].tolist(), (minutes[starts] / 60).tolist(), strict=True))


def _likeliest(cells: Cells, days: dict[DateOrder, Floats], fitting: list[DateOrder]) -> DateOrder:
    """Dots mean day first. Otherwise take the order whose dates are clearly more evenly spaced, or else month first."""
    if fitting[:2] != ["mdy", "dmy"]:
        return fitting[0]
    if cells.spellings.dotted[~np.isnan(days["dmy"])].any():
        return "dmy"

    def unevenness(values: Floats) -> float:
        gaps = np.diff(np.unique(np.floor(values[~np.isnan(values)])))
        return float(gaps.max() / gaps.min()) if len(gaps) else 1.0

    return "dmy" if 2 * unevenness(days["dmy"][:SAMPLE]) < unevenness(days["mdy"][:SAMPLE]) else "mdy"
