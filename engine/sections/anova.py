"""Which inputs matter once the others are allowed for: the ANOVA table, their overlap, and the coefficients."""

import math
from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.effects.anova import TermTest, can_test
from ..analysis.inference.aliases import arbitrary_terms
from ..base.wording import capitalised, listed, quoted
from ..data.table import titled
from ..models.terms import Power, inputs_of
from .effect_words import CLEAR, ratio_name
from .findings import Findings
from .interval_words import errors_sentence, rows_sentence
from .parts import Forest, Grid, Part, Picture, Words, filled, numbers, p_values, texts
from .term_words import stands_alone, term_title
from .topic import Topic

_NOTABLE_INFLATION = 2.0  # of a standard error, which is a VIF of 4
_MOST_LINES = 20
_VIF = "Variance inflation: how much its overlap with the other inputs multiplies its variance. 1 is none."


class Anova(Topic):
    key = "anova"
    name = "ANOVA"
    question = "Which inputs matter, once the others are allowed for?"

    def applies(self, analysis: Analysis) -> bool:
        variables = analysis.model.sample.variables
        has_choice = len(variables) > 1 or len(variables[0].levels) > 2
        return analysis.project.goal == "estimate" and has_choice and can_test(analysis.model)

    def title(self, analysis: Analysis) -> str:
        return "Which inputs matter (ANOVA)"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, model, tests = findings.analysis, findings.analysis.model, findings.anova
        if not tests:
            return
        yield Words(" ".join([*_verdicts(tests), *_overlap(tests)]))
        is_known = math.isinf(model.covariance.freedom)
        statistics = [each.statistic * (each.freedom if is_known else 1) for each in tests]
        fields = [
            texts("Term", map(_name, tests)),
            numbers("df", [each.freedom for each in tests], "Its degrees of freedom: how many terms it has.", None, 0),
            numbers("χ²" if is_known else "F", statistics, "The test's statistic."),
            p_values([each.p_value for each in tests], "How often chance alone would give this much."),
            numbers("VIF", [each.inflation**2 for each in tests], _VIF, decimals=2),
        ]
        yield Grid("ANOVA", filled(fields))
        method = "Type II Wald tests: each term is tested after all those that do not contain it."
        said = [method, rows_sentence(model, analysis.study.usable), errors_sentence(model)]
        yield Words(" ".join(filter(None, said)), "note")
        if forest := coefficient_forest(analysis):
            scaled = "A number's is for one standard deviation (SD) of it, so that all can be compared."
            has_numbers = any("SD" in name for name in forest.names)
            yield Picture(
                forest, " ".join(["The coefficients, with 95% intervals.", *([scaled] if has_numbers else [])])
            )


def coefficient_forest(analysis: Analysis) -> Forest | None:
    model, lines, arbitrary = analysis.model, [], arbitrary_terms(analysis.model)
    for row in model.terms:
        if row.term and row.term not in arbitrary and stands_alone(model, row.term) and math.isfinite(row.low):
            values, name, step = model.prepared.x[:, inputs_of(row.term)[0]], term_title(model, row), 1.0
            if isinstance(row.term[0], Power) and len(np.unique(values[:10_000])) > 2:
                step = float(values.std(ddof=1))
                name = f"{name}, per SD ({step:.3g})"
            lines.append((name, step * np.array([row.value, row.low, row.high])))
    if not 1 < len(lines) <= _MOST_LINES:
        return None
    numbers_of, preparation = np.array([each for _, each in lines]).T, model.fit.preparation
    title = titled(f"Change in {model.target}", analysis.unit)
    if preparation.multiplies:
        title, numbers_of = capitalised(ratio_name(model)), np.exp(numbers_of.clip(-700, 700))
    elif preparation.scale:
        title = f"Change in the {preparation.scale.noun} of {model.target}"
    values, low, high = numbers_of.tolist()
    return Forest(title, [name for name, _ in lines], values, low, high, float(preparation.multiplies))


def _name(test: TermTest) -> str:
    return " × ".join(test.inputs)


def _verdicts(tests: list[TermTest]) -> Iterator[str]:
    given = ", with the others allowed for" if len(tests) > 1 else ""
    if clear := [quoted(_name(each)) for each in tests if each.p_value < CLEAR]:
        yield f"More than chance would give{given}: {listed(clear, 8)}."
    if unclear := [quoted(_name(each)) for each in tests if each.p_value >= CLEAR]:
        yield f"These rows cannot tell from no effect: {listed(unclear, 8)}."


def _overlap(tests: list[TermTest]) -> Iterator[str]:
    known = sorted((each for each in tests if math.isfinite(each.inflation)), key=lambda each: -each.inflation)
    if known and known[0].inflation < _NOTABLE_INFLATION:
        yield "The inputs overlap too little to blur each other's effects."
    elif known:
        names = [quoted(_name(each)) for each in known if each.inflation >= _NOTABLE_INFLATION]
        overlap = f"{listed(names, 4)} {'overlaps' if len(names) == 1 else 'overlap'} with other inputs"
        wider = f"the interval for {names[0]} is {known[0].inflation:.2g} times as wide as it would be otherwise"
        yield f"{overlap}, so the effects are hard to tell apart: {wider}."
