"""The rows of a plot, told apart by a category: its levels, and the trend within each."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..data.table import Column, Table
from ..project.project import Project

MOST_COLOURS = 7
MOST_NAMED = 12  # so many each get a colour; of more, only the commonest MOST_COLOURS do
_MOST_SEARCHED = 200  # columns, for one that names the rows


class Level(Struct, frozen=True):
    name: str
    code: float  # as in the column; NaN for the rows that have no value
    slot: int  # as `slots_of` gives it
    low: float  # the range of x in its rows
    high: float


def colour_column(project: Project) -> Column | None:
    """The one that was chosen. Left to itself, it is the only other category among the inputs, if that is small."""
    if project.colour_by is not None:
        column = project.table.by_name.get(project.colour_by)
        return column if column and column.kind == "category" else None
    others = (project.table.column(name) for name in project.inputs if name != project.plotted_input)
    categories = [column for column in others if column.kind == "category"]
    return categories[0] if len(categories) == 1 and len(categories[0].levels) <= MOST_COLOURS else None


def slots_of(column: Column, rows: Ints) -> Ints:
    """Each row's level, counting a gap as one after the last."""
    return np.nan_to_num(column.values[rows], nan=len(column.levels)).astype(int)


def levels_of(column: Column, rows: Ints, x: Floats) -> list[Level]:
    """Those that these rows have, the commonest first."""
    slots, names = slots_of(column, rows), (*column.levels, f"No {column.name}")
    counts, lows, highs = np.bincount(slots), np.full(len(names), np.nan), np.full(len(names), np.nan)
    np.fmin.at(lows, slots, x)
    np.fmax.at(highs, slots, x)
    return [
        Level(names[slot], slot if slot < len(column.levels) else np.nan, slot, lows[slot], highs[slot])
        for slot in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    ]


def trend(x: Floats, y: Floats, log_x: bool = False, log_y: bool = False) -> tuple[Floats, Floats] | None:
    """The two ends of the least-squares line that is straight on these axes. None unless x varies over 3 points."""
    with np.errstate(divide="ignore", invalid="ignore"):
        x, y = np.log10(x) if log_x else x, np.log10(y) if log_y else y
    present = np.isfinite(x) & np.isfinite(y)
    x, y = x[present], y[present]
    if len(x) < 3 or x.min() == x.max():
        return None
    ends, centred = np.array([x.min(), x.max()]), x - x.mean()
    line = y.mean() + (ends - x.mean()) * (centred @ (y - y.mean()) / (centred @ centred))
    return 10**ends if log_x else ends, 10**line if log_y else line


def row_name(table: Table, row: int) -> str:
    """The row's cell in the first text column that tells most rows apart, if there is one."""
    naming = (column for column in table.columns[:_MOST_SEARCHED] if len(column.levels) > max(table.row_count / 2, 2))
    return next((column.text(column.values[row]) for column in naming), "")
