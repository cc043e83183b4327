"""A project's settings as JSON: each field of `Project`, under its own name and checked against its own type.

Settings that the analysis would refuse, such as a mistyped feature, load as they are: unfinished work can be saved.
"""

from typing import Any, TypedDict

import numpy as np
from msgspec import Struct, to_builtins
from msgspec.structs import fields, replace

from ...analysis.seal.looks import Looks, Opening
from ...base.problems import InputError
from ...base.settings import declared
from ...data.computed import recomputed
from ...data.row_set import RowSet
from ...data.synthetic import MAX_ROWS
from ...data.table import Table
from ...models.losses.registry import losses
from ...models.registry import family_settings
from ...project.columns import MAX_COMPUTED, filter_columns
from ...project.project import Project
from ...project.tabs import MOST_TABS, SHARED, every_tab
from ...validation.settings import Validation
from .typed_json import Damaged, checked, list_of, object_of, require, types_of


class Rows(TypedDict):
    """The fields that the archive's other entries hold."""

    table: Table
    excluded: RowSet
    deleted: RowSet


_MOST_PINS = 500
_FIELDS = {
    each.name: each for each in fields(Project) if each.name not in (*Rows.__annotations__, "decided", "other_tabs")
}
_TAB_FIELDS = [name for name in _FIELDS if name not in (*SHARED, "tab")]
# A key that a file lacks takes its field's default, so a new field needs no migration.
_Settings = object_of(
    {name: each.type for name, each in _FIELDS.items()},
    required=[name for name, each in _FIELDS.items() if each.required],
)
_Tab = object_of({name: _FIELDS[name].type for name in _TAB_FIELDS}, required=["target", "inputs"])


class _Seal(Struct):
    looks: list[str]
    redealt: bool
    opened: tuple[Opening, ...] = ()


def settings_json(project: Project, looks: Looks) -> dict[str, Any]:
    seal = _Seal(sorted(looks.at(project)), looks.was_redealt(project), tuple(sorted(looks.openings(project))))
    tabs = [{name: getattr(tab, name) for name in _TAB_FIELDS} for tab in project.other_tabs]
    return {**{name: getattr(project, name) for name in _FIELDS}, "other_tabs": tabs, **to_builtins(seal)}


def read_settings(root: dict[str, Any], rows: Rows) -> tuple[Project, Looks]:
    project = Project(**rows, **checked({name: root[name] for name in _FIELDS if name in root}, _Settings))
    tabs = checked(root.get("other_tabs", []), list_of(_Tab, 0, MOST_TABS - 1), "other_tabs")
    require(0 <= project.tab <= len(tabs), "tab", f"a whole number from 0 to {len(tabs)}")
    project = replace(project, other_tabs=tuple(Project(**SHARED, **tab) for tab in tabs))
    for tab in every_tab(project):
        _check(tab)
    seal = checked(root, _Seal)
    looks = Looks().after(project, seal.looks)
    return project, looks.after_redealing(project, seal.opened) if seal.redealt else looks


def _check(project: Project) -> None:
    """What no type can say: how the parts must agree."""
    rows = project.table.row_count
    require(0 <= project.dealt_rows <= rows, "dealt_rows", f"a whole number from 0 to {rows}")
    require((project.complexity or 0) >= 0, "complexity", "0 or more")
    require(len(project.pins) <= _MOST_PINS, "pins", f"a list of at most {_MOST_PINS} models")
    named = [project.recipe.loss, *(pin.recipe.loss for pin in project.pins)]
    named += [entry.recipe.loss for entry in (project.board.entries if project.board else ())]
    named += [value for name, value in project.set_aside if name == "loss"]
    require(all(name in losses() for name in named), "recipe.loss", f"one of {', '.join(losses())}")
    checked(dict(project.remembered), object_of(types_of(family_settings())), "remembered")
    require(not project.test_rows or project.test_rows.array[-1] < rows, "test_rows", "a list of the table's rows")
    require(all(each.readings and each.dilution > 0 for each in project.unknowns), "unknowns", "samples with readings")
    columns = [
        ("target", project.target),
        ("effect", project.effect),
        ("exposure", project.exposure),
        ("out_of", project.out_of),
        ("along", project.along),
        ("y_error", project.y_error or None),
        ("x_error", project.x_error or None),
        *(("inputs", name) for name in project.inputs),
    ]
    roles = [name for name, setting in declared(Validation).items() if setting.holds == "column"]
    columns += [(f"validation.{role}", getattr(project.validation, role)) for role in roles]
    for index, pin in enumerate(project.pins):
        require(len(set(pin.inputs)) == len(pin.inputs) > 0, f"pins[{index}].inputs", "a list of different columns")
        require(pin.complexity >= 0, f"pins[{index}].complexity", "0 or more")
        columns += [(f"pins[{index}].inputs", name) for name in pin.inputs]
    if board := project.board:
        marks = board.chosen, board.simplest, board.readable or 0
        require(all(0 <= at < len(board.entries) for at in marks), "board", "a list with its choices among its entries")
        errors = [board.mean_mse, board.nested_mse or 0, board.nested_se]
        errors += [value for entry in board.entries for value in (entry.complexity, entry.cv_mse, entry.cv_se)]
        errors += [entry.optimism or 0 for entry in board.entries]
        require(min(errors) >= 0, "board", "free of negative numbers")
    columns += [("changes.cells", cell.column) for cell in project.changes.cells]
    for path, name in columns:
        require(name is None or name in project.table.by_name, path, "a column's name")
    _check_preparation(project)
    if synthetic := project.source.synthetic:
        require(2 <= synthetic.rows <= MAX_ROWS, "source.synthetic.rows", f"a whole number from 2 to {MAX_ROWS}")
        try:
            replace(synthetic, rows=2).table()
        except InputError as error:
            raise Damaged("“source.synthetic” cannot make a sample") from error


def _check_preparation(project: Project) -> None:
    table, changes = project.table, project.changes
    marked = [changes.added, *(exclusion.rows for exclusion in changes.exclusions)]
    rows = [*(cell.row for cell in changes.cells), *(each.array[-1] for each in marked if each)]
    require(all(0 <= row < table.row_count for row in rows), "changes", "about rows of the table")
    if stacking := changes.stacking:
        require(len(stacking.headings) == len(stacking.levels) > 1, "changes.stacking", "a level for each heading")
    require(len(table.computed) <= MAX_COMPUTED, "table.columns", "within the limit on computed columns")
    try:
        filter_columns(project)
        kinds = [column.kind for column in recomputed(table.take(np.arange(0))).computed] if table.computed else []
    except InputError as error:
        raise Damaged("its filter or a computed column cannot be worked out") from error
    require(kinds == [column.kind for column in table.computed], "table.columns", "of the kinds that its formulas give")
