"""The headline where the goal is to estimate: the quantity that was asked for, with its interval."""

import math

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.explain.contrasts import Contrast, contrast_of, effects_of
from ..analysis.inference.model import FittedModel
from ..base.wording import counted, isolated, quoted
from ..models.predictor import Coefficient
from ..models.terms import Power
from .effect import CLEAR, adjusted_for, asked_effects, contrary_sentence, contrast_sentence, p_clause
from .interval_words import rows_sentence
from .terms import name_of, unit_of, value_with_unit, with_interval
from .verdict import Verdict, miss_text

_MOST_LEVELS = 12


def estimate_verdict(analysis: Analysis, validated: Verdict) -> Verdict:
    """`validated` is what validation says of the same model. It follows, where it has a fault to find."""
    study, model = analysis.study, analysis.model
    headline, *said = _effect(analysis, asked_effects(analysis)) or _by_group(analysis) or _measured(analysis) or [""]
    if not headline:
        return validated
    said.append(rows_sentence(model, study.usable.used_count))
    if validated.standing == "unscored":
        said.append(validated.headline)
    elif validated.standing in ("underfits", "overfits"):
        said.append(validated.details[-1])
    elif analysis.response:
        said.append(validated.headline)
    elif (miss := study.miss(analysis.complexity)).size:
        said.append(f"It typically misses a held-out row by {miss_text(study, miss)}.")
    return Verdict(validated.standing, headline, tuple(filter(None, said)))


def headline_row(model: FittedModel) -> Coefficient | None:
    """What people fit this model for: a shape's own quantity, or the slope of a line."""
    if len(model.prepared.variables) > 1 and model.predictor.levels is None:
        return None
    if model.term_count > 2 or model.loss.link:
        return None
    rows = model.terms
    if slopes := [row for row in rows if row.term == (Power(0, 1),)]:
        is_line = not any(row.term and row not in slopes and not row.meaning for row in rows)
        return replace(slopes[0], label="slope", unit="y/x") if is_line else None
    return next((row for row in rows if row.headline and row.standing == "estimated"), None)


def _effect(analysis: Analysis, contrasts: list[Contrast], is_asked: bool = True) -> list[str]:
    known = [each for each in contrasts if math.isfinite(each.value)]
    if not known:
        return []
    first = max(known, key=lambda each: abs(each.value))
    said = [contrast_sentence(analysis, first), contrary_sentence(analysis, first)]
    if len(known) > 1:
        said.append(f"That is the largest of {len(known)} differences from that level.")
    elif first.p_value < CLEAR:
        said.append(f"That is more than chance would give ({p_clause(first.p_value)}).")
    elif first.p_value >= CLEAR:
        said.append(f"These rows cannot tell that from no difference ({p_clause(first.p_value)}).")
    return [*said, adjusted_for(analysis)] if is_asked else said


def _by_group(analysis: Analysis) -> list[str]:
    levels, group = analysis.model.separate_levels, quoted(analysis.project.group or "")
    if not levels:
        return []
    rows = {level: row for level, own in levels.items() if (row := headline_row(own))}
    if len(rows) < 2:
        return [
            f"Each {group} has its own curve for {isolated(analysis.project.target)}: {counted(len(levels), 'group')}."
        ]

    def value_for(level: str) -> str:
        model, row = levels[level], rows[level]
        return f"{value_with_unit(model, row, unit_of(model, row, analysis.unit))} for {isolated(level)}"

    ends = [value_for(pick(rows, key=lambda level: rows[level].value)) for pick in (min, max)]
    name = name_of(next(iter(rows.values())))
    return [
        f"The {name} is {ends[0]}, and {ends[1]}."
        if len(levels) == 2
        else f"The {name} runs from {ends[0]} to {ends[1]}."
    ]


def _measured(analysis: Analysis) -> list[str]:
    model, project = analysis.model, analysis.project
    index = project.inputs.index(project.plotted_input)
    values = np.unique(model.sample.present(index)[:20_000])
    if len(values) > 2 and (row := headline_row(model)):
        return [f"The {name_of(row)} is {with_interval(model, row, unit_of(model, row, analysis.unit))}."]
    if model.predictor.expression and (rows := [row for row in model.terms if row.standing == "estimated"]):
        return [f"The {name_of(rows[0])} is {with_interval(model, rows[0], unit_of(model, rows[0], analysis.unit))}."]
    if analysis.complexity == 0 and project.recipe.family.starts_at_mean:
        return []
    if len(values) == 2 or model.sample.variables[index].kind == "category":
        return _effect(analysis, effects_of(model, index) if len(values) <= _MOST_LEVELS else [], False)
    start, end = (
        float(f"{value:.3g}") if abs(value) < 1000 else round(value)
        for value in np.quantile(values, [0.1, 0.9]).tolist()
    )
    return _effect(analysis, [contrast_of(model, index, start, end, 500)] if start < end else [], False)
