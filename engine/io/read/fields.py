"""Formats that name their columns and have no layout to find: Parquet, JSON, SPSS, Stata and Prism meet here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ...base.problems import InputError, Notice
from ...base.progress import Cancelled, Progress
from ...base.wording import counted, listed
from ...data.table import FURTHEST_DAY, Column, Kind, Table
from .assembly import habit_of, read_as_of
from .column_cells import Batch, Cells, Typed
from .columns import type_column
from .dates import MICROSECONDS_PER_DAY
from .formats import FormatError
from .limits import check_shape
from .names import distinct_names
from .options import ReadOptions
from .outcome import Reading, SheetError, abridged
from .spellings import spell
from .wording import SHOWN, quoted

MICROSECONDS_PER_HOUR = 3.6e9


class Field(Struct, frozen=True, eq=False):
    """`cells` of text are read as a CSV file's are. Numbers and dates are taken as stored.

    `labelled` is the category that the file's labels make of the cells, and `label` says what the column holds.
    """

    name: str
    cells: pl.Series
    label: str = ""
    labelled: Column | None = None


def reading_of(
    fields: Sequence[Field], options: ReadOptions, progress: Progress, notices: Sequence[Notice] = ()
) -> Reading:
    if options.cell_range or options.header_row is not None:
        raise InputError("This file names its own columns, so it takes no range or header row. Leave those out.")
    notices = list(notices)
    if nested := [quoted(field.name) for field in fields if not _is_flat(field.cells.dtype)]:
        message = f"Left out {listed(nested)}: each cell holds a list or raw bytes, and not one value."
        notices.append(Notice("nested-columns", message))
    fields = [field for field in fields if _is_flat(field.cells.dtype)]
    if not fields or not len(fields[0].cells):
        raise FormatError("The table has no rows of data. Choose a file that holds some.")
    check_shape(len(fields[0].cells), len(fields))
    names, renamed = distinct_names(dict(enumerate(field.name for field in fields)), True)
    # A program wrote these cells, so a point is a decimal point, as it is between commas.
    habit, typed = habit_of([], replace(options, separator=",")), list[Typed]()
    for name, field in zip(names, fields, strict=True):
        progress(len(typed) / len(fields))
        kind = options.kinds.get(name)
        if (own := _as_stored(name, field, kind, options.missing_marks)) is None:
            text = _as_text(field)
            cells = Cells(name, Batch(text), 0, np.arange(1, len(text) + 1), spell(text, options.missing_marks))
            own = type_column(cells, kind, options.decimal, options.date_order, habit)
        typed.append(replace(own, column=replace(own.column, label=" ".join(field.label.split()))))
    table, like = Table(tuple(each.column for each in typed)), read_as_of(typed, options)
    kinds = {column.name: column.kind for column in table.columns}
    used = replace(options, like=like, decimal=like.decimal, date_order=like.date_order, kinds=kinds, separator=None)
    notices += [*renamed, *(notice for each in typed for notice in each.notices)]
    return Reading(table, abridged(notices), (), replace(used, sheet=None))


def chosen_table(names: Sequence[str], usual: str, options: ReadOptions) -> tuple[str, list[Notice]]:
    """A file's tables are its sheets. `usual` is read unless the user names another."""
    choices = listed([quoted(name) for name in names], 2 * SHOWN)
    if options.sheet is not None and options.sheet not in names:
        raise SheetError(f"The file has no table {quoted(options.sheet)}. Choose one of: {choices}.", tuple(names))
    message = f"The file has the tables {choices}; {quoted(usual)} was read. Choose another sheet if need be."
    several = options.sheet is None and len(names) > 1
    return options.sheet or usual, [Notice("several-sheets", message)] if several else []


def with_sheets(reading: Reading, names: Sequence[str], chosen: str) -> Reading:
    return replace(reading, sheets=tuple(names), options=replace(reading.options, sheet=chosen))


@contextmanager
def damage_explained(format_name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in polars is not an Exception
        detail = f" ({quoted(str(error), 80)})" if isinstance(error, Exception) and str(error) else ""
        cause = f"This {format_name} file is damaged or cut short{detail}."
        raise FormatError(f"{cause} Get a new copy of it, or export its table as CSV.") from error


def _is_flat(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype in (pl.Binary, pl.Object))


def _as_stored(name: str, field: Field, kind: Kind | None, marks: tuple[str, ...]) -> Typed | None:
    """None where the cells are text, or must be read again from their text."""
    if field.labelled and kind in (None, "category"):
        column = replace(field.labelled, name=name)
        if not marks:
            return Typed(column)
        marked = spell(_as_text(field), marks).missing | np.isin(column.values, _codes_of(column, marks))
        return Typed(replace(column, values=np.where(marked, np.nan, column.values)))
    stored = _stored(name, field.cells)
    if stored is None or kind not in (None, stored.kind) or marks:
        return None
    usable = ~(np.abs(stored.values) > (FURTHEST_DAY if stored.kind == "date" else np.finfo(float).max))
    notices = []
    if lost := int(np.count_nonzero(~usable)):
        message = f"Column {quoted(name)}: {counted(lost, 'infinite cell')} left missing."
        notices.append(Notice("infinite-cells", message))
    if isinstance(field.cells.dtype, pl.Datetime) and field.cells.dtype.time_zone not in (None, "UTC"):
        notices.append(Notice("time-zones", f"Column {quoted(name)}: its times were converted to UTC."))
    return Typed(replace(stored, values=np.where(usable, stored.values, np.nan)), tuple(notices))


def _codes_of(column: Column, levels: tuple[str, ...]) -> list[int]:
    return [code for code, level in enumerate(column.levels) if level in levels]


def _stored(name: str, cells: pl.Series) -> Column | None:
    """Durations and times of day become hours, as they do in a text file."""
    if cells.dtype == pl.Float32:  # by its shortest spelling, or 0.1 would be 0.10000000149
        cells = cells.cast(pl.String).cast(pl.Float64)
    if cells.dtype.is_numeric():
        return Column(name, "number", cells.cast(pl.Float64).to_numpy())
    if cells.dtype == pl.Date:
        return Column(name, "date", cells.to_physical().cast(pl.Float64).to_numpy())
    if cells.dtype == pl.Datetime:
        return Column(name, "date", cells.dt.epoch("us").cast(pl.Float64).to_numpy() / MICROSECONDS_PER_DAY)
    if cells.dtype in (pl.Duration, pl.Time):
        ticks = cells.cast(pl.Duration("us")).to_physical().cast(pl.Float64).to_numpy()
        return Column(name, "number", ticks / MICROSECONDS_PER_HOUR)
    return None


def _as_text(field: Field) -> pl.Series:
    cells = field.cells
    if cells.dtype in (pl.Duration, pl.Time) and (hours := _stored(field.name, cells)):
        cells = pl.Series(hours.values, nan_to_null=True)
    text = cells.cast(pl.String).fill_null("").str.strip_chars()
    if cells.dtype == pl.Boolean:
        return text.str.to_uppercase()  # as a workbook's are
    return text.str.strip_suffix(".0") if cells.dtype.is_float() else text.str.normalize("NFC")
