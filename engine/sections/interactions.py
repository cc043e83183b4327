"""Each chosen interaction: whether the rows bear it out, the effect at each value of the other input, and a picture."""

import math
from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.effects.moderation import moderation_of, simple_effects
from ..base.wording import quoted
from ..data.phrases import value_text
from ..models.crossed import Pair
from .effect import contrast_fields
from .effect_words import CLEAR, contrast_name, p_clause, ratio_name, readable
from .findings import Findings
from .parts import Graph, Grid, Part, Picture, Trace, Words, texts
from .topic import Topic

_MOST_PAIRS, _MOST_LEVELS = 4, 12


class Interactions(Topic):
    key = "interactions"
    name = "Interactions"
    question = "Does the effect of one input depend on another?"

    def applies(self, analysis: Analysis) -> bool:
        project, model = analysis.project, analysis.model
        return bool(project.recipe.products_among(project.inputs)) and model.is_least_squares and model.term_count > 1

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, project = findings.analysis, findings.analysis.project
        for pair in project.recipe.products_among(project.inputs)[:_MOST_PAIRS]:
            one, other = pair[::-1] if pair[1] == project.effect else pair
            yield Words(_verdict(findings, (one, other)))
            if len(project.table.column(one).levels) <= _MOST_LEVELS:
                yield _simple_effects(analysis, one, other)
            yield _picture(analysis, (one, other))


def _verdict(findings: Findings, pair: Pair) -> str:
    p = next((each.p_value for each in findings.anova if set(each.inputs) == set(pair)), math.nan)
    model, (one, other) = findings.analysis.model, map(quoted, pair)
    what = f"the {ratio_name(model) if model.fit.preparation.multiplies else 'effect'} of {one}"
    if math.isnan(p):
        return f"The model lets {what} depend on {other}."
    if p < CLEAR:
        return f"The rows show that {what} depends on {other} ({p_clause(p)})."
    return f"These rows cannot tell whether {what} depends on {other} ({p_clause(p)})."


def _simple_effects(analysis: Analysis, one: str, other: str) -> Grid:
    inputs, column = analysis.project.inputs, analysis.project.table.column(other)
    found = simple_effects(analysis.model, inputs.index(one), inputs.index(other))
    lines = [(mark, readable(analysis, each)) for mark, contrasts in found.items() for each in contrasts]
    fields = [
        texts("Effect", [contrast_name(analysis, each) for _, each in lines]),
        texts(f"Where {other} is", [value_text(column, mark, 4) for mark, _ in lines]),
    ]
    return Grid(f"{one} by {other}", [*fields, *contrast_fields(analysis, [each for _, each in lines])])


def _picture(analysis: Analysis, pair: Pair) -> Picture:
    project = analysis.project
    found = moderation_of(analysis.model, (project.inputs.index(pair[0]), project.inputs.index(pair[1])))
    along, beside = (project.table.column(project.inputs[index]) for index in (found.along, found.beside))
    names = tuple(along.levels[int(code)] for code in found.grid) if along.levels else ()
    x = np.arange(len(names), dtype=float) if names else found.grid
    traces = [
        Trace(
            f"{beside.name} = {value_text(beside, mark, 4)}",
            x,
            own.values,
            own.low,
            own.high,
            "points" if names else "line",
        )
        for mark, own in found.lines.items()
    ]
    graph = Graph(along.title, project.table.column(project.target).title, traces, along.kind, names)
    return Picture(graph, f"The average prediction along {along.name}, by {beside.name}, with 95% intervals.")
