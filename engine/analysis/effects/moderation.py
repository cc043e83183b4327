"""A chosen interaction, laid out: the average prediction along one input at several values of the other."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.progress import pulse
from ..inference.contrasts import Averaged, Cases, Contrast, effects_of
from ..inference.model import FittedModel
from .means import Estimates, estimated, fitted_levels

_MOST_LINES, _MOST_POINTS, _AVERAGED_ROWS = 6, 21, 300


class Moderation(Struct, frozen=True, eq=False):
    along: int
    beside: int
    grid: Floats
    lines: dict[float, Estimates]  # at each value of `beside`


def moderation_of(model: FittedModel, pair: tuple[int, int]) -> Moderation:
    """A number runs along the axis, or else the category with more levels."""
    along, beside = sorted(pair, key=lambda index: -(len(fitted_levels(model, index)) or np.inf))
    grid = np.array(fitted_levels(model, along)[:_MOST_POINTS], float)
    if not len(grid):
        low, high = model.sample.extremes[:, along]
        grid = np.linspace(low, high, _MOST_POINTS)
    cases, lines = Cases.of(model, along, _AVERAGED_ROWS), {}
    for mark in marks_of(model, beside):
        pulse()
        held = cases.at(beside, mark)
        lines[mark] = estimated(model, [Averaged.of(model, held.at(along, value)) for value in grid])
    return Moderation(along, beside, grid, lines)


def simple_effects(model: FittedModel, index: int, beside: int) -> dict[float, list[Contrast]]:
    """One input's effect, with every row at each of a few values of another."""
    cases = Cases.of(model, index)
    return {mark: effects_of(model, index, cases.at(beside, mark)) for mark in marks_of(model, beside)}


def marks_of(model: FittedModel, index: int) -> list[float]:
    """The commonest levels, or a low, a middle and a high value."""
    values = model.sample.present(index)
    if levels := fitted_levels(model, index):
        counts = np.bincount(values.astype(int))
        return sorted(map(float, sorted(levels, key=lambda level: -counts[level])[:_MOST_LINES]))
    marks = np.unique(np.quantile(values, [0.1, 0.5, 0.9], method="nearest"))
    return list(map(float, marks if len(marks) > 1 else model.sample.extremes[:, index]))
