"""What drives y: the inputs that matter most, and what each does. It stands in for an equation too long to read."""

import math
from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.equations.equation import has_equation
from ..analysis.explain.effects import Effect, effect_of
from ..analysis.explain.importance import Importance
from ..base.wording import counted, listed, quoted, rounded
from ..data.phrases import signed_text, size_text, value_text, with_unit
from .effect_words import contrary_sentence
from .findings import Findings
from .outcome_words import change_scale, subject_of
from .parts import Grid, Part, Picture, Words, filled, numbers, texts
from .topic import Topic
from .verdict import predicts_nothing

MOST_WRITTEN_TERMS = 45
_MOST_TERMS_OF_A_WINNER = 8
_MOST_RANKED, _MOST_EFFECTS = 10, 3
_RISE = "How much the error on held-out rows grows without this input."
_SE = "The standard error of that rise, over the folds. A rise under twice this may be luck."


class WhatDrives(Topic):
    key = "drivers"
    name = "What drives y"

    def applies(self, analysis: Analysis) -> bool:
        return not (analysis.forecast or analysis.project.group or analysis.project.effect)

    def title(self, analysis: Analysis) -> str:
        return f"What drives {analysis.project.target}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, several = findings.analysis, len(findings.analysis.project.inputs) > 1
        if not findings.ranks_inputs or (analysis.project.goal == "estimate" and not several):
            return
        if several and (importance := findings.importance) and not predicts_nothing(analysis):
            yield Words("An input matters if predictions get worse without it.")
            yield importance_grid(importance, _MOST_RANKED)
            yield Words(
                " ".join([f"From {counted(len(analysis.study.sample), 'row')}.", *importance_notes(importance)]), "note"
            )
        for effect in leading_effects(findings, _MOST_EFFECTS):
            sentence = effect_sentence(analysis, effect)
            if effect.alone or effect.input.column.name == analysis.project.plotted_input:  # the fit's own picture
                yield Words(sentence)
            else:
                yield Picture(effect, f"{sentence} In the picture, the other inputs stay typical.")


def leading_effects(findings: Findings, most: int) -> list[Effect]:
    """Of the inputs that clearly matter. There are none where nothing predicts y."""
    what_if, sample = findings.what_if, findings.what_if.model.sample
    indices = {item.column.name: item.index for item in what_if.inputs.values() if len(sample.present(item.index))}
    if predicts_nothing(findings.analysis):
        return []
    if len(indices) < 2:
        return [effect_of(what_if, index) for index in indices.values()]
    entries = findings.importance.entries if findings.importance else ()
    clear = [each for each in entries if each.rise > np.nan_to_num(each.se) and each.input in indices]
    return [effect_of(what_if, indices[each.input]) for each in clear[:most]]


def importance_grid(importance: Importance, most: int | None = None) -> Grid:
    entries = importance.entries[:most]
    # Enough decimals to give the error itself three digits.
    decimals = max(0, 2 - math.floor(math.log10(max(importance.rmse, entries[0].rise) or 1)))
    fields = [
        texts("Input", [each.input for each in entries]),
        numbers("Rise in error", [each.rise for each in entries], _RISE, decimals=decimals),
        numbers("SE", [each.se for each in entries], _SE, decimals=decimals),
    ]
    return Grid("What matters", filled(fields))


def importance_notes(importance: Importance) -> list[str]:
    notes = []
    sets = dict.fromkeys(frozenset([each.input, *each.together_with]) for each in importance.entries[:_MOST_RANKED])
    for names in [sorted(names) for names in sets if len(names) > 1][:2]:
        notes.append(
            f"{listed([quoted(name) for name in names], 4)} stand in for each other, so they share one figure."
        )
    if importance.unmeasured:
        measured = f"Only the {len(importance.entries)} inputs that follow the prediction most closely were measured"
        notes.append(f"{measured}, and not the other {importance.unmeasured:,}.")
    return notes


def effect_sentence(analysis: Analysis, effect: Effect) -> str:
    average, name, subject = effect.average, quoted(effect.input.column.name), subject_of(effect.target)
    factor, unit = change_scale(effect.target)
    if not math.isfinite(average.value):
        return ""
    if _is_flat(effect):
        return f"The prediction does not change with {name}."
    if len(effect.strands) > 1:
        changes = (np.diff(np.interp(effect.span, effect.grid, strand.curve))[0] for strand in effect.strands)
        change = "; ".join(
            f"{_moves(factor * by, unit)} ({strand.label})" for by, strand in zip(changes, effect.strands, strict=True)
        )
        return f"As {name} goes {_span(effect)}, the {subject} {change}."
    change = _moves(factor * average.value, unit) + ("" if effect.alone else " on average")
    if math.isfinite(average.low):
        low, high = sorted(
            float(f"{limit * math.copysign(factor, average.value):.2g}") for limit in (average.low, average.high)
        )
        change += f" (95% interval {rounded(low, 2)} to {rounded(high, 2)})"
    sentence = f"As {name} goes {_span(effect)}, the {subject} {change}{_swing(effect)}."
    return " ".join(filter(None, [sentence, contrary_sentence(analysis, average)]))


def effect_in_brief(effect: Effect) -> str:
    """To follow the input's name."""
    average, (factor, unit) = effect.average, change_scale(effect.target)
    if _is_flat(effect) or not math.isfinite(average.value):
        return "changes nothing"
    brief = f"{_span(effect)}: {signed_text(factor * average.value, unit, 2)}"
    if average.contrary_with is None:
        return brief + _swing(effect)
    contrary = signed_text(factor * average.contrary_value, unit, 2)
    return f"{brief} on average, but {contrary} for {average.contrary_share:.0%} of the rows"


def is_better_said_in_words(analysis: Analysis) -> bool:
    model = analysis.model
    searched = analysis.entry is not None and len(analysis.project.inputs) > 1
    return not has_equation(model) or model.term_count > (_MOST_TERMS_OF_A_WINNER if searched else MOST_WRITTEN_TERMS)


def _is_flat(effect: Effect) -> bool:
    curves = np.array([strand.curve for strand in effect.strands])
    return bool(np.ptp(curves, axis=1).max() <= 1e-9 * np.abs(curves).max() >= abs(effect.average.value))


def _moves(change: float, unit: str) -> str:
    return f"{'rises' if change >= 0 else 'falls'} by {size_text(change, unit, 2)}"


def _span(effect: Effect) -> str:
    column = effect.input.column
    start, end = (
        with_unit(value_text(column, value), "" if effect.input.levels else column.unit) for value in effect.span
    )
    return f"from {start} to {end}"


def _swing(effect: Effect) -> str:
    between = effect.strands[0].curve[(effect.grid >= effect.span[0]) & (effect.grid <= effect.span[1])]
    if effect.input.levels or not len(between) or not np.ptp(between) > 1.5 * abs(between[-1] - between[0]):
        return ""
    factor, unit = change_scale(effect.target)
    return f", but swings by {size_text(factor * float(np.ptp(between)), unit, 2)} on the way"
