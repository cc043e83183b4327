"""Every way in which each cell could be read. One pass covers many columns, so wide tables are quick."""

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import fields

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import Progress, unreported
from .dates import ORDERS, read_clocks, read_dates
from .grid import matches
from .missing import MISSING, NO_VALUE, SPREADSHEET_ERROR
from .numbers import EITHER_WAY, FLAGGED, UNIT, plain_numbers, spelled_numbers

STEP = 100_000
FEW_TEXTS = 20_000


class Spellings(Struct, frozen=True, eq=False):
    """One entry per cell on each array's last axis; NaN where the cell cannot be read that way.

    `point` and `comma` are its value under each decimal mark, `days` under each date order, `hours` as a clock time.
    `unit` is 0 for a cell with no currency or percent sign, and otherwise the same number for the same sign.
    """

    point: Floats
    comma: Floats
    days: Floats
    hours: Floats
    missing: Bools
    no_value: Bools
    error: Bools
    short_year: Bools
    offset: Ints
    dotted: Bools
    plain: Bools
    flagged: Bools
    unit: Ints

    def part(self, start: int, end: int) -> "Spellings":
        return Spellings(*(getattr(self, name)[..., start:end] for name in _FIELDS))

    @property
    def numbers(self) -> Floats:
        """Each cell's value under whichever decimal mark reads it, the point first."""
        return np.where(np.isnan(self.point), self.comma, self.point)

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
        either = maybe[cells[maybe].str.contains(EITHER_WAY).to_numpy()] if len(maybe) else maybe
        comma[either] = np.rint(point[either] * 1000)
    odd = np.flatnonzero(~plain)
    # Columns of plain numbers are the usual case: they need no memory for the other readings.
    unread = (
        np.full((len(ORDERS) + 1, count), np.nan) if len(odd) else np.broadcast_to(np.nan, (len(ORDERS) + 1, count))
    )
    missing, no_value, error, short_year, flagged = np.zeros((5, count), bool)
    offset = np.zeros(count, np.int16)
    flags = (missing, no_value, error, short_year, offset, dotted.to_numpy(writable=True), plain, flagged)
    found = Spellings(point, comma, unread[:-1], unread[-1], *flags, np.zeros(count, np.uint32))
    for start in range(0, len(odd), STEP):
        progress(start / len(odd))
        places = odd[start : start + STEP]
        texts = cells[places]
        # Reading each distinct text once pays only where texts repeat.
        varied = texts.head(2000).n_unique() > 1900
        distinct, codes = (texts, np.arange(len(texts))) if varied else factorised(texts)
        rare = _spell_distinct(distinct)
        for name in _FIELDS:
            getattr(found, name)[..., places] = getattr(rare, name)[..., codes]
    if marks:
        _mark_missing(found, cells, pl.Series([mark.strip() for mark in marks]))
    return found


def factorised(cells: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct texts in order, and each cell's index among them."""
    distinct = cells.unique().sort()
    if len(distinct) <= FEW_TEXTS:
        return distinct, cells.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.intp)
    return distinct, cells.rank("dense").to_numpy().astype(np.intp) - 1


def as_tuple(cells: pl.Series) -> tuple[str, ...]:
    """Converted in steps, so that other threads get a turn."""
    texts: list[str] = []
    for start in range(0, len(cells), STEP):
        texts += cells.slice(start, STEP).to_list()
    return tuple(texts)


def _spell_distinct(cells: pl.Series) -> Spellings:
    marks = [f"^{mark}$" for mark in (MISSING, NO_VALUE, SPREADSHEET_ERROR)]
    has_value, full_width = matches(cells, r"[\p{N}\p{Sc}]", "[０-９]")
    if not has_value.any():  # words alone, as in most headers and categories
        unread, never = np.full((len(ORDERS) + 3, len(cells)), np.nan), np.zeros((5, len(cells)), bool)
        missing, no_value, error = matches(cells, *marks)
        flags = (missing, no_value, error, never[0], never[1], never[2], never[3], never[4])
        return Spellings(unread[0], unread[1], unread[2:-1], unread[-1], *flags, np.zeros(len(cells), np.uint32))
    if full_width.any():  # digits from East Asian keyboards
        cells = cells.str.normalize("NFKC")
    if (flagged := cells.str.contains(FLAGGED)).any():
        cells = cells.str.replace(FLAGGED, "${1}")
    point, comma = spelled_numbers(cells, "."), spelled_numbers(cells, ",")
    is_number, plain = ~np.isnan(point) | ~np.isnan(comma), np.zeros(len(cells), bool)
    dates = read_dates(cells.set(pl.Series(is_number), ""))
    missing, no_value, error, dotted, has_unit = matches(cells, *marks, r"^[0-9]+\.", UNIT)
    flags = (missing, no_value, error, dates.short_year, dates.offset, dotted, plain, flagged.to_numpy())
    units = np.zeros(len(cells), np.uint32)
    if (signed := is_number & has_unit).any():
        units[signed] = cells.filter(signed).str.extract(f"({UNIT})").hash().to_numpy() % (2**32 - 1) + 1
    return Spellings(point, comma, dates.days, read_clocks(cells), *flags, units)


def _mark_missing(found: Spellings, cells: pl.Series, marks: pl.Series) -> None:
    """A mark that is a number matches by value, so -99.99 also covers -99.990 and -99,99."""
    values = spelled_numbers(marks, ".")
    values = np.where(np.isnan(values), spelled_numbers(marks, ","), values)
    by_value = np.isin(found.numbers, values)
    found.missing[by_value | cells.is_in(marks.to_list()).to_numpy()] = True
