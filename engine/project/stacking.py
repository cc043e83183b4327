"""Wide to long: columns typed side by side, such as replicates, become one column and a label."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.wording import counted, listed
from ..data.computed import computed_from, recomputed
from ..data.months import days_of_parts
from ..data.row_set import RowSet
from ..data.table import Column, Table
from .changes import CellEdit, Exclusion, Stacking
from .columns import check_new_name, filter_columns, on_columns
from .project import Project, table_digest

MAX_STACKED_CELLS = 200_000_000
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def with_stacked(
    project: Project, names: Sequence[str], values: str, label: str, levels: Sequence[str] = ()
) -> Project:
    """Each row becomes one for each of the columns, and keeps its marks. The stacked column becomes y.

    Columns are labelled by their names, or by `levels`, which replicates of one group have in common.
    """
    table, changes, count = project.table, project.changes, len(names)
    values, label = " ".join(values.split()), " ".join(label.split())
    _check(project, names, values, label)
    columns = [table.column(name) for name in names]
    stacking = Stacking(
        tuple(column.heading or column.name for column in columns), tuple(levels or names), label, values
    )
    long = recomputed(stacked_table(table, columns, stacking))

    def spread(rows: RowSet) -> RowSet:
        return RowSet((rows.array[:, None] * count + np.arange(count)).ravel())

    cells: list[CellEdit] = []
    for cell in changes.cells:
        if cell.column in names:
            cells.append(CellEdit(cell.row * count + names.index(cell.column), values, cell.was))
        else:
            cells += [replace(cell, row=cell.row * count + place) for place in range(count)]
    exclusions = tuple(Exclusion(exclusion.reason, spread(exclusion.rows)) for exclusion in changes.exclusions)
    stacked = replace(
        project,
        source=replace(project.source, identity=table_digest(long), synthetic=None),
        target=values,
        dealt_rows=project.dealt_rows * count,
        excluded=spread(project.excluded),
        deleted=spread(project.deleted),
        changes=replace(
            changes, cells=tuple(cells), added=spread(changes.added), exclusions=exclusions, stacking=stacking
        ),
        pins=(),
        complexity=None,
    )
    return on_columns(stacked, long)


def stacking_text(project: Project) -> str:
    if not (stacking := project.changes.stacking):
        return ""
    if is_dated(stacking):
        return (
            f"Stacked the columns from “{stacking.headings[0]}” to “{stacking.headings[-1]}” into “{stacking.values}”."
        )
    stacked = listed([f"“{level}”" for level in dict.fromkeys(stacking.levels)], 12)
    replicates = "the replicates of " if len(set(stacking.levels)) < len(stacking.levels) else ""
    return f"Stacked {replicates}{stacked} into one column, “{stacking.values}”."


def stacked_table(table: Table, columns: Sequence[Column], stacking: Stacking) -> Table:
    count, gone = len(columns), {column.name for column in columns}
    kept = [column for column in table.columns if column.name not in {*gone, stacking.label, stacking.values}]
    if table.row_count * count * (len(kept) + 2) > MAX_STACKED_CELLS:
        raise InputError(f"Stacked, the table would have over {MAX_STACKED_CELLS:,} cells. Stack fewer columns.")
    repeated = [replace(column, values=np.repeat(column.values, count)) for column in kept]
    units = {column.unit for column in columns}
    levels = tuple(dict.fromkeys(stacking.levels))
    codes = np.array([levels.index(level) for level in stacking.levels], float)
    labels = Column(stacking.label, "category", np.tile(codes, table.row_count), levels)
    made = (
        _dated(labels) if is_dated(stacking) else labels,
        Column(
            stacking.values,
            "number",
            np.column_stack([column.values for column in columns]).ravel(),
            unit=units.pop() if len(units) == 1 else "",
        ),
    )
    return Table(tuple(sorted([*repeated, *made], key=lambda column: bool(column.formula))))


def is_dated(stacking: Stacking) -> bool:
    """Whether the columns were dates, which the label then holds."""
    return stacking.label.startswith("date") and all(map(_ISO_DATE.fullmatch, stacking.levels))


def _dated(labels: Column) -> Column:
    days = days_of_parts(*np.array([level.split("-") for level in labels.levels], float).T)
    return Column(labels.name, "date", days[labels.values.astype(int)])


def _check(project: Project, names: Sequence[str], values: str, label: str) -> None:
    table = project.table
    if project.changes.stacking:
        raise InputError("This table has already been stacked. Undo that to stack other columns.")
    if len(set(names)) < 2:
        raise InputError(f"Stacking needs at least two columns, not {counted(len(set(names)), 'column')}. Tick more.")
    filtered = filter_columns(project)
    read = {name for name in names if name in filtered or (table.computed and computed_from(table, name))}
    for column in map(table.column, names):
        if column.kind != "number" or column.formula:
            raise InputError(f"“{column.name}” is not a column of numbers from the file. Leave it unticked.")
        if column.name in read:
            raise InputError(f"The filter or a computed column reads “{column.name}”. Remove that first.")
    others = Table(tuple(column for column in table.columns if column.name not in set(names)))
    for name in (values, label):
        check_new_name(others, name)
    if values == label:
        raise InputError("The two new columns have the same name. Change one.")
