"""A few rows seen only as values, words and gaps, which is enough to tell data from headers and notes."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from .grid import Grid
from .spellings import spell


class Survey(Struct, frozen=True, eq=False, dict=True):
    """Arrays of shape (rows, columns). A missing mark is `filled`, but neither a value nor a word."""

    grid: Grid
    rows: Ints
    filled: Bools
    is_value: Bools
    is_word: Bools
    numbers: Floats

    @classmethod
    def of(cls, grid: Grid, rows: Ints, marks: tuple[str, ...], least_width: int = 1) -> "Survey":
        width = int(grid.lengths[rows].max(initial=least_width))
        cells = grid.take(rows, np.arange(width))
        found = spell(cells, marks)
        is_value = found.is_value
        is_word = ~(is_value | found.missing | found.no_value | found.error)
        filled, is_value, is_word = (
            mask.reshape(width, -1).T for mask in ((cells != "").to_numpy(), is_value, is_word)
        )
        return cls(grid, rows, filled, is_value, is_word, found.numbers.reshape(width, -1).T)

    def first(self, count: int) -> "Survey":
        """Of only its first rows."""
        rows = self.rows[:count]
        kept = np.s_[:count, : self.grid.lengths[rows].max(initial=1)]
        return Survey(self.grid, rows, self.filled[kept], self.is_value[kept], self.is_word[kept], self.numbers[kept])

    def texts(self, index: int) -> list[str]:
        cells = self.grid.row(int(self.rows[index]))
        return cells + [""] * (self.filled.shape[1] - len(cells))

    def follows_blank(self, index: int) -> bool:
        """Whether a blank row sets this one apart, in a file that is not double-spaced."""
        return index > 0 and self._gaps[index] and 2 * sum(self._gaps) < len(self.rows)

    @cached_property
    def _gaps(self) -> list[bool]:
        return [bool(row > 0 and not self.grid.filled_counts[row - 1]) for row in self.rows]

    @cached_property
    def value_columns(self) -> Bools:
        """The columns that hold numbers or dates, judged from the first full row of values on."""
        counts = self.is_value.sum(axis=1)
        start = int(np.argmax(2 * counts > np.median(counts[counts > 0]))) if counts.any() else 0
        values, words = self.is_value[start:].sum(axis=0), self.is_word[start:].sum(axis=0)
        return np.asarray((values > 0) & (values >= words))

    @cached_property
    def usual_count(self) -> int:
        """How many cells a row of data fills."""
        counts = self.filled.sum(axis=1)
        with_values = counts[self.is_value.any(axis=1)]
        return int(np.ceil(np.median(with_values[len(with_values) // 2 :] if len(with_values) else counts)))

    def first_table_end(self, first_data: int) -> int | None:
        """Where, after some rows of values and a blank one, a row with none stands."""
        valued = np.asarray(self.is_value.any(axis=1))
        ends = (
            index for index in range(first_data + 3, len(valued)) if self.follows_blank(index) and not valued[index]
        )
        return next(ends, None) if valued[first_data : first_data + 3].all() else None
