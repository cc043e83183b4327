"""Asking one fitted model about single cases."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.wording import isolated
from ...data.phrases import value_text
from ...data.table import SECONDS_PER_DAY, Column
from ..analysis import Analysis
from ..inference.prediction import Predictions, predict
from .encoding import leading_inputs, some_rows
from .interactions import interactions_among
from .plausibility import Plausibility

_CURVE_POINTS = 120
_MOST_RANKED, _MOST_PAIRED = 100, 10


class Input(Struct, frozen=True, eq=False):
    """An input as the fitted rows know it."""

    index: int
    column: Column
    low: float
    high: float
    levels: tuple[int, ...]
    whole: bool  # its values are all whole numbers or days
    has_gaps: bool

    @property
    def range_text(self) -> str:
        return f"{value_text(self.column, self.low)} to {value_text(self.column, self.high)}"

    def text(self, value: float) -> str:
        """As it would be typed."""
        text = self.column.text(value)
        return text.replace("T", " ") if self.column.kind == "date" else text

    def tidy(self, value: float) -> float:
        """A value in range that a person might type."""
        if self.whole or self.column.kind == "date":
            steps = 1 if self.whole else SECONDS_PER_DAY
            value = round(value * steps) / steps
        elif self.high > self.low:
            value = round(value, 3 - math.floor(math.log10(self.high - self.low))) + 0.0  # never -0
        return min(max(value, self.low), self.high)


class Curve(Struct, frozen=True, eq=False):
    """The prediction as one input of a case changes, and the others stay."""

    input: Input
    x: Floats
    predictions: Predictions


class WhatIf:
    """It keeps what it has learned of the fitted rows, so that a keystroke costs only a few predictions."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.model = analysis, analysis.model
        self.target = analysis.project.table.column(analysis.project.target)
        self.inputs = {index: self._input(index) for index in self.model.inputs}

    @cached_property
    def plausibility(self) -> Plausibility:
        return Plausibility.of(self.model)

    @cached_property
    def fitted_rows(self) -> Ints:
        return self.analysis.fitted_rows

    @cached_property
    def typical(self) -> Floats:
        """Medians and commonest levels or, where those do not go together, the real row that is nearest to them."""
        case = self.model.sample.typical.copy()
        for index, item in self.inputs.items():
            case[index] = item.tidy(float(case[index]))
        if self.plausibility.oddity(case):
            return np.asarray(self.model.sample.x[self.plausibility.most_alike(case, ())])
        return case

    @cached_property
    def ranked(self) -> list[Input]:
        """The inputs that move the typical case's prediction most come first."""
        rows, predicted = some_rows(self.model.sample, 40), self.model.fit.predict
        swings = {}
        for index in set(leading_inputs(predicted, self.model.sample, _MOST_RANKED)) & set(self.inputs):
            with np.errstate(over="ignore", invalid="ignore"):
                swings[index] = np.nan_to_num(np.std(predicted(varied(self.typical, index, rows.x[:, index]))))
        return sorted(self.inputs.values(), key=lambda item: -swings.get(item.index, -1))

    @cached_property
    def interactions(self) -> list[tuple[int, int]]:
        """Among the leading inputs. In a pair of a number and a category, the number comes first."""
        leading = sorted(self.ranked[:_MOST_PAIRED], key=lambda item: bool(item.levels))
        return interactions_among(self.model, [item.index for item in leading])

    def row(self, row: int) -> Floats | None:
        """The inputs of a row of the table. None unless it was fitted, so that a sealed row stays unseen."""
        position = int(np.searchsorted(self.fitted_rows, row))
        return self.model.sample.x[position] if row in self.fitted_rows[position : position + 1] else None

    def row_like(self, case: Floats, inputs: list[int]) -> int:
        return int(self.fitted_rows[self.plausibility.most_alike(case, inputs)])

    def curve(self, case: Floats, index: int) -> Curve:
        item = self.inputs[index]
        x = np.array(item.levels, float)
        if not item.levels:
            x = np.linspace(np.fmin(item.low, case[index]), np.fmax(item.high, case[index]), _CURVE_POINTS)
        return Curve(item, x, predict(self.model, varied(case, index, x)))

    def outside(self, case: Floats) -> list[Input]:
        """The inputs in which a case lies beyond the fitted rows."""
        return [item for index, item in self.inputs.items() if case[index] < item.low or case[index] > item.high]

    def label(self, case: Floats, index: int) -> str:
        column = self.inputs[index].column
        return f"{isolated(column.name)}: {value_text(column, float(case[index]))}"

    def _input(self, index: int) -> Input:
        sample = self.model.sample
        column, values = self.analysis.project.table.column(sample.variables[index].name), sample.x[:, index]
        present = values[~np.isnan(values)]
        levels = sample.levels_seen(index).tolist() if column.kind == "category" else ()
        low, high = (float(present.min()), float(present.max())) if len(present) else (0.0, 0.0)
        whole = bool(np.all(present == np.floor(present)))
        return Input(index, column, low, high, tuple(levels), whole, len(present) < len(values))


class WhatIfs:
    """Keeps the `WhatIf` of the last model that was asked about."""

    def __init__(self) -> None:
        self._last: tuple[object, WhatIf] | None = None

    def of(self, analysis: Analysis) -> WhatIf:
        key = analysis.model_key
        if self._last is None or self._last[0] != key:
            self._last = key, WhatIf(analysis)
        return self._last[1]


def varied(case: Floats, index: int, values: Floats) -> Floats:
    """A copy of the case for each value of one input."""
    x = np.tile(case, (len(values), 1))
    x[:, index] = values
    return x
