"""A forecast in the JSON of `foldlab analyze`."""

from typing import Any

from ..analysis.forecast.projection import Projection
from ..analysis.forecast.result import ForecastResult
from ..sections.forecast.words import method_name, step_of, worth_name


def forecast_keys(found: ForecastResult | None) -> dict[str, Any]:
    if found is None:
        return {"forecast": None, "forecast_record": None, "forecast_inputs": None}
    record = found.record
    methods = [
        {"complexity": at, "name": method_name(found, at), "rmse": float(record.rmse[at]), "wins": int(record.wins[at])}
        for at in record.scored
    ]
    return {
        "forecast": _steps(found, found.overall),
        "forecast_record": {
            "step": step_of(found),
            "season": found.calendar.season,
            "combine": found.gathering.combine,
            "origins": record.origins,
            "horizon": record.horizon,
            "methods": methods,
            "beats_last_value": record.comparison == "better",
            "against_last_value": record.comparison,
            "withheld_rows": found.withheld,
        },
        "forecast_inputs": [
            {"name": worth_name(each), "value": each.value, "low": each.low, "high": each.high} for each in found.worths
        ],
    }


def forecast_levels(found: ForecastResult | None) -> dict[str, Any] | None:
    """The key `by`, for a forecast of groups."""
    if found is None or not found.is_grouped:
        return None
    levels = {
        each.projection.name: {
            "forecast": _steps(found, each.projection),
            "rmse": float(found.record.by_group[each.code]),
        }
        for each in found.members
    }
    return {"kind": "forecast", "levels": levels}


def _steps(found: ForecastResult, projection: Projection) -> list[dict[str, Any]]:
    """A time is ISO text if it is a date, and otherwise a number."""
    time = found.time
    times = map(time.text, time.values) if time.kind == "date" else time.values.tolist()
    rows = zip(times, projection.values.tolist(), projection.low.tolist(), projection.high.tolist(), strict=True)
    return [dict(zip(("time", "value", "low", "high"), row, strict=True)) for row in rows]
