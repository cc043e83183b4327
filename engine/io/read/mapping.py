"""Find a sheet's other tables, say which one was read, and lay the sheet out for the preview."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ...base.problems import InputError, Notice
from ...base.wording import listed
from .grid import Grid
from .layout import Layout, find_layout
from .options import ReadOptions
from .ranges import CellRange
from .sheet_map import Role, SheetMap, SheetRow

FIRST_ROWS, LAST_ROWS, COLUMNS = 1000, 100, 100
MOST_TABLES = 20
MOST_CELLS_SEARCHED = 500_000  # in a larger sheet, only where the next tables start


def mapped(grid: Grid, layout: Layout, options: ReadOptions) -> tuple[SheetMap, list[Notice]]:
    chosen, others = layout.area, _other_tables(grid, layout, options)
    count = len(grid.lengths)
    shown = np.union1d(np.arange(min(count, FIRST_ROWS)), np.arange(max(0, count - LAST_ROWS), count))
    width = min(int(grid.lengths[shown].max()), COLUMNS)
    cells = grid.take(shown, np.arange(width)).to_list()
    margin = ("",) * min(grid.left, COLUMNS)
    rows = (
        SheetRow(index, Role(layout.roles[index]), (*margin, *cells[at :: len(shown)] * (grid.left <= COLUMNS)))
        for at, index in enumerate(shown.tolist())
    )
    notices = []
    if others and not options.cell_range:
        message = f"The table in {chosen} was read. There is more in {listed(list(map(str, others)))}"
        notices.append(Notice("several-tables", f"{message}, which was left out. To read that, set the range."))
    return SheetMap(tuple(rows), chosen, tuple(others)), notices


def _other_tables(grid: Grid, layout: Layout, options: ReadOptions) -> list[CellRange]:
    if len(grid.cells) > MOST_CELLS_SEARCHED:
        return list(layout.rest)
    plain = ReadOptions(missing_marks=options.missing_marks)
    waiting, found = list[CellRange | None]([None] if options.cell_range else layout.rest), list[CellRange]()
    while waiting and len(found) < MOST_TABLES:
        area = waiting.pop(0)
        found += [area] if area else []
        with suppress(InputError):  # it is no table, and is named as it lies
            other = find_layout(grid, area, plain)
            found[len(found) - bool(area) :] = [other.area]
            waiting += other.rest
    own = layout.area
    return [each for each in found if replace(each, top=own.top) != own]
