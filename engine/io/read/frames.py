"""A table from a pandas or polars frame, or from a mapping of columns. Neither library is needed for it."""

from collections.abc import Mapping
from datetime import date, datetime
from numbers import Number
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.levels import synonyms
from ...data.table import Column, Table
from .wording import quoted


def table_of_frame(frame: Any) -> Table:
    """Each column keeps the frame's own type: text is a category, even where it spells numbers."""
    if not (isinstance(frame, Mapping) or hasattr(frame, "columns")):
        raise InputError(f"A {type(frame).__name__} is not a table. Give a path, a frame, or a dict of columns.")
    keys = list(frame if isinstance(frame, Mapping) else frame.columns)
    if len(set(map(str, keys))) < len(keys):
        raise InputError("Two columns have the same name. Rename one.")
    columns = tuple(_column(str(key), frame[key]) for key in keys)
    if len({len(column.values) for column in columns}) != 1:
        raise InputError("The table has no columns, or they differ in length. Give each a value for every row.")
    return Table(columns)


def _column(name: str, given: Any) -> Column:
    is_category = "categor" in str(getattr(given, "dtype", "")).lower()
    cells = np.asarray(given.to_list() if is_category else given, None if hasattr(given, "dtype") else object)
    if cells.ndim != 1 or cells.dtype.kind == "c":
        raise InputError(f"{quoted(name)} is not one real number, date or text for each row. Convert it first.")
    if cells.dtype.kind in "iuf" and not is_category:
        return _numbers(name, cells.astype(float))
    if cells.dtype.kind in "mM":
        days = (cells - np.datetime64("1970-01-01") if cells.dtype.kind == "M" else cells) / np.timedelta64(1, "D")
        return Column(name, "date" if cells.dtype.kind == "M" else "number", days)
    listed = [None if _is_gap(cell) else cell for cell in cells.tolist()]
    present = [cell for cell in listed if cell is not None]
    if not is_category and all(isinstance(cell, Number) and not isinstance(cell, bool) for cell in present):
        return _numbers(name, np.array(listed, float))
    if all(isinstance(cell, date) for cell in present):  # as on the clock where they were recorded
        local = [cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell for cell in listed]
        return _column(name, np.array(local, "datetime64[ms]"))
    codes = {level: code for code, level in enumerate(sorted(set(map(str, present))))}
    values = np.array([np.nan if cell is None else codes[str(cell)] for cell in listed], float)
    same = synonyms(tuple(codes))
    column = Column(name, "category", values, tuple(codes)).relabelled([same.get(level, level) for level in codes])
    if is_category and getattr(given.dtype, "ordered", False):
        return column.with_levels(tuple(level for level in map(str, given.dtype.categories) if level in column.levels))
    return column.in_order()


def _is_gap(cell: object) -> bool:
    """NaN and NaT are unequal to themselves. pandas' NA cannot even be compared."""
    return cell is None or type(cell).__name__ == "NAType" or cell != cell


def _numbers(name: str, values: Floats) -> Column:
    if np.isinf(values).any():
        raise InputError(f"{quoted(name)} holds an infinite value. Replace it with NaN, or drop its row.")
    return Column(name, "number", values)
