"""A project's settings as JSON: each field of `Project`, under its own name and checked against its own type.

Settings that the analysis would refuse, such as a mistyped feature, load as they are: unfinished work can be saved.
"""

from dataclasses import MISSING, fields, replace
from typing import Any

from msgspec import Struct, to_builtins

from ...analysis.looks import Looks, Opening
from ...base.problems import InputError
from ...data.row_set import RowSet
from ...data.synthetic import MAX_ROWS
from ...data.table import Table
from ...project.project import Project
from .typed_json import Damaged, checked, object_of, require

_MOST_PINS = 500
_FIELDS = {each.name: each for each in fields(Project) if each.name not in ("table", "excluded", "deleted")}
# A key that a file lacks takes its field's default, so a new field needs no migration.
_Settings = object_of(
    {name: each.type for name, each in _FIELDS.items()},
    required=[name for name, each in _FIELDS.items() if each.default is each.default_factory is MISSING],
)


class _Seal(Struct):
    looks: list[str]
    redealt: bool
    opened: tuple[Opening, ...] = ()


def settings_json(project: Project, looks: Looks) -> dict[str, Any]:
    seal = _Seal(sorted(looks.at(project)), looks.was_redealt(project), tuple(sorted(looks.openings(project))))
    root = {**{name: getattr(project, name) for name in _FIELDS}, **to_builtins(seal)}
    root["source"] = {"generator" if name == "synthetic" else name: item for name, item in vars(project.source).items()}
    return root


def read_settings(root: dict[str, Any], table: Table, excluded: RowSet, deleted: RowSet) -> tuple[Project, Looks]:
    source = checked(root.get("source"), dict[str, Any], "source")
    root = root | {"source": source | {"synthetic": source.get("generator")}}
    settings = checked({name: root[name] for name in _FIELDS if name in root}, _Settings)
    project = Project(table=table, excluded=excluded, deleted=deleted, **settings)
    _check(project)
    seal = checked(root, _Seal)
    looks = Looks().after(project, seal.looks)
    return project, looks.after_redealing(project, seal.opened) if seal.redealt else looks


def _check(project: Project) -> None:
    """What no type can say: how the parts must agree."""
    rows = project.table.row_count
    require(0 <= project.dealt_rows <= rows, "dealt_rows", f"a whole number from 0 to {rows}")
    require((project.complexity or 0) >= 0, "complexity", "0 or more")
    require(len(project.pins) <= _MOST_PINS, "pins", f"a list of at most {_MOST_PINS} models")
    columns = [("target", project.target), ("along", project.along), *(("inputs", name) for name in project.inputs)]
    roles = ("fold_column", "group_column", "time_column")
    columns += [(f"validation.{role}", getattr(project.validation, role)) for role in roles]
    for index, pin in enumerate(project.pins):
        require(len(set(pin.inputs)) == len(pin.inputs) > 0, f"pins[{index}].inputs", "a list of different columns")
        require(pin.complexity >= 0, f"pins[{index}].complexity", "0 or more")
        columns += [(f"pins[{index}].inputs", name) for name in pin.inputs]
    for path, name in columns:
        require(name is None or name in project.table.by_name, path, "a column's name")
    if synthetic := project.source.synthetic:
        require(2 <= synthetic.rows <= MAX_ROWS, "source.synthetic.rows", f"a whole number from 2 to {MAX_ROWS}")
        try:
            replace(synthetic, rows=2).table()
        except InputError as error:
            raise Damaged("“source.synthetic” cannot make a sample") from error
