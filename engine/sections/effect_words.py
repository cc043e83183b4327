"""An effect in a sentence. It speaks of what goes together, unless the input was assigned at random."""

import math
from collections.abc import Iterator, Sequence

from ..analysis.analysis import Analysis
from ..analysis.inference.contrasts import Contrast, joint_p
from ..analysis.inference.model import FittedModel
from ..base.wording import capitalised, isolated, listed, quoted, rounded
from ..data.phrases import digits_for, number_text, ratio_text, signed_text, size_text, value_text, with_unit
from ..data.table import Column
from .outcome_words import change_scale

CLEAR = 0.05


def effect_sentences(analysis: Analysis, contrasts: Sequence[Contrast]) -> Iterator[str]:
    """The headline first. Nothing, if no effect can be found."""
    if not (known := [each for each in contrasts if math.isfinite(each.value)]):
        return
    first, model = max(known, key=lambda each: abs(each.value)), analysis.model
    yield contrast_sentence(analysis, first)
    if (ratio := first.ratio) and not _leads_with_ratio(analysis):
        yield f"The {ratio_name(model)} is {ratio_text(ratio.value)}{_interval(ratio.low, ratio.high)}."
    yield contrary_sentence(analysis, first)
    if len(known) > 1:
        yield f"That is the largest of {len(known)} differences from that level."
    p, name = joint_p(model, known) if len(known) > 1 else first.p_value, quoted(_column(analysis, first).name)
    if p < CLEAR:
        clear = f"Taken together, the levels of {name} differ" if len(known) > 1 else "That is"
        yield f"{clear} more than chance would {'make them' if len(known) > 1 else 'give'} ({p_clause(p)})."
    elif p >= CLEAR:
        what = f"the levels of {name} apart" if len(known) > 1 else "that from no difference"
        yield f"These rows cannot tell {what} ({p_clause(p)})."


def contrast_name(analysis: Analysis, contrast: Contrast, name: str | None = None) -> str:
    """`name` is the input's, for a contrast from another model."""
    column = analysis.project.table.column(name) if name else _column(analysis, contrast)
    if not math.isnan(contrast.start):
        return f"{value_text(column, contrast.end)} against {value_text(column, contrast.start)}"
    step = "day of" if column.kind == "date" else f"{with_unit('1', column.unit)} more of"
    return f"each {step} {column.name}"


def contrast_sentence(analysis: Analysis, contrast: Contrast) -> str:
    """One that chance could give is not stated as a finding."""
    project, column, response = analysis.project, _column(analysis, contrast), analysis.response
    subject = response.subject if response else isolated(project.target)
    is_up, size, interval = _size(analysis, contrast)
    cause = where = isolated(contrast_name(analysis, contrast))
    if not math.isnan(contrast.start):
        start, end = (value_text(column, value) for value in (contrast.start, contrast.end))
        named = "" if column.kind == "category" and len(start) > 3 < len(end) else f"{isolated(column.name)} = "
        cause, where = f"{named}{end}, rather than {start},", f"{named}{end} than for {start}"
    is_cause = project.randomised and column.name == project.effect
    way, the = "higher" if is_up else "lower", "the " if response else ""
    if contrast.p_value >= CLEAR:
        unclear = "No clear effect" if is_cause else "No clear association"
        return f"{unclear}: {the}{subject} is {size} {way} for {where}{interval}."
    cause = capitalised(cause) if math.isnan(contrast.start) else cause
    if is_cause:
        return f"{cause} {'raises' if is_up else 'lowers'} {the}{subject} by {size}{interval}."
    return f"{cause} is associated with {'a ' if response else ''}{way} {subject}, by {size}{interval}."


def _size(analysis: Analysis, contrast: Contrast) -> tuple[bool, str, str]:
    """Whether it is a rise, how large it is, and its interval in brackets."""
    if (ratio := contrast.ratio) and _leads_with_ratio(analysis):
        limits = "" if math.isnan(ratio.low) else f", 95% interval {ratio_text(ratio.low)} to {ratio_text(ratio.high)}"
        return (
            ratio.value >= 1,
            size_text(100 * (ratio.value - 1), "%", 2),
            f" (rate ratio {ratio_text(ratio.value)}{limits})",
        )
    factor, unit = change_scale(analysis.project.table.column(analysis.project.target))
    factor = math.copysign(factor, contrast.value)
    digits = max(3 if abs(factor) == 1 else 2, digits_for(contrast.value, (contrast.high - contrast.low) / 2) - 1)
    low, high = (rounded(limit, digits) for limit in sorted([factor * contrast.low, factor * contrast.high]))
    interval = f" (95% interval {low} to {high})" if math.isfinite(contrast.low) else ""
    return factor > 0, with_unit(rounded(factor * contrast.value, digits), unit), interval


def ratio_name(model: FittedModel) -> str:
    return model.loss.link.ratio if model.loss.link else "ratio"


def adjusted_for(inputs: Sequence[str], effect: str | None, most: int = 6) -> str:
    others = [isolated(name) for name in inputs if name != effect]
    return f"Adjusted for {listed(others, most)}" if others else "Adjusted for nothing else"


def contrary_sentence(analysis: Analysis, contrast: Contrast) -> str:
    """Empty unless a good part of the rows goes the other way."""
    if contrast.contrary_with is None:
        return ""
    other = quoted(analysis.project.inputs[contrast.contrary_with])
    where = f"along {other}" if contrast.contrary_with == contrast.input else f"with {other}"
    factor, unit = change_scale(analysis.project.table.column(analysis.project.target))
    size = signed_text(factor * contrast.contrary_value, unit, 2)
    return f"It changes sign {where}: for {size_text(100 * contrast.contrary_share, '%', 2)} of the rows it is {size}."


def p_clause(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {number_text(p, 2)}"


def _leads_with_ratio(analysis: Analysis) -> bool:
    return analysis.model.loss.outcome == "count" and analysis.model.loss.link is not None


def _interval(low: float, high: float) -> str:
    return f" ({ratio_text(low)} to {ratio_text(high)})" if math.isfinite(low) else ""


def _column(analysis: Analysis, contrast: Contrast) -> Column:
    return analysis.project.table.column(analysis.project.inputs[contrast.input])
