"""A forecast in the JSON of `foldlab analyze`."""

from typing import Any

from msgspec.structs import asdict

from ..analysis.outlook import Outlook


def forecast_keys(outlook: Outlook | None) -> dict[str, Any]:
    """A time is ISO text if it is a date, and otherwise a number."""
    if outlook is None:
        return {"forecast": None, "forecast_record": None}
    time = outlook.time
    times = map(time.text, time.values) if time.kind == "date" else time.values.tolist()
    rows = zip(times, outlook.values.tolist(), outlook.low.tolist(), outlook.high.tolist(), strict=True)
    return {
        "forecast": [dict(zip(("time", "value", "low", "high"), row, strict=True)) for row in rows],
        "forecast_record": {
            "step": outlook.step,
            "season": outlook.forecaster.series.calendar.season,
            "origins": outlook.study.split.folds.count,
            "methods": [asdict(entry) for entry in outlook.record],
            "beats_last_value": outlook.beats_last_value,
            "withheld_rows": outlook.withheld,
        },
    }
