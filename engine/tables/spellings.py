"""Every way in which each cell could be read. One pass covers many columns, so wide tables are quick."""

from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from ..arrays import Bools, Floats
from ..progress import Progress, unreported
from .dates import ORDERS, read_clocks, read_dates
from .missing import MISSING, NO_VALUE, SPREADSHEET_ERROR
from .numbers import EITHER_WAY, plain_numbers, spelled_numbers

STEP = 100_000


@dataclass(frozen=True, eq=False)
class Spellings:
    """One entry per cell on each array's last axis; NaN where the cell cannot be read that way.

    `point` and `comma` are its value under each decimal mark, `days` under each date order, `hours` as a clock time.
    """

    point: Floats
    comma: Floats
    days: Floats
    hours: Floats
    missing: Bools
    no_value: Bools
    error: Bools
    short_year: Bools
    zoned: Bools
    plain: Bools

    def part(self, start: int, end: int) -> "Spellings":
        return Spellings(*(getattr(self, name)[..., start:end] for name in _FIELDS))

    @property
    def is_value(self) -> Bools:
        unread = np.isnan(self.point) & np.isnan(self.comma) & np.isnan(self.hours) & np.isnan(self.days).all(axis=0)
        return np.asarray(~unread & ~self.missing)


_FIELDS = [field.name for field in fields(Spellings)]


def spell(
    cells: pl.Series, marks: tuple[str, ...] = (), stored: Bools | None = None, progress: Progress = unreported
) -> Spellings:
    """`marks` are the user's own marks for missing; `stored` are the cells that a workbook holds as numbers."""
    count = len(cells)
    point = plain_numbers(cells)
    plain = ~np.isnan(point)
    comma = point.copy()
    if (dotted := cells.str.contains(".", literal=True)).any():
        pointed = dotted.to_numpy() & plain if stored is None else dotted.to_numpy() & plain & ~stored
        comma[pointed] = np.nan
        # Only a value with three decimals, from 1 to 999.999, can be a group of thousands.
        thousands = np.abs(np.where(pointed, np.clip(point, -1e4, 1e4), 0)) * 1000
        maybe = np.flatnonzero((thousands >= 1000) & (np.abs(thousands - np.rint(thousands)) < 1e-6))
        either = maybe[cells.gather(maybe).str.contains(EITHER_WAY).to_numpy()]
        comma[either] = np.rint(point[either] * 1000)
    odd = np.flatnonzero(~plain)
    # Columns of plain numbers are the usual case: they need no memory for the other readings.
    unread = (
        np.full((len(ORDERS) + 1, count), np.nan) if len(odd) else np.broadcast_to(np.nan, (len(ORDERS) + 1, count))
    )
    missing, no_value, error, short_year, zoned = np.zeros((5, count), bool)
    found = Spellings(point, comma, unread[:-1], unread[-1], missing, no_value, error, short_year, zoned, plain)
    for start in range(0, len(odd), STEP):
        progress(start / len(odd))
        places = odd[start : start + STEP]
        distinct, codes = factorised(cells.gather(places))
        rare = _spell_distinct(distinct)
        for name in _FIELDS:
            getattr(found, name)[..., places] = getattr(rare, name)[..., codes]
    if marks:
        _mark_missing(found, cells, pl.Series([mark.strip() for mark in marks]))
    return found


def factorised(cells: pl.Series) -> tuple[pl.Series, np.ndarray[tuple[int, ...], np.dtype[np.intp]]]:
    """The distinct texts in order, and each cell's index among them."""
    distinct = cells.unique().sort()
    codes = cells.replace_strict(distinct, pl.Series(np.arange(len(distinct))), return_dtype=pl.Int64)
    return distinct, codes.to_numpy().astype(np.intp)


def _spell_distinct(cells: pl.Series) -> Spellings:
    point, comma = spelled_numbers(cells, "."), spelled_numbers(cells, ",")
    dates = read_dates(cells.set(pl.Series(~np.isnan(point) | ~np.isnan(comma)), ""))
    missing, no_value, error = (
        cells.str.contains(f"^{marks}$").to_numpy() for marks in (MISSING, NO_VALUE, SPREADSHEET_ERROR)
    )
    plain = np.zeros(len(cells), bool)
    return Spellings(
        point, comma, dates.days, read_clocks(cells), missing, no_value, error, dates.short_year, dates.zoned, plain
    )


def _mark_missing(found: Spellings, cells: pl.Series, marks: pl.Series) -> None:
    """A mark that is a number matches by value, so -99.99 also covers -99.990 and -99,99."""
    values = spelled_numbers(marks, ".")
    values = np.where(np.isnan(values), spelled_numbers(marks, ","), values)
    by_value = np.isin(np.where(np.isnan(found.point), found.comma, found.point), values)
    found.missing[by_value | cells.is_in(marks.to_list()).to_numpy()] = True
