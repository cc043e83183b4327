"""Give each whole column one kind."""

import re
from bisect import bisect_left

import numpy as np

from .column_cells import Cells, Habit, Typed
from .date_columns import date_column, with_digit_dates
from .number_columns import clock_column, number_column
from .options import DateOrder, DecimalMark
from .table import Column, Kind

DATE_NAME = re.compile(r"date|datum|fecha|yyyymmdd|^day$|^dt$", re.IGNORECASE)


def type_column(
    cells: Cells, kind: Kind | None, decimal: DecimalMark | None, order: DateOrder | None, habit: Habit
) -> Typed:
    """`kind`, `decimal` and `order` are the user's choices, if any."""
    found = cells.spellings
    if kind == "category":
        return _category(cells)
    if kind == "date" or (kind is None and DATE_NAME.search(cells.name)):
        days = with_digit_dates(cells, years=kind == "date")
        if kind == "date" or (found.plain.any() and not np.isnan(days[0, found.plain & ~found.missing]).any()):
            return date_column(cells, days, order, habit)
    if found.plain.all():
        return number_column(cells, decimal, habit)
    present = ~(found.missing | found.no_value | found.error)
    readings = (np.fmax(found.point, found.comma), np.fmax.reduce(found.days), found.hours)
    numbers, dates, clocks = (np.count_nonzero(present & ~np.isnan(values)) for values in readings)
    total = np.count_nonzero(present) if present.any() else np.count_nonzero(found.no_value)
    if 2 * clocks > total:
        return clock_column(cells)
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
    used, indices = np.unique(codes[present], return_inverse=True)
    values = np.full(len(present), np.nan)
    values[present] = indices
    column = Column(cells.name, "category", values, tuple(texts[code] for code in used.tolist()))
    # Among country codes, NA is Namibia.
    place = bisect_left(texts, "NA")
    if texts[place : place + 1] != ("NA",) or not are_codes(column.levels) or not (codes == place).any():
        return Typed(column)
    message = (
        f"{cells.examples(codes == place, 1)} looks like the other codes, but was read as missing. "
        "If it is a real level, spell it differently in the file."
    )
    return Typed(column, (cells.notice("ambiguous-missing-mark", message),))


def are_codes(levels: tuple[str, ...]) -> bool:
    return bool(levels) and all(len(level) == 2 and level.isalpha() and level.isupper() for level in levels)
