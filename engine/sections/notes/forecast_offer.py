"""A time as x offers a forecast, and a forecast offers the columns beside its y."""

from collections.abc import Iterator

import numpy as np

from ...analysis.analysis import Analysis
from ...base.problems import InputError
from ...base.wording import listed, quoted
from ...data.sample import Variable
from ...models.forecast.steps import calendar_for, step_noun, steps_text
from ...project.edits import with_family
from ...project.forecasting import with_step
from ...project.gathering import gather
from ...project.project import Project
from ...project.split import split_of
from ...project.usable import usable_rows
from ...project.wide_series import series_side_by_side, with_each_series
from .note import Note

_MONTHLY_FROM = 540  # days of receipts; fewer give too few months to forecast from


def forecast_offer(analysis: Analysis) -> Iterator[Note]:
    project, sample = analysis.asked, analysis.study.sample
    time, times = sample.variables[0], sample.x[:, 0]
    if project.recipe.family.horizon:
        yield from _every_column(project)
        return
    if len(sample.variables) > 1 or sample.gappy or time.kind == "category":
        return
    if time.kind == "number" and not 1500 <= times.min() <= times.max() <= 2200:
        return
    try:
        remedy = with_family(project, "forecast")
        usable = usable_rows(remedy)
        split_of(remedy, usable)
    except InputError:
        return
    gathering, own = gather(remedy, usable.used), Variable.of(remedy.table.column(remedy.inputs[0]))
    steps = gathering.sample.x[:, 0]
    calendar = calendar_for(own, steps, None)
    noun, action = step_noun(calendar, own), f"Forecast {steps_text(remedy.recipe.family.horizon, calendar, own)}"
    if gathering.merged > 0.2 * usable.used_count and not remedy.group:
        if gathering.combine != "sum" or time.kind != "date":  # cases that have a date, and not a series
            return
        if noun.endswith("day") and np.ptp(steps) >= _MONTHLY_FROM:
            remedy, noun = with_step(remedy, "month"), "month"
        action = f"Forecast each {noun}'s total"
    if calendar.dated or noun != "step":
        sentence = f"{quoted(time.name)} is a time, so {quoted(project.target)} can be forecast."
        how = "The forecast is checked from earlier origins, beside the last value."
        yield Note("forecast", sentence, (f"{sentence} {how}",), action, remedy)


def _every_column(project: Project) -> Iterator[Note]:
    if not (names := series_side_by_side(project)):
        return
    try:
        remedy = with_each_series(project, names)
    except InputError:
        return
    sentence = f"{listed([quoted(name) for name in names if name != project.target], 3)} can be forecast too."
    how = "The columns are stacked, and each gets a forecast of its own, in one table."
    yield Note("forecast", sentence, (f"{sentence} {how}",), "Forecast every column", remedy)
