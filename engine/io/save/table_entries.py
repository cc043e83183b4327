"""A project's table as entries of its archive. All work is done in blocks, so other threads keep running."""

import json
from collections.abc import Iterator
from itertools import accumulate, groupby, islice
from operator import itemgetter
from typing import IO, Annotated, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from msgspec import Meta, Struct

from ...base.problems import InputError
from ...base.progress import Progress
from ...data.row_set import RowSet
from ...data.table import FURTHEST_DAY, Column, Kind, Table
from ...project.project import Project
from ..read.limits import check_shape
from .typed_json import Count, Damaged, checked, parsed, require

VALUES, LEVELS, MARKS = "values.f64", "levels.jsonl", "marks.u8"
_EXCLUDED, _DELETED = 1, 2
_BLOCK = 250_000
_LINE_CHARACTERS = 100_000
_LONGEST_LINE = 32 * 1024**2
_UNUSED_LEVELS = 1_000_000  # edits leave levels that no cell has
_Line = Annotated[list[str], Meta(min_length=1)]


class _Column(Struct, omit_defaults=True):
    name: str
    kind: Kind
    levels: Count
    unit: str = ""
    formula: str = ""
    heading: str = ""
    read_kind: Kind | None = None
    label: str = ""
    reference_from: Count | None = None


class _Table(Struct):
    rows: Count
    columns: list[_Column]


def table_json(table: Table) -> _Table:
    columns = [
        _Column(c.name, c.kind, len(c.levels), c.unit, c.formula, c.heading, c.read_kind, c.label, c.reference_from)
        for c in table.columns
    ]
    return _Table(table.row_count, columns)


def new_entry(archive: ZipFile, name: str) -> IO[bytes]:
    """Undated, so that equal projects are equal files. Values hardly shrink, so they are not compressed."""
    info = ZipInfo(name)
    info.compress_type = ZIP_STORED if name == VALUES else ZIP_DEFLATED
    info.external_attr = 0o644 << 16
    return archive.open(info, "w", force_zip64=True)


def write_table(archive: ZipFile, project: Project, progress: Progress) -> None:
    table = project.table
    with new_entry(archive, VALUES) as entry:
        for position, column in enumerate(table.columns):
            for start in range(0, table.row_count, _BLOCK):
                progress((position + start / table.row_count) / len(table.columns))
                entry.write(column.values[start : start + _BLOCK].astype("<f8").tobytes())
    write_levels_and_marks(archive, project, progress)


def write_levels_and_marks(archive: ZipFile, project: Project, progress: Progress) -> None:
    table = project.table
    with new_entry(archive, LEVELS) as entry:
        for column in table.columns:
            for line in _lines(column):
                progress(1)
                entry.write(line)
    marks = np.zeros(table.row_count, np.uint8)
    marks[project.excluded.array] |= _EXCLUDED
    marks[project.deleted.array] |= _DELETED
    with new_entry(archive, MARKS) as entry:
        entry.write(marks.tobytes())


def read_table(archive: ZipFile, entry: Any, progress: Progress) -> Table:
    shape = checked(entry, _Table, "table")
    rows, described = shape.rows, shape.columns
    check_shape(rows, len(described))
    _require_size(archive, VALUES, 8 * rows * len(described))
    levels_in_all = sum(item.levels for item in described)
    require(levels_in_all <= rows * len(described) + _UNUSED_LEVELS, "table.columns", "within the limit on levels")
    columns = []
    with archive.open(VALUES) as numbers, archive.open(LEVELS) as lines:
        levels = _levels(lines)
        for position, item in enumerate(described):
            values = np.empty(rows)
            for start in range(0, rows, _BLOCK):
                progress((position + start / rows) / len(described))
                block = values[start : start + _BLOCK]
                block[:] = np.frombuffer(numbers.read(block.nbytes), "<f8", len(block))
            own = tuple(islice(levels, item.levels))
            about = item.unit, item.formula, item.heading, item.read_kind, item.label, item.reference_from
            column = Column(item.name, item.kind, values, own, *about)
            if len(column.levels) != item.levels or not _holds_its_kind(column):
                raise Damaged(f"the values of “{item.name}” do not suit a {item.kind} column")
            columns.append(column)
        if next(levels, None) is not None:
            raise Damaged(f"“{LEVELS}” has levels that belong to no column")
    table = Table(tuple(columns))
    require(len(table.by_name) == len(columns) > 0, "table.columns", "a list of differently named columns")
    return table


def read_marks(archive: ZipFile, rows: int) -> tuple[RowSet, RowSet]:
    """The excluded rows, and the deleted ones."""
    _require_size(archive, MARKS, rows)
    with archive.open(MARKS) as entry:
        marks = np.frombuffer(entry.read(rows), np.uint8, rows)
    if marks.max(initial=0) > _EXCLUDED | _DELETED:
        raise Damaged(f"“{MARKS}” has an unknown mark")
    return RowSet(np.flatnonzero(marks & _EXCLUDED)), RowSet(np.flatnonzero(marks & _DELETED))


def _require_size(archive: ZipFile, name: str, size: int) -> None:
    if archive.getinfo(name).file_size != size:
        raise Damaged(f"“{name}” does not match the size of the table")


def _lines(column: Column) -> Iterator[bytes]:
    numbers = (end // _LINE_CHARACTERS for end in accumulate(len(level) + 4 for level in column.levels))
    for _, run in groupby(zip(numbers, column.levels, strict=True), key=itemgetter(0)):
        line = json.dumps([level for _, level in run]).encode() + b"\n"
        if len(line) > _LONGEST_LINE:
            raise InputError(f"A cell of “{column.name}” holds millions of characters, too many to save. Shorten it.")
        yield line


def _levels(lines: IO[bytes]) -> Iterator[str]:
    while line := lines.readline(_LONGEST_LINE):
        yield from checked(parsed(line), _Line, LEVELS)


def _holds_its_kind(column: Column) -> bool:
    missing = np.isnan(column.values)
    column.values[missing] = np.nan  # a signalling NaN would raise warnings wherever it went
    present = column.values[~missing]
    if column.reference_from is not None and column.reference_from >= len(column.levels):
        return False
    if column.kind == "category":
        return bool(np.all((present >= 0) & (present < len(column.levels)) & (present == np.floor(present))))
    return not column.levels and bool(np.all(np.abs(present) < (FURTHEST_DAY if column.kind == "date" else np.inf)))
