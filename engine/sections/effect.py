"""One input's effect, adjusted for the others."""

import math
from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.explain.contrasts import Contrast, effects_of
from ..base.wording import isolated, listed, quoted
from ..data.phrases import digits_for, number_text, signed_text, size_text, value_text, with_unit
from .findings import Findings
from .interval_words import errors_sentence, rows_sentence
from .parts import Grid, Part, Words, filled, numbers, p_values, texts
from .topic import Topic

CLEAR = 0.05


class EffectSize(Topic):
    key = "effect"
    name = "The effect"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.project.effect in analysis.project.inputs

    def title(self, analysis: Analysis) -> str:
        return f"The effect of {analysis.project.effect}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        if found := asked_effects(analysis):
            fields = [
                texts("Effect", [contrast_name(analysis, each) for each in found]),
                numbers("Estimate", [each.value for each in found], "The average over the rows, in y's units.", 4),
                numbers("SE", [each.standard_error for each in found]),
                numbers("95% from", [each.low for each in found], digits=4),
                numbers("95% to", [each.high for each in found], digits=4),
                p_values(each.p_value for each in found),
                numbers(
                    "Ratio",
                    [each.ratio.value if each.ratio else math.nan for each in found],
                    "The factor by which y changes.",
                    4,
                ),
            ]
            yield Grid("Effect", filled(fields))
            rows = rows_sentence(analysis.model, analysis.study.usable.used_count)
            yield Words(" ".join(filter(None, [adjusted_for(analysis), rows, errors_sentence(analysis.model)])), "note")


def asked_effects(analysis: Analysis) -> list[Contrast]:
    project = analysis.project
    return effects_of(analysis.model, project.inputs.index(project.effect)) if project.effect in project.inputs else []


def contrast_name(analysis: Analysis, contrast: Contrast) -> str:
    column = analysis.project.table.column(analysis.project.inputs[contrast.input])
    if math.isnan(contrast.start):
        return (
            f"each day of {column.name}"
            if column.kind == "date"
            else f"each {with_unit('1', column.unit)} more of {column.name}"
        )
    return f"{value_text(column, contrast.end)} against {value_text(column, contrast.start)}"


def contrast_sentence(analysis: Analysis, contrast: Contrast) -> str:
    """It speaks of what goes together, which is all that the rows show."""
    project = analysis.project
    column, target = project.table.column(project.inputs[contrast.input]), isolated(project.target)
    digits = max(3, digits_for(contrast.value, (contrast.high - contrast.low) / 2) - 1)
    size = with_unit(number_text(abs(contrast.value), digits), analysis.unit)
    change = f"{size} {'higher' if contrast.value >= 0 else 'lower'}"
    low, high = sorted(limit * math.copysign(1, contrast.value) for limit in (contrast.low, contrast.high))
    interval = (
        f" (95% interval {number_text(low, digits)} to {number_text(high, digits)})" if math.isfinite(low) else ""
    )
    if math.isnan(contrast.start):
        return f"For {isolated(contrast_name(analysis, contrast))}, {target} is {change}{interval}."
    start, end = (value_text(column, value) for value in (contrast.start, contrast.end))
    return f"Where {isolated(column.name)} is {end}, {target} is {change} than where it is {start}{interval}."


def adjusted_for(analysis: Analysis) -> str:
    others = [isolated(name) for name in analysis.project.inputs if name != analysis.project.effect]
    return f"Adjusted for {listed(others, 6)}." if others else "Adjusted for nothing else."


def contrary_sentence(analysis: Analysis, contrast: Contrast) -> str:
    """Empty unless a good part of the rows goes the other way."""
    if contrast.contrary_with is None:
        return ""
    other = quoted(analysis.project.inputs[contrast.contrary_with])
    where = f"along {other}" if contrast.contrary_with == contrast.input else f"with {other}"
    size = signed_text(contrast.contrary_value, analysis.unit, 2)
    return f"It changes sign {where}: for {size_text(100 * contrast.contrary_share, '%', 2)} of the rows it is {size}."


def p_clause(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {number_text(p, 2)}"
