"""A shortcut for large, clean text files, which parses numbers without first making text of them.

The file's two ends are read the careful way. If they raise no doubt below the header, polars reads the rest with the
same kinds, and anything that the careful way might treat differently abandons the shortcut. It never changes a result.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import polars as pl
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.progress import Progress
from ...data.levels import synonyms
from ...data.table import Column, Table
from .codes import LEAST_PADDED_WIDTH
from .columns import are_codes, lookalikes
from .dates import ORDERS, read_dates
from .layout import COMMENT, SUBTOTAL
from .limits import check_shape
from .mapping import FIRST_ROWS
from .options import ALIGNED, SPACES, ReadOptions
from .outcome import Reading
from .ranges import CellRange
from .sheet_map import SheetMap
from .spellings import as_tuple, factorised, spell
from .summaries import COLUMNS, SUMMARY, summary_count
from .totals import LABEL_COLUMNS, MENTIONS_TOTAL
from .worded_numbers import shared_extra

LEAST_BYTES = 1 << 20
END_BYTES = 1 << 15
BLOCK_BYTES = 1 << 24
MOST_COLUMNS = 200
BLANKS = ["", "NA", "N/A", "n/a", "#N/A", "?", "NULL", "null"]
ABOUT_THE_TOP = {"skipped-rows", "units-row", "renamed-columns"}
COMPRESSED = (b"x^", b"x\x01", b"\x1f", b"(\xb5")  # polars takes bytes that start so for a compressed file
NEEDS_CARE = '["\r\n\0\x1a\x1e\x1f\ufeff\u200b\xa0]'


class _NotClean(Exception):
    pass


def read_clean(path: Path, read_carefully: Callable[[str], Reading], progress: Progress) -> Reading | None:
    """The reading, or None if the file needs the careful way throughout."""
    if path.stat().st_size < LEAST_BYTES:
        return None
    try:
        sample, start, head_lines = _read_ends(path, read_carefully)
        parts = _read_rows(path, start, sample, progress)
        columns = []
        for index, (like, cells) in enumerate(zip(sample.table.columns, parts, strict=True)):
            progress(0.8 + 0.2 * index / len(parts))
            if like.kind == "number":
                columns.append(replace(like, values=_numbers(cells, like)))
            elif like.kind == "date":
                columns.append(replace(like, values=_dates(cells, sample.options)))
            else:
                columns.append(like.with_cells_of(_category(like.name, cells, index)))
        _require(_ends_with_data(columns))
    except (_NotClean, UnicodeDecodeError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    table, area = Table(tuple(columns)), cast(CellRange, sample.sheet_map.chosen)
    area = replace(area, bottom=cast(int, area.bottom) + table.row_count - sample.table.row_count)
    options, rows = replace(sample.options, cell_range=str(area)), sample.sheet_map.rows[:head_lines]
    return replace(sample, table=table, options=options, sheet_map=SheetMap(rows[:FIRST_ROWS], area))


def _require(condition: object) -> None:
    if not condition:
        raise _NotClean


def _read_ends(path: Path, read_carefully: Callable[[str], Reading]) -> tuple[Reading, int, int]:
    """The reading of the file's ends, the byte at which its data starts, and the lines in its first end."""
    with path.open("rb") as file:
        head = file.read(END_BYTES) + file.readline(END_BYTES)
        file.seek(-END_BYTES, 2)
        tail = file.read().partition(b"\n")[2]
    _require(head.endswith(b"\n") and head.count(b"\n") > 10)
    try:
        sample = read_carefully((head + tail).decode())
    except InputError as error:
        raise _NotClean from error
    found, columns = sample.options, sample.table.columns
    separator = found.separator or ""
    codes = {notice.code for notice in sample.notices}
    _require(sample.has_layout and codes <= ABOUT_THE_TOP and found.header_row and not found.missing_marks)
    _require(found.decimal != "," or separator != ",")
    # Every line below the header and its units must be a row of data, so no notice is about them.
    lines = (head + tail).splitlines(keepends=True)
    top = len(lines) - sample.table.row_count
    _require(top == (found.header_row or 0) + ("units-row" in codes) and top < head.count(b"\n") - 10)
    _require(separator.isascii() and separator not in ("", SPACES, ALIGNED) and len(columns) <= MOST_COLUMNS)
    _require(lines[(found.header_row or 0) - 1].count(separator.encode()) == len(columns) - 1)
    _require(any(column.kind == "number" for column in columns))
    # A column with nothing in the sample has not shown its kind.
    _require(not any(np.isnan(column.values).all() for column in columns))
    return sample, sum(map(len, lines[:top])), head.count(b"\n")


def _read_rows(path: Path, start: int, sample: Reading, progress: Progress) -> list[pl.Series]:
    columns, separator, size = sample.table.columns, sample.options.separator or ",", path.stat().st_size
    # Unless the sample has shown the decimal mark, a later 1.200 would be in doubt.
    number = pl.Float64 if sample.options.decimal else pl.Int64
    schema = {str(index): number if column.kind == "number" else pl.String for index, column in enumerate(columns)}
    commas = sample.options.decimal == ","
    read = partial(pl.read_csv, has_header=False, separator=separator, null_values=BLANKS)
    frames, rows = [], 0
    with path.open("rb") as file:
        file.seek(start)
        while block := _next_block(file):
            progress(0.8 * file.tell() / max(size, file.tell()))
            _require(not block.startswith(COMPRESSED))
            # polars accepts some quotes that are not closed, and panics at one that ends the bytes.
            _require(b'"' not in block or block.count(b'"') % 2 == 0)
            if not block.endswith(b"\n"):
                block += b"\n"
            frame = _with_decimal_commas(read, block, schema) if commas else read(block, schema=schema)
            if frame.to_series(-1).has_nulls():  # rows that are blank or short end with a null
                marks = np.count_nonzero(np.frombuffer(block, np.uint8) == ord(separator))
                _require(marks == frame.height * (frame.width - 1))
                _require(not any(c.str.contains(separator, literal=True).any() for c in frame if c.dtype == pl.String))
                _require(not frame.select(pl.all_horizontal(pl.all().is_null()).any()).item())
            frames.append(frame)
            rows += frame.height
            check_shape(rows, frame.width)
    return pl.concat(frames).get_columns()


def _with_decimal_commas(
    read: Callable[..., pl.DataFrame], block: bytes, schema: Mapping[str, type[pl.DataType]]
) -> pl.DataFrame:
    """polars would also take a point as a decimal mark, where here it may group thousands."""
    if b"." in block:
        texts = read(block, schema=dict.fromkeys(schema, pl.String))
        _require(not any(texts[n].str.contains(".", literal=True).any() for n in schema if schema[n] != pl.String))
    return read(block, schema=schema, decimal_comma=True)


def _next_block(file: BinaryIO) -> bytes:
    """Whole lines. Finding their end first spares a copy of the block."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    length = BLOCK_BYTES + len(file.readline(BLOCK_BYTES))
    _require(length < 2 * BLOCK_BYTES)
    file.seek(start)
    return file.read(length)


def _numbers(cells: pl.Series, like: Column) -> Floats:
    low, high = cells.min(), cells.max()
    _require(isinstance(low, int | float) and low > -np.inf and isinstance(high, int | float) and high < 2**53)
    values = cells.cast(pl.Float64).to_numpy(writable=True)
    # Among codes of one width, a shorter number has lost its leading zero.
    least = 10.0 ** (len(str(int(cast(float, high)))) - 1)
    _require(not (0 <= cast(float, low) < least <= np.nanmin(like.values) and least >= 10 ** (LEAST_PADDED_WIDTH - 1)))
    return values


def _dates(cells: pl.Series, options: ReadOptions) -> Floats:
    found = read_dates(cells.fill_null(""))
    days = found.days[ORDERS.index(options.date_order or "dmy")]
    _require(
        np.count_nonzero(np.isnan(days)) == cells.null_count() and not (found.short_year.any() or found.offset.any())
    )
    _require(options.date_order or all(np.array_equal(days, other, equal_nan=True) for other in found.days))
    return np.array(days)


def _category(name: str, cells: pl.Series, place: int) -> Column:
    levels, codes = factorised(cells.drop_nulls())
    found = spell(levels)
    _require(not levels.str.contains(rf"{NEEDS_CARE}|^[\s']|\s$").any() and not (found.missing | found.error).any())
    _require(place or not levels.str.contains(f"{COMMENT}|{SUBTOTAL}").any())
    _require(place >= LABEL_COLUMNS or not levels.str.contains(MENTIONS_TOTAL).any())
    _require(
        (levels == levels.str.normalize("NFC")).all() and not shared_extra(levels.gather(codes[~found.no_value[codes]]))
    )
    texts = as_tuple(levels)
    _require(not lookalikes(texts) and not synonyms(texts) and not (cells.has_nulls() and are_codes(texts)))
    counts = np.bincount(codes)
    _require(5 * counts[found.is_value].sum() < counts[~found.no_value].sum())
    values = np.full(len(cells), np.nan)
    values[cells.is_not_null().to_numpy()] = codes
    return Column(name, "category", values, texts).in_order()


def _ends_with_data(columns: list[Column]) -> bool:
    """Whether the last row is surely no total, which only the sums of whole columns could tell."""
    unlabelled = any(np.isnan(column.values[-1]) and not np.isnan(column.values[-5:-1]).any() for column in columns)
    labels = (column.text(column.values[-1]) for column in columns if column.kind == "category")
    numbers, plain = (
        [column.values for column in columns if column.kind == "number"],
        np.zeros(len(columns[0].values), bool),
    )
    return not (unlabelled or summary_count(numbers[:COLUMNS], plain, plain)) and not any(
        SUMMARY.fullmatch(label) for label in labels
    )
