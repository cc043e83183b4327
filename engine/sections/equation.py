"""The model, written out."""

import html
from collections.abc import Iterator
from contextlib import suppress

from ..analysis.analysis import Analysis
from ..analysis.equations.equation import Equation, equation_of, has_equation
from ..analysis.equations.styles import notes_for, render
from ..analysis.inference.model import FittedModel
from ..base.problems import InputError
from ..base.wording import capitalised
from .drivers import MOST_WRITTEN_TERMS
from .findings import Findings
from .parts import Code, Maths, Part, Words
from .topic import Topic

_MOST_CODED_TERMS, _MOST_LEVELS = 400, 20


class WrittenOut(Topic):
    key = "model"
    name = "The model"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.forecast is None

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, model = findings.analysis, findings.analysis.model
        yield Words(" ".join(_description(analysis)))
        if template := template_of(model):
            yield Words(f"Its shape is y = {template}.")
        notes: dict[str, None] = {}
        for level, equation in equations_of(model, _MOST_CODED_TERMS).items():
            if len(equation.terms) <= MOST_WRITTEN_TERMS:
                yield Maths(*labelled(level, equation))
            notes |= dict.fromkeys(equation.notes)
            yield from _codes(equation, f", for {level}" if level else "")
        if len(model.levels) > _MOST_LEVELS:
            notes[f"The other {len(model.levels) - _MOST_LEVELS:,} groups are in the table of coefficients."] = None
        if notes:
            yield Words(" ".join(notes), "note")


def equations_of(model: FittedModel, most_terms: int, refine: bool = True) -> dict[str, Equation]:
    """By level, for a fit by group. Any other has one, under an empty name."""
    models = dict(list(model.levels.items())[:_MOST_LEVELS]) or {"": model}
    written = {level: own for level, own in models.items() if has_equation(own) and own.term_count <= most_terms}
    return {level: equation_of(own, refine=refine) for level, own in written.items()}


def labelled(level: str, equation: Equation) -> tuple[str, str]:
    """As text, and as HTML."""
    text, markup = render(equation, "text"), render(equation, "html")
    return (f"{level}: {text}", f"<b>{html.escape(level)}:</b> {markup}") if level else (text, markup)


def template_of(model: FittedModel) -> str:
    """A named shape, in its parameters' names."""
    expression = next(iter(model.levels.values()), model).predictor.expression
    return expression.template if expression else ""


def _description(analysis: Analysis) -> Iterator[str]:
    project, model, rounding = analysis.project, analysis.model, analysis.study.sweep.rounding
    yield f"{capitalised(model.name)}{', fitted to every row once it had been assessed' if analysis.refitted else ''}."
    if analysis.is_search_winner:
        yield "The search chose it."
    elif project.complexity is None and project.rule == "auto" and analysis.complexity == analysis.study.lowest == 2:
        yield "The experiment was laid out to measure curvature, and this validates better than a line."
    elif project.complexity is None and len(analysis.study.axis) > 1 and analysis.study.axis.default is None:
        yield {
            "auto": "It is the simplest of its family that no other clearly beats on held-out rows.",
            "best": "It has the lowest validation error in its family.",
            "one-se": "It is the simplest of its family within one standard error of the lowest validation error.",
        }[project.rule]
    if better := [pin for pin in analysis.pins if pin.cv_mse < model.cv_mse * (1 - 1e-9) - rounding]:
        yield f"A pinned model validates better: {min(better, key=lambda pin: pin.cv_mse).label}."
    if settings := project.recipe.details(analysis.complexity, analysis.study.sample.variables):
        yield f"Settings: {'; '.join(settings)}."


def _codes(equation: Equation, whose: str) -> Iterator[Code]:
    with suppress(InputError):  # it is too long for Excel
        yield Code(f"As an Excel formula{whose}", render(equation, "excel"), notes_for(equation, "excel"))
    yield Code(f"As Python{whose}", render(equation, "python"))
