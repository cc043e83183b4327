"""What drives y: the inputs that matter most, and what each does. It stands in for an equation too long to read."""

from contextlib import suppress

from msgspec import Struct

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ..analysis import Analysis
from ..equations.equation import has_equation
from .effects import Effect, effect_of
from .importance import Rise, importance_of
from .what_if import WhatIf

MOST_WRITTEN_TERMS = 45
_MOST_TERMS_OF_A_WINNER = 8
_MOST_RANKED = 10


class Drivers(Struct, frozen=True, eq=False):
    rises: list[Rise]  # none for a model with one input
    effects: list[Effect]  # of the first few
    notes: list[str]


def drivers_of(what_if: WhatIf, most_effects: int, progress: Progress = unreported) -> Drivers:
    analysis, indices = what_if.analysis, {item.column.name: item.index for item in what_if.ranked}
    if analysis.outlook or analysis.project.group:
        return Drivers([], [], [])
    if len(indices) < 2:
        return Drivers([], [effect_of(what_if, index) for index in indices.values()], [])
    with suppress(InputError):  # the model cannot be scored
        ranking = importance_of(analysis.study, analysis.complexity, progress)
        rises = [each for each in ranking.entries[:_MOST_RANKED] if each.rise > 0 and each.input in indices]
        effects = [effect_of(what_if, indices[each.input]) for each in rises[:most_effects]]
        return Drivers(rises, effects, ranking.notes)
    return Drivers([], [], [])


def is_better_said_in_words(analysis: Analysis) -> bool:
    model = analysis.model
    searched = analysis.entry is not None and len(analysis.project.inputs) > 1
    return not has_equation(model) or model.term_count > (_MOST_TERMS_OF_A_WINNER if searched else MOST_WRITTEN_TERMS)
