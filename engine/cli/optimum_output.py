"""The best settings, as the JSON gives them."""

import math
from contextlib import suppress
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.optimum.optimum import Setting, optimum_of
from ..base.problems import InputError


def optimum_keys(analysis: Analysis) -> dict[str, Any] | None:
    """None where nothing is sought, or where a project's aim is left from another model."""
    optimum = None
    with suppress(InputError):
        optimum = optimum_of(analysis)
    if optimum is None:
        return None
    settings = {each.input.column.name: each for each in optimum.settings}
    return {
        "aim": optimum.aim,
        "inputs": {name: _cell(each, each.value) for name, each in settings.items()},
        "value": optimum.value,
        **dict(zip(("low", "high"), optimum.limits, strict=True)),
        "run_low": optimum.run_low,
        "run_high": optimum.run_high,
        "settings": {
            name: {
                "standing": each.standing,
                "low": _cell(each, each.low),
                "high": _cell(each, each.high),
                "rivals": [_cell(each, level) for level in each.rivals],
            }
            for name, each in settings.items()
        },
        "reached": optimum.reached,
        "on_edge": bool(optimum.standing("lowest", "highest")),
        "saddle": optimum.saddle,
        "far_from_rows": optimum.far,
    }


def _cell(setting: Setting, value: float) -> float | str:
    column = setting.input.column
    return value if column.kind == "number" or math.isnan(value) else column.text(value)
