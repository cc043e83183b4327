"""A forecast's rows, gathered into one for each group and step."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from ..base.problems import InputError
from ..base.wording import quoted
from ..data.sample import Sample, Variable
from ..data.table import Column
from ..models.forecast.calendar import Calendar
from ..models.forecast.family import Forecast
from ..models.forecast.steps import Combine, Step, calendar_for, check_steps
from .column_names import READINGS, measure_named
from .periods import PERIODS, own_calendar, partial_ends, periods_of, shortest_full_step
from .project import Project
from .weights import Weighting

_LEAST_SPREAD = 0.3  # of amounts, such as receipts or stores, beside their mean. Readings keep closer together
_RARE = 0.1  # of the steps, or of the rows
_FEW_ROWS = 6  # in a step, on average. With more, a step that has none is likelier lost than idle


class Steps(Struct, frozen=True, eq=False):
    """Where some times fall."""

    calendar: Calendar
    period: Step | None  # that they are gathered into; None where they keep to a calendar of their own
    steps: Ints

    def of(self, times: Floats) -> Ints:
        return periods_of(times, self.period) if self.period else self.calendar.steps(times)


class Gathering(Struct, frozen=True, eq=False):
    """Each row of `sample` stands for a step of a group. `rows` has a table row for each, in ascending order.

    That is the step's first row or, for a step in which nothing happened, that of the group's step before.
    """

    rows: Ints
    sample: Sample
    steps: Steps
    combine: Combine  # of the groups, and of the rows of a step
    merged: int  # the table rows that share their step with another
    are_repeats: bool  # those are so few that they repeat a value, and are averaged even if y is an amount
    idle: int  # the steps with no row, which count as 0
    partial: tuple[float, ...]  # the times of the steps at either end that were left out

    def sample_of(self, rows: Ints) -> Sample:
        return self.sample.take(np.isin(self.rows, rows))

    @property
    def changes_rows(self) -> bool:
        """Whether a row of the sample may differ from its row of the table."""
        return bool(self.merged or self.idle or self.steps.period)


def forecast_family(project: Project) -> Forecast:
    return cast(Forecast, project.recipe.family)


def gather(project: Project, used: Bools, inputs: Sequence[str] | None = None) -> Gathering:
    """It refuses times that cannot be forecast."""
    family, table, rows = forecast_family(project), project.table, np.flatnonzero(used)
    time, target = table.column(project.inputs[0]), table.column(project.target)
    found = steps_of(project, time.values[rows])
    groups = table.column(project.group).values[rows].astype(int) if project.group else np.zeros(len(rows), int)
    is_summary = _is_summary(time, rows, groups)
    earliest = rows[found.steps <= np.quantile(found.steps, 0.25)]  # so that no test row has a say
    combine = family.combine or usual_combination(target, earliest, is_summary, bool(found.period))
    partial = _partial_steps(time.values[rows], found, combine, bool(project.group))
    if not (whole := ~np.isin(found.steps, partial)).any():
        raise InputError(f"The rows do not fill one {found.period}. Choose a shorter step.", "model")

    rows, steps, groups = rows[whole], found.steps[whole], groups[whole]
    start, span = steps.min(), int(np.ptp(steps)) + 1
    cells, firsts, places = np.unique(groups * span + steps - start, return_index=True, return_inverse=True)
    counts, every = np.bincount(places), _with_idle_steps(cells, span)
    merged = int(counts[counts > 1].sum())
    are_repeats = (
        not (found.period or family.combine) and 0 < np.mean(counts > 1) < _RARE and len(cells) > 0.9 * len(every)
    )
    adds_up, weighting = combine == "sum" and not are_repeats, Weighting.of(project)
    y, weights = _combined(target.values[rows], weighting.of_rows(rows) if weighting else None, places, adds_up)
    are_events = adds_up and (merged or found.period) and not is_summary
    if not are_events or len(rows) >= _FEW_ROWS * len(every):
        every = cells

    source = cells.searchsorted(every, side="right") - 1
    order = np.argsort(firsts[source], kind="stable")
    every, source = every[order], source[order]
    times = found.calendar.times(start + every % span) if merged or are_events or found.period else time.values[rows]
    if found.period:
        check_steps(Variable.of(time), times, calendar_for(Variable.of(time), times, family.season))
    columns = [table.column(name) for name in inputs or project.inputs]
    x = np.array([times if each is time else step_values(each, rows, places, firsts)[source] for each in columns]).T
    y = np.where(cells[source] == every, y[source], 0.0)
    sample = Sample(tuple(map(Variable.of, columns)), x, y, weights[source] if weighting else None, times=times)
    left_out = tuple(found.calendar.times(partial).tolist())
    idle = len(every) - len(cells)
    return Gathering(rows[firsts[source]], sample, found, combine, merged, bool(are_repeats), idle, left_out)


def steps_of(project: Project, times: Floats) -> Steps:
    """Dates that keep to no calendar, as those of receipts do not, are gathered even if no step is chosen."""
    family, time = forecast_family(project), Variable.of(project.table.column(project.inputs[0]))
    if (period := family.step) is None:
        try:
            check_steps(time, times, calendar := calendar_for(time, times, family.season))
            return Steps(calendar, None, calendar.steps(times))
        except InputError:
            if time.kind != "date" or (period := shortest_full_step(times)) is None:
                raise
    if time.kind != "date":
        cause = f"{quoted(time.name)} holds numbers, so its rows cannot be gathered by {period}."
        raise InputError(f"{cause} Set its kind to date, or leave the step on auto.", "model")
    return Steps(PERIODS[period], period, periods_of(times, period))


def _combined(y: Floats, weights: Floats | None, places: Ints, adds_up: bool) -> tuple[Floats, Floats]:
    """Each step's value, and its weight: the inverse of its variance."""
    weights = np.ones(len(y)) if weights is None else weights
    if adds_up:
        return np.bincount(places, y).astype(float), 1 / np.bincount(places, 1 / weights)
    totals = np.bincount(places, weights).astype(float)
    return np.bincount(places, y * weights) / totals, totals


def step_values(column: Column, rows: Ints, places: Ints, firsts: Ints) -> Floats:
    """An input's value in each step: the mean of a number over the rows that have one, and a category's first level."""
    values = column.values[rows]
    if column.kind == "category":
        return values[firsts]
    counts = np.bincount(places, ~np.isnan(values))
    return np.asarray(np.bincount(places, np.nan_to_num(values)) / np.where(counts > 0, counts, np.nan))


def usual_combination(target: Column, rows: Ints, is_summary: bool, over_time: bool) -> Combine:
    """Amounts add up, and readings do not. The name and unit say which y is or, failing those, how its rows come."""
    if word := measure_named(f"{target.name} {target.unit}"):
        return "mean" if READINGS.fullmatch(word) else "sum"
    y = target.values[rows]
    if np.mean(y < 0) > _RARE:  # more than refunds
        return "mean"
    if not np.any(y % 1):  # counts
        return "sum"
    if is_summary and over_time:  # likely a logger's
        return "mean"
    return "sum" if y.std() > _LEAST_SPREAD * y.mean() else "mean"


def _partial_steps(times: Floats, found: Steps, combine: Combine, is_grouped: bool) -> Ints:
    """Those at either end that the rows only partly cover, which would be taken for a rise and a fall."""
    calendar, steps = found.calendar, found.steps
    ends, counts = np.array([steps.min(), steps.max()]), np.unique(steps, return_counts=True)[1]
    if found.period:
        return np.unique(ends[list(partial_ends(times, found.period))])
    if combine == "mean" or len(counts) < 6:
        return ends[:0]
    if calendar.day in (31, "last weekday"):  # month ends, and then the day on which the table was made
        early = calendar.times(steps) - np.floor(times) > 3
        if np.array_equal(early, steps == ends[1]):
            return ends[1:]
    # Every branch has a row for each step, but only some have reported the last. A group goes on from its own end.
    steady = np.ptp(counts[-6:-1]) <= 0.05 * counts[-2]
    return ends[1:] if not is_grouped and steady and counts[-1] < 0.9 * counts[-2] else ends[:0]


def _is_summary(time: Column, rows: Ints, groups: Ints) -> bool:
    """Whether the rows come regularly, and as many each time. Then a step without any is unknown, not idle."""
    counts = np.unique(time.values[rows] + 1j * groups, return_counts=True)[1]
    is_regular = time.kind != "date" or own_calendar(time.values[rows]) is not None
    return bool(is_regular and np.mean(counts == np.median(counts)) >= 0.9)


def _with_idle_steps(cells: Ints, span: int) -> Ints:
    """Each group's cells from its first step to the last of all."""
    groups, firsts = np.unique(cells // span, return_index=True)
    return np.concatenate([np.arange(cells[at], (group + 1) * span) for group, at in zip(groups, firsts, strict=True)])
