"""What a forecast could not decide, or had to pass over."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...base.problems import Notice
from ...base.wording import capitalised, counted, listed, quoted
from ...data.sample import Variable
from ...models.forecast.forecaster import LAST_VALUE
from ...models.forecast.steps import period_text, step_noun, steps_text
from ...project.project import Project
from .result import ForecastResult

_FEW_ORIGINS = 3


def forecast_notices(project: Project, found: ForecastResult) -> Iterator[Notice]:
    yield from _of_rows(found)
    yield from _of_plans(project, found)
    record, calendar, time = found.record, found.calendar, Variable.of(found.time)
    if record.origins < _FEW_ORIGINS or record.horizon < found.horizon:
        reach = (
            f", and only {steps_text(record.horizon, calendar, time)} ahead" if record.horizon < found.horizon else ""
        )
        cause = f"The forecast could be checked from only {counted(record.origins, 'origin')}{reach}."
        yield Notice("few-origins", f"{cause} Its error is a rough guide. Forecast fewer steps, or add earlier rows.")
    if record.comparison == "no better" and record.rmse[LAST_VALUE] > 0 and found.method != LAST_VALUE:
        cause = "The forecast does not beat the last value by more than chance."
        yield Notice("no-better-than-last-value", f"{cause} The past may give no clue to the next move.")
    if 1 < calendar.season > len(found.overall.past) / 2:
        season = steps_text(calendar.season, calendar, time)
        cause = f"There are under two seasons of {season}, too few to learn the season well."
        yield Notice("short-history", f"{cause} Add earlier rows.")


def _of_rows(found: ForecastResult) -> Iterator[Notice]:
    gathering, noun = found.gathering, step_noun(found.calendar, Variable.of(found.time))
    if gathering.are_repeats:
        cause = f"{counted(gathering.merged, 'row')} share their {noun} with another, and are averaged."
        yield Notice("repeated-times", f"{cause} Remove any that are there by mistake, or choose to add them up.")
    if missing := sum(int(np.isnan(member.projection.past).sum()) for member in found.members):
        cause = f"There is no row for {counted(missing, noun)}, and the forecast passes over the gaps."
        yield Notice("missing-steps", f"{cause} If a gap means zero, add a row that says so.")
    for time in gathering.partial:
        cause = f"The rows cover only part of {period_text(time, found.calendar)}, so it is left out."
        if time >= found.time.values[0]:
            cause = f"The rows cover only part of {period_text(time, found.calendar)}, so all of it is forecast."
        yield Notice("partial-step", cause)
    if zeros := closing_zeros(found.overall.past):
        cause = f"The last {counted(zeros, noun)} {'is' if zeros == 1 else 'are'} 0, unlike any before."
        yield Notice("closing-zeros", f"{cause} If that only means “not yet known”, leave those rows out.")
    if found.ended:
        cause = f"The rows of {listed(list(map(quoted, found.ended)))} stopped some time ago."
        yield Notice("ended-groups", f"{cause} Only the other groups are forecast.")


def closing_zeros(past: Floats) -> int:
    """How many steps at the end are 0 where no earlier one is, as the months to come are in a sheet of sums."""
    known = past[~np.isnan(past)]
    count = int(np.count_nonzero(known == 0))
    return count if 0 < count < len(known) / 2 and np.all(known[:-count] > 0) else 0


def _of_plans(project: Project, found: ForecastResult) -> Iterator[Notice]:
    unplanned = np.any([member.assumed for member in found.members], axis=0)
    for name, steps in zip(project.ungrouped_inputs[1:], unplanned.T, strict=True):
        if steps.any():
            count = steps_text(int(steps.sum()), found.calendar, Variable.of(found.time))
            cause = capitalised(f"{quoted(name)} has no planned value for {count}, so one is assumed.")
            remedy = "Type your plan into the forecast's table, or add it as last rows with no y."
            yield Notice("unplanned-inputs", f"{cause} {remedy}")
