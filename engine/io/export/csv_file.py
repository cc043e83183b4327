"""Columns as a CSV file that spreadsheets read as it was meant."""

import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, unreported
from ...base.regional import PLAIN, Marks, spreadsheet_marks
from ...data.read_as import NOT_READ, Offsets, ReadAs
from ...data.table import SECONDS_PER_DAY, Column
from ..escapes import as_text
from ..save.atomic import atomic_write

if TYPE_CHECKING:
    import polars as pl

_CELLS_AT_ONCE = 200_000
_ROWS_AT_ONCE = 20_000  # spelling out this many dates holds other threads up for a few milliseconds
_FEWEST_ROWS_AT_ONCE = 500  # or a wide table would spend its time on each column's overhead


def save_csv(
    path: str | Path,
    columns: Sequence[Column],
    progress: Progress = unreported,
    rows: Ints | None = None,
    read_as: ReadAs = NOT_READ,
) -> None:
    """For this computer's spreadsheet."""
    with atomic_write(path) as file:
        write_csv(file, columns, progress, rows, spreadsheet_marks(), read_as)


def write_csv(
    file: BinaryIO,
    columns: Sequence[Column],
    progress: Progress,
    rows: Ints | None = None,
    marks: Marks = PLAIN,
    read_as: ReadAs = NOT_READ,
) -> None:
    """Numbers keep every digit, and NaN is an empty cell. Times that were read with an offset get it back."""
    import polars as pl

    rows = np.arange(len(columns[0].values)) if rows is None else rows
    header = marks.separator.join(map(_quoted, distinct(as_text(column.name) for column in columns)))
    file.write(codecs.BOM_UTF8 + header.encode(errors="replace") + b"\n")  # without the mark, Excel garbles accents
    offsets = dict(read_as.offsets)
    spellers = [_speller(column, marks, offsets.get(column.heading or column.name, ())) for column in columns]
    step = min(max(_CELLS_AT_ONCE // len(columns), _FEWEST_ROWS_AT_ONCE), _ROWS_AT_ONCE)
    for start in range(0, len(rows), step):
        progress(start / len(rows))
        chosen, block = rows[start : start + step], BytesIO()
        cells = (spell(column.values[chosen]) for spell, column in zip(spellers, columns, strict=True))
        frame = pl.DataFrame({str(index): series for index, series in enumerate(cells)})
        frame.write_csv(block, include_header=False, separator=marks.separator, decimal_comma=marks.decimal == ",")
        file.write(block.getbuffer())


def beside(own: Sequence[Column], added: Iterable[Column]) -> list[Column]:
    """The added columns, renamed where one of the user's own has the same name."""
    added = list(added)
    names = distinct(column.name for column in (*own, *added))[len(own) :]
    return [replace(column, name=name) for column, name in zip(added, names, strict=True)]


def distinct(names: Iterable[str]) -> list[str]:
    used: dict[str, None] = {}
    for name in names:
        candidate, number = name, 1
        while candidate in used:
            number += 1
            candidate = f"{name} ({number})"
        used[candidate] = None
    return list(used)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]|^#', text) else text


def _speller(column: Column, marks: Marks, offsets: Offsets) -> Callable[[Floats], "pl.Series"]:
    """What turns a block of this column's values into cells, alike in every block."""
    import polars as pl

    present = column.values[~np.isnan(column.values)]
    if column.kind == "number":
        whole = bool(np.all((present == np.floor(present)) & (np.abs(present) < 2**53)))
        return lambda values: pl.Series(values, nan_to_null=True).cast(pl.Int64 if whole else pl.Float64)
    if column.kind == "category":
        return lambda values: pl.Series(_level_texts(column.levels, values), dtype=pl.String)
    ticks = _milliseconds(present)
    unit = "ms" if np.any(ticks % 1000) else "s" if offsets or np.any(ticks % (1000 * SECONDS_PER_DAY)) else "D"
    starts, hours = np.transpose(offsets or [(0.0, 0.0)])
    zones = pl.Series([_zone_text(round(60 * ahead)) if offsets else "" for ahead in hours])

    def dates(values: Floats) -> "pl.Series":
        zone = np.searchsorted(starts[1:], values, "right")
        local = _milliseconds(np.nan_to_num(values) + hours[zone] / 24)
        moments = local.astype("datetime64[ms]").astype(f"datetime64[{unit}]")
        texts = pl.Series(np.datetime_as_string(moments).tolist()).str.replace("T", " ")  # Excel needs the space
        texts = texts.str.replace(".", marks.decimal, literal=True) + zones.gather(zone)
        return texts.set(pl.Series(np.isnan(values)), None)

    return dates


def _zone_text(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def _level_texts(levels: Sequence[str], values: Floats) -> list[str | None]:
    codes, positions = np.unique(np.nan_to_num(values, nan=-1).astype(int), return_inverse=True)
    texts = [as_text(levels[code]).encode(errors="replace").decode() if code >= 0 else None for code in codes.tolist()]
    return [texts[position] for position in positions.tolist()]


def _milliseconds(days: Floats) -> Ints:
    return np.round(days * SECONDS_PER_DAY * 1000).astype(np.int64)
