"""The steps after the last row that a forecast was fitted to."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, unreported
from ...data.table import Column
from ...models.by_group import rows_by_level
from ...models.forecast.calendar import Calendar
from ...models.forecast.forecaster import COMBINATION, Forecaster
from ...models.forecast.series import Series
from ...project.column_names import measure_named
from ...project.gathering import Gathering, Steps, forecast_family, gather
from ...project.plans import Placing, assumed_inputs, planned_inputs
from ..inference.model import FittedModel
from ..study import Study
from .projection import Member, Projection, projection_of, total_of
from .record import Record, record_of
from .worth import Worth, worths_of

_LONGEST_DELAY = 3  # steps by which a group's rows may be late, beyond its own longest gap


class ForecastResult(Struct, frozen=True, eq=False):
    method: int
    calendar: Calendar
    time: Column  # of the steps to come
    overall: Projection  # the only series, or else the groups' total or mean
    members: Sequence[Member]
    ended: Sequence[str]  # the groups whose rows stopped too long ago to be forecast
    record: Record
    worths: Sequence[Worth]
    gathering: Gathering
    placing: Placing
    withheld: int  # later steps that it has not seen: the test rows, until it is fitted to all
    is_grouped: bool
    is_named_amount: bool

    @property
    def groups(self) -> list[Projection]:
        return [member.projection for member in self.members] if self.is_grouped else []

    @property
    def steps_are_rows(self) -> bool:
        """Whether each past step is just one row's time and y."""
        return len(self.gathering.sample.variables) == 1 and not self.gathering.changes_rows

    @property
    def adds_up(self) -> bool:
        """Whether y is known to be an amount, so that a sum over steps, or an error in percent, has a meaning."""
        return self.gathering.combine == "sum" and (
            self.is_named_amount or self.gathering.changes_rows or self.is_grouped
        )

    @property
    def horizon(self) -> int:
        return len(self.time.values)


def forecast_of(study: Study, model: FittedModel, progress: Progress = unreported) -> ForecastResult | None:
    """None unless the model is a forecast."""
    project, fit, levels = study.project, model.fit, model.predictor.levels
    if not (horizon := project.recipe.family.horizon):
        return None
    forecasters = cast(dict[int, Forecaster], levels.fits if levels else {0: model.predictor})
    names = project.table.column(project.group).levels if project.group else (project.target,)
    end = max(each.series.first + len(each.series) for each in forecasters.values())
    ended = {code: each for code, each in forecasters.items() if _has_ended(each.series, end)}
    calendar, gathering = next(iter(forecasters.values())).series.calendar, gather(project, study.usable.used)
    times, placing = calendar.times(end + np.arange(horizon)), partial(_leads, gathering.steps, calendar, end)
    plans = planned_inputs(project, placing, len(names), horizon)

    sample, members = model.sample, []
    inputs = [project.inputs.index(name) for name in project.ungrouped_inputs[1:]]
    group = project.inputs.index(project.group) if project.group else None
    rows = {0: np.arange(len(sample))} if group is None else dict(rows_by_level(sample.x[:, group]))
    for position, (code, forecaster) in enumerate(forecasters.items()):
        progress(position / len(forecasters))
        if code not in ended:
            x = np.full((horizon, len(project.inputs)), float(code))
            x[:, 0], assumed = times, np.isnan(plans[code])
            if inputs:
                x[:, inputs] = np.where(assumed, assumed_inputs(sample.take(rows[code]))[inputs], plans[code])
            prepared = levels.others.apply(fit.preparation.inputs(x)) if levels else fit.preparation.inputs(x)
            projection = projection_of(names[code], fit, forecaster, prepared)
            members.append(Member(code, projection, forecaster, x, prepared, assumed))

    averages = gathering.combine == "mean"
    share, overall = 1 / len(members) if averages else 1.0, members[0].projection
    if levels:
        overall = total_of("Average" if averages else "Total", fit, members, list(ended.values()), share)
    known = (levels.others.variables if levels else model.prepared.variables)[1:]
    time = sample.variables[0]
    return ForecastResult(
        model.complexity,
        calendar,
        Column(time.name, time.kind, times, unit=time.unit),
        overall,
        members,
        [names[code] for code in ended],
        record_of(study, model.complexity, calendar, averages),
        worths_of(fit, known, sample, members, share) if model.complexity == COMBINATION else (),
        gathering,
        placing,
        len(gathering.sample) - len(sample),
        levels is not None,
        bool(measure_named(project.table.column(project.target).title) or forecast_family(project).combine),
    )


def _leads(steps: Steps, calendar: Calendar, end: int, times: Floats) -> Ints:
    return calendar.steps(steps.calendar.times(steps.of(times))) - end


def _has_ended(series: Series, end: int) -> bool:
    longest_gap = int(np.diff(np.flatnonzero(series.weights)).max(initial=1)) - 1
    return end - series.first - len(series) > _LONGEST_DELAY + longest_gap
