"""The values that an experiment reads and that are no part of a project, with the range of each."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from ..simulations.descent import WAVES
from ..simulations.estimates import METHODS
from ..simulations.shaking import SHAKES

Knobs = Mapping[str, float]


class Knob(Struct, frozen=True):
    title: str
    tip: str
    stops: Sequence[float] = (0, 1)
    default: float = 0
    pattern: str = ",.0f"
    names: Sequence[str] = ()  # of the stops, in place of numbers


@lru_cache(maxsize=16)  # a point's slider asks for its hundreds of stops several times a frame
def even_stops(low: float, high: float, step: float) -> tuple[float, ...]:
    return tuple(round(low + index * step, 6) for index in range(round((high - low) / step) + 1))


def _decades(low: float, high: float) -> list[float]:
    return [size for power in range(8) for lead in (1, 2, 5) if low <= (size := lead * 10**power) <= high]


KNOBS = {
    "offset": Knob("Offset", "Where the line crosses x = 0.", even_stops(-4, 6, 0.05), 0, ".2f"),
    "slope": Knob("Slope", "How much the line rises for each unit of x.", even_stops(-2, 4, 0.02), 1, ".2f"),
    "sigma": Knob("σ", "How widely y is assumed to scatter about the line.", even_stops(0.1, 3, 0.02), 1, ".2f"),
    "snap": Knob("Best line", "The least squared error, which is also the highest likelihood."),
    "centre": Knob("Centre x", "Subtract the mean of x from every x."),
    "shake": Knob(
        "Size", "How far points move, as a share of their range.", even_stops(0.005, 0.06, 0.005), 0.02, ".1%"
    ),
    "shakes": Knob("Shakes", "How many shaken fits are drawn.", range(1, SHAKES + 1), SHAKES),
    "sideways": Knob("Shake x, not y", "Move the points sideways instead of up and down."),
    "planned_rows": Knob("Rows", "Leave-one-out refits once for each row.", _decades(100, 1e6), 100_000),
    "timed_rows": Knob("Rows", "Leave-one-out refits once for each row.", _decades(100, 10_000), 2_000),
    "method": Knob("Method", "Which method's row is highlighted.", range(len(METHODS)), 0, names=METHODS),
    "turn": Knob("Turn", "Walk around the plot, in degrees. You can also drag it.", range(-180, 181, 3), 30),
    "waves": Knob("Weights", "How many waves the model may use, each with a weight.", WAVES, 4),
    "penalised": Knob("Small penalty", "Add a little ridge penalty, so that the fit need not touch every point."),
    "columns": Knob("Columns", "How many noise columns there are to choose from.", _decades(100, 20_000), 10_000),
    "kept": Knob("Kept", "How many of the columns most correlated with y are kept.", (1, 2, 5, 10, 20, 30, 40, 50), 50),
}


def knob(knobs: Knobs, name: str) -> float:
    return knobs.get(name, KNOBS[name].default)
