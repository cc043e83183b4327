"""Parquet files, through polars."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from ...base.progress import Progress, portion
from .fields import Field, damage_explained, reading_of
from .limits import check_shape
from .options import ReadOptions
from .outcome import Reading

ROW_INDEX = re.compile(r"__index_level_[0-9]+__")  # what pandas calls an index that has no name
_STDERR = threading.Lock()


def read_parquet(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    # Given a name, polars would take it for a pattern or an address.
    with path.open("rb") as file, damage_explained("Parquet"), _panics_unprinted():
        stored = pl.scan_parquet(file)
        check_shape(stored.select(pl.len()).collect().item(), len(stored.collect_schema()))
        columns = [part for column in stored.collect() for part in _flattened(column)]
    fields = [
        Field(ROW_INDEX.sub("index", column.name), column)
        for column in columns
        if not (ROW_INDEX.fullmatch(column.name) and column.dtype.is_integer())
    ]
    return reading_of(fields, options, portion(progress, 0.5, 1))


@contextmanager
def _panics_unprinted() -> Iterator[None]:
    """Rust prints a panic to the process's own standard error, before Python can catch it."""
    if sys.__stderr__ is None:  # a windowed program has none
        yield
        return
    with _STDERR, os.fdopen(os.dup(2), "wb") as kept, Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 2)


def _flattened(column: pl.Series) -> list[pl.Series]:
    if column.dtype != pl.Struct:
        return [column]
    return [part for inner in column.struct.unnest() for part in _flattened(inner.alias(f"{column.name}.{inner.name}"))]
