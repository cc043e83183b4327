"""What each coefficient says, in a sentence."""

import math
from collections import Counter

from ..analysis.inference.model import FittedModel
from ..base.wording import isolated, listed
from ..data.formulas.syntax import Formula
from ..data.phrases import ratio_text, size_text, with_unit
from ..data.sample import Variable
from ..models.steps import transformed
from ..models.terms import Level, Power, Term


def term_sentences(model: FittedModel, unit: str) -> list[str]:
    """One for each row of the model's tidy table. `unit` is y's."""
    if levels := model.separate_levels:
        return [sentence for own in levels.values() for sentence in term_sentences(own, unit)]
    shifted, rows = model.predictor.levels, model.prepared
    rows = transformed(rows, shifted.others) if shifted else rows
    terms, variables = [row.term for row in model.terms if row.term is not None and not row.meaning], rows.variables
    uses = Counter(index for term in terms for index in _inputs(term))
    mixed = {index for term in terms if len(term) > 1 for index in _inputs(term)}
    others = ", with the other inputs unchanged" if len(uses) > 1 else ""
    with_terms = {(term[0].input, term[0].level) for term in terms if len(term) == 1 and isinstance(term[0], Level)}
    baselines: dict[int, str] = {}
    for index in {index for index, _ in with_terms}:
        seen = map(int, sorted(set(rows.x[:, index].tolist()))) if model.is_least_squares else ()
        baselines[index] = next((variables[index].levels[at] for at in seen if (index, at) not in with_terms), "")

    def sentence(term: Term, value: float) -> str:
        match term:
            case ():
                return "The level that the other terms are added to." if uses else "The prediction for every row."
            case (Power(index, 1),) if uses[index] == 1:
                return f"{_step(variables[index])}, {_change(model, value, unit)}{others}."
            case (Level(index, level),) if index not in mixed:
                variable, than = variables[index], baselines[index] and f" than for {isolated(baselines[index])}"
                where = f"Where {isolated(variable.name)} is {isolated(variable.levels[level])}"
                return f"{where}, {_change(model, value, unit)}{than}{others}."
        names = listed(list(dict.fromkeys(isolated(variables[index].name) for index in _inputs(term))) or ["x"])
        if len(_inputs(term)) > 1:
            return f"Part of how the effects of {names} depend on each other. Read it in their effect plot."
        return f"Part of the curve along {names}. Read it with the other parts, in the effect plot."

    return [row.meaning if row.term is None or row.meaning else sentence(row.term, row.value) for row in model.terms]


def _inputs(term: Term) -> list[int]:
    named = (factor.inputs if isinstance(factor, Formula) else [factor.input] for factor in term)
    return sorted({index for inputs in named for index in inputs})


def _step(variable: Variable) -> str:
    if variable.kind == "date":
        return f"For each day later in {isolated(variable.name)}"
    return f"For each {with_unit('1', variable.unit)} more of {isolated(variable.name)}"


def _change(model: FittedModel, value: float, unit: str) -> str:
    scale, target, way = model.fit.preparation.scale, isolated(model.target), "higher" if value >= 0 else "lower"
    if link := model.loss.link:
        what = f"the odds of {target} are" if link.name == "logit" else f"the rate of {target} is"
        return f"{what} multiplied by {ratio_text(math.exp(min(value, 700)))}"
    if scale and scale.name == "log" and value < 20:
        return f"{target} is {size_text(100 * math.expm1(value), '%')} {way}"
    if scale:
        return f"the {scale.noun} of {target} is {size_text(value)} {way}"
    return f"{target} is {size_text(value, unit)} {way}"
