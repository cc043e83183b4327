"""A round step of an input, large enough for its effect to be read: 100 dollars, and not one."""

import math

import numpy as np

from ..base.arrays import Floats
from .phrases import with_unit
from .sample import Variable
from .table import Column

_PLAIN = 0.3, 30.0  # standard deviations at which one unit will do, as for an age in years
_PERIODS = {365.25: "year", 30.0: "30 days", 1.0: "day", 1 / 24: "hour"}
_FEWEST_PERIODS = 3


def round_step(column: Column | Variable, values: Floats) -> float:
    """From the values that were fitted."""
    if column.kind == "date":
        return next((days for days in _PERIODS if np.ptp(values) >= _FEWEST_PERIODS * days), min(_PERIODS))
    spread = float(values.std())
    if _PLAIN[0] <= spread < _PLAIN[1] or not 0 < spread < math.inf or np.isin(values, (0, 1)).all():
        return 1.0
    return 10.0 ** math.floor(math.log10(spread))


def step_text(column: Column | Variable, step: float) -> str:
    return _PERIODS[step] if column.kind == "date" else with_unit(f"{step:,.12g}", column.unit)


def per_step(column: Column | Variable, step: float) -> str:
    """The input's name in a table of slopes."""
    return column.name if step == 1 and column.kind == "number" else f"{column.name}, per {step_text(column, step)}"
