"""A sheet that is typed in: blank at first, and growing by rows and columns."""

import re
import secrets
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..data.computed import recomputed
from ..data.layouts import name_and_unit
from ..data.table import Column, Table
from .changes import CellEdit
from .columns import with_name, with_unit
from .project import Project, Source

_TYPED = "Typed data"
_FEWEST_LABELS = 6  # fewer words that all differ may be groups that have yet to repeat


def typed_project() -> Project:
    """Each is other data, so it has its own identity."""
    table = Table.of_numbers({name: np.empty(0) for name in ("x", "y", "dy")})
    return Project(table, Source(_TYPED, secrets.token_hex(16)), "y", ("x",), 0, goal="estimate")


def is_typed(project: Project) -> bool:
    return project.source.name == _TYPED


def is_stock_name(name: str) -> bool:
    """One that a column starts with."""
    return bool(re.fullmatch(r"x|d?y′?|column \d+", name))


def with_labels_passed_over(project: Project, before: Project) -> Project:
    """Once a typed sheet's first column proves to name each row, x and y move right. The user may take that back."""
    if not _starts_with_labels(project) or _starts_with_labels(before):
        return project
    labels, x, y = project.table.columns[:3]
    if (project.inputs, project.target, project.y_error) != ((labels.name,), x.name, ""):
        return project
    return replace(project, inputs=(x.name,), target=y.name, complexity=None)


def _starts_with_labels(project: Project) -> bool:
    columns = project.table.columns[:3]
    if not is_typed(project) or [column.kind for column in columns] != ["category", "number", "number"]:
        return False
    values = np.array([column.values for column in columns])
    labels = values[0, ~np.isnan(values).any(axis=0)]
    return len(np.unique(labels)) == len(labels) >= _FEWEST_LABELS


def with_blank_rows(project: Project, more: int) -> Project:
    table, rows = project.table, project.table.row_count
    columns = (replace(own, values=np.append(own.values, np.full(more, np.nan))) for own in table.columns)
    changes = replace(project.changes, added=project.changes.added.union(range(rows, rows + more)))
    return replace(project, table=recomputed(Table(tuple(columns))), changes=changes)


def with_blank_column(project: Project) -> Project:
    table = project.table
    name = next(name for at in count(len(table.columns) + 1) if (name := f"column {at}") not in table.by_name)
    return replace(project, table=Table((*table.columns, Column(name, "number", np.full(table.row_count, np.nan)))))


def with_headings(project: Project, headings: Mapping[str, str]) -> Project:
    """By the columns' present names. A heading may end in a unit, as "mass (g)" does. No file had other names."""
    waiting = {}
    for old, heading in headings.items():  # by way of unused names, since one may take another's
        project = with_name(project, old, passing := f"column {secrets.token_hex(8)}")
        waiting[passing] = heading
    for passing, heading in waiting.items():
        name, unit = name_and_unit(" ".join(heading.split()))
        project = _freed(project, name)
        project = with_unit(with_name(project, passing, name), name, unit)
        project = replace(project, table=project.table.with_column(replace(project.table.column(name), heading="")))
    return project


def _freed(project: Project, name: str) -> Project:
    """An empty column to the right gives up a name that it was only given to start with."""
    if name in ("y", "dy") and name in project.table.by_name and np.isnan(project.table.column(name).values).all():
        return with_name(project, name, f"{name}′")
    return project


def with_block(project: Project, rows: Ints, cells: Sequence[tuple[Column, Floats]]) -> Project:
    """Each column, which may have gained levels, gets these values in these rows. First values are kept on record."""
    table, changes = project.table, project.changes
    records = {(cell.row, cell.column): cell for cell in changes.cells}
    from_file = np.flatnonzero(~np.isin(rows, changes.added.array))
    for column, typed in cells:
        for row, value in zip(rows[from_file].tolist(), typed[from_file].tolist(), strict=True):
            cell = records.setdefault((row, column.name), CellEdit(row, column.name, column.text(column.values[row])))
            if cell.was == column.text(value):
                del records[row, column.name]
        values = column.values.copy()
        values[rows] = typed
        table = table.with_column(replace(column, values=values))
    table = recomputed(table, [column.name for column, _ in cells])
    return replace(project, table=table, changes=replace(changes, cells=tuple(records.values())))


def filled(values: Floats, is_number: bool) -> Floats:
    """Gaps after a run of values continue it, by equal steps or equal ratios. Otherwise the first fills them all."""
    known = int(np.isnan(np.append(values, np.nan)).argmax())
    lead, places = values[:known], np.arange(len(values))
    if not (is_number and 2 <= known < len(values) and np.isnan(values[known:]).all()):
        return np.full(len(values), values[0])
    if np.allclose(np.diff(lead), lead[1] - lead[0], rtol=1e-6, atol=0):
        series = lead[0] + (lead[1] - lead[0]) * places
    elif lead.all() and np.allclose(lead[1:] / lead[:-1], lead[1] / lead[0], rtol=0.01, atol=0):
        with np.errstate(over="ignore"):
            series = lead[-1] * np.abs(lead[-1] / lead[0]) ** ((places - known + 1) / (known - 1))
    else:
        return np.resize(lead, len(values))
    rest = np.array([float(f"{value:.12g}") for value in series[known:]])
    return np.concatenate([lead, np.where(np.isfinite(rest), rest, np.nan)])
