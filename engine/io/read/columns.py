"""Give each whole column one kind."""

import re
import unicodedata
from bisect import bisect_left

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Bools
from ...data.levels import synonyms
from ...data.read_as import DateOrder, DecimalMark
from ...data.table import Column, Kind
from .clock_columns import clock_column, hours_of
from .codes import are_number_codes
from .column_cells import Cells, Habit, Typed
from .date_columns import date_column, is_serial, with_digit_dates
from .number_columns import number_column
from .periods import numbered_weeks
from .worded_numbers import without_extra
from .years import without_year

MOST_LEVELS_COMPARED = 200
REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM"})
DATE_NAME = re.compile(
    r"(?!.*(?:to|since)[ _-]?date)(?:.*(?:(?<![a-z])date|(?-i:Date)|datum|fecha|yyyymm)|(?:day|dt|month)$)",
    re.IGNORECASE,
)


def type_column(
    cells: Cells, kind: Kind | None, decimal: DecimalMark | None, order: DateOrder | None, habit: Habit
) -> Typed:
    """`kind`, `decimal` and `order` are the user's choices, if any."""
    found = cells.spellings
    if kind == "category":
        return _category(cells)
    dated = kind == "date" or (kind is None and DATE_NAME.match(cells.name) is not None)
    if kind != "number" and (days := numbered_weeks(cells, dated)) is not None:
        return date_column(cells, days, order, habit)
    if kind != "number" and not found.plain.all():
        days = without_year(cells, dated, dict(habit.like.middle_years).get(cells.name))
        if days is not None and not np.isnan(days).all():
            return date_column(cells, days, order, habit, has_year=False)
    if dated:
        days = with_digit_dates(cells, asked=kind == "date")
        if kind == "date" or (found.plain.any() and not np.isnan(days[0, found.plain & ~found.missing]).any()):
            return date_column(cells, days, order, habit)
        if found.plain.any() and is_serial(found.point[found.plain]).all():
            typed = number_column(cells, decimal, habit)
            message = (
                f"numbers such as {cells.examples(found.plain, 1)} may be a spreadsheet's count of days. "
                "They were read as numbers; set the column's kind to date to convert them."
            )
            return replace(typed, notices=(*typed.notices, cells.notice("date-serials", message)))
    if kind is None and are_number_codes(cells):
        typed = _category(cells)
        example = cells.examples(~found.missing, 1)
        message = f"cells such as {example} look like codes, and were kept as text. If they are amounts, set the kind."
        return Typed(typed.column, (cells.notice("number-codes", message),))
    if found.plain.all():
        return number_column(cells, decimal, habit)
    if worded := without_extra(cells, asked=kind == "number"):
        typed = number_column(worded[0], decimal, habit)
        return replace(typed, notices=(*typed.notices, cells.notice(*worded[1:])))
    present = ~(found.missing | found.no_value | found.error)
    readings = (np.fmax(found.point, found.comma), np.fmax.reduce(found.days), hours := hours_of(cells))
    numbers, dates, clocks = (np.count_nonzero(present & ~np.isnan(values)) for values in readings)
    total = np.count_nonzero(present) if present.any() else np.count_nonzero(found.no_value)
    if 2 * clocks > total:
        return clock_column(cells, hours, habit)
    if kind == "number" or (2 * numbers >= total and numbers >= dates):
        return number_column(cells, decimal, habit)
    if 2 * dates >= total:
        return date_column(cells, found.days, order, habit)
    typed = _category(cells)
    if 5 * max(numbers, dates) < total:
        return typed
    message = (
        f"it mixes values such as {cells.examples(found.is_value, 1)} with text such as "
        f"{cells.examples(present & ~found.is_value, 1)}, so it was read as a category. Set its kind to change that."
    )
    return Typed(typed.column, (*typed.notices, cells.notice("mixed-column", message)))


def _category(cells: Cells) -> Typed:
    present = ~(cells.spellings.missing | cells.spellings.error)
    texts, all_codes = cells.batch.levels
    codes = all_codes[cells.start : cells.start + len(present)]

    def spelled(text: str) -> Bools:
        place = bisect_left(texts, text)
        return np.asarray(codes == (place if texts[place : place + 1] == (text,) else -1))

    if spelled("+").any():  # beside a plus, a dash is a minus
        present |= spelled("-") | spelled("--")
    used, indices = np.unique(codes[present], return_inverse=True)
    values = np.full(len(present), np.nan)
    values[present] = indices
    column = Column(cells.name, "category", values, tuple(texts[code] for code in used.tolist()))
    notices = []
    if spelled("NA").any() and are_codes(column.levels):
        message = (
            f"{cells.examples(spelled('NA'), 1)} looks like the other codes, but was read as missing. "
            "If it is a real level, spell it differently in the file."
        )
        notices.append(cells.notice("ambiguous-missing-mark", message))
    if same := synonyms(column.levels):
        column = column.relabelled([same.get(level, level) for level in column.levels])
        spellings = " and ".join(cells.examples(spelled(text), 1) for text in next(iter(same.items())))
        message = f"{spellings} are the same number, so they are one level. To part them, add a letter in the file."
        notices.append(cells.notice("joined-levels", message))
    if pair := lookalikes(column.levels):
        spellings = " and ".join(cells.examples(column.values == level, 1) for level in pair)
        message = f"{spellings} were read as different levels. If they are one, spell them alike in the file."
        notices.append(cells.notice("similar-levels", message))
    return Typed(column.in_order(), tuple(notices))


def lookalikes(levels: tuple[str, ...]) -> tuple[int, int] | None:
    """Two levels that differ only in case, spacing or a full stop. Short codes such as Aa and AA do so on purpose."""
    seen: dict[str, int] = {}
    for index, level in enumerate(levels if len(levels) <= MOST_LEVELS_COMPARED else ()):
        key = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())
        if len(key) > 2 and seen.setdefault(key, index) != index:
            return seen[key], index
    return None


def are_codes(levels: tuple[str, ...]) -> bool:
    """Whether NA could be one of them: Namibia among countries, or North America among regions."""
    two_letters = bool(levels) and all(len(level) == 2 and level.isalpha() and level.isupper() for level in levels)
    return two_letters or not REGIONS.isdisjoint(levels)
