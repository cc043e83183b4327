"""The planned values of a forecast's inputs. They are rows of the table, after the last y."""

from collections.abc import Callable, Sequence

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..data.formulas.rows import rows_meeting
from ..data.sample import Sample
from .edits import with_added_row, with_cells
from .gathering import step_values
from .project import Project
from .time_parts import cells_at

# From some times to the place of each among the steps to come, which may be out of range.
Placing = Callable[[Floats], Ints]
_OFF = ("none", "no", "n", "false", "off")
_OFTEN_ZERO = 0.2


def planned_inputs(project: Project, placing: Placing, groups: int, horizon: int) -> Floats:
    """(groups, steps, inputs after the time), with NaN where nothing is planned."""
    names = project.ungrouped_inputs[1:]
    plans = np.full((groups * horizon, len(names)), np.nan)
    rows, codes, leads = _planning_rows(project, placing)
    within = (leads >= 0) & (leads < horizon)
    if within.any():
        cells, firsts, places = np.unique((codes * horizon + leads)[within], return_index=True, return_inverse=True)
        for at, name in enumerate(names):
            plans[cells, at] = step_values(project.table.column(name), rows[within], places, firsts)
    return plans.reshape(groups, horizon, len(names))


def assumed_inputs(past: Sample) -> Floats:
    """For a step with no plan. A category has a level such as "none", or else its commonest.

    A number stays as it last was, like a price or a law, unless it comes and goes from 0, like an offer.
    """
    values, order = past.typical.copy(), np.argsort(past.x[:, 0])
    for index, variable in enumerate(past.variables):
        if off := [code for code, level in enumerate(variable.levels) if level.casefold() in _OFF]:
            values[index] = off[0]
    for index in past.numeric():
        known = past.x[order, index][~np.isnan(past.x[order, index])]
        goes_off = np.any((known[:-1] != 0) & (known[1:] == 0))
        is_off_by_default = goes_off and (np.isin(known, (0, 1)).all() or np.mean(known == 0) >= _OFTEN_ZERO)
        values[index] = 0 if is_off_by_default or not len(known) else known[-1]
    return values


def with_plan(
    project: Project, placing: Placing, time: float, groups: Sequence[int], name: str, value: float
) -> Project:
    """Set an input at the step of this time, in each of these groups. A step that has no row yet gets one."""
    rows, codes, leads = _planning_rows(project, placing)
    at_that_step = leads == placing(np.array([time]))[0]
    for group in groups:
        own = rows[at_that_step & (codes == group)].tolist()
        for row in own:
            project = with_cells(project, row, {name: value})
        if not own and not np.isnan(value):
            cells = _like_a_row_of(project, group) | cells_at(project.table, project.inputs[0], time) | {name: value}
            project = with_added_row(project, cells)
    return project


def _like_a_row_of(project: Project, group: int) -> dict[str, float]:
    """The cells that all of the group's rows share, which keep a new one in its group and inside the filter."""
    table = project.table
    rows = np.flatnonzero(_inside(project))
    if project.group:
        rows = rows[table.column(project.group).values[rows] == group]
    others = (column for column in table.columns if column.name not in (project.target, *project.ungrouped_inputs))
    return {column.name: float(column.values[rows[0]]) for column in others if np.ptp(column.values[rows]) == 0}


def _planning_rows(project: Project, placing: Placing) -> tuple[Ints, Ints, Ints]:
    """Those with a time and no y; and the group and the place of each."""
    table = project.table
    times = table.column(project.inputs[0]).values
    codes = table.column(project.group).values if project.group else np.zeros(table.row_count)
    planning = _inside(project) & np.isnan(table.column(project.target).values) & ~np.isnan(times + codes)
    planning[project.deleted.array] = planning[project.excluded.array] = False
    rows = np.flatnonzero(planning)
    return rows, codes[rows].astype(int), placing(times[rows])


def _inside(project: Project) -> Bools:
    return rows_meeting(project.filter, project.table) if project.filter else np.ones(project.table.row_count, bool)
