"""Sheets of xlsx, xls and ods workbooks as grids of text."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..problems import InputError, Notice
from ..progress import Progress
from .grid import Block, Grid
from .wording import SHOWN, listed, quoted

BLOCK_CELLS = 20_000


@dataclass(frozen=True)
class Workbook:
    book: CalamineWorkbook
    sheets: tuple[str, ...]

    def read(self, name: str | None, progress: Progress) -> tuple[str, Grid, list[Notice]]:
        name = name or self.sheets[0]
        return name, Grid.of(_blocks(self.book.get_sheet_by_name(name), progress)), []


@contextmanager
def opened(path: Path, progress: Progress) -> Iterator[Workbook]:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        yield Workbook(book, tuple(book.sheet_names))


def _blocks(sheet: CalamineSheet, progress: Progress) -> Iterator[Block]:
    rows = sheet.iter_rows()
    while batch := list(islice(rows, 1000)):
        cells = list(chain.from_iterable(batch))
        yield Block(
            pl.Series([str(cell).strip() for cell in cells]),
            np.array([len(row) for row in batch]),
            np.array([type(cell) is float for cell in cells]),
        )
