"""Read one typed cell, such as an edit to the table or an input to a prediction."""

import math
import re
from difflib import get_close_matches

from ...base.problems import InputError
from ...base.wording import listed
from ...data.levels import respelled
from ...data.table import Column, date_text
from .missing import is_missing_mark
from .wording import SHOWN, quoted

PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def parse_cell(column: Column, text: str) -> float:
    """The value that `text` stands for in this column, or NaN for a blank. A lone point is a decimal point."""
    text = text.strip()
    if column.kind == "category" and (known := respelled([text], column.levels)[0]) in column.levels:
        return float(column.levels.index(known))
    if column.kind == "category" and text and (level := _level_ignoring_case(column, text)) is not None:
        return level
    if is_missing_mark(text):
        return math.nan
    if column.kind == "category":
        close = get_close_matches(text, column.levels[:5000], 1)
        levels = listed([quoted(level) for level in column.levels[:SHOWN]], total=len(column.levels))
        remedy = f"Did you mean {quoted(close[0])}?" if close else f"Type one of: {levels}."
        raise InputError(f"{quoted(text)} is not a level of {quoted(column.name)}. {remedy}")
    return _date(text) if column.kind == "date" else _number(text)


def parse_numbers(text: str, heading: str = "") -> tuple[float, ...]:
    """A typed or pasted list, parted by lines, tabs or semicolons. It may start with its column's heading."""
    cells = [cell for part in re.split(r"[\n\r\t;]|, ", text) if (cell := part.strip())]
    cells = cells[bool(cells) and cells[0].casefold() == heading.casefold() :]
    return tuple(map(_number, cells))


def _level_ignoring_case(column: Column, text: str) -> float | None:
    matches = [index for index, level in enumerate(column.levels) if level.casefold() == text.casefold()]
    return float(matches[0]) if len(matches) == 1 else None


def _number(text: str) -> float:
    readings = [float(text)] if PLAIN_NUMBER.fullmatch(text) else _spelled_numbers(text)
    if not readings:
        raise InputError(f"{quoted(text)} is not a number. Type one such as 12.5 or 1.2e-3.")
    if len(readings) > 1:
        raise InputError(f"{quoted(text)} could mean two numbers. Type {readings[0]:.12g} or {readings[1]:.12g}.")
    if math.isinf(readings[0]):
        raise InputError(f"{quoted(text)} is too large. Type a number below 1e308.")
    return readings[0]


def _spelled_numbers(text: str) -> list[float]:
    import polars as pl

    from .numbers import spelled_numbers

    cell = pl.Series([text])
    values = (spelled_numbers(cell, ".")[0], spelled_numbers(cell, ",")[0])
    return sorted({float(value) for value in values if not math.isnan(value)})


def _date(text: str) -> float:
    import polars as pl

    from .dates import read_dates

    found = read_dates(pl.Series([f"{text}-01-01" if re.fullmatch("[12][0-9]{3}", text) else text]))
    readings = sorted({float(days) for days in found.days[:, 0] if not math.isnan(days)})
    if not readings:
        raise InputError(f"{quoted(text)} is not a date. Type one such as 2024-01-31 or 2024-01-31 13:30.")
    if found.short_year[0]:
        raise InputError(f"The year of {quoted(text)} is unclear. Type it in full, as in 2024-01-31.")
    if len(readings) > 1:
        raise InputError(f"{quoted(text)} could mean two dates. Type {' or '.join(map(date_text, readings))}.")
    return readings[0]
