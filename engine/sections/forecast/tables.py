"""A forecast's tables: every step of every group, the record, and what the inputs are worth."""

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...analysis.forecast.result import ForecastResult
from ...base.wording import capitalised
from ...data.phrases import value_text
from ...data.table import Column
from ...models.forecast.steps import step_text
from ..parts import Field, Grid, numbers, texts
from .words import method_name, step_of, steps_in, worth_name

_INTERVAL = "The real value should lie between these 19 times in 20."
_TYPICAL = "The RMSE of its forecasts from earlier origins."


def forecast_grid(analysis: Analysis, found: ForecastResult) -> Grid:
    """A row for each step of the total, and then of each group."""
    projections, times = [found.overall, *found.groups], found.time.values
    shown = [step_text(time, found.calendar) for time in times.tolist()]
    time = replace(
        found.time, name=found.gathering.steps.period or found.time.name, values=np.tile(times, len(projections))
    )
    fields = [Field(time, shown_as=shown * len(projections))]
    if group := analysis.project.group:
        names = [each.name for each in projections]
        if names[0] in names[1:]:
            names[0] += " of all"
        fields.insert(0, texts(group, np.repeat(names, len(times)).tolist()))
    fields += [_plan(analysis, found, name) for name in analysis.project.ungrouped_inputs[1:]]
    values, low, high = np.hstack([[each.values, each.low, each.high] for each in projections])
    decimals = _decimals(high - low)
    columns = ("Forecast", values, ""), ("95% low", low, _INTERVAL), ("95% high", high, _INTERVAL)
    return Grid("Forecast", [*fields, *(numbers(name, own, tip, 6, decimals) for name, own, tip in columns)])


def _plan(analysis: Analysis, found: ForecastResult, name: str) -> Field:
    """The total has the value that all its groups share, if they do."""
    project = analysis.project
    column, at = project.table.column(name), project.ungrouped_inputs.index(name) - 1
    values = np.array([member.x[:, project.inputs.index(name)] for member in found.members])
    assumed = np.array([member.assumed[:, at] for member in found.members])
    if found.is_grouped:
        values = np.vstack([np.where(np.ptp(values, axis=0) == 0, values[0], np.nan), values])
        assumed = np.vstack([assumed.all(axis=0), assumed])
    shown = [
        "" if np.isnan(value) else value_text(column, value, 4) + (" (assumed)" if is_assumed else "")
        for value, is_assumed in zip(values.ravel().tolist(), assumed.ravel().tolist(), strict=True)
    ]
    return Field(
        replace(column, values=values.ravel()),
        "Its planned value. Type another to see the forecast move.",
        shown_as=shown,
    )


def _decimals(widths: np.ndarray) -> int | None:
    """Enough to tell apart the ends of the narrowest interval. None where digits must be counted instead."""
    width = float(np.min(widths[widths > 1e-6], initial=np.inf))
    return max(2 - int(np.floor(np.log10(width))), 0) if width < 1e12 else None


def record_grid(found: ForecastResult) -> Grid:
    record = found.record
    names = [capitalised(method_name(found, method).removeprefix("the ")) for method in record.scored]
    wins = Column("Wins", "number", record.wins[record.scored].astype(float))
    fields = [texts("Method", names), numbers("Typically off by", record.rmse[record.scored], _TYPICAL)]
    return Grid("Record", [*fields, Field(wins, "The origins from which it missed by least.")])


def groups_grid(analysis: Analysis, found: ForecastResult) -> Grid:
    """Each group's record, beside its size."""
    title, joined = (f"Next {steps_in(found, found.horizon)}", np.sum) if found.adds_up else ("Mean forecast", np.mean)
    fields = [
        texts(analysis.project.group or "", [each.name for each in found.groups]),
        numbers(title, [float(joined(each.values)) for each in found.groups], digits=4),
        numbers("Typically off by", [found.record.by_group[member.code] for member in found.members], _TYPICAL),
    ]
    return Grid("Each group", fields)


def worth_grid(found: ForecastResult) -> Grid:
    tip = "The change in the forecast, on average over the steps to come."
    fields = [
        texts("Input", map(worth_name, found.worths)),
        numbers(f"Worth per {step_of(found)}", [worth.value for worth in found.worths], tip),
        numbers("95% low", [worth.low for worth in found.worths]),
        numbers("95% high", [worth.high for worth in found.worths]),
    ]
    return Grid("Inputs", fields)
