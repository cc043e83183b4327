"""Turn a grid into a table: find its layout, then type its columns a batch at a time."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Ints
from ...base.progress import Progress, portion
from ...data.read_as import ReadAs
from ...data.table import Column, Table
from .column_cells import Batch, Cells, Habit, Typed
from .columns import type_column
from .grid import Grid
from .headers import Captions
from .layout import Layout, find_layout
from .mapping import mapped
from .names import distinct_names
from .options import NO_HEADER, ReadOptions
from .outcome import Reading, abridged
from .ranges import CellRange
from .spellings import spell

BATCH_CELLS = 250_000


def assemble(grid: Grid, options: ReadOptions, progress: Progress) -> Reading:
    area = CellRange.parsed(options.cell_range) if options.cell_range else None
    layout = find_layout(grid, area, options, portion(progress, 0, 0.2))
    sheet_map, about_others = mapped(grid, layout, options)
    grid = layout.grid
    places = _used_columns(grid, layout)
    names, renamed = distinct_names({place: layout.headings[place] for place in places}, layout.header_row != NO_HEADER)
    name_at = dict(zip(places, names, strict=True))

    def typed_columns(wanted: list[int], habit: Habit, progress: Progress) -> Iterator[tuple[int, Typed]]:
        for place, cells in _cells(grid, layout.rows, wanted, name_at, options.missing_marks, progress):
            yield place, type_column(cells, options.kinds.get(cells.name), options.decimal, options.date_order, habit)

    first_habit = habit_of([], options)
    typed = dict(typed_columns(places, first_habit, portion(progress, 0.2, 0.9)))
    # Columns that do not show their own decimal mark or date order follow those that do.
    if (habit := habit_of(list(typed.values()), options)) != first_habit:
        typed.update(
            typed_columns([place for place in places if typed[place].guessed], habit, portion(progress, 0.9, 1))
        )
    columns = list(typed.values())
    like = read_as_of(columns, options)
    detected = replace(
        options,
        header_row=layout.header_row,
        cell_range=str(sheet_map.chosen),
        like=like,
        decimal=like.decimal,
        date_order=like.date_order,
        kinds={column.column.name: column.column.kind for column in columns},
    )
    notices = [*about_others, *layout.notices, *renamed, *(notice for column in columns for notice in column.notices)]
    table = Table(tuple(_captioned(own, place, layout.captions) for place, own in typed.items()))
    return Reading(table, abridged(notices), (), detected, sheet_map=sheet_map)


def _captioned(typed: Typed, place: int, captions: Captions) -> Column:
    """A unit above times such as 1:30 would not be that of the hours that they become."""
    is_as_written = typed.column.kind == "number" and all(notice.code != "clock-times" for notice in typed.notices)
    unit = captions.units.get(place, typed.column.unit) if is_as_written else ""
    return replace(typed.column, unit=unit, label=captions.labels.get(place, ""))


def read_as_of(columns: list[Typed], options: ReadOptions) -> ReadAs:
    return ReadAs(
        decimal=options.decimal or next((column.decimal for column in columns if column.decimal), None),
        date_order=options.date_order or next((column.date_order for column in columns if column.date_order), None),
        minutes_first=tuple(column.column.name for column in columns if column.minutes_first),
        middle_years=tuple((column.column.name, column.middle_year) for column in columns if column.middle_year),
        offsets=tuple((column.column.name, column.offsets) for column in columns if column.offsets),
    )


def _used_columns(grid: Grid, layout: Layout) -> list[int]:
    """The columns that have a heading or a cell."""
    used = np.array([bool(heading) for heading in layout.headings])
    for batch in _batches(np.flatnonzero(~used).tolist(), len(layout.rows)):
        filled = (grid.take(layout.rows, np.array(batch)) != "").to_numpy()
        used[batch] = filled.reshape(len(batch), -1).any(axis=1)
    return [int(place) for place in np.flatnonzero(used)]


def _batches(places: list[int], row_count: int) -> list[list[int]]:
    size = max(1, BATCH_CELLS // row_count)
    return [places[start : start + size] for start in range(0, len(places), size)]


def _cells(
    grid: Grid, rows: Ints, places: list[int], names: dict[int, str], marks: tuple[str, ...], progress: Progress
) -> Iterator[tuple[int, Cells]]:
    count, numbers = len(rows), rows + 1
    batches = _batches(places, count)
    for done, batch in enumerate(batches):
        step = portion(progress, done / len(batches), (done + 1) / len(batches))
        step(0)
        positions = grid.positions(rows, np.array(batch))
        text = grid.cells.gather(positions)
        found = spell(text, marks, None if grid.stored is None else grid.stored[positions], portion(step, 0, 0.8))
        shared = Batch(text)
        for index, place in enumerate(batch):
            start = index * count
            yield place, Cells(names[place], shared, start, numbers, found.part(start, start + count))
            if index % 100 == 99:
                step(0.8 + 0.2 * index / len(batch))


def habit_of(columns: list[Typed], options: ReadOptions) -> Habit:
    marks = {column.decimal for column in columns if column.decimal and not column.guessed}
    orders = {column.date_order for column in columns if column.date_order and not column.guessed}
    european = options.separator == ";" or marks == {","}
    order = orders.pop() if len(orders) == 1 else options.like.date_order or ("dmy" if european else None)
    # Where commas separate the cells, a quoted "1,2" may be a pair, and does not make thousands of 1.500.
    if len(marks) == 1 and not (marks == {","} and options.separator == ","):
        return Habit(marks.pop(), True, order, like=options.like)
    if options.like.decimal and options.separator != ",":
        return Habit(options.like.decimal, True, order, like=options.like)
    return Habit("," if european else None, False, order, options.separator == "," and not marks, options.like)
