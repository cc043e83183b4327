"""Give each whole column one kind and one reading, and report every guess that could be wrong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..arrays import Bools, Floats, Ints
from ..problems import Notice
from .dates import FIRST_SHORT_YEAR, ORDERS, read_dates
from .numbers import UNIT
from .options import DateOrder, DecimalMark
from .spellings import STEP, Spellings, factorised
from .table import Column, Kind, date_text
from .wording import SHOWN, counted, listed, quoted

DATE_NAME = re.compile(r"date|datum|fecha|yyyymmdd|^day$|^dt$", re.IGNORECASE)
SENTINELS = frozenset({-99.0, -99.9, -99.99, -999.0, -999.9, -999.99, -999.25, -9999.0, -9999.9, -99999.0})
ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True, eq=False)
class Cells:
    """One column's text, the file row of each cell, and the ways each could be read."""

    name: str
    text: pl.Series
    rows: Ints
    spellings: Spellings

    def notice(self, code: str, message: str) -> Notice:
        return Notice(code, f"Column {quoted(self.name)}: {message}")

    def examples(self, where: Bools, most: int = SHOWN) -> str:
        places = np.flatnonzero(where)
        shown = (f"{quoted(self.text[int(place)], 30)} in row {self.rows[place]}" for place in places[:most])
        return listed(shown, len(places) if most > 1 else 1)


@dataclass(frozen=True)
class Habit:
    """The decimal mark and date order for columns that do not show their own.

    `sure_decimal` says that the rest of the file settles the decimal mark, and
    `points_are_decimal` that 1.200 at least is not in doubt, as in a comma-separated file.
    """

    decimal: DecimalMark | None = None
    sure_decimal: bool = False
    date_order: DateOrder | None = None
    points_are_decimal: bool = False


@dataclass(frozen=True, eq=False)
class Typed:
    """`decimal` and `date_order` are those used, where they mattered; `guessed` if the column did not show them."""

    column: Column
    notices: tuple[Notice, ...] = ()
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    guessed: bool = False


def type_column(
    cells: Cells, kind: Kind | None, decimal: DecimalMark | None, order: DateOrder | None, habit: Habit
) -> Typed:
    """`kind`, `decimal` and `order` are the user's choices, if any."""
    found = cells.spellings
    if kind == "category":
        return _category(cells)
    if kind == "date" or (kind is None and DATE_NAME.search(cells.name)):
        days = _with_digit_dates(cells, years=kind == "date")
        if kind == "date" or (found.plain.any() and not np.isnan(days[0, found.plain & ~found.missing]).any()):
            return _date(cells, days, order, habit)
    if found.plain.all():
        return _number(cells, decimal, habit)
    present = ~(found.missing | found.no_value | found.error)
    readings = (np.fmax(found.point, found.comma), np.fmax.reduce(found.days), found.hours)
    numbers, dates, clocks = (np.count_nonzero(present & ~np.isnan(values)) for values in readings)
    total = np.count_nonzero(present) if present.any() else np.count_nonzero(found.no_value)
    if 2 * clocks > total:
        return _clock(cells)
    if kind == "number" or (2 * numbers >= total and numbers >= dates):
        return _number(cells, decimal, habit)
    if 2 * dates >= total:
        return _date(cells, found.days, order, habit)
    typed = _category(cells)
    if 5 * max(numbers, dates) < total:
        return typed
    message = (
        f"it mixes values such as {cells.examples(found.is_value, 1)} with text such as "
        f"{cells.examples(present & ~found.is_value, 1)}, so it was read as a category. Set its kind to change that."
    )
    return Typed(typed.column, (*typed.notices, cells.notice("mixed-column", message)))


def _number(cells: Cells, chosen: DecimalMark | None, habit: Habit) -> Typed:
    found = cells.spellings
    has_point, has_comma = ~np.isnan(found.point) & ~found.missing, ~np.isnan(found.comma) & ~found.missing
    only_point, only_comma = has_point & ~has_comma, has_comma & ~has_point
    either = has_point & has_comma & (found.point != found.comma)
    points, commas = np.count_nonzero(only_point), np.count_nonzero(only_comma)
    guessed = chosen is None and points == commas and bool(points or either.any())
    mark = chosen or ("." if points > commas else "," if commas > points else habit.decimal or ".")
    values, other, strays = (
        (found.point, found.comma, only_comma) if mark == "." else (found.comma, found.point, only_point)
    )
    notices = []
    if chosen is None and points and commas:
        values = np.where(strays, other, values)
        message = f"both decimal marks occur. These were read with the other one: {cells.examples(strays)}. Check them."
        notices.append(cells.notice("mixed-decimal-marks", message))
    settled = habit.sure_decimal or (habit.points_are_decimal and guessed and found.plain[either].all())
    if chosen is None and either.any() and ((points and commas) or (guessed and not settled)):
        first = np.argmax(either)
        message = (
            f"{cells.examples(either, 1)} was read as {values[first]:.12g}, but could mean {other[first]:.12g}. "
            "Set the decimal mark if that is wrong."
        )
        notices.append(cells.notice("ambiguous-number", message))
    values = _finished(cells, values, "number", notices)
    notices += _doubts_about_numbers(cells, values)
    matters = points or commas or guessed
    return Typed(Column(cells.name, "number", values), tuple(notices), mark if matters else None, None, guessed)


def _doubts_about_numbers(cells: Cells, values: Floats) -> Iterator[Notice]:
    read = ~np.isnan(values)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low in SENTINELS and high > low and values[values > low].min() > low * 0.6:
        message = (
            f"{cells.examples(values == low, 1)} lies far below the other values and was read as a number. "
            "If it means “no value”, add it as a missing mark."
        )
        yield cells.notice("possible-missing-mark", message)
    if high > 2**53:
        for place in np.flatnonzero(values > 2**53)[:20]:
            if (text := cells.text[int(place)]).isdecimal() and len(text) < 400 and int(text) != int(values[place]):
                message = (
                    f"{quoted(text)} in row {cells.rows[place]} has more digits than a number holds, and was rounded. "
                    "If these are identifiers, set the column's kind to category."
                )
                yield cells.notice("rounded-numbers", message)
                break
    if (decorated := read & ~cells.spellings.plain).any():
        units = cells.text.filter(decorated).str.extract(f"({UNIT})").drop_nulls()
        signs = units.unique().sort().to_list()
        if len(signs) > 1 or (signs == ["%"] and len(units) < np.count_nonzero(read & (values != 0))):
            message = (
                f"its cells do not all have the same sign ({', '.join(signs)}), as in {cells.examples(decorated, 1)}. "
                "The signs were dropped and nothing was converted. Check that the values share one unit."
            )
            yield cells.notice("mixed-units", message)


def _clock(cells: Cells) -> Typed:
    hours = cells.spellings.hours
    message = f"times such as {cells.examples(~np.isnan(hours), 1)} were read as a number of hours (1:30 is 1.5)."
    notices = [cells.notice("clock-times", message)]
    return Typed(Column(cells.name, "number", _finished(cells, hours, "time", notices)), tuple(notices))


def _with_digit_dates(cells: Cells, years: bool) -> Floats:
    """The dates, counting cells such as 20240131 and, if asked, a year alone."""
    digits = cells.text.str.contains("^[12][0-9]{3}(?:[0-9]{4})?$" if years else "^(?:18|19|20)[0-9]{6}$")
    days = cells.spellings.days.copy()
    if digits.any():
        days[:, digits.to_numpy()] = read_dates(cells.text.filter(digits).str.replace("^(....)$", "${1}0101")).days
    return days


def _date(cells: Cells, days: Floats, chosen: DateOrder | None, habit: Habit) -> Typed:
    found = cells.spellings
    readable = dict(zip(ORDERS, np.count_nonzero(~np.isnan(days), axis=1), strict=True))
    by_order = dict(zip(ORDERS, days, strict=True))
    fitting = [order for order in ORDERS if readable[order] == max(readable.values())]
    order = chosen or (habit.date_order if habit.date_order in fitting else _likeliest(cells, by_order, fitting))
    assert order is not None
    values, notices = by_order[order], []
    # Year first with a two-digit year is rare: the notice about short years covers it.
    rivals = [by_order[rival] for rival in fitting if rival not in (order, "ymd")]
    differing = np.abs(rivals[0] - values) > 0 if rivals and chosen is None else np.zeros(len(values), bool)
    if differing.any():
        first = np.argmax(differing)
        message = (
            f"{cells.examples(differing, 1)} was read {ORDER_WORDS[order]}, as {date_text(values[first])}, but could "
            f"mean {date_text(rivals[0][first])}. Set the date order if that is wrong."
        )
        notices.append(cells.notice("ambiguous-date", message))
    if (short := found.short_year & ~np.isnan(values)).any():
        message = (
            f"{cells.examples(short, 1)} was read as {date_text(values[np.argmax(short)])}: two-digit years count from "
            f"{FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}. If that is wrong, set the date order or write years in full."
        )
        notices.append(cells.notice("two-digit-years", message))
    if found.zoned.any():
        message = f"times with an offset, such as {cells.examples(found.zoned, 1)}, were converted to UTC."
        notices.append(cells.notice("time-zones", message))
    matters = not all(np.array_equal(values, other, equal_nan=True) for other in days)
    column = Column(cells.name, "date", _finished(cells, values, "date", notices))
    return Typed(column, tuple(notices), None, order if matters else None, bool(differing.any()))


def _likeliest(cells: Cells, days: dict[DateOrder, Floats], fitting: list[DateOrder]) -> DateOrder:
    """Dots mean day first. Otherwise take the order whose dates are clearly more evenly spaced, or else month first."""
    if fitting[:2] != ["mdy", "dmy"]:
        return fitting[0]
    if cells.text.head(100).str.contains(r"^[0-9]+\.[0-9]+\.").any():
        return "dmy"

    def unevenness(values: Floats) -> float:
        gaps = np.diff(np.unique(np.floor(values[~np.isnan(values)])))
        return float(gaps.max() / gaps.min()) if len(gaps) else 1.0

    return "dmy" if 2 * unevenness(days["dmy"][:STEP]) < unevenness(days["mdy"][:STEP]) else "mdy"


def _finished(cells: Cells, values: Floats, noun: str, notices: list[Notice]) -> Floats:
    """The values with NaN in every missing cell, after reporting the cells that were not marked as missing."""
    found = cells.spellings
    usable = np.isfinite(values) & ~found.missing
    if not usable.all():
        infinite = np.isinf(values) & ~found.missing
        unreadable = ~(usable | infinite | found.missing | found.no_value)
        for code, where, fault in (
            ("infinite-cells", infinite, "infinite"),
            ("unreadable-cells", unreadable, f"not a {noun}"),
        ):
            if count := int(np.count_nonzero(where)):
                message = (
                    f"{counted(count, 'cell')} left missing because {'it is' if count == 1 else 'each is'} {fault}: "
                    f"{cells.examples(where)}. Correct the file, or add the text as a missing mark."
                )
                notices.append(cells.notice(code, message))
    return np.where(usable, values, np.nan)


def _category(cells: Cells) -> Typed:
    present = ~(cells.spellings.missing | cells.spellings.error)
    notices = []
    namibia = (cells.text == "NA").to_numpy()
    if namibia.any() and present.any() and cells.text.filter(present).str.contains("^[A-Z]{2}$").all():
        message = (
            f"{cells.examples(namibia, 1)} looks like the other codes, but was read as missing. "
            "If it is a real level, spell it differently in the file."
        )
        notices.append(cells.notice("ambiguous-missing-mark", message))
    distinct, codes = factorised(cells.text.filter(present))
    values = np.full(len(present), np.nan)
    values[present] = codes
    levels: list[str] = []
    for start in range(0, len(distinct), STEP):  # in steps, so that other threads get a turn
        levels += distinct.slice(start, STEP).to_list()
    return Typed(Column(cells.name, "category", values, tuple(levels)), tuple(notices))
