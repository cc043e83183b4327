"""The level of a category that the others are compared with."""

from msgspec.structs import replace

from ..base.problems import InputError
from ..base.wording import listed
from ..data.levels import respelled
from ..data.table import Column
from .columns import with_kind
from .project import Project
from .tabs import every_tab

MOST_OFFERED_LEVELS = 200
_MOST_NUMBERS = 30  # different values of a number that can stand for levels


def with_reference(project: Project, name: str, level: str) -> Project:
    """The level comes first in the table that all tabs share. A number with few values becomes a category."""
    column = project.table.column(name)
    if column.kind != "category":
        if any(name == tab.target for tab in every_tab(project)):
            raise InputError(f"“{name}” is y, so it has no reference level. Choose a category among the inputs.")
        if len((column := column.as_category()).levels) > _MOST_NUMBERS:
            cause = f"“{name}” holds {len(column.levels):,} different values, too many to be levels."
            raise InputError(f"{cause} Choose a category.")
        project = with_kind(project, column)
        column = project.table.column(name)
    return replace(project, table=project.table.with_column(column.with_reference(level_named(column, level))))


def level_named(column: Column, text: str) -> str:
    """The level that was typed: as it is spelled, as the same number, or in other letter case."""
    text = text.strip()
    if (spelled := respelled([text], column.levels)[0]) in column.levels:
        return spelled
    if len(alike := [level for level in column.levels if level.casefold() == text.casefold()]) == 1:
        return alike[0]
    known = listed([f"“{level}”" for level in column.levels[:20]], total=len(column.levels))
    raise InputError(f"“{column.name}” has no level “{text}”. Its levels are {known}.")
