"""Series as a spreadsheet keeps them: a column for each month, or a column for each store."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from ..data.table import Table
from .column_names import calendar_part, measure_named
from .edits import with_series_apart
from .project import Project
from .stacking import with_stacked

_FEWEST_DATES = 8
_WIDEST_RATIO = 100  # between the sizes of two series of one quantity


def with_dates_stacked(project: Project, dates: Mapping[str, str]) -> Project:
    """`dates` has the ISO date of each heading that is one. The same project, unless they are most of the table."""
    if len(dates) < max(_FEWEST_DATES, len(project.table.columns) / 2):
        return project
    label, values = _unused(project.table, "date"), _unused(project.table, "value")
    stacked = with_stacked(project, list(dates), values, label, list(dates.values()))
    return replace(stacked, inputs=(label,))


def series_side_by_side(project: Project) -> list[str]:
    """A forecast's y and the other columns of numbers, if all could be one quantity in different places."""
    if project.group or project.other_tabs or project.changes.stacking or len(project.inputs) > 1:
        return []
    columns = [
        column
        for column in project.table.columns
        if column.kind == "number" and column.name not in project.inputs and not calendar_part(column.name)
    ]
    columns = [column for column in columns if not (column.formula or np.isnan(column.values).all())]
    names = [column.name for column in columns]
    if len(names) < 2 or project.target not in names or any(column.levels for column in project.table.columns):
        return []
    sizes = [np.nanmean(np.abs(column.values)) for column in columns]
    quantities = {(measure_named(column.name), column.unit) for column in columns if column.name.casefold() != "total"}
    is_one_quantity = len(quantities) == 1 and (len(names) > 2 or measure_named(names[0]))
    return names if is_one_quantity and max(sizes) < _WIDEST_RATIO * min(sizes) else []


def with_each_series(project: Project, names: list[str]) -> Project:
    """They become groups, less one that is the sum of the others."""
    has_total = any(name.casefold() == "total" for name in names)
    quantity = next((measure_named(name) for name in names if name.casefold() != "total"), "")
    values = _unused(project.table, quantity or ("amount" if has_total else "value"))
    return with_series_apart(with_stacked(project, names, values, _unused(project.table, "series")))


def _unused(table: Table, name: str) -> str:
    return _unused(table, f"{name}′") if name in table.by_name else name
