"""A laboratory's table put to use as it lies, with its replicates or groups side by side."""

import numpy as np
from msgspec.structs import replace

from ..data.layouts import DATA_SET, plate_grid, side_by_side
from ..data.table import Table
from .columns import on_columns, with_name
from .edits import with_groups
from .goals import with_effect
from .project import Project
from .stacking import with_stacked


def as_it_lies(project: Project) -> Project:
    """The same project, unless its table is one x beside several columns of y, or the grid of a plate."""
    if project.changes.stacking or project.filter:
        return project
    if (grid := plate_grid(project.table)) and not {
        "reading",
        "plate row",
        "plate column",
    } & project.table.by_name.keys():
        letters, wells = grid
        project = with_name(replace(project, target=wells[0], inputs=(letters,)), letters, "plate row")
        return with_stacked(project, wells, "reading", "plate column")
    if not (layout := side_by_side(project.table)):
        return project
    filled = Table(tuple(column for column in project.table.columns if not np.isnan(column.values).all()))
    project = on_columns(replace(project, target=layout.names[0], inputs=(layout.x,)), filled)
    label = "group" if layout.is_grouped else "replicate"
    values = "response" if layout.is_grouped else layout.groups[0] or "y"
    values, label = (f"{name}′" if name == layout.x else name for name in (values, label))
    stacked = with_stacked(project, layout.names, values, label, layout.groups if layout.is_grouped else ())
    return with_groups(stacked, label) if layout.is_grouped else replace(stacked, goal="estimate")


def with_data_sets_apart(project: Project) -> Project:
    """Data sets that were stacked on reading are separate series, and one curve through them all means nothing.

    With no x, they are groups to compare.
    """
    sets = project.table.by_name.get(DATA_SET)
    if sets is None or sets.kind != "category" or project.target == DATA_SET:
        return project
    return with_effect(project, DATA_SET) if DATA_SET in project.inputs else with_groups(project, DATA_SET)
