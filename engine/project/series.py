"""Which column is the time, and whether the rows step evenly along it."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..data.table import Column
from .column_names import TIME_NAME
from .project import Project

_YEARS, _LONGEST_YEAR_STEP = (1500, 2200), 10
_MOST_SORTED, _FIRST_ROWS = 50_000, 1_000  # a longer table is a series only if it starts as one
_FEWEST_STEPS = 8
_LEEWAY = 0.15  # of a step: months differ in length


def time_column(project: Project) -> Column:
    """The one that is named, or else the likeliest: a date, a year, a column named for time, or the first input."""
    table = project.table
    if project.validation.time_column is not None:
        return table.column(project.validation.time_column)
    inputs = [table.column(name) for name in project.ungrouped_inputs]
    if project.recipe.family.horizon:
        return inputs[0]
    others = [column for column in table.columns[:200] if column.name not in (project.target, *project.inputs)]
    ordered = (column for column in (*inputs, *others) if column.kind != "category")
    return min(
        ordered, key=lambda own: (own.kind != "date", not holds_years(own), not is_timed(own)), default=inputs[0]
    )


def is_timed(column: Column) -> bool:
    return column.kind == "date" or (column.kind == "number" and bool(TIME_NAME.fullmatch(column.name)))


def holds_years(column: Column) -> bool:
    """By its values: numbers from 1500 to 2200 that lie at most a decade apart."""
    starts_as_one = len(column.values) > 0 and _YEARS[0] <= column.values[0] <= _YEARS[1]
    distinct = np.unique(column.values[:_MOST_SORTED]) if starts_as_one else ()
    if column.kind != "number" or len(distinct) < 3:
        return False
    steps = np.diff(years := np.asarray(distinct)[~np.isnan(distinct)])
    is_plain = bool(np.all(years % 1 == 0)) or is_timed(column)
    return bool(
        is_plain and _YEARS[0] <= years[0] and years[-1] <= _YEARS[1] and np.median(steps) <= _LONGEST_YEAR_STEP
    )


def steps_of(times: Floats, series: Ints | None = None) -> Floats | None:
    """Each row's place in steps, or None unless most follow the one before by the same step, and none ties.

    The rows of different `series` are put so far apart that no noise carries over.
    """
    if (
        len(times) > _MOST_SORTED
        and steps_of(times[:_FIRST_ROWS], None if series is None else series[:_FIRST_ROWS]) is None
    ):
        return None
    order = np.argsort(times, kind="stable") if series is None else np.lexsort([times, series])
    gaps = np.diff(times[order])
    within = np.ones(len(gaps), bool) if series is None else np.diff(series[order]) == 0
    if np.count_nonzero(within) < _FEWEST_STEPS or not gaps[within].min() > 0:
        return None
    ratios = gaps / np.median(gaps[within])
    counts = np.maximum(np.rint(ratios), 1)
    if np.mean(np.abs(ratios[within] - 1) < _LEEWAY) < 0.6 or ratios[within].min() < 1 - 2 * _LEEWAY:
        return None
    steps = np.empty(len(times))
    steps[order] = np.cumsum([0, *np.where(within, counts, 1e6)])
    return steps
