"""What a project needs in order to forecast: a time that keeps to a calendar, its groups, and rolling origins."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Bools, Ints
from ..base.problems import InputError
from ..base.settings import changed
from ..data.formulas.row_tokens import name_in_formula, text_in_formula
from ..data.sample import Variable
from ..data.table import Column
from ..models.by_group import MOST_GROUPS
from ..models.forecast.family import OUT_OF_ORDER, Forecast
from ..models.forecast.steps import Step, calendar_for, usual_horizon
from ..validation.folds import Folds
from ..validation.rolling import rolling_folds
from .column_names import TIME_NAME
from .gathering import forecast_family, gather, steps_of
from .project import Project
from .series import holds_years, is_timed

_FEWEST_ROWS_A_GROUP = 4
_ROUNDING = 0.002  # by which a printed total may differ from the sum of its parts


def set_up_to_forecast(project: Project) -> Project:
    """For someone who has just chosen the family. The inputs become the time, and the columns that have a plan."""
    columns = [column for column in project.table.columns[:200] if column.name not in (project.target, project.group)]
    own = [project.table.column(name) for name in project.ungrouped_inputs]
    if not own:
        return project
    time = min(own, key=_rank_as_time)
    if _rank_as_time(time) > 1:
        time = min([time, *columns], key=_rank_as_time)
    planned = [each.name for each in _planned_columns(project, time, columns)]
    project = replace(
        project,
        inputs=(time.name, *planned, *filter(None, [project.group])),
        along=None,
        recipe=changed(project.recipe, scale=None, grouping="separate" if project.group else None),
        validation=changed(project.validation, method="time", time_column=None, folds=None),
    )
    if forecast_family(project).horizon != Forecast().horizon:
        return project
    return _with_family(project, forecast=_usual_horizon(project))


def time_first(project: Project) -> Project:
    """A forecast's first input is its time, in whatever order the inputs were named."""
    if not project.recipe.family.horizon:
        return project
    columns = {name: project.table.column(name) for name in project.inputs}
    time = min(columns, key=lambda name: _rank_as_time(columns[name]), default=None)
    return replace(project, inputs=tuple(sorted(project.inputs, key=lambda name: name != time)), along=None)


def _rank_as_time(column: Column) -> int:
    """The lowest is the likeliest."""
    if column.kind != "number":
        return 0 if column.kind == "date" else 3
    return 1 if is_timed(column) or holds_years(column) else 2


def with_step(project: Project, step: Step | None) -> Project:
    """A horizon that was the usual one for the old step becomes that for the new: 14 days are not 14 months."""
    stepped = _with_family(project, step=step)
    is_usual = forecast_family(project).horizon == _usual_horizon(project)
    return _with_family(stepped, forecast=_usual_horizon(stepped)) if is_usual else stepped


def series_column(project: Project) -> str | None:
    """The column that tells apart rows which share a time, as the store does in a table of each store's sales."""
    table = project.table
    times = table.column(project.inputs[0]).values
    known = ~np.isnan(times + table.column(project.target).values)
    _, places, counts = np.unique(times[known], return_inverse=True, return_counts=True)
    if not len(places) or np.mean(counts > 1) < 0.2:
        return None

    def tells_apart(column: Column) -> bool:
        values = column.values[known]
        if column.kind == "date" or np.any(values % 1):  # as a gap does, too
            return False
        levels, codes = np.unique(values, return_inverse=True)
        most = min(MOST_GROUPS, len(values) / _FEWEST_ROWS_A_GROUP, np.inf if column.levels else 1.5 * counts.max())
        return len(levels) <= most and len(np.unique(codes * len(counts) + places)) >= 0.99 * len(values)

    others = [column for column in table.columns[:200] if column.name not in (project.target, project.inputs[0])]
    others.sort(key=lambda column: (column.name not in project.inputs, column.kind != "category"))
    return next((column.name for column in others if tells_apart(column)), None)


def without_total(project: Project) -> Project:
    """A group that is the sum of the others is filtered out, or the total would count everything twice."""
    if not project.group:
        return project
    group, times, y = (project.table.column(name) for name in (project.group, project.inputs[0], project.target))
    known = ~np.isnan(group.values + times.values + y.values)
    codes, places = group.values[known].astype(int), np.unique(times.values[known], return_inverse=True)[1]
    if len(np.unique(codes)) < 3:
        return project
    largest = int(np.bincount(codes, np.abs(y.values[known])).argmax())
    own, others = (np.bincount(places, y.values[known] * chosen) for chosen in (codes == largest, codes != largest))
    either = (own != 0) | (others != 0)
    if np.count_nonzero(either) < 4 or np.mean(np.isclose(own, others, rtol=_ROUNDING)[either]) < 0.9:
        return project
    condition = f"{name_in_formula(group.name)} != {text_in_formula(group.levels[largest])}"
    if condition in project.filter:
        return project
    return replace(project, filter=f"({project.filter}) and {condition}" if project.filter else condition)


def forecast_split(project: Project, used: Bools, is_test: Bools) -> tuple[Ints, Ints, Folds]:
    """The training rows, the test rows and the folds, with one row for each group and step."""
    settings, recipe = project.validation, project.recipe
    recipe.axis([Variable.of(project.table.column(name)) for name in project.inputs])
    if settings.method != "time" or settings.time_column not in (None, project.inputs[0]):
        raise InputError(OUT_OF_ORDER, "validation")
    if recipe.grouping not in (None, "separate"):
        raise InputError("Each group gets a forecast of its own. Choose the form “Separate”.", "model")
    gathering, time = gather(project, used), project.table.column(project.inputs[0])
    # A step that holds any test row is tested whole, so that no sealed value is added into a training step.
    steps = np.full(len(used), np.iinfo(int).max)
    steps[used] = steps_of(project, time.values[used]).steps
    is_training = steps[gathering.rows] < steps[is_test].min(initial=np.iinfo(int).max)
    if not is_training.any():
        raise InputError("The test set leaves no step to fit. Lower the test share.", "validation")
    times = gathering.sample.x[is_training, 0]
    calendar = calendar_for(Variable.of(time), times, forecast_family(project).season)
    folds = rolling_folds(calendar.steps(times), recipe.family.horizon, calendar.season, settings.folds)
    return gathering.rows[is_training], gathering.rows[~is_training], folds


def _with_family(project: Project, **changes: object) -> Project:
    return replace(project, recipe=changed(project.recipe, family=changed(project.recipe.family, **changes)))


def _rows_to_come(project: Project, time: Column) -> Bools:
    """Those after the last one that has a y."""
    known = ~np.isnan(project.table.column(project.target).values)
    return np.asarray(time.values > np.fmax.reduce(time.values[known], initial=-np.inf))


def _planned_columns(project: Project, time: Column, columns: list[Column]) -> list[Column]:
    """Those with values in the rows to come, unless they only name the series or spell out the time."""
    to_come = _rows_to_come(project, time)
    series = series_column(replace(project, inputs=(time.name,))) if to_come.any() else None

    def is_planned(column: Column) -> bool:
        past = np.unique(column.values[~to_come & ~np.isnan(column.values)])
        plans = column.values[to_come & ~np.isnan(column.values)]
        counts_up = np.all(np.diff(column.values[np.argsort(time.values)]) >= 0) and len(past) > 2
        is_usable = len(past) > 1 and (column.kind == "number" or (column.kind == "category" and len(past) < 7))
        return bool(len(plans) and is_usable and not counts_up and not TIME_NAME.fullmatch(column.name))

    return [each for each in columns if to_come.any() and each.name not in (time.name, series) and is_planned(each)]


def _usual_horizon(project: Project) -> int:
    """As far as there are plans or, without any, a season or two."""
    time, family = project.table.column(project.inputs[0]), forecast_family(project)
    known, to_come = ~np.isnan(time.values + project.table.column(project.target).values), _rows_to_come(project, time)
    if known.any() and time.kind != "category":
        with suppress(InputError):  # the analysis will say why
            found = steps_of(project, time.values[known])
            times = found.calendar.times(np.unique(found.steps))
            calendar = calendar_for(Variable.of(time), times, family.season)
            if len(project.ungrouped_inputs) > 1 and to_come.any():
                planned = found.of(time.values[to_come]).max() - found.steps.max()
                return int(np.clip(planned, 1, len(times)))
            return usual_horizon(calendar, len(times))
    return family.horizon
