"""Telling a table of frequencies: one row for each combination of a few categories, and how many cases have it."""

import math
import re

import numpy as np

from ..base.arrays import Floats
from ..base.problems import InputError
from ..base.wording import quoted
from .table import Column, Table

MOST_CASES = 2_000_000
_TALLY = re.compile(r"freq(?:uency)?|counts?|n|number|cases", re.IGNORECASE)
_SURVEY = re.compile(r"survey|sampl|design|popul|final|p[\W_]?w(?:eigh|g)?t", re.IGNORECASE)
_MOST_ROWS, _MOST_COLUMNS, _MOST_CODES = 5_000, 12, 12
_LEAST_FILLED = 0.25  # of the combinations


def names_a_tally(name: str) -> bool:
    return _TALLY.fullmatch(name) is not None


def is_tally(table: Table, column: Column, is_chosen: bool = False) -> bool:
    """A survey's weights may be whole numbers too, but its rows do not make a grid.

    One that `is_chosen` to weight a yes or no needs only a tally's name.
    """
    counts = column.values
    if column.kind != "number" or not _are_counts(counts) or not table.row_count < counts.sum() <= MOST_CASES:
        return False
    if is_chosen and names_a_tally(column.name):
        return len(table.columns) > 2
    if table.row_count > _MOST_ROWS or not 3 <= len(table.columns) <= _MOST_COLUMNS or _SURVEY.search(column.name):
        return False
    others = [own for own in table.columns if own is not column and not _numbers_the_rows(own)]
    sizes = [len(np.unique(own.values)) for own in others]
    if len(others) < 2 or any(not own.levels and size > _MOST_CODES for own, size in zip(others, sizes, strict=True)):
        return False
    combinations = len(np.unique(np.column_stack([own.values for own in others]), axis=0))
    return combinations == table.row_count >= _LEAST_FILLED * math.prod(sizes)


def written_out(table: Table, tally: str) -> Table:
    """A row for each case, without the column that counted them."""
    column = table.column(tally)
    if column.kind != "number" or not _are_counts(column.values) or column.values.sum() > MOST_CASES:
        cause = f"{quoted(tally)} must count cases: whole numbers of 0 or more, and at most {MOST_CASES:,} in all."
        raise InputError(f"{cause} Correct that column.")
    rows = np.repeat(np.arange(table.row_count), column.values.astype(int))
    return Table(tuple(own for own in table.columns if own.name != tally and not _numbers_the_rows(own))).take(rows)


def _are_counts(values: Floats) -> bool:
    return bool(np.all(values >= 0) and not np.any(values % 1))


def _numbers_the_rows(column: Column) -> bool:
    return column.kind == "number" and len(column.values) > 3 and bool(np.all(np.diff(column.values) == 1))
