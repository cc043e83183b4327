"""Edits to a project's columns and filter. One that cannot be made raises InputError."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from ..base.problems import InputError
from ..base.settings import changed, declared
from ..base.wording import listed
from ..data.computed import before, computed_from, recomputed
from ..data.formulas.parser import with_input_renamed
from ..data.formulas.rows import columns_named, computed_column, rows_meeting, with_names
from ..data.table import Column, Table
from ..models.curves.family import Curve
from ..models.recipe import Recipe
from .project import Project
from .tabs import in_each_tab
from .weights import weight_columns, weights_with_names

MAX_COMPUTED = 100
_SPLIT_ROLES = ("fold_column", "group_column", "time_column")


def with_filter(project: Project, text: str) -> Project:
    """Empty text keeps every row."""
    if text.strip():
        rows_meeting(text, project.table, strict=True)
    return replace(project, filter=text.strip())


def with_computed(project: Project, name: str, formula: str) -> Project:
    """Add a computed column, or give a new formula to the one of that name."""
    table, name = project.table, name.strip()
    old = table.by_name.get(name)
    if old is None or not old.formula:
        check_new_name(table, name)
        if len(table.computed) >= MAX_COMPUTED:
            raise InputError(f"A table can have {MAX_COMPUTED} computed columns. Remove one first.")
    column = computed_column(name, formula, before(table, name), strict=True).in_order()
    column = replace(column, formula=formula.strip())
    if old is None:
        return replace(project, table=Table((*table.columns, column)))
    column = replace(column, unit=old.unit)
    column = converted(column, column.as_category()) if old.read_kind else column
    return _with_column(project, column.with_reference_of(old))


def without_computed(project: Project, name: str) -> Project:
    needs = [f"the formula of “{other}”" for other in computed_from(project.table, name)]
    needs += ["the filter"] * (name in filter_columns(project))
    needs += ["the weights"] * (name in weight_columns(project))
    needs += ["the split"] * (name == project.validation.column) + ["the model, as y"] * (name == project.target)
    if any(name == tab.target for tab in project.other_tabs):
        needs.append("another tab, as y")
    if needs:
        raise InputError(f"“{name}” is needed by {listed(needs)}. Change that first.")
    return on_columns(project, Table(tuple(column for column in project.table.columns if column.name != name)))


def with_unit(project: Project, name: str, unit: str) -> Project:
    column, unit = project.table.column(name), " ".join(unit.split())
    table = project.table.with_column(replace(column, unit=unit))
    return project if unit == column.unit else replace(project, table=table)


def with_name(project: Project, old: str, new: str) -> Project:
    """Every formula and setting follows the column, and a later file may still use its first name."""
    if project.other_tabs:
        return in_each_tab(project, lambda tab: with_name(tab, old, new))
    table, new = project.table, " ".join(new.split())
    if new == old:
        return project
    check_new_name(table, new)

    def renamed(column: Column) -> Column:
        if column.formula:
            column = replace(column, formula=with_names(column.formula, before(table, column.name), {old: new}))
        if column.name != old:
            return column
        heading = "" if column.formula or column.heading == new else column.heading or old
        return replace(column, name=new, heading=heading)

    cells = tuple(replace(cell, column=new) if cell.column == old else cell for cell in project.changes.cells)
    return replace(
        _with_roles_renamed(project, old, new),
        table=Table(tuple(map(renamed, table.columns))),
        filter=project.filter and with_names(project.filter, table, {old: new}),
        weights=weights_with_names(project, {old: new}),
        changes=replace(project.changes, cells=cells),
    )


def with_kind(project: Project, column: Column, remarks: Iterable[str] = ()) -> Project:
    """`column` is one of the project's, read as another kind. The `remarks` say what that guessed or lost."""
    if column.name == project.target and column.kind == "date":
        raise InputError(f"“{column.name}” is y, which cannot be a date. Choose another y first.")
    project = _with_column(project, converted(project.table.column(column.name), column))
    return with_records(project, *remarks)


def with_records(project: Project, *sentences: str) -> Project:
    return replace(project, changes=replace(project.changes, records=(*project.changes.records, *sentences)))


def converted(old: Column, new: Column) -> Column:
    first = old.read_kind or old.kind
    return replace(old.with_cells_of(new), read_kind=None if first == new.kind else first)


def filter_columns(project: Project) -> tuple[str, ...]:
    return columns_named(project.filter, project.table) if project.filter else ()


def check_new_name(table: Table, name: str) -> None:
    if not name:
        raise InputError("A column needs a name. Type one.")
    if name in table.by_name:
        raise InputError(f"There is already a column named “{name}”. Choose another name.")


def on_columns(project: Project, table: Table) -> Project:
    """The project on a table that has its y, less whatever named a column that is gone."""
    if project.other_tabs:
        return in_each_tab(project, lambda tab: on_columns(tab, table) if tab.target in table.by_name else None)
    present, validation = table.by_name, project.validation
    if validation.column is not None and validation.column not in present:
        validation = changed(validation, method="auto")
    gone: dict[str, Any] = {role: None for role in _SPLIT_ROLES if getattr(validation, role) not in present}
    inputs = tuple(name for name in project.inputs if name in present)
    return replace(
        project,
        table=table,
        inputs=inputs or tuple(name for name in present if name != project.target)[:1],
        pins=tuple(pin for pin in project.pins if all(name in present for name in pin.inputs)),
        recipe=project.recipe if project.group in present else changed(project.recipe, by=None, grouping=None),
        weights=project.weights * all(name in present for name in weight_columns(project)),
        y_error=project.y_error if project.y_error in present else "",
        x_error=project.x_error if {project.x_error, project.y_error} <= present.keys() else "",
        validation=changed(validation, **gone),
        effect=project.effect if project.effect in present else None,
        exposure=project.exposure if project.exposure in present else None,
        out_of=project.out_of if project.out_of in present else None,
        seek=project.seek.among(present),
        along=project.along if project.along in present else None,
        colour_by=project.colour_by if not project.colour_by or project.colour_by in present else None,
    )


def _with_column(project: Project, column: Column) -> Project:
    """Refused if a formula that reads the column could no longer be worked out."""
    try:
        table = recomputed(project.table.with_column(column), [column.name])
        if project.filter:
            rows_meeting(project.filter, table)
    except InputError as error:
        raise InputError(f"The filter or a computed column reads “{column.name}”, and would break. {error}") from None
    return replace(project, table=table)


def _with_roles_renamed(project: Project, old: str, new: str) -> Project:
    def named(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(new if name == old else name for name in names)

    def recipe_of(inputs: tuple[str, ...], recipe: Recipe) -> Recipe:
        written = [name for name, setting in declared(type(recipe.family)).items() if setting.holds == "formulas"]
        written += ["curve"] * (isinstance(recipe.family, Curve) and recipe.family.shape is None)
        texts = {name: with_input_renamed(getattr(recipe.family, name), inputs, old, new) for name in written}
        products = tuple(map(named, recipe.products))
        return changed(recipe, family=changed(recipe.family, **texts), products=products, **roles(recipe, ("by",)))

    def roles(owner: object, names: tuple[str, ...]) -> dict[str, Any]:
        return {role: new for role in names if getattr(owner, role) == old}

    return replace(
        project,
        inputs=named(project.inputs),
        seek=project.seek.renamed(old, new),
        recipe=recipe_of(project.inputs, project.recipe),
        pins=tuple(
            replace(pin, inputs=named(pin.inputs), recipe=recipe_of(pin.inputs, pin.recipe)) for pin in project.pins
        ),
        validation=changed(project.validation, **roles(project.validation, _SPLIT_ROLES)),
        **roles(project, ("target", "along", "colour_by", "effect", "exposure", "out_of", "y_error", "x_error")),
    )
