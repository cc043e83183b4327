"""Pinned models, scored on the same rows and folds as the shown one."""

from dataclasses import dataclass

import numpy as np

from ..base.problems import InputError
from ..base.progress import Progress
from ..base.wording import capitalised, listed
from ..data.sample import Sample
from ..models.families import family_of
from ..models.features import check_domain, formulas_of
from ..project.project import Pin
from ..project.usable import check_sample
from ..validation.fast.single import sweeper_for
from ..validation.sweep import Sweep
from .model import FittedModel
from .study import Study

_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class PinnedResult:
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
    try:
        sample = Sample.of_table(project.table, pin.inputs, project.target, rows)
        check_sample(sample, project.target)
        check_domain(pin.model, sample, rows)
        family = family_of(pin.model.up_to(pin.complexity), sample)
        if pin.complexity >= family.candidates:
            raise InputError("Its family has no such complexity. Unpin it.")
        sweeper = sweeper_for(family, sample, study.split.folds, progress)
    except InputError as error:
        return PinnedResult(pin, _label(pin, pin.model.family), unavailable=str(error))
    at, name = pin.complexity, family.names[pin.complexity]
    fit = sweeper.fit(at)
    model = FittedModel(name, project.target, fit, sample, sweeper.sweep.cv_mse[at]) if fit else None
    return _result(pin, name, model, sweeper.sweep)


def shown_result(study: Study, model: FittedModel, at: int) -> PinnedResult:
    """The study's own candidate `at`, in the same form as the pins."""
    return _result(Pin(study.project.inputs, study.project.model, at), model.name, model, study.sweep)


def _result(pin: Pin, name: str, model: FittedModel | None, sweep: Sweep) -> PinnedResult:
    at = pin.complexity
    train_mse, cv_mse = (sweep.without_rounding(mse[at]) for mse in (sweep.train_mse, sweep.cv_mse))
    errors = train_mse, cv_mse, sweep.cv_se[at], sweep.unavailable[at], sweep.cv_sse[at] * (cv_mse != 0)
    return PinnedResult(pin, _label(pin, name, model), model, *errors)


def _label(pin: Pin, name: str, fitted: FittedModel | None = None) -> str:
    """It names only the inputs and formulas that the model uses."""
    model, inputs = pin.model, [pin.inputs[index] for index in fitted.inputs] if fitted else pin.inputs
    if pin.complexity == 0 and model.family in ("polynomial", "features"):
        inputs = []
    formulas = model.features
    if fitted and model.family == "features":
        used = formulas_of(model.features, fitted.sample.variables)[: pin.complexity]
        formulas = ", ".join(formula.text for formula in used)
    notes = {
        f"degree {model.ridge_degree}": model.family == "ridge",
        f"from {formulas}": model.family == "features" and formulas,
        f"trend degree {model.trend_degree}": model.family == "fourier",
        "interactions": model.interactions and model.family in ("polynomial", "ridge"),
        "no intercept": not model.intercept,
        f"top {model.keep_top} of {len(pin.inputs):,}": model.keep_top is not None and model.family != "features",
    }
    name = capitalised(name.removeprefix("the ").removeprefix("model with "))
    name += f" in {listed(inputs, _MOST_NAMED)}" if inputs else ""
    return ", ".join([name, *(note for note, applies in notes.items() if applies)])
