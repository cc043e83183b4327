"""A forecast, and its record against the last value."""

from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.outlook import FEWEST_TO_JUDGE, Outlook
from ..base.wording import capitalised, counted, isolated
from ..data.table import Column
from ..models.forecast.forecaster import COMBINATION, LAST_VALUE
from .findings import Findings
from .parts import Field, Grid, Part, Words, numbers, texts
from .topic import Topic
from .verdict import Standing, Verdict

_INTERVAL = "The real value should lie between these 19 times in 20."


class ForecastSteps(Topic):
    key = "forecast"
    name = "The forecast"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.outlook is not None

    def title(self, analysis: Analysis) -> str:
        return f"Forecast of {analysis.outlook.title}" if analysis.outlook else self.name

    def parts(self, findings: Findings) -> Iterator[Part]:
        outlook = findings.analysis.outlook
        assert outlook is not None
        yield forecast_grid(outlook)
        yield Words(" ".join(filter(None, [outlook.basis, outlook.seal_note])), "note")
        yield Words(f"{outlook.record_title}:")
        yield record_grid(outlook)


def forecast_grid(outlook: Outlook) -> Grid:
    found = {
        "Forecast": (outlook.values, ""),
        "95% low": (outlook.low, _INTERVAL),
        "95% high": (outlook.high, _INTERVAL),
    }
    time = Field(outlook.time, shown_as=list(map(outlook.time_text, outlook.time.values)))
    return Grid(
        "Forecast", [time, *(numbers(name, values, tip, 6, outlook.decimals) for name, (values, tip) in found.items())]
    )


def record_grid(outlook: Outlook) -> Grid:
    record = outlook.record
    fields = [
        texts("Method", [capitalised(entry.name.removeprefix("the ")) for entry in record]),
        numbers(
            "Typically off by", [entry.rmse for entry in record], "The RMSE of its forecasts from earlier origins."
        ),
        Field(
            Column("Wins", "number", np.array([entry.wins for entry in record], float)),
            "The origins from which it missed by least.",
        ),
    ]
    return Grid("Record", fields)


def forecast_verdict(outlook: Outlook) -> Verdict:
    study, shown = outlook.study, outlook.forecaster.method
    sweep, target, origins = study.sweep, isolated(study.project.target), study.split.folds.count
    name = capitalised(outlook.name(shown))
    if reason := sweep.unavailable[shown]:
        return Verdict("unscored", f"{name} cannot be scored.", (reason,))
    size = outlook.size(shown)
    how = "exact" if sweep.cv_mse[shown] <= sweep.rounding else f"typically off by {size}"
    headline = f"Forecasts of {target} up to {outlook.ahead} ahead are {how}."
    standing: Standing = "best" if shown in (sweep.best, COMBINATION) else "underfits"
    rivals = [
        f"“{entry.name}” is off by {outlook.size(entry.complexity)}"
        for entry in outlook.record
        if entry.complexity != shown
    ]
    details = [f"That is {outlook.name(shown)}; {', and '.join(rivals)}.".replace("“the ", "“")]
    if sweep.cv_mse[LAST_VALUE] <= sweep.rounding:
        details = ["It has not changed since the first origin."]
    elif origins < FEWEST_TO_JUDGE:
        details = [outlook.cannot_tell(), *details]
    elif not outlook.beats_last_value:
        details = [outlook.nothing_gained(), *details[: shown != sweep.best]]
    return Verdict(standing, headline, tuple(details), f"Validation RMSE, from {counted(origins, 'origin')}.")
