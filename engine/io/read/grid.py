"""A file's cells as text, before any is given a meaning. Text files and workbooks meet here."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import polars as pl
from msgspec import Struct

from ...base.arrays import Bools, Ints
from .limits import check_shape
from .ranges import CellRange


def visible(text: str) -> str:
    """Without the invisible differences that would make two levels or names of one."""
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", "").replace("\xa0", " "))


def matches(cells: pl.Series, *patterns: str) -> list[Bools]:
    """Which cells hold each pattern. It is one query, since on a small table a query costs more than its work."""
    tests = {str(at): pl.first().str.contains(pattern) for at, pattern in enumerate(patterns)}
    return [column.to_numpy() for column in cells.to_frame().select_seq(**tests)]


class Block(Struct, frozen=True, eq=False):
    """Some whole rows: their cells end to end, and how many each row has.

    `stored` marks the cells that a workbook holds as numbers, whose spelling is therefore not in doubt.
    """

    cells: pl.Series
    lengths: Ints
    stored: Bools | None = None


class Grid(Struct, frozen=True, eq=False):
    """All rows end to end, so that one call handles thousands of columns and ragged rows need no padding.

    `cells` ends with one extra blank, which stands for every cell that a short row lacks.
    """

    cells: pl.Series
    starts: Ints
    lengths: Ints
    filled_counts: Ints
    stored: Bools | None
    left: int = 0  # the sheet's column that is this grid's first

    @classmethod
    def of(cls, blocks: Iterable[Block], left: int = 0) -> "Grid":
        cells, lengths, filled, stored = [], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], []
        rows = width = 0
        for block in blocks:
            rows, width = rows + len(block.lengths), max(width, int(block.lengths.max()))
            check_shape(rows, width)
            cells.append(block.cells)
            lengths.append(block.lengths.astype(np.int64))
            starts = np.cumsum(lengths[-1]) - lengths[-1]
            filled.append(np.add.reduceat((block.cells != "").to_numpy(), starts, dtype=np.int64))
            if block.stored is not None:
                stored.append(block.stored)
        sizes = np.concatenate(lengths)
        return cls(
            pl.concat([*cells, pl.Series([""])], rechunk=True),
            np.cumsum(sizes) - sizes,
            sizes,
            np.concatenate(filled),
            np.concatenate([*stored, [False]]) if stored else None,
            left,
        )

    def within(self, area: CellRange) -> "Grid":
        """Only these cells. The rows keep their numbers."""
        first = max(0, area.left - self.left)
        ends = self.lengths if area.right is None else np.minimum(self.lengths, area.right + 1 - self.left)
        lengths = np.maximum(ends - first, 0)
        lengths[: area.top] = lengths[len(lengths) if area.bottom is None else area.bottom + 1 :] = 0
        starts = np.where(lengths > 0, self.starts + first, 0)
        so_far = np.concatenate([np.zeros(1, np.int32), np.cumsum((self.cells != "").to_numpy(), dtype=np.int32)])
        filled = (so_far[starts + lengths] - so_far[starts]).astype(np.int64)
        return Grid(self.cells, starts, lengths, filled, self.stored, self.left + first)

    def row(self, index: int) -> list[str]:
        return self.cells.slice(int(self.starts[index]), int(self.lengths[index])).to_list()

    def positions(self, rows: Ints, columns: Ints) -> Ints:
        """Where these cells are in `cells`, column after column."""
        across = columns[:, None]
        inside = across < self.lengths[rows]
        return np.where(inside, self.starts[rows] + across, len(self.cells) - 1).astype(np.uint32).ravel()

    def take(self, rows: Ints, columns: Ints) -> pl.Series:
        return self.cells[self.positions(rows, columns)]
