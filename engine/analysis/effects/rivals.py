"""Models to set beside the shown one, on the same rows and folds: the raw effect, and less adjusted ones or pins."""

from contextlib import suppress
from typing import cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.problems import InputError
from ...base.progress import pulsed
from ...base.settings import changed
from ...data.sample import check_sample
from ...models.recipe import LINE, Recipe
from ...project.project import Errors
from ...project.split import sample_of
from ...validation.evaluate import evaluate
from ..analysis import Analysis
from ..inference.contrasts import Contrast, effects_of
from ..inference.model import FittedModel

_MOST_STEPS = 3  # with more adjusters, they are not added one at a time


class Rival(Struct, frozen=True, eq=False):
    model: FittedModel
    effects: list[Contrast]  # empty if it lacks the input whose effect is asked for
    is_shown: bool = False

    @property
    def inputs(self) -> list[str]:
        return [variable.name for variable in self.model.sample.variables]


def rivals_of(analysis: Analysis) -> list[Rival]:
    """From the least adjusted to the shown one, which is last."""
    project, effect = analysis.project, analysis.project.effect
    pinned = [pin.model for pin in analysis.pins if pin.model]
    others = [name for name in project.inputs if name != effect]
    steps = list(range(len(others) if not pinned and len(others) <= _MOST_STEPS else min(len(others), 1)))
    if project.recipe.products_among(project.inputs):  # the last step is then to add them
        steps.append(len(others))
    chosen = [tuple(name for name in project.inputs if name not in others[count:]) for count in steps if effect]
    models = [*filter(None, (_with_only(analysis, inputs) for inputs in chosen)), *pinned]
    shown = analysis.model
    if analysis.refitted:  # the others have not seen the test rows
        shown = FittedModel.of(analysis.study.evaluation, analysis.complexity, project.target) or shown
    distinct = {_identity(model): model for model in models if _identity(model) != _identity(shown)}
    return [*(_rival(analysis, model) for model in distinct.values()), replace(_rival(analysis, shown), is_shown=True)]


def _identity(model: FittedModel) -> tuple[frozenset[str], float, str]:
    """The same inputs, with as many parameters and the same fit."""
    return frozenset(variable.name for variable in model.sample.variables), model.term_count, f"{model.sse:.9g}"


def _rival(analysis: Analysis, model: FittedModel) -> Rival:
    if model is not analysis.model:
        dependence = analysis.study.dependence.take(analysis.study.split.training_rows)
        kind = analysis.model.error_kind  # so that one table has one kind of standard error
        errors = analysis.model.errors if kind in ("classical", "overdispersed") else cast(Errors, kind)
        model = replace(model, errors=errors, dependence=dependence)
    names = [variable.name for variable in model.sample.variables]
    return Rival(model, effects_of(model, names.index(effect)) if (effect := analysis.project.effect) in names else [])


def _with_only(analysis: Analysis, inputs: tuple[str, ...]) -> FittedModel | None:
    """The shown kind of model or, where that needs the other inputs, a line."""
    project, split = analysis.project, analysis.study.split
    sample, own = sample_of(project, split.training_rows, inputs), changed(project.recipe, keep_top=None, products=())
    line: Recipe = changed(own, family=LINE.family, by=None, grouping=None)
    for recipe, complexity in ((own.up_to(analysis.complexity), analysis.complexity), (line, 1)):
        with suppress(InputError):
            check_sample(sample, project.target)
            recipe.check(sample, project.target, split.training_rows)
            evaluation = evaluate(recipe, sample, split.folds, pulsed())
            if len(fitted := np.flatnonzero(np.isfinite(evaluation.sweep.train_mse[: complexity + 1]))):
                return FittedModel.of(evaluation, int(fitted[-1]), project.target)
    return None
