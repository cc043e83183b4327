"""The columns that a forecast takes up as inputs, since their future is known: those with a plan, and offers."""

import re

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Bools
from ..base.wording import quoted
from ..data.table import Column
from .column_names import TIME_NAME, calendar_part
from .columns import with_kind
from .project import Project

_EVENT_NAME = re.compile(
    r"(?i)promo|campaign|discount|holiday|aktion|rabatt|feiertag|(?<![a-z])(?:offer|deal|event|on.?sale)(?![a-z])"
)
_MOST_LEVELS = 6
_OFTEN = 0.2  # of the rows
_OFF = "none"


def rows_to_come(project: Project, time: Column) -> Bools:
    """Those after the last one that has a y."""
    known = ~np.isnan(project.table.column(project.target).values)
    return np.asarray(time.values > np.fmax.reduce(time.values[known], initial=-np.inf))


def known_inputs(project: Project, time: Column, columns: list[Column], is_summary: bool) -> list[str]:
    """`is_summary` if there is a row for each step. A receipt's discount is no plan."""
    to_come, order = rows_to_come(project, time), np.argsort(time.values)

    def is_known(column: Column) -> bool:
        is_event = is_summary and bool(_EVENT_NAME.search(column.name))
        is_planned = not np.isnan(column.values[to_come]).all()
        if column.kind == "date" or not (is_event or is_planned):
            return False
        values = _with_blanks_off(column, ~to_come).values
        past = np.unique(values[~to_come & ~np.isnan(values)])
        if len(past) < 2 or (column.levels and len(past) > _MOST_LEVELS):
            return False
        if is_event and (column.levels or np.mean(values[~to_come] == 0) >= _OFTEN):
            return True
        counts_up = np.all(np.diff(values[order]) >= 0) and len(past) > 2
        return is_planned and not (counts_up or TIME_NAME.fullmatch(column.name) or calendar_part(column.name))

    return [column.name for column in columns if is_known(column)]


def with_blanks_off(project: Project) -> Project:
    """People mark the months that had an offer, and leave the others blank. Those are not unknown."""
    known = ~np.isnan(project.table.column(project.target).values)
    for column in map(project.table.column, project.ungrouped_inputs[1:]):
        if (filled := _with_blanks_off(column, known)) is not column:
            off = quoted(_OFF) if column.levels else "0"
            project = with_kind(project, filled, [f"Took each blank in {quoted(column.name)} as {off}."])
    return project


def _with_blanks_off(column: Column, past: Bools) -> Column:
    blank = np.isnan(column.values)
    if column.formula or column.kind == "date" or not past.any() or np.mean(blank[past]) < _OFTEN:
        return column
    marks = np.unique(column.values[~blank])
    if not (len(marks) == 1 or (len(marks) and _EVENT_NAME.search(column.name))):
        return column
    if not column.levels:
        return column if 0 in marks else replace(column, values=np.nan_to_num(column.values))
    column = column.with_levels((_OFF,))
    return replace(column, values=np.nan_to_num(column.values))
