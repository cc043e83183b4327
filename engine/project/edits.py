"""Edits to a project. Each returns a new project."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.problems import InputError, Notice
from ..base.settings import MAX_SEED
from ..data.table import Column, Table
from .project import Pin, Project, new_project


def opened_table(table: Table, name: str, notices: tuple[Notice, ...] = ()) -> Project:
    """A first guess at the roles: the last number column against the first date or number column."""
    numbers = [column for column in table.columns if column.kind == "number"]
    if not numbers:
        raise InputError(f"“{name}” has no column of numbers to predict. Check the file, or set a column's kind.")
    target = min(reversed(numbers), key=lambda column: (column.name.casefold() != "y", not _varies(column)))
    others = [column for column in table.columns if column is not target]
    if not others:
        raise InputError(f"“{name}” has only one column. A fit needs two: an input x and a target y.")
    first = min(
        others[:200], key=lambda c: (c.name.casefold() != "x", not _varies(c), c.kind == "category", _counts(c))
    )
    return new_project(table, name, target.name, (first.name,), notices)


def _varies(column: Column) -> bool:
    values = column.values[~np.isnan(column.values)]
    return len(values) > 1 and bool(values.min() < values.max())


def _counts(column: Column) -> bool:
    """Whether it only numbers the rows."""
    return len(column.values) > 2 and column.values[0] in (0, 1) and bool(np.all(np.diff(column.values[:1000]) == 1))


def with_model(project: Project, **changes: Any) -> Project:
    model = replace(project.model, **changes)
    complexity = project.complexity if model.family == project.model.family else None
    if complexity is not None and "max_complexity" in changes:
        complexity = min(complexity, model.max_complexity)
    return replace(project, model=model, complexity=complexity)


def with_validation(project: Project, **changes: Any) -> Project:
    """A new test share is a share of every row, those added by hand included."""
    validation = replace(project.validation, **changes)
    same_share = validation.test_fraction == project.validation.test_fraction
    return replace(
        project, validation=validation, dealt_rows=project.dealt_rows if same_share else project.table.row_count
    )


def reshuffled(project: Project, seed: int | None = None) -> Project:
    """Deal every row again, those added by hand included."""
    seed = (project.validation.seed + 1) % (MAX_SEED + 1) if seed is None else seed
    return replace(with_validation(project, seed=seed), dealt_rows=project.table.row_count)


def with_target(project: Project, name: str) -> Project:
    """Choosing the only input as the target swaps the two."""
    if name == project.target:
        return project
    inputs = tuple(other for other in project.inputs if other != name) or (project.target,)
    return replace(project, target=name, inputs=inputs, pins=(), complexity=None)


def with_inputs(project: Project, names: Iterable[str]) -> Project:
    inputs = tuple(names)
    if inputs == (project.target,) and project.inputs and project.table.column(project.inputs[0]).kind == "number":
        return replace(with_target(project, project.inputs[0]), inputs=inputs)
    return replace(project, inputs=inputs, complexity=None)


def with_pin(project: Project, complexity: int) -> Project:
    pin = Pin(project.inputs, project.model.up_to(complexity), complexity)
    return project if pin in project.pins else replace(project, pins=(*project.pins, pin))


def with_data_of(project: Project, other: Project) -> Project:
    """The same settings on another sample with the same columns."""
    rows = {name: getattr(other, name) for name in ("table", "source", "dealt_rows", "excluded", "deleted")}
    return replace(project, **rows)


def with_cells(project: Project, row: int, cells: Mapping[str, float]) -> Project:
    table = project.table
    for name, value in cells.items():
        table = table.with_cell(row, name, value)
    return replace(project, table=table)


def with_new_level(project: Project, row: int, name: str, level: str) -> Project:
    column = project.table.column(name)
    table = project.table.with_column(replace(column, levels=(*column.levels, level)))
    return with_cells(replace(project, table=table), row, {name: len(column.levels)})


def with_added_row(project: Project, cells: Mapping[str, float]) -> Project:
    return replace(project, table=project.table.with_row(cells))


def with_deleted(project: Project, rows: Iterable[int]) -> Project:
    return replace(project, deleted=project.deleted.union(rows))


def with_excluded(project: Project, rows: Iterable[int], excluded: bool = True) -> Project:
    return replace(project, excluded=project.excluded.union(rows) if excluded else project.excluded.difference(rows))
