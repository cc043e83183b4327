"""Each level's adjusted mean, and the differences between them."""

from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.effects.means import AdjustedMeans, Estimates, adjusted_means
from ..base.wording import capitalised, counted, isolated, listed
from .effect_words import CLEAR, adjusted_for, has_means
from .findings import Findings
from .parts import Field, Forest, Grid, Part, Picture, Words, estimate_fields, filled, numbers, p_values, texts
from .topic import Topic

_MOST_SAID = 4


class Means(Topic):
    key = "means"
    name = "Adjusted means"
    question = "What would each level's mean be, if all had the same mix of the other inputs?"

    def applies(self, analysis: Analysis) -> bool:
        return has_means(analysis)

    def title(self, analysis: Analysis) -> str:
        noun = f"Adjusted {_noun(analysis)}" if len(analysis.project.inputs) > 1 else capitalised(_noun(analysis))
        return f"{noun}s for each {analysis.project.effect}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, project = findings.analysis, findings.analysis.project
        column = project.table.column(project.effect or "")
        found, is_adjusted = adjusted_means(analysis.model, project.inputs.index(column.name)), len(project.inputs) > 1
        names, noun = [column.levels[level] for level in found.levels], _noun(analysis)
        mean = f"Adjusted {noun}" if is_adjusted else capitalised(noun)
        fields = [texts(column.name, names), numbers("Rows", found.rows, decimals=0)]
        means = _fields(mean, found.means)
        if is_adjusted:
            fields.append(numbers(f"Raw {noun}", found.raw, "Of its own rows, as they are.", 4, means[0].decimals))
        if len(names) > 2:
            yield Words(_verdict(names, found))
        yield Grid("Means", filled([*fields, *means]))
        said = [
            f"{adjusted_for(project.inputs, column.name)}: each is the average prediction with every row at that level."
        ]
        said = said if is_adjusted else []
        if len(names) > 2:
            pairs = texts("Difference", [f"{names[second]} against {names[first]}" for first, second in found.pairs])
            tests = p_values(found.differences.p_values, "It allows for the number of pairs.")
            yield Grid("Pairwise differences", filled([pairs, *_fields("Estimate", found.differences), tests]))
            said.append(
                f"The differences' intervals and p-values allow for there being {len(found.pairs)} (Tukey's method)."
            )
        if said:
            yield Words(" ".join(said), "note")
        own, title = found.means, project.table.column(project.target).title
        forest = Forest(title, names, own.values.tolist(), own.low.tolist(), own.high.tolist(), None)
        yield Picture(forest, f"{mean}s, with 95% intervals.")


def _noun(analysis: Analysis) -> str:
    response = analysis.response
    if response and response.outcome == "yes-no":
        return "chance" if response.yes else "share"
    return "rate" if response and response.totals else "mean"


def _fields(name: str, found: Estimates) -> list[Field]:
    return estimate_fields(name, zip(found.values, found.errors, found.low, found.high, strict=True))


def _verdict(names: list[str], found: AdjustedMeans) -> str:
    differences, clear = found.differences, []
    for pair, value, p in zip(found.pairs, differences.values, differences.p_values, strict=True):
        if p < CLEAR:
            lower, higher = (isolated(names[at]) for at in (pair if value > 0 else pair[::-1]))
            clear.append(f"{higher} is above {lower}")
    if not clear:
        return "These rows cannot tell any two levels apart."
    count = f"Of {counted(len(found.pairs), 'pair')}, {len(clear)} {'differs' if len(clear) == 1 else 'differ'} clearly"
    return f"{count}: {listed(clear, _MOST_SAID)}." if len(clear) <= _MOST_SAID else f"{count}."
