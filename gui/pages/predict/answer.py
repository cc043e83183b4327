"""From typed inputs to a prediction. This runs on the worker: parsing may load polars, and intervals scipy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction import predict
from engine.base.arrays import Floats
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import listed, rounded
from engine.data.sample import Sample
from engine.data.table import Column
from engine.io.read.cells import parse_cell

from ...widgets.texts import cell_text


@dataclass(frozen=True, eq=False)
class Input:
    """An input as the fitted rows know it."""

    column: Column
    typical: float
    low: float
    high: float
    levels: tuple[str, ...]

    @property
    def typical_text(self) -> str:
        return self.text(self.typical)

    @property
    def range_text(self) -> str:
        return f"{cell_text(self.column, self.low)} to {cell_text(self.column, self.high)}"

    def text(self, value: float) -> str:
        return self.column.text(value).replace("T", " ") if self.column.kind == "date" else self.column.text(value)

    def value(self, typed: str | None) -> float:
        if typed is None or (self.levels and typed not in self.levels):
            return self.typical
        value = parse_cell(self.column, typed)
        if math.isnan(value):
            raise InputError(f"Type a {self.column.kind}, such as {self.typical_text}.")
        return value


@dataclass(frozen=True, eq=False)
class Answer:
    inputs: tuple[Input, ...]  # those that the model uses
    errors: Mapping[str, str]  # by input
    values: Floats | None = None  # None when there is no prediction
    headline: str = ""
    interval: str = ""
    warning: str = ""


class Predictor:
    """Remembers the fitted rows' typical values, so that a keystroke costs only one prediction."""

    def __init__(self) -> None:
        self._sample: Sample | None = None
        self._inputs: tuple[Input, ...] = ()

    def answer(self, analysis: Analysis, typed: Mapping[str, str], progress: Progress) -> Answer:
        if analysis.model.sample is not self._sample:
            self._inputs, self._sample = _inputs_of(analysis), analysis.model.sample
        used = analysis.model.inputs
        inputs, errors, outside = tuple(self._inputs[index] for index in used), {}, []
        values = np.array([item.typical for item in self._inputs])
        for index, item in zip(used, inputs, strict=True):
            try:
                values[index] = item.value(typed.get(item.column.name))
            except InputError as error:
                errors[item.column.name] = str(error)
            else:
                outside += [item] * (not item.low <= values[index] <= item.high)
        if errors:
            return Answer(inputs, errors, warning=f"Correct {listed(list(errors), 3)} to get a prediction.")
        found = predict(analysis.model, values[None])
        value, margin = float(found.values[0]), float(found.margin[0])
        if math.isnan(value):
            return Answer(inputs, {}, warning="The model is undefined or too large here. Try values nearer the data.")
        digits = digits_for(value, margin)
        ends = " to ".join(rounded(float(end[0]), digits) for end in (found.low, found.high))
        interval = f"95% interval: {ends}" if math.isfinite(margin) else "No interval can be estimated here."
        headline = f"{analysis.project.target} ≈ {rounded(value, digits)}"
        return Answer(inputs, {}, values, headline, interval, _extrapolation(outside))


def digits_for(value: float, margin: float) -> int:
    """Enough significant digits to tell the ends of an interval apart."""
    if not 1e-12 * abs(value) < margin < math.inf:
        return 6
    return 3 + max(0, math.floor(math.log10(max(abs(value), margin) / margin)))


def _inputs_of(analysis: Analysis) -> tuple[Input, ...]:
    sample = analysis.model.sample
    summaries = np.column_stack([sample.typical, *np.nan_to_num(sample.extremes)]).tolist()
    inputs = []
    for index, (typical, low, high) in enumerate(summaries):
        column = analysis.project.table.column(sample.variables[index].name)
        levels = tuple(column.levels[int(code)] for code in np.unique(sample.present(index))) if column.levels else ()
        if column.kind == "date":
            steps = 86_400 if column.has_times else 1
            typical = round(typical * steps) / steps
        elif column.kind == "number" and high > low:
            typical = round(typical, 3 - math.floor(math.log10(high - low)))
        inputs.append(Input(column, min(max(typical, low), high), low, high, levels))
    return tuple(inputs)


def _extrapolation(outside: list[Input]) -> str:
    if not outside:
        return ""
    names = listed([item.column.name for item in outside], 3)
    where = f"is outside the fitted {outside[0].range_text}" if len(outside) == 1 else "are outside the fitted ranges"
    return f"Extrapolation: {names} {where}. The interval may be far too narrow."
