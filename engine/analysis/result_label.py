"""The result in a few short lines, to be written on a figure."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct

from .analysis import Analysis
from .inference.model import FittedModel
from .inference.parameters import curve_of, parameters_of
from .measure.groups import level_models
from .parameter_words import Worded, worded_terms
from .verdict import typical_error

_MOST_LINES = 4


class Finding(Struct, frozen=True):
    value: str  # with its name: "EC50 = 1.58 µM"
    interval: str = ""

    @property
    def text(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


class ResultLabel(Struct, frozen=True):
    findings: Sequence[Finding] = ()
    groups: Mapping[str, Finding] = {}  # by level

    @property
    def footnote(self) -> str:
        has_intervals = any(each.interval for each in (*self.findings, *self.groups.values()))
        return "In brackets: 95% confidence intervals" if has_intervals else ""


def result_label(analysis: Analysis) -> ResultLabel:
    """The main fitted values, or the one for each group. A model with too many to read gives its validation error."""
    model, levels = analysis.model, level_models(analysis.model)
    if analysis.outlook:
        return ResultLabel()
    groups = {name: found[0] for name, own in levels.items() if (found := _findings(own, analysis.unit, alone=True))}
    findings = [] if levels else _findings(model, analysis.unit)
    if not (groups or findings) and math.isfinite(model.cv_mse):
        findings = [Finding(f"Validation RMSE = {typical_error(analysis.project, model.cv_mse)}")]
    return ResultLabel(findings, groups)


def _findings(model: FittedModel, unit: str, alone: bool = False) -> list[Finding]:
    """What the model is fitted for comes first. `alone` asks for that only, and some models have no such value."""
    if fit := curve_of(model):
        rows = dict(zip(parameters_of(model), worded_terms(model, unit), strict=True))
        main = [rows[each] for name in (fit.shape.headline if fit.shape else ()) for each in rows if each.name == name]
        own = [words for each, words in rows.items() if not each.is_derived and each.standing != "fixed"]
        chosen = main[:1] if alone else list(dict.fromkeys([*main[:1], *own]))
        return list(map(_finding, chosen if len(chosen) <= _MOST_LINES else main[:1]))
    if not (model.has_terms and model.is_least_squares and model.term_count <= _MOST_LINES):
        return []
    terms, x = worded_terms(model, unit), model.sample.variables[0]
    if [words.name for words in terms if words.name != "intercept"] == [x.name] and not model.fit.preparation.scale:
        terms = [terms[-1]._replace(name="slope"), *terms[:-1]]
        return list(map(_finding, terms[:1] if alone else terms))
    return [] if alone else list(map(_finding, terms))


def _finding(words: Worded) -> Finding:
    return (
        Finding(f"{words.name} = {words.value}", words.interval)
        if words.interval
        else Finding(f"{words.name}: {words.value}")
    )
