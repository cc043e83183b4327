"""A column at a glance: its histogram, range and gaps. Sealed rows have no part in it."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.wording import counted
from ..data.phrases import value_text
from ..data.table import Column

_BARS = 16
_ROWS_READ = 20_000  # for the bars; the range and the gaps are exact


class ColumnShape(Struct, frozen=True, eq=False):
    bars: Floats  # as shares of the tallest; a category has its commonest levels first
    spread: str
    gaps: int

    @property
    def gap_text(self) -> str:
        return counted(self.gaps, "gap") if self.gaps else "no gaps"


def shape_of(column: Column, shown_rows: Ints) -> ColumnShape:
    values = column.values[shown_rows]
    present = values[~np.isnan(values)]
    gaps = len(values) - len(present)
    if not len(present):
        return ColumnShape(np.empty(0), "empty", gaps)
    if column.kind == "category":
        counts = np.bincount(present.astype(int))
        levels = int(np.count_nonzero(counts))
        return ColumnShape(np.sort(counts)[::-1][: min(levels, _BARS)] / counts.max(), counted(levels, "level"), gaps)
    low, high, some = present.min(), present.max(), present[:: -(-len(present) // _ROWS_READ)]
    whole = high / 2 - low / 2 < _BARS / 2 and np.all(some == np.round(some))
    bars = int(high - low) + 1 if whole else _BARS
    places = (some / 2 - low / 2) / ((high / 2 - low / 2) or 1)  # halved, so that no difference overflows
    counts = np.bincount(np.minimum(places * bars, bars - 1).astype(int), minlength=bars)
    ends = dict.fromkeys(value_text(column, end, 4) for end in (low, high))
    return ColumnShape(counts / counts.max(), " to ".join(ends), gaps)
