"""What a project needs in order to forecast: a time that keeps to a calendar, its groups, and rolling origins."""

from contextlib import suppress
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Bools, Floats, Ints
from ..base.problems import InputError
from ..base.settings import changed
from ..data.computed import stored_sources
from ..data.formulas.row_tokens import name_in_formula, text_in_formula
from ..data.sample import Variable
from ..data.table import Column
from ..models.by_group import MOST_GROUPS
from ..models.forecast.family import OUT_OF_ORDER, Forecast
from ..models.forecast.steps import Step, calendar_for, usual_horizon
from ..validation.folds import Folds
from ..validation.rolling import rolling_folds
from .column_names import calendar_part, names_a_unit
from .gathering import forecast_family, gather, steps_of
from .known_inputs import known_inputs, rows_to_come, with_blanks_off
from .periods import own_calendar
from .project import Project
from .series import holds_years, is_timed
from .time_parts import with_whole_time

_FEWEST_ROWS_A_GROUP = 4
_MOST_PAIRED = 5
_ROUNDING = 0.002  # by which a printed total may differ from the sum of its parts


def set_up_to_forecast(project: Project) -> Project:
    """For someone who has just chosen the family. The inputs become the time, and columns whose future is known."""
    columns = [column for column in project.table.columns[:200] if column.name not in (project.target, project.group)]
    own = [project.table.column(name) for name in project.ungrouped_inputs]
    if not own:
        return project
    time = min(own, key=_rank_as_time)
    if _rank_as_time(time) > 1 or calendar_part(time.name):
        time = min([time, *columns], key=_rank_as_time)
    project, name = with_whole_time(project, time)
    time = project.table.column(name)
    series = project.group or series_column(replace(project, inputs=(name,)))
    others = [each for each in columns if each.name not in (series, *stored_sources(project.table, [name]), name)]
    planned = known_inputs(project, time, others, _has_a_row_a_step(project, time, series))
    project = replace(
        project,
        inputs=(time.name, *planned, *filter(None, [project.group])),
        along=None,
        recipe=changed(project.recipe, scale=None, grouping="separate" if project.group else None),
        validation=changed(project.validation, method="time", time_column=None, folds=None),
    )
    project = with_blanks_off(project)
    if forecast_family(project).horizon != Forecast().horizon:
        return project
    return _with_family(project, forecast=_usual_horizon(project))


def _has_a_row_a_step(project: Project, time: Column, series: str | None) -> bool:
    groups = project.table.column(series).values if series else 0
    cells = np.floor(time.values) if time.has_times and not own_calendar(_known(time.values)) else time.values
    return len(np.unique(cells + 1j * groups)) >= 0.9 * len(_known(cells))


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def time_first(project: Project) -> Project:
    """A forecast's first input is its time, in whatever order the inputs were named. The others are made ready."""
    if not project.recipe.family.horizon:
        return project
    columns = {name: project.table.column(name) for name in project.inputs}
    time = min(columns, key=lambda name: _rank_as_time(columns[name]), default=None)
    inputs = tuple(sorted(project.inputs, key=lambda name: name != time))
    return with_blanks_off(replace(project, inputs=inputs, along=None))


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
    """The column that tells apart rows which share a time, as the store does in a table of each store's sales.

    Where it takes two, as the store and the product, it is the one that names a place, or else the first.
    """
    table = project.table
    times = table.column(project.inputs[0]).values
    known = ~np.isnan(times + table.column(project.target).values)
    _, places, counts = np.unique(times[known], return_inverse=True, return_counts=True)
    if not len(places) or np.mean(counts > 1) < 0.2:
        return None

    def could_name_series(column: Column) -> bool:
        values = column.values[known]
        most = min(MOST_GROUPS, len(values) / _FEWEST_ROWS_A_GROUP, np.inf if column.levels else 1.5 * counts.max())
        return column.kind != "date" and not np.any(values % 1) and 1 < len(np.unique(values)) <= most  # NaN is odd too

    def tell_apart(*columns: Column) -> bool:
        cells = places
        for column in columns:
            cells = cells * MOST_GROUPS + np.unique(column.values[known], return_inverse=True)[1]
        return len(np.unique(cells)) >= 0.99 * len(cells)

    taken = project.target, project.inputs[0], *stored_sources(table, project.inputs[:1])
    others = [column for column in table.columns[:200] if column.name not in taken and could_name_series(column)]
    others.sort(key=lambda column: (column.name not in project.inputs, column.kind != "category"))
    if single := next(filter(tell_apart, others), None):
        return single.name
    named = [column for column in others if column.levels and column.name not in project.inputs][:_MOST_PAIRED]
    named.sort(key=lambda column: not names_a_unit(column.name))
    return next((pair[0].name for pair in combinations(named, 2) if tell_apart(*pair)), None)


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


def _usual_horizon(project: Project) -> int:
    """As far as there are plans or, without any, a season or two."""
    time, family = project.table.column(project.inputs[0]), forecast_family(project)
    known, to_come = ~np.isnan(time.values + project.table.column(project.target).values), rows_to_come(project, time)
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
