"""An effect in a sentence. It speaks of what goes together, unless the input was assigned at random."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import astuple

from ..analysis.analysis import Analysis
from ..analysis.effects.means import MOST_LEVELS, adjusted_means
from ..analysis.inference.contrasts import Contrast, joint_p
from ..analysis.inference.model import FittedModel
from ..base.wording import capitalised, isolated, listed, quoted, rounded
from ..data.phrases import digits_for, number_text, ratio_texts, signed_text, size_text, value_text, with_unit
from ..data.round_steps import round_step, step_text
from ..data.table import Column
from .outcome_words import change_scale

CLEAR = 0.05
_TIMES = ("year", "quarter", "month", "week", "day", "hour")


def effect_sentences(analysis: Analysis, contrasts: Sequence[Contrast]) -> Iterator[str]:
    """The headline first. Nothing, if no effect can be found."""
    if not (known := [each for each in contrasts if math.isfinite(each.value)]):
        return
    first = readable(analysis, max(known, key=lambda each: abs(each.value)))
    if len(known) > 1 and math.isfinite(p := joint_p(analysis.model, known)):
        yield from _levels_sentences(analysis, first, p)
        return
    yield contrast_sentence(analysis, first)
    yield _ratio_sentence(analysis, first)
    yield contrary_sentence(analysis, first)
    if len(known) > 1:
        yield f"That is the largest of {len(known)} differences from that level."
    elif first.p_value < CLEAR:
        yield f"That is more than chance would give ({p_clause(first.p_value)})."
    elif first.p_value >= CLEAR:
        yield f"These rows cannot tell that from no difference ({p_clause(first.p_value)})."


def _levels_sentences(analysis: Analysis, largest: Contrast, p: float) -> Iterator[str]:
    """The test of all the levels leads, since the largest of many differences is partly luck."""
    column, subject = _column(analysis, largest), _subject(analysis)
    name, is_cause = isolated(column.name), _is_cause(analysis, largest)
    if p >= CLEAR:
        link = f"effect of {name} on" if is_cause else f"association of {name} with"
        yield f"No clear {link} {subject} ({p_clause(p)})."
        yield "These rows cannot tell its levels apart."
    else:
        yield f"{name} {'changes' if is_cause else 'is associated with'} {subject} ({p_clause(p)})."
        yield "Taken together, its levels differ more than chance would make them."
        if largest.p_value >= CLEAR and has_means(analysis):
            yield _clearest_pair(analysis, largest)
    is_up, size, interval = _size(analysis, largest)
    size = f"odds {size}" if _is_in_odds(analysis, largest) else size
    start, end = (value_text(column, value) for value in (largest.start, largest.end))
    yield f"The furthest from {start} is {end}: {size} {'higher' if is_up else 'lower'}{interval}."
    yield _ratio_sentence(analysis, largest)
    yield contrary_sentence(analysis, largest)


def has_means(analysis: Analysis) -> bool:
    """Whether the effect is of a category whose levels' adjusted means are given."""
    project, model = analysis.project, analysis.model
    is_category = project.effect in project.inputs and project.table.column(project.effect).kind == "category"
    return is_category and 0 < len(analysis.effects) < MOST_LEVELS and model.is_least_squares and not model.selection


def _clearest_pair(analysis: Analysis, contrast: Contrast) -> str:
    """Two levels can lie on either side of the reference, and differ only from each other."""
    found, levels = adjusted_means(analysis.model, contrast.input), _column(analysis, contrast).levels
    gaps = found.differences
    at = int(np.nan_to_num(gaps.p_values, nan=1).argmin())
    if not gaps.p_values[at] < CLEAR:
        return ""
    factor, unit = change_scale(analysis.project.table.column(analysis.project.target))
    low, size, high = sorted(abs(factor * each[at]) for each in (gaps.low, gaps.values, gaps.high))
    pair = found.pairs[at] if gaps.values[at] > 0 else found.pairs[at][::-1]
    lower, higher = (isolated(levels[found.levels[place]]) for place in pair)
    interval = f"95% interval {rounded(low)} to {rounded(high)}, allowing for {len(found.pairs)} pairs"
    return f"The clearest difference is that {higher} is {with_unit(rounded(size), unit)} above {lower} ({interval})."


def readable(analysis: Analysis, contrast: Contrast, name: str | None = None) -> Contrast:
    """A slope is given for a round step of its input. `name` is the input's, for a contrast from another model."""
    if not math.isnan(contrast.start):
        return contrast
    return contrast.per(step_of(analysis, name or _column(analysis, contrast).name))


def step_of(analysis: Analysis, name: str) -> float:
    column = analysis.project.table.column(name)
    values = column.values[analysis.study.split.training_rows]
    return round_step(column, values[~np.isnan(values)])


def contrast_name(analysis: Analysis, contrast: Contrast, name: str | None = None) -> str:
    """`name` is the input's, for a contrast from another model."""
    column = analysis.project.table.column(name) if name else _column(analysis, contrast)
    if not math.isnan(contrast.start):
        return f"{value_text(column, contrast.end)} against {value_text(column, contrast.start)}"
    step = step_text(column, contrast.step)
    if column.kind == "date":
        return f"each {step} later in {column.name}"
    if column.name.casefold() in _TIMES and contrast.step == 1:
        return f"each later {column.name}"
    return f"each {step} more of {column.name}"


def contrast_sentence(analysis: Analysis, contrast: Contrast) -> str:
    """One that chance could give is not stated as a finding."""
    project, column, response = analysis.project, _column(analysis, contrast), analysis.response
    subject = response.subject if response else isolated(project.target)
    are_odds = _is_in_odds(analysis, contrast)
    if are_odds:
        subject = (
            f"odds that {subject.removeprefix('chance that ')}"
            if response and response.yes
            else f"odds of {project.target}"
        )
    is_up, size, interval = _size(analysis, contrast)
    cause = where = isolated(contrast_name(analysis, contrast))
    if not math.isnan(contrast.start):
        start, end = (value_text(column, value) for value in (contrast.start, contrast.end))
        named = "" if column.kind == "category" and len(start) > 3 < len(end) else f"{isolated(column.name)} = "
        cause, where = f"{named}{end}, rather than {start},", f"{named}{end} than for {start}"
    is_cause = _is_cause(analysis, contrast)
    way, the = "higher" if is_up else "lower", "the " if response else ""
    if contrast.p_value >= CLEAR:
        unclear = "No clear effect" if is_cause else "No clear association"
        return f"{unclear}: {the}{subject} {'are' if are_odds else 'is'} {size} {way} for {where}{interval}."
    if not (math.isnan(contrast.start) or column.levels or column.name == project.effect):  # along a measured curve
        moves = ("rise" if is_up else "fall") + ("" if are_odds else "s")
        return f"As {isolated(column.name)} goes from {start} to {end}, {the}{subject} {moves} by {size}{interval}."
    cause = capitalised(cause) if math.isnan(contrast.start) else cause
    if is_cause:
        return f"{cause} {'raises' if is_up else 'lowers'} {the}{subject} by {size}{interval}."
    return (
        f"{cause} is associated with {'a ' if response and not are_odds else ''}{way} {subject}, by {size}{interval}."
    )


def _size(analysis: Analysis, contrast: Contrast) -> tuple[bool, str, str]:
    """Whether it is a rise, how large it is, and its interval in brackets."""
    if (ratio := contrast.ratio) and _leads_with_ratio(analysis, contrast):
        value, low, high = ratio_texts(*astuple(ratio))
        limits = "" if math.isnan(ratio.low) else f", 95% interval {low} to {high}"
        size, name = size_text(100 * (ratio.value - 1), "%", 2), ratio_name(analysis.model)
        return ratio.value >= 1, size, f" ({name} {value}{limits})"
    factor, unit = change_scale(analysis.project.table.column(analysis.project.target))
    factor = math.copysign(factor, contrast.value)
    digits = max(3 if abs(factor) == 1 else 2, digits_for(contrast.value, (contrast.high - contrast.low) / 2) - 1)
    low, high = (rounded(limit, digits) for limit in sorted([factor * contrast.low, factor * contrast.high]))
    if contrast.low < 0 < contrast.high:  # a minus sign would be read against "lower"
        low, high = (rounded(abs(factor * limit), digits) for limit in (contrast.low, contrast.high))
        low, high = f"{low} lower", f"{high} higher"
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


def _leads_with_ratio(analysis: Analysis, contrast: Contrast) -> bool:
    """The test is the ratio's, so it also leads where the difference's own interval would gainsay that."""
    if analysis.model.loss.link is None:
        return False
    is_at_odds = math.isfinite(contrast.p_value) and (contrast.low * contrast.high > 0) != (contrast.p_value < CLEAR)
    return analysis.model.loss.outcome == "count" or is_at_odds


def _is_in_odds(analysis: Analysis, contrast: Contrast) -> bool:
    return analysis.model.loss.outcome == "yes-no" and _leads_with_ratio(analysis, contrast)


def _ratio_sentence(analysis: Analysis, contrast: Contrast) -> str:
    if not (ratio := contrast.ratio) or _leads_with_ratio(analysis, contrast):
        return ""
    value, low, high = ratio_texts(*astuple(ratio))
    interval = f" ({low} to {high})" if math.isfinite(ratio.low) else ""
    return f"The {ratio_name(analysis.model)} is {value}{interval}."


def _subject(analysis: Analysis) -> str:
    return f"the {analysis.response.subject}" if analysis.response else isolated(analysis.project.target)


def _is_cause(analysis: Analysis, contrast: Contrast) -> bool:
    return analysis.project.randomised and _column(analysis, contrast).name == analysis.project.effect


def _column(analysis: Analysis, contrast: Contrast) -> Column:
    return analysis.project.table.column(analysis.project.inputs[contrast.input])
