"""Everything that has been done to the data, in words, and how to take one step back out."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from msgspec import Struct

from ..base.arrays import Ints
from ..base.wording import counted, listed
from ..data.formulas.rows import rows_meeting
from ..data.row_set import RowSet, position_in
from ..data.table import Column
from . import columns, edits
from .changes import CellEdit
from .project import Project
from .sheet import is_typed
from .stacking import stacking_text

Topic = Literal["file", "reshape", "name", "unit", "kind", "computed", "filter", "exclusion", "deletion", "row", "cell"]


class DataStep(Struct, frozen=True, eq=False):
    topic: Topic
    text: str
    column: str | None = None
    rows: RowSet | None = None
    undone: Callable[[], Project] | None = None  # the project without this step, where it can go alone


def data_steps(project: Project, sealed: Ints, most_rows: int = 50) -> list[DataStep]:
    """No value of a `sealed` row (ascending) is given. A step names at most `most_rows` rows, counted from 1."""
    changes = project.changes
    steps = [DataStep("file", record) for record in changes.records]
    if changes.stacking:
        steps.append(DataStep("reshape", stacking_text(project)))
    if changes.tally:
        steps.append(DataStep("reshape", f"Made a row for each case that “{changes.tally}” counted."))
    for column in project.table.columns:
        if column.heading or column.unit or column.read_kind or column.formula:
            steps += _column_steps(project, column)
    if project.filter:
        outside = int((~rows_meeting(project.filter, project.table)).sum())
        text = f"Kept only the rows where {project.filter}, which leaves out {counted(outside, 'row')}."
        steps.append(DataStep("filter", text, undone=partial(columns.with_filter, project, "")))
    steps += _row_steps(project, most_rows)
    return steps + [_cell_step(project, cell, sealed) for cell in changes.cells if cell.row not in project.deleted]


def rows_in_words(rows: RowSet, most: int) -> str:
    numbers = listed([str(row + 1) for row in rows.array[:most]], most, len(rows))
    return f"row {numbers}" if len(rows) == 1 else f"{len(rows):,} rows ({numbers})"


def _column_steps(project: Project, column: Column) -> Iterator[DataStep]:
    name = column.name
    if column.formula:
        undone = partial(columns.without_computed, project, name)
        yield DataStep("computed", f"Computed “{name}” as {column.formula}.", name, undone=undone)
    if column.heading:
        undone = partial(columns.with_name, project, name, column.heading)
        yield DataStep("name", f"Renamed “{column.heading}” to “{name}”.", name, undone=undone)
    if column.read_kind:
        yield DataStep("kind", f"Treated “{name}” as a {column.kind}, not a {column.read_kind}.", name)
    if column.unit:
        undone = partial(columns.with_unit, project, name, "")
        yield DataStep("unit", f"Gave “{name}” the unit {column.unit}.", name, undone=undone)


def _row_steps(project: Project, most: int) -> Iterator[DataStep]:
    unexplained, groups = project.excluded, []
    for exclusion in project.changes.exclusions:
        unexplained = unexplained.difference(exclusion.rows)
        groups.append((f": {exclusion.reason.removesuffix('.')}", exclusion.rows))
    for why, excluded in [*groups, (", with no reason given", unexplained)]:
        if rows := excluded.difference(project.deleted):
            undone = partial(edits.with_excluded, project, rows, False)
            yield DataStep("exclusion", f"Excluded {rows_in_words(rows, most)}{why}.", None, rows, undone)
    if rows := project.deleted.difference(project.changes.added):
        undone = partial(edits.with_undeleted, project, rows)
        yield DataStep("deletion", f"Deleted {rows_in_words(rows, most)}.", undone=undone)
    if not is_typed(project) and (rows := project.changes.added.difference(project.deleted)):
        undone = partial(edits.with_deleted, project, rows)
        yield DataStep("row", f"Added {rows_in_words(rows, most)} by hand.", None, rows, undone)


def _cell_step(project: Project, cell: CellEdit, sealed: Ints) -> DataStep:
    column, place = project.table.column(cell.column), f"Changed “{cell.column}” in row {cell.row + 1}"
    if position_in(sealed, cell.row) is not None:
        return DataStep("cell", f"{place}, a sealed test row.", cell.column, RowSet([cell.row]))
    text = f"{place} from {cell.was or 'a gap'} to {column.text(column.values[cell.row]) or 'a gap'}."
    undone = None if column.read_kind else partial(edits.with_cell_restored, project, cell)
    return DataStep("cell", text, cell.column, RowSet([cell.row]), undone)
