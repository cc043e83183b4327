"""Pinned models, scored on the same rows and folds as the shown one."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.progress import Progress
from ..base.wording import capitalised, listed
from ..data.sample import check_sample
from ..project.project import Pin
from ..project.split import sample_of
from ..validation.evaluate import Evaluation, evaluate
from .inference.model import FittedModel
from .study import Study

_MOST_NAMED = 12


class PinnedResult(Struct, frozen=True, eq=False):
    pin: Pin
    label: str
    model: FittedModel | None = None
    train_mse: float = np.nan
    cv_mse: float = np.nan
    cv_se: float = np.nan
    unavailable: str | None = None
    cv_sse: float = np.nan


def score_pin(study: Study, pin: Pin, progress: Progress) -> PinnedResult:
    """A pin that cannot be scored marks only its own result."""
    project, rows = study.project, study.split.training_rows
    pin = replace(pin, recipe=pin.recipe.for_outcome(project.recipe.objective.outcome))
    try:
        sample = sample_of(project, rows, pin.inputs)
        check_sample(sample, project.target)
        pin.recipe.check(sample, project.target, rows)
        recipe = pin.recipe.up_to(pin.complexity)
        if pin.complexity >= len(recipe.axis(sample.variables)):
            raise InputError("Its family has no such complexity. Unpin it.")
        evaluation = evaluate(recipe, sample, study.split.folds, progress)
    except InputError as error:
        return PinnedResult(pin, _named(pin.recipe.family.title, pin.inputs), unavailable=str(error))
    return _result(pin, FittedModel.of(evaluation, pin.complexity, project.target), evaluation)


def shown_result(study: Study, model: FittedModel, at: int) -> PinnedResult:
    """The study's own candidate `at`, in the same form as the pins."""
    return _result(Pin(study.project.inputs, study.project.recipe, at), model, study.evaluation)


def _result(pin: Pin, model: FittedModel | None, evaluation: Evaluation) -> PinnedResult:
    """Its label names only the inputs and settings that shape the model."""
    at, sweep = pin.complexity, evaluation.sweep
    inputs = [pin.inputs[index] for index in model.inputs] if model else pin.inputs
    name = _named(evaluation.axis.names[at], () if at == 0 and pin.recipe.starts_at_mean else inputs)
    label = ", ".join([name, *pin.recipe.details(at, evaluation.sample.variables)])
    train_mse, cv_mse = (sweep.without_rounding(mse[at]) for mse in (sweep.train_mse, sweep.cv_mse))
    errors = train_mse, cv_mse, sweep.cv_se[at], sweep.unavailable[at], sweep.cv_sse[at] * (cv_mse != 0)
    return PinnedResult(pin, label, model, *errors)


def _named(name: str, inputs: Sequence[str]) -> str:
    name = capitalised(name.removeprefix("the ").removeprefix("model with "))
    return f"{name} in {listed(inputs, _MOST_NAMED)}" if inputs else name
