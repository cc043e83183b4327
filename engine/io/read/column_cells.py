"""What the readers of number, date and category columns share."""

from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...base.problems import Notice
from ...base.wording import counted, listed
from ...data.read_as import NOT_READ, DateOrder, DecimalMark, Offsets, ReadAs
from ...data.table import Column
from .spellings import Spellings, as_tuple, factorised
from .wording import SHOWN, quoted


class Batch(Struct, frozen=True, eq=False, dict=True):
    """The text of several columns end to end. A polars call for each column would make wide tables slow."""

    text: pl.Series

    @cached_property
    def levels(self) -> tuple[tuple[str, ...], Ints]:
        """The distinct texts in order, and each cell's index among them."""
        distinct, codes = factorised(self.text)
        return as_tuple(distinct), codes


class Cells(Struct, frozen=True, eq=False, dict=True):
    """One column: where its text starts in a batch, the file row of each cell, and the ways each could be read."""

    name: str
    batch: Batch
    start: int
    rows: Ints
    spellings: Spellings

    @cached_property
    def text(self) -> pl.Series:
        return self.batch.text.slice(self.start, len(self.rows))

    def notice(self, code: str, message: str) -> Notice:
        return Notice(code, f"Column {quoted(self.name)}: {message}")

    def examples(self, where: Bools, most: int = SHOWN) -> str:
        places = np.flatnonzero(where)
        shown = [
            f"{quoted(self.batch.text[self.start + int(place)], 30)} in row {self.rows[place]}"
            for place in places[:most]
        ]
        return listed(shown, total=len(places) if most > 1 else 1)


class Habit(Struct, frozen=True):
    """The decimal mark and date order for columns that do not show their own.

    `sure_decimal` says that the rest of the file settles the decimal mark, and
    `points_are_decimal` that 1.200 at least is not in doubt, as in a comma-separated file.
    """

    decimal: DecimalMark | None = None
    sure_decimal: bool = False
    date_order: DateOrder | None = None
    points_are_decimal: bool = False
    like: ReadAs = NOT_READ


class Typed(Struct, frozen=True, eq=False):
    """`decimal` and `date_order` are those used, where they mattered; `guessed` if the column did not show them."""

    column: Column
    notices: tuple[Notice, ...] = ()
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    guessed: bool = False
    minutes_first: bool = False
    middle_year: int | None = None
    offsets: Offsets = ()


def finished(cells: Cells, values: Floats, noun: str, notices: list[Notice]) -> Floats:
    """The values with NaN in every missing cell, after reporting the cells that were not marked as missing."""
    found = cells.spellings
    usable = np.isfinite(values) & ~found.missing
    if not usable.all():
        infinite = np.isinf(values) & ~found.missing
        unreadable = ~(usable | infinite | found.missing | found.no_value)
        for code, where, fault in (
            ("infinite-cells", infinite, "infinite"),
            ("unreadable-cells", unreadable, f"not a {noun}"),
        ):
            if count := int(np.count_nonzero(where)):
                message = (
                    f"{counted(count, 'cell')} left missing because {'it is' if count == 1 else 'each is'} {fault}: "
                    f"{cells.examples(where)}. Correct the file, or add the text as a missing mark."
                )
                notices.append(cells.notice(code, message))
    return np.where(usable, values, np.nan)
