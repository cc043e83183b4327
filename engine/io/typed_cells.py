"""Text that is typed or pasted into a project's sheet, one cell or a block of them."""

import csv
import io
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.wording import quoted
from ..data.table import Column
from ..project.error_bars import with_error_bars_found
from ..project.project import Project
from ..project.sheet import (
    is_stock_name,
    is_typed,
    with_blank_column,
    with_blank_rows,
    with_block,
    with_headings,
    with_labels_passed_over,
)
from .read.cells import parse_cell

MOST_CELLS = 100_000
_NUMBERS = Column("", "number", np.empty(0))

Cells = Sequence[Sequence[str]]


def cells_in(text: str) -> list[list[str]]:
    """As a spreadsheet copies them: tabs between cells, and a line for each row."""
    if text.count("\t") + text.count("\n") > MOST_CELLS:
        raise InputError(f"That is over {MOST_CELLS:,} cells. Use Edit > Paste as New Table.")
    try:
        rows = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), "excel-tab"))
    except csv.Error:
        raise InputError("That text is not a block of cells. Copy some cells in a spreadsheet.") from None
    width = max(map(len, rows), default=0)
    return [[*row, *[""] * (width - len(row))] for row in rows]


def is_a_table(cells: Cells) -> bool:
    """Whether it is a whole table with its own headings, and not some cells of one."""
    if len(cells) < 3 or len(cells[0]) < 2:
        return False
    return all(_is_word(text) for text in cells[0] if text.strip()) and not all(map(_is_word, cells[-1]))


def takes_headings(project: Project, first: int, cells: Cells) -> bool:
    """Words typed in a sheet that has no rows yet name its columns. Under a name that was typed, a word is a value."""
    names = list(project.table.by_name)[first : first + len(cells[0])]
    are_named = len(names) == len(cells[0]) and project.target not in names and not any(map(is_stock_name, names))
    is_blank = is_typed(project) and project.table.row_count == len(project.deleted)
    return is_blank and not are_named and all(map(_is_word, cells[0]))


def with_typed(project: Project, rows: Ints, first: int, cells: Cells) -> Project:
    """The block goes in from column `first`, in these table rows and then in new ones. A bad cell refuses it all."""
    while len(project.table.columns) < first + len(cells[0]):
        if not is_typed(project):
            raise InputError("The cells would run past the last column. Paste them further left, or as a new table.")
        project = with_blank_column(project)
    if takes_headings(project, first, cells):
        names = list(project.table.by_name)[first:]
        project, cells = with_headings(project, dict(zip(names, cells[0], strict=False))), cells[1:]
    if (more := len(cells) - len(rows)) > 0:
        rows = np.append(rows, np.arange(more) + project.table.row_count)
        project = with_blank_rows(project, more)
    rows, columns = rows[: len(cells)], project.table.columns[first:]
    parsed = [
        _parsed(column, rows, texts, is_typed(project) and column.name != project.target)
        for column, texts in zip(columns, zip(*cells, strict=True), strict=False)
        if not column.formula
    ]
    typed = with_labels_passed_over(with_block(project, rows, parsed), project)
    # A column is taken for error bars when it is first typed in, and the user may take that back.
    is_new = any(np.isnan(column.values).all() and not np.isnan(values).all() for column, values in parsed)
    return with_error_bars_found(typed) if is_new and is_typed(project) else typed


def _is_word(text: str) -> bool:
    """A slip such as "1.2.3" is no word."""
    try:
        parse_cell(_NUMBERS, text)
    except InputError:
        return text.strip()[0] not in "0123456789+-−.,"
    return False


def _parsed(column: Column, rows: Ints, texts: Sequence[str], may_change_kind: bool) -> tuple[Column, Floats]:
    """An empty column becomes a category by being given words, and a category gains any new level."""
    if may_change_kind and column.kind == "number" and np.isnan(column.values).all() and _is_word(texts[0]):
        column = replace(column, kind="category", levels=(texts[0].strip(),))
    known: dict[str, float] = {}
    for row, text in zip(rows.tolist(), texts, strict=True):
        if text in known:
            continue
        try:
            known[text] = parse_cell(column, text)
        except InputError as error:
            if column.kind != "category":
                place = f"Row {row + 1:,} is unchanged." if len(rows) == 1 else "Nothing was pasted."
                where = "" if len(rows) == 1 else f" In row {row + 1:,} of {quoted(column.name)}:"
                raise InputError(f"{place}{where} {error}") from None
            known[text], column = len(column.levels), replace(column, levels=(*column.levels, text.strip()))
    return column, np.array([known[text] for text in texts], float)
