"""What a project needs in order to forecast: one input that keeps to a calendar, and rolling origins."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Bools
from ..base.problems import InputError
from ..base.settings import changed
from ..data.sample import Variable
from ..models.forecast.family import OUT_OF_ORDER, Forecast
from ..models.forecast.steps import calendar_for, check_steps, usual_horizon
from ..validation.folds import Folds
from ..validation.rolling import rolling_folds
from .project import Project


def set_up_to_forecast(project: Project) -> Project:
    """For someone who has just chosen the family."""
    columns = [project.table.column(name) for name in project.inputs]
    inputs = tuple(column.name for column in columns if column.kind == "date")[:1] or project.inputs[:1]
    family = project.recipe.family
    assert isinstance(family, Forecast)
    if inputs and family.horizon == Forecast().horizon:
        time = project.table.column(inputs[0])
        if len(times := time.values[~np.isnan(time.values)]):
            with suppress(InputError):  # the analysis will say why
                calendar = calendar_for(Variable.of(time), times, family.season)
                family = changed(family, forecast=usual_horizon(calendar, len(np.unique(times))))
    return replace(
        project,
        inputs=inputs,
        recipe=changed(project.recipe, family=family, scale=None),
        validation=changed(project.validation, method="time", time_column=None, folds=None),
    )


def forecast_folds(project: Project, used: Bools, training: Bools) -> Folds:
    """It refuses times that cannot be forecast. It reads the test rows' times, as any split in time does, and no y."""
    family, settings = project.recipe.family, project.validation
    assert isinstance(family, Forecast)
    project.recipe.axis([Variable.of(project.table.column(name)) for name in project.inputs])
    if settings.method != "time" or settings.time_column not in (None, project.inputs[0]):
        raise InputError(OUT_OF_ORDER, "validation")
    column = project.table.column(project.inputs[0])
    time, times = Variable.of(column), column.values
    check_steps(time, times[used], calendar_for(time, times[used], family.season))
    calendar = calendar_for(time, times[training], family.season)
    return rolling_folds(calendar.steps(times[training]), family.horizon, calendar.season, settings.folds)
