"""The headline where the goal is to estimate: the quantity that was asked for, with its interval."""

import math

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.inference.aliases import confounding
from ..analysis.inference.chi_squared import ChiSquared
from ..analysis.inference.contrasts import Contrast, contrast_of, effects_of
from ..analysis.inference.model import FittedModel
from ..analysis.measure.comparisons import Comparison, comparisons_of, spreads_of
from ..analysis.measure.groups import CLEAR, difference_p
from ..analysis.measure.unknowns import unknowns_of
from ..base.arrays import Floats
from ..base.wording import capitalised, counted, isolated, listed, quoted, rounded
from ..data.layouts import unit_in
from ..data.phrases import with_unit
from ..models.predictor import Coefficient
from ..project.unknowns import unknowns_in_table
from .each_group import FEWEST_SUMMARISED, main_rows, shared_names
from .effect_words import adjusted_for, effect_sentences, p_clause
from .interval_words import left_out_sentence, rows_sentence
from .optimum import optimum_answer, surface_answer
from .peaks import peak_sentences
from .terms import headline_row, name_of, plus_or_minus, unit_of, value_with_unit, with_interval
from .verdict import Verdict, miss_text

_MOST_LEVELS, _MOST_OTHERS = 12, 3


def estimate_verdict(analysis: Analysis, validated: Verdict) -> Verdict:
    """`validated` is what validation says of the same model. It follows, where it has a fault to find."""
    study, model = analysis.study, analysis.model
    asked = optimum_answer(analysis) or _asked(analysis) or surface_answer(analysis)
    headline, *said = asked or _by_group(analysis) or _measured(analysis) or [""]
    if not headline:
        return validated
    if not asked and (finding := _difference(analysis)):
        headline = f"{finding} {headline}"
    said.append(rows_sentence(model, study.usable))
    in_table = unknowns_in_table(analysis.project, study.usable)
    if unknowns := unknowns_of(analysis):  # some may lie beyond its range, which their table says
        said.append(f"It is the standard curve for {counted(len(unknowns), 'unknown')}.")
    if study.usable.dropped > sum(len(each.readings) for each in in_table):
        said.append(left_out_sentence(study.usable))
    if validated.standing == "unscored":
        said.append(validated.headline)
    elif validated.standing == "underfits" and analysis.effects and study.axis.names[analysis.complexity] == "degree 1":
        curve = study.axis.names[analysis.chosen]
        said.append(f"Straight lines miss some of the pattern: {curve} predicts better, and may change the effect.")
    elif validated.standing in ("underfits", "overfits"):
        said.append(validated.details[-1])
    elif analysis.response:
        said.append(validated.headline)
    elif (miss := study.miss(analysis.complexity)).size:
        misses = (
            "It misses half of the held-out rows by under"
            if miss.kind == "median"
            else "It typically misses a held-out row by"
        )
        said.append(f"{misses} {miss_text(study, miss, unit_in(model.target))}.")
    return Verdict(validated.standing, headline, tuple(filter(None, said)))


def _asked(analysis: Analysis) -> list[str]:
    said = list(effect_sentences(analysis, analysis.effects))
    return [*said, f"{adjusted_for(analysis.project.inputs, analysis.project.effect)}."] if said else []


def _effect(analysis: Analysis, contrasts: list[Contrast]) -> list[str]:
    return list(effect_sentences(analysis, contrasts))


def _difference(analysis: Analysis) -> str:
    if math.isnan(p := difference_p(analysis)):
        return ""
    return f"The groups {'differ' if p < CLEAR else 'do not clearly differ'} ({p_clause(p)})."


def _by_group(analysis: Analysis) -> list[str]:
    levels, group = analysis.model.described_levels, quoted(analysis.project.group or "")
    if not levels:
        return []
    one = next(iter(levels.values()))
    if (own := headline_row(one)) and own.is_users and own.shared:
        return [f"{name_of(own)} is {with_interval(one, own, '')}, for every {group}."]
    wanted = next(iter(main_rows(analysis.model)), None)
    rows = {
        level: row
        for level, own in levels.items()
        for row in own.terms
        if wanted and row.name == wanted.name and row.standing == "estimated"
    }
    rows = {level: replace(row, label=wanted.label, unit=wanted.unit) for level, row in rows.items() if wanted}
    if len(rows) < 2:
        return [
            f"Each {group} has its own curve for {isolated(analysis.project.target)}: {counted(len(levels), 'group')}."
        ]

    def value_for(level: str) -> str:
        model, row = levels[level], rows[level]
        whose = f"{analysis.project.group} {level}" if level.isdigit() else level
        return f"{value_with_unit(model, row, unit_of(model, row, analysis.unit))} for {isolated(whose)}"

    ends = [value_for(pick(rows, key=lambda level: rows[level].value)) for pick in (min, max)]
    name = name_of(next(iter(rows.values())))
    said = [
        f"The {name} is {ends[0]}, and {ends[1]}."
        if len(levels) == 2
        else f"The {name} runs from {ends[0]} to {ends[1]}."
    ]
    if wanted and len(levels) == 2:
        said += _own_difference(analysis, wanted)
    if open_ones := [isolated(level) for level in levels if level not in rows]:
        said.append(f"The rows do not pin it down for {listed(open_ones)}.")
    elif len(levels) >= FEWEST_SUMMARISED:  # a mean of only some would be biased
        said += _averages(analysis)
    if shared := shared_names(analysis.model):
        said.append(f"The fit gives every {group} the same {shared}.")
    return said


def _own_difference(analysis: Analysis, row: Coefficient) -> list[str]:
    """Two groups may differ in something else, so the quantity in the headline gets its own comparison."""
    pairs, differ = {each.parameter: each for each in comparisons_of(analysis.model)}, difference_p(analysis) < CLEAR
    pair = pairs.get(row.name)
    if pair is None or math.isnan(pair.p_value) or (pair.p_value < CLEAR and not differ):  # there is one verdict
        return []
    if pair.p_value < CLEAR or not differ:
        return [f"{capitalised(_compared(pair))}."]
    terms = analysis.model.described_levels[pair.level].terms
    clear = [own for own in terms if own.term is None and own.name in pairs and pairs[own.name].p_value < CLEAR]
    others = f"The {listed([name_of(own) for own in clear])} do." if clear else ""
    if len(clear) == 1:
        others = f"The {name_of(clear[0])} does: {_compared(pairs[clear[0].name])}."
    return [f"The {name_of(row)} itself does not clearly differ: {_compared(pair)}.", others]


def _compared(pair: Comparison) -> str:
    level, against = isolated(pair.level), isolated(pair.against)
    limits = f"95% interval {rounded(pair.low)} to {rounded(pair.high)}, {p_clause(pair.p_value)}"
    if math.isfinite(pair.ratio):
        return f"the ratio of {level} to {against} is {rounded(pair.ratio)} ({limits})"
    return f"the difference, {level} less {against}, is {rounded(pair.difference)} ({limits})"


def _averages(analysis: Analysis) -> list[str]:
    model = analysis.model
    one, rows = next(iter(model.described_levels.values())), {row.name: row for row in main_rows(model)}
    return [
        f"The mean {name_of(row)} is {with_unit(rounded(each.mean), unit_of(one, row, analysis.unit))}, with an SD of "
        f"{rounded(each.sd)} over {counted(each.count, 'group')}, where noise alone would give "
        f"{rounded(each.noise_sd)}."
        for each in spreads_of(model)
        if (row := rows.get(each.parameter))
    ]


def _parameters(analysis: Analysis, main: Coefficient) -> list[str]:
    """With error bars, as a laboratory writes them."""
    model = analysis.model
    has_own = any(row.headline for row in model.terms)
    others = [row for row in model.terms if row.is_users or (row.beside if has_own else not row.derived)]
    others = [row for row in others if row.name != main.name and row.standing == "estimated"][: _MOST_OTHERS + 1]
    others = [replace(row, label="intercept", unit="y", term=None) if row.term == () else row for row in others]
    others = [replace(row, label="slope", unit="y/x") if row.term and model.term_count <= 2 else row for row in others]

    def stated(row: Coefficient) -> str:
        unit, is_date = unit_of(model, row, analysis.unit), model.prepared.variables[0].kind == "date"
        name = f"The {name_of(row)}" if row.label or (row.meaning and not row.is_users) else name_of(row)
        if model.chi_squared and not (is_date and row.unit == "place"):
            return f"{name} is {plus_or_minus(row, unit)}"
        return f"{name} is {with_interval(model, row, unit)}"

    rest = [f"{stated(row)}." for row in others] if len(others) <= _MOST_OTHERS else []
    if not (found := model.chi_squared):
        return [f"{stated(main)}.", *rest]
    check, widened = chi_squared_clause(found), f"so it is widened {rounded(found.widening, 2)} times"
    return [f"{stated(main)}, with {check}.", *rest, "Each ± is one standard uncertainty.", agreement(found, widened)]


def chi_squared_clause(found: ChiSquared) -> str:
    return f"χ² = {rounded(found.value)} for {counted(int(found.freedom), 'degree')} of freedom"


def agreement(found: ChiSquared, if_too_small: str) -> str:
    """Of the scatter with the error bars."""
    if math.isnan(found.p_value):
        return ""
    p = p_clause(found.p_value)
    if found.bars_are_too_small:
        return f"The rows scatter more than their bars allow ({p}), {if_too_small}."
    if found.bars_look_too_large:
        return "The rows scatter far less than their bars, which may be too large."
    return f"The scatter agrees with the error bars ({p})."


def _measured(analysis: Analysis) -> list[str]:
    model, project = analysis.model, analysis.project
    if cause := confounding(model, project.plotted_input):
        return [cause]
    index = project.inputs.index(project.plotted_input)
    values = np.unique(model.sample.present(index)[:20_000])
    if not len(values):
        return [f"{quoted(project.plotted_input)} is empty in every fitted row."]
    if (len(values) > 2 or model.chi_squared) and (row := headline_row(model)):
        return _parameters(analysis, row)
    if said := peak_sentences(model, analysis.unit):
        return said
    if model.predictor.components(model.prepared.x[:1]):
        return ["No peak stands out from the noise."]
    if model.predictor.expression and (rows := [r for r in model.terms if r.headline and r.standing == "loose"]):
        return [f"These rows do not pin down the {name_of(rows[0])}."]
    if model.predictor.expression and (rows := [row for row in model.terms if row.standing == "estimated"]):
        return _parameters(analysis, rows[0])
    if analysis.complexity == 0 and project.recipe.family.starts_at_mean:
        return []
    if model.loss.link and model.term_count == 2:
        return _effect(analysis, effects_of(model, index))
    if len(values) == 2 or model.sample.variables[index].kind == "category":
        return _effect(analysis, effects_of(model, index) if len(values) <= _MOST_LEVELS else [])
    start, end = (
        float(f"{value:.3g}") if abs(value) < 1000 else round(value) for value in _telling_ends(model, index, values)
    )
    return _effect(analysis, [contrast_of(model, index, start, end, 500)] if start < end else [])


def _telling_ends(model: FittedModel, index: int, values: Floats) -> list[float]:
    """The 10th and 90th percentiles. Those of a hump would show no change, so it is told from trough to crest."""
    along = np.quantile(values, np.linspace(0.1, 0.9, 41))
    rows = np.tile(model.sample.typical, (len(along), 1))
    rows[:, index] = along
    curve = model.fit.predict(rows)
    turns = np.ptp(curve) > 2 * abs(curve[-1] - curve[0])
    return sorted(along[[curve.argmin(), curve.argmax()] if turns else [0, -1]].tolist())
