"""What each coefficient says, in a sentence."""

import math
from collections import Counter

from ..analysis.inference.aliases import arbitrary_terms
from ..analysis.inference.model import FittedModel
from ..base.wording import capitalised, isolated, listed
from ..data.phrases import ratio_text, ratio_texts, size_text, with_unit
from ..data.round_steps import per_step, round_step
from ..data.sample import Variable
from ..models.predictor import Coefficient
from ..models.steps import transformed
from ..models.terms import Factor, Level, Power, Term, inputs_of, term_label


def term_sentences(model: FittedModel, unit: str) -> list[str]:
    """One for each row of the model's tidy table, or none where it has no meaning alone. `unit` is y's."""
    if levels := model.separate_levels:
        return [sentence for own in levels.values() for sentence in term_sentences(own, unit)]
    shifted, rows = model.predictor.levels, model.prepared
    rows = transformed(rows, shifted.others) if shifted else rows
    terms, variables = [row.term for row in model.terms if row.term is not None and not row.meaning], rows.variables
    uses = Counter(index for term in terms for index in inputs_of(term))
    mixed = {index for term in terms if len(term) > 1 for index in inputs_of(term)}
    factors = (factor for term in terms for factor in term if not isinstance(factor, Level))
    curved = {index for factor in factors for index in inputs_of((factor,)) if factor != Power(index, 1)}
    others = ", with the other inputs unchanged" if len(uses) > 1 else ""
    baselines, arbitrary = baselines_of(model), arbitrary_terms(model)

    def sentence(term: Term, value: float) -> str:
        if term in arbitrary:
            return f"It means nothing alone, since these rows cannot tell it apart from {isolated(arbitrary[term])}."
        match term:
            case ():
                return "" if uses or model.loss.link else "The prediction for every row."
            case (Power(index, 1),) if uses[index] == 1:
                return f"{_step(variables[index])}, {_change(model, value, unit)}{others}."
            case (Level(index, level),) if index not in mixed:
                variable, word = variables[index], "compared with" if model.loss.link else "than for"
                than = f" {word} {isolated(baselines[variable.name])}" if variable.name in baselines else ""
                where = f"Where {isolated(variable.name)} is {isolated(variable.levels[level])}"
                return f"{where}, {_change(model, value, unit)}{than}{others}."
        names = listed(list(dict.fromkeys(isolated(variables[index].name) for index in inputs_of(term))) or ["x"])
        if len(term) == 1 and mixed.issuperset(inputs_of(term)) and curved.isdisjoint(inputs_of(term)):
            return f"The effect of {names} where the inputs that it acts with are 0, or at their reference level."
        return ""

    return [row.meaning if row.term is None or row.meaning else sentence(row.term, row.value) for row in model.terms]


def baselines_of(model: FittedModel) -> dict[str, str]:
    """Each category's reference level: the first that was fitted and has no term of its own."""
    shifted, rows, found = model.predictor.levels, model.prepared, {}
    rows = transformed(rows, shifted.others) if shifted else rows
    terms = {row.term[0] for row in model.terms if row.term and len(row.term) == 1 and not row.meaning}
    for index in sorted({term.input for term in terms if isinstance(term, Level)}) if model.is_least_squares else ():
        seen, variable = map(int, sorted(set(rows.x[:, index].tolist()))), rows.variables[index]
        if (first := next((at for at in seen if Level(index, at) not in terms), None)) is not None:
            found[variable.name] = variable.levels[first]
    return found


def stands_alone(model: FittedModel, term: Term) -> bool:
    """Whether it can be read by itself: a line or a level whose input is in no other kind of term."""
    inputs = set(inputs_of(term))
    terms = [row.term for row in model.terms if row.term and not inputs.isdisjoint(inputs_of(row.term))]
    return all(len(own) == 1 and (isinstance(own[0], Level) or own[0] == Power(min(inputs), 1)) for own in terms)


def ratio_lines(model: FittedModel, most: int) -> list[str]:
    """Of a model with a link: a heading, then the odds or rate ratio of each term that stands alone."""
    if not (link := model.loss.link) or model.predictor.levels or model.term_count > most:
        return []
    lines = []
    for row in (row for row in model.terms if row.term and stands_alone(model, row.term) and row.high < 700):
        name, step = term_title(model, row), 1.0
        if row.term and isinstance(line := row.term[0], Power):
            step = round_step(variable := model.prepared.variables[line.input], model.prepared.x[:, line.input])
            name = per_step(variable, step)
        value, low, high = ratio_texts(*(math.exp(min(step * each, 700)) for each in (row.value, row.low, row.high)))
        lines.append(f"{name}  ×{value} ({low} to {high})")
    return [f"{capitalised(link.ratio)}s, with 95% intervals:", *lines] if lines else []


def term_title(model: FittedModel, row: Coefficient) -> str:
    """As a paper's table names it: "sex: Male × years"."""
    variables = model.prepared.variables

    def name(factor: Factor) -> str:
        if isinstance(factor, Level):
            return f"{variables[factor.input].name}: {variables[factor.input].levels[factor.level]}"
        return term_label((factor,), variables)

    return " × ".join(map(name, row.term)) if row.term else "Intercept" if row.term == () else row.name


def reading_sentence(model: FittedModel) -> str:
    """For terms that have no meaning alone, and so no sentence of their own."""
    terms = [row.term for row in model.terms if row.term and row.level == model.terms[0].level]
    if any(len(inputs_of(term)) > 1 for term in terms):
        return "With products of inputs, no term can be read alone: each input's effect depends on the others."
    uses = Counter(index for term in terms if not isinstance(term[0], Level) for index in inputs_of(term))
    return (
        "The terms of one input make one curve, so none can be read alone." if max(uses.values(), default=0) > 1 else ""
    )


def _step(variable: Variable) -> str:
    if variable.kind == "date":
        return f"For each day later in {isolated(variable.name)}"
    return f"For each {with_unit('1', variable.unit)} more of {isolated(variable.name)}"


def _change(model: FittedModel, value: float, unit: str) -> str:
    scale, target, way = model.fit.preparation.scale, isolated(model.target), "higher" if value >= 0 else "lower"
    if link := model.loss.link:
        what = "the odds are" if link.name == "logit" else "the rate is"
        return f"{what} multiplied by {ratio_text(math.exp(min(value, 700)))}"
    if scale and scale.name == "log" and value < 20:
        return f"{target} is {size_text(100 * math.expm1(value), '%')} {way}"
    if scale:
        return f"the {scale.noun} of {target} is {size_text(value)} {way}"
    return f"{target} is {size_text(value, unit)} {way}"
