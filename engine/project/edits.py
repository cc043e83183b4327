"""Edits to a project. Each returns a new project."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..base.problems import InputError, Notice
from ..base.settings import MAX_SEED, changed, declared
from ..data.computed import recomputed
from ..data.layouts import error_bars_in
from ..data.read_as import NOT_READ, ReadAs
from ..data.row_set import RowSet
from ..data.sample import Variable
from ..data.table import Column, Table
from ..models.by_group import MOST_GROUPS, Grouping
from ..models.recipe import Recipe, flat_settings, recipe_of
from ..models.registry import family_settings
from .board import Board, Entry
from .bookkeeping import paradata_in
from .changes import NO_ROWS, CellEdit, Exclusion
from .column_names import names_a_unit
from .columns import with_kind
from .error_bars import check_error_bars, with_error_bars, with_error_bars_found
from .first_columns import first_input, first_target
from .forecasting import series_column, set_up_to_forecast, time_first, without_total
from .misleading import closest_to_target, safe_inputs
from .outcomes import MOST_CLASSES
from .project import Pin, Project, new_project
from .ratings import with_scores
from .sealed import sealed_rows_of

_FEW_INPUTS = 3
_MOST_OFFERED_GROUPS = 12


def opened_table(table: Table, name: str, notices: tuple[Notice, ...] = (), read_as: ReadAs = NOT_READ) -> Project:
    """With a first guess at the roles."""
    error_bars = set(error_bars_in(table).values())
    measured = [column for column in table.columns if column.name not in error_bars]
    if (target := first_target(measured)) is None:
        raise InputError(f"“{name}” has no column of numbers to predict. Check the file, or set a column's kind.")
    if len(table.columns) < 2:
        raise InputError(f"“{name}” has only one column. A fit needs two: an input x and a target y.")
    x = first_input(measured if len(measured) > 1 else table.columns, target.name)
    project = with_error_bars_found(new_project(table, name, target.name, (x.name,), notices, read_as))
    return replace(project, goal="estimate") if project.y_error else project


def with_textbook_settings(project: Project) -> Project:
    """Nothing is decided from the rows: the lowest error on shuffled folds, with classical errors and intervals."""
    project = with_model(replace(project, outcome="number"), fill_gaps=False, ridge_degree=10, find_period=False)
    validation = changed(project.validation, method="kfold")
    return replace(
        project, validation=validation, rule="best", intervals="classical", errors="classical", auto_family=False
    )


def model_settings(project: Project) -> dict[str, Any]:
    """The recipe's flat settings, with those of every other family."""
    defaults = {name: setting.default for name, setting in family_settings().items()}
    return defaults | dict(project.remembered) | flat_settings(project.recipe)


def with_model(project: Project, **changes: Any) -> Project:
    """Change flat settings. One that the family lacks is remembered for a family that has it."""
    settings = dict(project.remembered) | flat_settings(project.recipe) | changes
    recipe = recipe_of(settings)
    others = {name: setting for name, setting in family_settings().items() if name not in declared(type(recipe.family))}
    remembered = tuple(
        (name, settings[name]) for name, s in others.items() if settings.get(name, s.default) != s.default
    )
    complexity = project.complexity if type(recipe.family) is type(project.recipe.family) else None
    if complexity is not None and "max_complexity" in changes and "max_complexity" not in others:
        complexity = min(complexity, changes["max_complexity"])
    auto_family = project.auto_family and not changes.keys() & {"family", *family_settings()}
    return replace(project, recipe=recipe, remembered=remembered, complexity=complexity, auto_family=auto_family)


def with_family(project: Project, name: str) -> Project:
    """Another family, started on settings that suit the inputs. What it refuses is set aside for the next one."""
    # A forecast's origins were no choice of the user's, but one that is pinned still needs them.
    if project.recipe.family.horizon and not any(pin.recipe.family.horizon for pin in project.pins):
        project = with_validation(project, method="auto", folds=None)
    project = _with_refused_set_aside(with_model(_with_set_aside_restored(project), family=name))
    if project.recipe.family.estimates:
        project = replace(project, goal="estimate")
    if project.recipe.family.horizon:
        return with_series_apart(set_up_to_forecast(project))
    family = project.recipe.family.suited_to(
        [Variable.of(project.table.column(own)) for own in project.ungrouped_inputs]
    )
    return replace(project, recipe=changed(project.recipe, family=family))


def with_series_apart(project: Project) -> Project:
    """Rows of a forecast that share a time are groups, where a column tells them apart."""
    name = None if project.group or not project.inputs else series_column(project)
    return without_total(replace(with_groups(project, name, "separate"), goal=project.goal) if name else project)


def _with_refused_set_aside(project: Project) -> Project:
    recipe, refuses, aside = project.recipe, project.recipe.family.refuses, dict[str, str]()
    if "groups" in refuses and project.group:
        aside, project = {"by": project.group, "grouping": recipe.grouping or ""}, with_groups(project, None)
    if {"loss", "robust"} & refuses.keys() & set(recipe.options):
        aside, project = aside | {"loss": recipe.loss}, with_model(project, loss=Recipe().loss)
    if ("scale" in refuses or recipe.family.horizon) and recipe.scale:  # a forecast finds its own
        aside, project = aside | {"scale": recipe.scale}, with_model(project, scale=None)
    if "weights" in refuses and project.weights:
        aside, project = aside | {"weights": project.weights}, replace(project, weights="")
    if "weights" in refuses and project.y_error:
        aside |= {"y_error": project.y_error, "x_error": project.x_error}
        project = replace(project, y_error="", x_error="")
    return replace(project, set_aside=tuple(aside.items()))


def _with_set_aside_restored(project: Project) -> Project:
    aside = dict(project.set_aside)
    project = with_model(project, **{name: aside[name] for name in ("loss", "scale") if name in aside})
    if aside.get("by") in project.table.by_name.keys() - {project.target, *project.inputs[:1]}:
        project = with_model(with_groups(project, aside["by"]), grouping=aside["grouping"])
    if aside.get("y_error") in project.table.by_name and not project.weights:
        project = replace(project, y_error=aside["y_error"], x_error=aside["x_error"])
    return replace(project, weights=project.weights or aside.get("weights", ""), set_aside=())


def with_candidate(project: Project, inputs: tuple[str, ...], recipe: Recipe, complexity: int) -> Project:
    """Show a model from elsewhere, such as a pin, among at least as many candidates as before."""
    settings = flat_settings(recipe)
    if "max_complexity" in settings:
        settings["max_complexity"] = max(settings["max_complexity"], model_settings(project)["max_complexity"])
    return replace(with_model(project, **settings), inputs=inputs, complexity=complexity)


def for_search(project: Project) -> Project:
    """While the only input is still our own first guess, every column that would not mislead becomes one."""
    if project.invented or project.inputs != (first_input(project.table.columns, project.target).name,):
        return project
    names = searchable_inputs(project)
    return with_inputs(project, names) if names and names != project.inputs else project


def searchable_inputs(project: Project) -> tuple[str, ...]:
    paradata = paradata_in(project.table.columns[:200])
    return tuple(name for name in safe_inputs(project, sealed_rows_of(project)) if name not in paradata)


def with_entry(project: Project, entry: Entry) -> Project:
    """Show a model from the leaderboard. The rows stay those that it was scored on."""
    return with_candidate(project, project.inputs, entry.recipe, entry.complexity)


def with_board(project: Project, board: Board) -> Project:
    return replace(with_entry(project, board.winner), board=board)


def with_validation(project: Project, **changes: Any) -> Project:
    """A new test share is a share of every row, those added by hand included."""
    validation = changed(project.validation, **changes)
    if validation.test_fraction == project.validation.test_fraction:
        return replace(project, validation=validation)
    return replace(project, validation=validation, dealt_rows=project.table.row_count, test_rows=None)


def reshuffled(project: Project, seed: int | None = None) -> Project:
    """Deal every row again, those added by hand included."""
    seed = (project.validation.seed + 1) % (MAX_SEED + 1) if seed is None else seed
    return replace(with_validation(project, seed=seed), dealt_rows=project.table.row_count, test_rows=None)


def with_target(project: Project, name: str) -> Project:
    """Choosing the only input as the target swaps the two."""
    if name == project.target:
        return project
    if project.group and name in project.inputs:
        project = with_groups(project, None)
    inputs = tuple(other for other in project.inputs if other != name) or (project.target,)
    project = replace(
        project, target=name, inputs=inputs, pins=(), outcome="auto", yes=None, exposure=None, out_of=None
    )
    if project.y_error or project.goal == "estimate":
        project = with_error_bars_found(project)
    project = replace(project, seek=replace(project.seek, aim=None))  # what is good of one y says nothing of another
    return _with_effect_kept(project) if project.effect else replace(project, complexity=None)


def with_chosen_y(project: Project, name: str) -> Project:
    """As `with_target`, but a rating is predicted by its scores."""
    project, scores = with_scores(project, name)
    return with_same_y_as(with_target(project, name), scores)


def with_same_y_as(project: Project, name: str) -> Project:
    """y in another form, which must not become an input."""
    inputs = tuple(other for other in project.inputs if other not in (name, project.target))
    inputs = inputs or tuple(own.name for own in project.table.columns if own.name not in (name, project.target))[:1]
    return with_target(replace(project, inputs=inputs or project.inputs), name)


def with_inputs(project: Project, names: Iterable[str]) -> Project:
    """A complexity that the user chose stays chosen."""
    inputs, project = tuple(names), replace(project, auto_family=project.auto_family and project.complexity is None)
    if group := project.group:
        others, ungrouped = [name for name in inputs if name != group], with_groups(project, None)
        return (
            replace(with_groups(with_inputs(ungrouped, others), group, project.recipe.grouping), goal=project.goal)
            if others and group in inputs
            else with_inputs(ungrouped, inputs)
        )
    if inputs == (project.target,) and project.inputs and project.table.column(project.inputs[0]).kind == "number":
        return replace(with_target(project, project.inputs[0]), inputs=inputs)
    if len(inputs) - len(project.inputs) > _FEW_INPUTS:  # ticked all at once, so the first is no choice of the user's
        project = replace(project, along=project.along or closest_to_target(project, inputs, sealed_rows_of(project)))
    if project.y_error in inputs or (project.x_error and inputs != project.inputs):
        project = replace(project, y_error="" if project.y_error in inputs else project.y_error, x_error="")
    return time_first(_with_effect_kept(replace(project, inputs=inputs)))


def _with_effect_kept(project: Project) -> Project:
    """The question stays one of an effect, of the first input if its own has gone."""
    is_lost = project.effect is not None and project.effect not in project.inputs
    return replace(project, effect=next(iter(project.inputs), None)) if is_lost else project


def group_columns(project: Project) -> list[str]:
    """Those worth offering to fit a single x by: small categories, and numbers that only label a few groups."""
    own, table = project.ungrouped_inputs, project.table
    is_forecast = bool(own and project.recipe.family.horizon)
    if (len(own) != 1 and not is_forecast) or table.column(own[0]).kind == "category":
        return [project.group] if project.group else []

    taken = {project.target, project.y_error, project.x_error, *own}

    def has_few_values(column: Column) -> bool:
        first = column.values[:1000]
        count = len(column.levels) or len(np.unique(first[~np.isnan(first)]))
        is_label = bool(column.levels) or names_a_unit(column.name)
        return 2 <= count <= min(MOST_GROUPS if is_label else _MOST_OFFERED_GROUPS, table.row_count / 3)

    others = (column for column in table.columns[:200] if column.name not in taken)
    return [column.name for column in others if column.name == project.group or has_few_values(column)]


def with_groups(project: Project, name: str | None, grouping: Grouping | None = None) -> Project:
    """Fit by the levels of this column, which becomes a category and the last input. None fits all rows as one."""
    inputs = tuple(other for other in project.ungrouped_inputs if other != name)
    if name is None:
        colour_by = None if project.colour_by == project.group else project.colour_by
        return replace(with_model(project, by=None, grouping=None), inputs=inputs, colour_by=colour_by)
    if name == project.target or not inputs:
        raise InputError(f"“{name}” cannot name the groups while it is x or y. Choose another column.")
    if (column := project.table.column(name)).kind != "category":
        project = with_kind(project, column.as_category())
    grouped = with_model(project, by=name, grouping=grouping or project.recipe.grouping or "separate")
    return replace(grouped, inputs=(*inputs, name), along=None, colour_by=name, goal="estimate")


def can_be_y(column: Column) -> bool:
    return column.kind == "number" or (column.kind == "category" and len(column.levels) <= MOST_CLASSES)


def with_role(project: Project, name: str, role: str) -> Project:
    """The role is "y", "input", "y_error", "x_error" or "" for none."""
    if role in ("y_error", "x_error") or name in (project.y_error, project.x_error):
        bars = {"y_error": project.y_error, "x_error": project.x_error}
        y, x = (name if role == own else "" if old == name else old for own, old in bars.items())
        check_error_bars(replace(project, y_error=y, x_error=x if role == "x_error" else "", weights=""))
        project = with_error_bars(project, y, x)
        if role not in ("y", "input"):
            return project
    if role == "y":
        if not can_be_y(project.table.column(name)):
            raise InputError(f"“{name}” holds neither numbers nor a few classes, so it cannot be predicted.")
        return with_chosen_y(project, name)
    if name == project.target:
        raise InputError(f"“{name}” is being predicted. Make another column y first.")
    others = [other for other in project.inputs if other != name]
    if not (others or role):
        raise InputError(f"“{name}” is the only input. Make another column an input first.")
    return with_inputs(project, dict.fromkeys([*project.inputs, name]) if role else others)


def with_pin(project: Project, complexity: int, fitted: Recipe | None = None) -> Project:
    """`fitted` is the recipe with its defaults filled in, where that differs."""
    recipe = changed(fitted or project.recipe, fill_gaps=project.fills_gaps)
    pin = Pin(project.inputs, recipe.up_to(complexity), complexity)
    return project if pin in project.pins else replace(project, pins=(*project.pins, pin))


def with_data_of(project: Project, other: Project) -> Project:
    """The same settings on another sample with the same columns."""
    rows = {name: getattr(other, name) for name in ("source", "dealt_rows", "excluded", "deleted", "changes")}
    if other.table.by_name.keys() == project.table.by_name.keys() and not project.table.computed:
        return replace(project, table=other.table, **rows)
    fresh = {column.heading or column.name: column.values for column in other.table.columns}
    columns = (replace(own, values=fresh.get(own.heading or own.name, own.values)) for own in project.table.columns)
    return replace(project, table=recomputed(Table(tuple(columns))), **rows)


def with_cells(project: Project, row: int, cells: Mapping[str, float]) -> Project:
    """The first value of each cell is kept on record. A computed cell follows its formula, whatever is given."""
    table, changes = project.table, project.changes
    records = {(cell.row, cell.column): cell for cell in changes.cells}
    for name, value in cells.items():
        column = table.column(name)
        if column.formula:
            continue
        table = table.with_cell(row, name, value)
        cell = records.setdefault((row, name), CellEdit(int(row), name, column.text(column.values[row])))
        if row in changes.added or cell.was == column.text(value):
            del records[row, name]
    return replace(project, table=recomputed(table, cells), changes=replace(changes, cells=tuple(records.values())))


def with_cell_restored(project: Project, cell: CellEdit) -> Project:
    return with_cells(project, cell.row, {cell.column: project.table.column(cell.column).value(cell.was)})


def with_added_row(project: Project, cells: Mapping[str, float]) -> Project:
    changes = replace(project.changes, added=project.changes.added.union([project.table.row_count]))
    return replace(project, table=recomputed(project.table.with_row(cells)), changes=changes)


def with_deleted(project: Project, rows: Iterable[int]) -> Project:
    return replace(project, deleted=project.deleted.union(rows))


def with_undeleted(project: Project, rows: Iterable[int]) -> Project:
    return replace(project, deleted=project.deleted.difference(rows))


def with_excluded(project: Project, rows: Iterable[int], excluded: bool = True, reason: str = "") -> Project:
    """A row has one reason: the last that was given."""
    chosen, reason = RowSet(rows), " ".join(reason.split())
    by_reason = {old.reason: old.rows.difference(chosen) for old in project.changes.exclusions}
    if excluded and reason:
        by_reason[reason] = by_reason.get(reason, NO_ROWS).union(chosen)
    exclusions = tuple(Exclusion(*entry) for entry in by_reason.items() if entry[1])
    return replace(
        project,
        excluded=project.excluded.union(chosen) if excluded else project.excluded.difference(chosen),
        changes=replace(project.changes, exclusions=exclusions),
    )
