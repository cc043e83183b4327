"""Pinned models, scored on the same rows and folds as the shown one."""

from dataclasses import dataclass

import numpy as np

from ..bases.families import family_of
from ..bases.features import check_domain
from ..dataset import check_sample
from ..problems import InputError
from ..progress import Progress
from ..project import Pin
from ..sample import Sample
from ..study import Study
from ..sweeps.single import sweeper_for
from ..wording import capitalised, listed
from .model import FittedModel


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
    sweep, at, name = sweeper.sweep, pin.complexity, family.names[pin.complexity]
    fit = sweeper.fit(at)
    model = FittedModel(name, project.target, fit, sample, sweep.cv_mse[at]) if fit else None
    errors = sweep.train_mse[at], sweep.cv_mse[at], sweep.cv_se[at]
    return PinnedResult(pin, _label(pin, name), model, *errors, sweep.unavailable[at], sweep.cv_sse[at])


def shown_result(study: Study, model: FittedModel, at: int) -> PinnedResult:
    """The study's own candidate `at`, in the same form as the pins."""
    sweep, pin = study.sweep, Pin(study.project.inputs, study.project.model, at)
    errors = sweep.train_mse[at], sweep.cv_mse[at], sweep.cv_se[at]
    return PinnedResult(pin, _label(pin, model.name), model, *errors, sweep.unavailable[at], sweep.cv_sse[at])


def _label(pin: Pin, name: str) -> str:
    model = pin.model
    notes = {
        f"degree {model.ridge_degree}": model.family == "ridge",
        f"from {model.features}": model.family == "features",
        f"trend degree {model.trend_degree}": model.family == "fourier",
        "interactions": model.interactions and model.family in ("polynomial", "ridge"),
        "no intercept": not model.intercept,
        f"top {model.keep_top}": model.keep_top is not None,
    }
    name = capitalised(name.removeprefix("the ").removeprefix("model with "))
    return ", ".join([f"{name} in {listed(pin.inputs, 3)}", *(note for note, applies in notes.items() if applies)])
