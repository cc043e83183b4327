"""From typed inputs to a prediction. This runs on the worker: parsing may load polars, and intervals scipy."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from engine.analysis.analysis import Analysis
from engine.analysis.explain.what_if import Input, WhatIf, WhatIfs
from engine.analysis.inference.prediction import predict
from engine.base.arrays import Floats
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.base.wording import isolated, quoted
from engine.data.phrases import value_text
from engine.io.read.cells import parse_cell
from engine.sections.case_words import Step, account_of, extrapolation_sentence, oddity_sentence
from engine.sections.interval_words import interval_basis
from engine.sections.outcome_words import prediction_words

from ...plots.chart import Chart
from ...plots.explanations import what_if_chart

FEW_INPUTS = 8  # these keep the user's order; of more, those that move the prediction most come first
_MOST_STEPS = 8


class Case(Struct, frozen=True):
    """What the user has set."""

    typed: Mapping[str, str] = field(default_factory=dict)
    row: int | None = None  # of the table: it gives the other inputs, which are otherwise typical
    along: str = ""  # the input whose curve is drawn


class Answer(Struct, frozen=True, eq=False):
    inputs: Sequence[Input] = ()  # those that the model uses
    values: Floats | None = None  # of every input; where what was typed is wrong, the value before typing
    errors: Mapping[str, str] = field(default_factory=dict)  # by input
    origin: str = ""  # where the inputs that were not typed come from
    headline: str = ""  # empty when there is no prediction
    interval: str = ""
    basis: str = ""  # the kind of interval, and how well it has held
    warning: str = ""
    similar_row: int | None = None  # a real row to start from, where the case is implausible
    chart: Chart | None = None
    account: Sequence[Step] = ()


def answer_for(what_ifs: WhatIfs, analysis: Analysis, case: Case, progress: Progress) -> Answer:
    with pulsing(progress):
        return _answer(what_ifs, analysis, case)


def _answer(what_ifs: WhatIfs, analysis: Analysis, case: Case) -> Answer:
    what_if = what_ifs.of(analysis)
    inputs = what_if.ranked if len(what_if.inputs) > FEW_INPUTS else list(what_if.inputs.values())
    start = None if case.row is None else what_if.row(case.row)
    values, errors = (what_if.typical if start is None else start).copy(), {}
    typed = [item for item in inputs if item.column.name in case.typed]
    for item in typed:
        try:
            values[item.index] = _parsed(item, case.typed[item.column.name], float(values[item.index]))
        except InputError as error:
            errors[item.column.name] = str(error)
    origin = "a typical case"
    if case.row is not None and start is not None:
        real = analysis.asked.table.column(what_if.target.name)
        origin = f"row {case.row + 1:,} ({value_text(real, real.values[case.row])})"
    answer = Answer(inputs, values, errors, origin)
    if errors:
        return replace(answer, warning=" ".join(f"{isolated(name)}: {error}" for name, error in errors.items()))
    found, target = predict(analysis.model, values[None]), what_if.target
    value, low, high = float(found.values[0]), float(found.low[0]), float(found.high[0])
    if math.isnan(value):
        return replace(answer, warning="The model is undefined or too large here. Try values nearer the data.")
    headline, interval = prediction_words(target, value, low, high, analysis.project.threshold)
    along = next((item for item in inputs if item.column.name == case.along), inputs[0] if inputs else None)
    answer = replace(
        answer,
        headline=headline,
        interval=interval,
        basis=interval_basis(what_if.model),
        warning=extrapolation_sentence(what_if, values),
        chart=what_if_chart(what_if.curve(values, along.index), target, values[along.index], value) if along else None,
        account=account_of(what_if, values, _MOST_STEPS),
    )
    return answer if answer.warning or not typed else _checked(answer, what_if, values, typed)


def _checked(answer: Answer, what_if: WhatIf, values: Floats, typed: list[Input]) -> Answer:
    indices = [item.index for item in typed]
    if not (objection := oddity_sentence(what_if.plausibility.oddity(values, indices))):
        return answer
    row = what_if.row_like(values, indices) if len(typed) < len(answer.inputs) else None
    warning = f"Implausible case: {objection} The model has seen nothing like it, so the prediction is a guess."
    return replace(answer, warning=warning, similar_row=row)


def _parsed(item: Input, text: str, before: float) -> float:
    """A level that the model no longer knows gives way to the value before typing."""
    column = item.column
    if item.levels and text:
        return next((level for level in item.levels if column.levels[level] == text), before)
    value = parse_cell(column, text)
    if math.isnan(value) and not item.has_gaps:
        if item.levels:
            return before
        raise InputError(f"Type a {column.kind}, such as {quoted(item.text(item.high))}.")
    return value
