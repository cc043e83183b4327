"""Parquet files, through polars."""

import re
from pathlib import Path

import polars as pl

from ...base.progress import Progress, portion
from .fields import Field, damage_explained, reading_of
from .limits import check_shape
from .options import ReadOptions
from .outcome import Reading

ROW_INDEX = re.compile(r"__index_level_[0-9]+__")  # what pandas calls an index that has no name


def read_parquet(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    # Given a name, polars would take it for a pattern or an address.
    with path.open("rb") as file, damage_explained("Parquet"):
        stored = pl.scan_parquet(file)
        check_shape(stored.select(pl.len()).collect().item(), len(stored.collect_schema()))
        columns = [part for column in stored.collect() for part in _flattened(column)]
    fields = [
        Field(ROW_INDEX.sub("index", column.name), column)
        for column in columns
        if not (ROW_INDEX.fullmatch(column.name) and column.dtype.is_integer())
    ]
    return reading_of(fields, options, portion(progress, 0.5, 1))


def _flattened(column: pl.Series) -> list[pl.Series]:
    if column.dtype != pl.Struct:
        return [column]
    return [part for inner in column.struct.unnest() for part in _flattened(inner.alias(f"{column.name}.{inner.name}"))]
