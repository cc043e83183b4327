"""A date as x offers a forecast."""

from collections.abc import Iterator

import numpy as np

from ...analysis.analysis import Analysis
from ...base.problems import InputError
from ...base.wording import quoted
from ...models.forecast.steps import calendar_for, step_noun, steps_text
from ...project.edits import with_family
from ...project.split import split_of
from ...project.usable import usable_rows
from .note import Note

_LEAST_DISTINCT = 0.9  # with more repeats, the rows are cases that have a date, and not a series


def forecast_offer(analysis: Analysis) -> Iterator[Note]:
    project, sample = analysis.asked, analysis.study.sample
    time, times = sample.variables[0], sample.x[:, 0]
    if project.recipe.family.horizon or len(sample.variables) > 1 or sample.gappy or time.kind == "category":
        return
    if time.kind == "number" and not 1500 <= times.min() <= times.max() <= 2200:
        return
    remedy = with_family(project, "forecast")
    try:
        calendar = calendar_for(time, times, None)
        split_of(remedy, usable_rows(remedy))
    except InputError:
        return
    noun = step_noun(calendar, time)
    is_series = remedy.group or len(np.unique(times)) >= _LEAST_DISTINCT * len(times)
    if is_series and (calendar.dated or noun != "step"):
        ahead = steps_text(remedy.recipe.family.horizon, calendar, time)
        sentence = f"{quoted(time.name)} is a time, so {quoted(project.target)} can be forecast."
        how = "The forecast is checked from earlier origins, beside the last value."
        yield Note("forecast", sentence, (f"{sentence} {how}",), f"Forecast {ahead}", remedy)
