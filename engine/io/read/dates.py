"""Dates and times as people spell them, read in each order of day, month and year."""

import re

import numpy as np
import polars as pl
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...data.months import MONTHS, days_of_parts
from ...data.read_as import DateOrder
from ...data.table import SECONDS_PER_DAY

ORDERS: tuple[DateOrder, ...] = ("mdy", "dmy", "ymd")

_PART = r"([0-9]{1,4}|q[1-4]|m[01][0-9]|[a-zäéû]{3,10})(?:st|nd|rd|th)?"
_GAP = r"(?:[-/年月]|[.,]\s*|\s+|\.-)"
_CLOCK = r"([0-9]{1,2})(?::([0-9]{1,2})(?::([0-9]{1,2}(?:[.,][0-9]+)?))?)?\s*(?:([ap])\.?m\.?)?"
_ZONE = r"\s*(?:z|utc|gmt)?\s*(?:([-+])([0-9]{2}):?([0-9]{2})?)?"
DATE = rf"^{_PART}{_GAP}{_PART}(?:{_GAP}{_PART}[.日]?(?:(?:t|,?\s+(?:at\s+)?){_CLOCK}{_ZONE})?)?$"
WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+"
# Spellings that are first brought into a form that DATE knows.
REWRITES = (
    (WEEKDAY, ""),
    (r"^([0-9]{1,2}) de ([a-z]+) de ", "${1} ${2} "),
    (r"(utc|gmt)([-+])([0-9](?::[0-9]{2})?)$", "${1}${2}0${3}"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})[t ]([0-9]{2}):?([0-9]{2}):?([0-9]{2})", "${1}-${2}-${3} ${4}:${5}:${6}"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})$", "${1}-${2}-${3}"),
    (r"^([0-9]{4})(q[1-4]|m[01][0-9])$", "${1}-${2}"),
    (r"^([0-9]{1,2})([a-z]{3})([0-9]{4}|[0-9]{2})\b", "${1}-${2}-${3}"),
    (r"^([a-z]{3}\s+[0-9]{1,2}) ([0-9:]{8})(?: utc| gmt)? ([0-9]{4})$", "${1} ${3} ${2}"),
)
_OFFSETS = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "cet": 1, "cest": 2}
ZONES = {f" {name}": f" {hours:+03}" for name, hours in _OFFSETS.items()}
_WEEK = r"(?:w|wk|week|kw|cw)\.?[- ]?([0-9]{1,2})"
_WEEK_FIRST, _ISO_WEEK = rf"^{_WEEK}[-/, ]+([0-9]{{4}})$", rf"^([0-9]{{4}})[-/_ ]?{_WEEK}(?:-([1-7]))?$"
ISO_FORMATS = {
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$": "%Y-%m-%d",
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?$": "%Y-%m-%d %H:%M:%S%.f",
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?$": "%Y-%m-%dT%H:%M:%S%.f",
}
MICROSECONDS_PER_DAY = SECONDS_PER_DAY * 1e6
# Where a lone cell's two-digit year falls. In a column, all its cells decide together.
FIRST_SHORT_YEAR = 1969


class Dates(Struct, frozen=True, eq=False):
    """`days[k, i]` is cell i read in ORDERS[k], or NaN. A cell that shows its own order reads alike in all."""

    days: Floats
    short_year: Bools
    offset: Ints  # from UTC, in minutes


def read_dates(cells: pl.Series) -> Dates:
    count = len(cells)
    found = Dates(np.full((len(ORDERS), count), np.nan), np.zeros(count, bool), np.zeros(count, np.int16))
    left = np.flatnonzero(cells.str.contains(r"[0-9]{2}").to_numpy())
    text = cells if len(left) == count else cells[left]
    for pattern, layout in ISO_FORMATS.items():
        if len(left) and (iso := text.str.contains(pattern).to_numpy()).any():
            moments = text.filter(iso).str.to_datetime(layout, time_unit="us", strict=False, cache=False)
            found.days[:, left[iso]] = moments.cast(pl.Int64).to_numpy() / MICROSECONDS_PER_DAY
            left, text = left[~iso], text.filter(~iso)
    if not len(left):
        return found
    text = text.str.to_lowercase()
    for pattern, replacement in REWRITES:
        if text.str.contains(pattern).any():
            text = text.str.replace(pattern, replacement)
    if text.str.contains(r" [a-z]{2,3}t$").any():
        text = text.str.replace_many(ZONES)
    if (matching := text.str.contains(DATE)).any():
        spelled, places = _from_parts(text.filter(matching)), left[matching.to_numpy()]
        found.days[:, places] = spelled.days
        found.short_year[places], found.offset[places] = spelled.short_year, spelled.offset
    if text.str.contains("w", literal=True).any():
        parts = text.str.replace(_WEEK_FIRST, "${2}w${1}").str.extract_groups(_ISO_WEEK).struct.unnest()
        years, weeks, weekdays = parts.cast(pl.Float64).to_numpy().T
        found.days[:, left] = np.fmax(found.days[:, left], week_starts(years, weeks) + np.nan_to_num(weekdays - 1))
    return found


def week_starts(years: Floats, weeks: Floats) -> Floats:
    """The Monday of each ISO 8601 week. If a week 53 is none of those, they start on Sunday, as in epidemiology."""

    def starts(first_weekday: int) -> Floats:
        fourths = (days_of_parts(years + later, np.ones(len(years)), np.full(len(years), 4.0)) for later in (0, 1))
        first, following = (fourth - (fourth + 3 - first_weekday) % 7 for fourth in fourths)
        return np.where((weeks >= 1) & (first + 7 * weeks <= following), first + 7 * (weeks - 1), np.nan)

    return min(starts(0), starts(6), key=lambda days: np.count_nonzero(np.isnan(days)))


def read_clocks(cells: pl.Series) -> Floats:
    """Times of day and durations such as 13:30, 1:30 pm, -0:20:00 or a stopwatch's 1:02.81, in hours."""
    hours = np.full(len(cells), np.nan)
    if not cells.str.contains(":", literal=True).any():
        return hours
    cells = cells.str.replace(r"^([-+−]?)([0-9]{1,2}:[0-9]{2}[.,][0-9]+)$", "${1}0:${2}")
    cells = cells.str.replace(r":([0-9]):", ":0${1}:").str.replace(r"(:[0-9]+):([0-9])\b", "${1}:0${2}")
    clock = r"(?i)^[-+−]?([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9](?:[.,][0-9]+)?))?\s*(?:([ap])\.?m\.?)?$"
    if (matching := cells.str.contains(clock)).any():
        text = cells.filter(matching).str.to_lowercase()
        sign = np.where(text.str.contains("^[-−]").to_numpy(), -1, 1)
        hours[matching.to_numpy()] = (
            sign * _seconds(*text.str.extract_groups(clock).struct.unnest().get_columns()) / 3600
        )
    return hours


def _from_parts(text: pl.Series) -> Dates:
    parts = _groups(text)
    numbers = [part.cast(pl.Float64, strict=False).to_numpy() for part in parts[:3]]
    named = [part.replace_strict(MONTHS, default=None, return_dtype=pl.Float64).to_numpy() for part in parts[:3]]
    digits = [part.str.len_bytes().fill_null(0).to_numpy() for part in parts[:3]]

    def spelled(year: int, month: int, day: int | None) -> Floats:
        short = FIRST_SHORT_YEAR + (numbers[year] - FIRST_SHORT_YEAR) % 100
        years = np.select([digits[year] == 4, digits[year] == 2], [numbers[year], short], np.nan)
        months = np.where(digits[month] <= 2, np.fmax(numbers[month], named[month]), named[month])
        if day is None:
            # "Jan-24" is how spreadsheets show a month; "10-12" is more likely a range.
            plausible = (digits[2] == 0) & ((digits[year] == 4) | ~np.isnan(named[month]))
            plausible &= (years >= 1600) & (years < 2300)  # "1001-01" is a part number
            return days_of_parts(years, months, np.where(plausible, 1.0, np.nan))
        return days_of_parts(years, months, np.where(digits[day] <= 2, numbers[day], np.nan))

    mdy, dmy, ymd = spelled(2, 0, 1), spelled(2, 1, 0), spelled(0, 1, 2)
    evident = np.select(
        [digits[2] == 0, (digits[0] == 4) & np.isnan(named[0]), ~np.isnan(named[0])],
        [np.fmax(spelled(1, 0, None), np.where(digits[0] == 4, spelled(0, 1, None), np.nan)), ymd, mdy],
        np.nan,
    )
    month_named = ~np.isnan(named[1])
    days = np.stack([np.where(month_named, dmy, mdy), dmy, np.where(month_named & (digits[2] == 4), dmy, ymd)])
    days = np.where(np.isnan(evident), days, evident)
    seconds = _seconds(*parts[3:7])
    offset = (_or_zero(parts[8]) * 3600 + _or_zero(parts[9]) * 60) * np.where(parts[7].eq_missing("-"), -1, 1)
    clock = np.where(seconds <= SECONDS_PER_DAY, np.round((seconds - offset) * 1e6), np.nan)
    long_year = np.any([(size == 4) & ~np.isnan(number) for size, number in zip(digits, numbers, strict=True)], axis=0)
    return Dates(
        (days * MICROSECONDS_PER_DAY + clock) / MICROSECONDS_PER_DAY,
        ~np.asarray(long_year),
        (offset // 60).astype(np.int16),
    )


def _groups(text: pl.Series) -> list[pl.Series]:
    """The groups of DATE in each cell. Capturing them is slow, so cells that differ only in digits are cut alike."""
    shapes = text.str.replace_many(list("23456789"), ["1"] * 8).str.replace_all("0", "1", literal=True)
    frame = pl.DataFrame({"text": text, "shape": shapes}).with_row_index()
    if shapes.n_unique() * 1000 > len(text):
        return text.str.extract_groups(DATE).struct.unnest().get_columns()
    parts = []
    for alike in frame.partition_by("shape"):
        example = re.match(DATE, alike["text"][0])
        assert example is not None
        spans = (example.span(group) for group in range(1, example.re.groups + 1))
        cuts = (pl.col("text").str.slice(a, b - a) if a >= 0 else pl.lit(None, pl.String) for a, b in spans)
        parts.append(alike.select("index", *(cut.alias(str(group)) for group, cut in enumerate(cuts))))
    return pl.concat(parts).sort("index").get_columns()[1:]


def _or_zero(part: pl.Series) -> Floats:
    return part.cast(pl.Float64).fill_null(0).to_numpy()


def _seconds(hour: pl.Series, minute: pl.Series, second: pl.Series, half: pl.Series) -> Floats:
    hours, minutes, seconds = _or_zero(hour), _or_zero(minute), _or_zero(second.str.replace(",", ".", literal=True))
    twelve_hour = half.is_not_null().to_numpy()
    valid = (minutes < 60) & (seconds < 61) & ~(twelve_hour & (hours > 12))
    hours = np.where(twelve_hour, hours % 12 + 12 * half.eq_missing("p").to_numpy(), hours)
    return np.where(valid, hours * 3600 + minutes * 60 + seconds, np.nan)
