"""One input's effect, before and after adjusting for the others."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import astuple, replace

from ..analysis.analysis import Analysis
from ..analysis.effects.rivals import Rival
from ..analysis.inference.contrasts import Contrast, Ratio
from ..base.wording import capitalised
from ..data.phrases import ratio_texts, value_text
from ..data.table import titled
from .effect_words import adjusted_for, contrast_name, ratio_name, readable
from .findings import Findings
from .interval_words import errors_sentences, left_out_sentence, rows_sentence
from .parts import Field, Forest, Grid, Part, Picture, Words, estimate_fields, filled, numbers, p_values, texts
from .topic import Topic

_MOST_LINES = 12  # of the picture
_NO_RATIO = Ratio(math.nan, math.nan, math.nan)


class EffectSize(Topic):
    key = "effect"
    name = "The effect"
    question = "How large is the effect, before and after adjusting?"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.project.effect in analysis.project.inputs

    def title(self, analysis: Analysis) -> str:
        return f"The effect of {analysis.project.effect}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, project = findings.analysis, findings.analysis.project
        if not analysis.effects:
            return
        rivals = [rival for rival in findings.rivals if rival.effects]
        tabled = rivals if len(analysis.effects) <= _MOST_LINES else rivals[-1:]
        lines = [(rival, readable(analysis, each, project.effect)) for rival in tabled for each in rival.effects]
        fields = [
            texts("Effect", [contrast_name(analysis, each, project.effect) for _, each in lines]),
            texts("Model", [rival_name(analysis, rival, rivals) for rival, _ in lines]),
            *contrast_fields(analysis, [each for _, each in lines]),
        ]
        yield Grid("Effect", fields, len(lines) - 1 if len(analysis.effects) == 1 else None)
        said = [_meaning(analysis), rows_sentence(analysis.model, analysis.study.usable)]
        said += [
            left_out_sentence(analysis.study.usable),
            *errors_sentences({rival_name(analysis, rival, rivals): rival.model for rival in tabled}),
        ]
        yield Words(" ".join(filter(None, said)), "note")
        caption = "The effect before and after adjusting" if len(rivals) > 1 else "The effect"
        yield Picture(effect_forest(analysis, rivals), f"{caption}, with its 95% interval.")


def contrast_fields(analysis: Analysis, contrasts: Sequence[Contrast]) -> list[Field]:
    """Where the test is of a ratio, that comes first."""
    ratios = ratio_fields(ratio_name(analysis.model), [each.ratio or _NO_RATIO for each in contrasts])
    tests, loss = p_values(each.p_value for each in contrasts), analysis.model.loss
    rows = np.array([(each.value, each.standard_error, each.low, each.high) for each in contrasts])
    if loss.link is None:
        return filled(
            [*estimate_fields("Estimate", rows.tolist(), "The average over the rows, in y's units."), tests, *ratios]
        )
    if loss.outcome == "count":
        return filled([*ratios, tests])
    tip = "The change in the chance, averaged over the rows."
    points = {"Percentage points": 0, "Points from": 2, "Points to": 3}
    decimals = estimate_fields("", (100 * rows).tolist())[0].decimals
    decimals = decimals and decimals - 1
    return filled(
        [*ratios, tests, *(numbers(name, 100 * rows[:, at], tip, 3, decimals) for name, at in points.items())]
    )


def ratio_fields(name: str, ratios: Sequence[Ratio]) -> list[Field]:
    values, tip = [astuple(each) for each in ratios], "1 is no effect, and 2 is twice as high."
    shown = [ratio_texts(*each) for each in values]
    return [
        replace(numbers(title, [each[at] for each in values], tip), shown_as=[each[at] for each in shown])
        for at, title in enumerate([capitalised(name), "Ratio from", "Ratio to"])
    ]


def rival_name(analysis: Analysis, rival: Rival, among: Sequence[Rival]) -> str:
    """By its adjusters, and by its form where another has the same ones."""
    name = "Raw" if len(rival.inputs) == 1 else adjusted_for(rival.inputs, analysis.project.effect, 3)
    twins = [other.model for other in among if other is not rival and set(other.inputs) == set(rival.inputs)]
    model = rival.model
    details = model.evaluation.recipe.details(model.complexity, model.sample.variables) if twins else []
    return ", ".join([name, *([model.name] if any(own.name != model.name for own in twins) else []), *details])


def effect_forest(analysis: Analysis, rivals: Sequence[Rival]) -> Forest:
    """With several levels, only the first and last models are drawn, and of many only the largest effects."""
    drawn = rivals if len(analysis.effects) == 1 else [*rivals[:-1][:1], rivals[-1]]
    largest = sorted(analysis.effects, key=lambda each: -abs(each.value))[: _MOST_LINES // len(drawn)]
    places = [at for at, each in enumerate(analysis.effects) if each in largest]
    effect, is_ratio = analysis.project.effect, analysis.model.loss.link is not None
    lines = [
        (rival, readable(analysis, rival.effects[at], effect))
        for at in places
        for rival in drawn
        if at < len(rival.effects)
    ]
    names = [rival_name(analysis, rival, rivals) for rival, _ in lines]
    contrasts = [contrast_name(analysis, each, effect) for _, each in lines]
    what = capitalised(ratio_name(analysis.model)) if is_ratio else f"Change in {analysis.project.target}"
    title = what if is_ratio else titled(what, analysis.unit)
    if len(places) > 1:
        column = analysis.project.table.column(effect or "")
        levels = [value_text(column, each.end) for _, each in lines]
        kinds = [
            "raw" if name == "Raw" else "adjusted" if rival.is_shown else "pinned"
            for name, (rival, _) in zip(names, lines, strict=True)
        ]
        names = [f"{level}, {kind}" if len(drawn) > 1 else level for level, kind in zip(levels, kinds, strict=True)]
        title = f"{title}, against {value_text(column, lines[0][1].start)}"
    else:
        title = f"{title}: {contrasts[0]}"
    found = [(each.ratio or _NO_RATIO) if is_ratio else each for _, each in lines]
    limits = [each.low for each in found], [each.high for each in found]
    faint = [not rival.is_shown for rival, _ in lines]
    return Forest(title, names, [each.value for each in found], *limits, float(is_ratio), faint)


def _meaning(analysis: Analysis) -> str:
    said = f"An estimate is the change in {analysis.project.target}, averaged over the rows."
    if response := analysis.response:
        said = f"A rate ratio is the factor on the {response.subject}."
        if response.outcome == "yes-no":
            said = f"The points are the change in the {response.subject}, averaged over the rows."
    if analysis.project.randomised:
        return f"{said} {capitalised(analysis.project.effect or '')} was assigned at random, so it is a cause."
    return f"{said} It shows an association: something that is not in the model could explain it."
