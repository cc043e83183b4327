"""From a project to its analysis, with no more work than its last change needs."""

import time
from contextlib import suppress
from typing import cast

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.problems import InputError, Notice
from ..base.progress import Progress, portion, pulse, pulsing, unreported
from ..base.wording import capitalised
from ..data.dependence import INDEPENDENT
from ..project.defaults.model import reweighted
from ..project.discovery import seeks_a_formula
from ..project.project import Metric, Project
from ..project.weights import Weighting
from .analysis import ANY_MODEL, Analysis, FoldResult, Request, board_for
from .comparison import PinnedResult, score_pin
from .forecast.notices import forecast_notices
from .forecast.result import forecast_of
from .inference.model import FittedModel, Selection
from .inference.notices import model_notices
from .inference.prediction import predict
from .measure.groups import difference_p
from .optimum.optimum import optimum_of
from .profile import Profile
from .seal.assessment import assessed, peek
from .study import Study, study_key, study_of

_FAINT_FOLDS = 20
_FORECAST_FOLDS_SHARE = 0.4  # of the work; its intervals take the rest
_MOST_WIDENING = 1.5  # beyond this, the nested error is one wild prediction of a fold's own choice
_FINDS_NOTHING = Notice(
    "no-better-than-mean",
    "No model predicts y clearly better than its mean does, once the search itself is validated. "
    "Try other inputs, or more rows.",
)


class Analyst:
    """Remembers the last study, so that showing another complexity or fold needs no new sweep."""

    def __init__(self) -> None:
        self._key: Project | None = None
        self._study: Study | None = None
        self._pins: tuple[PinnedResult, ...] = ()
        self._profile: Profile | None = None
        self._pin_profiles: tuple[Profile | None, ...] = ()
        self._test_curve: Floats | None = None
        self._sealed: Analysis | None = None  # the last, before any test row was read
        self.cost = 0.0  # the processor's seconds that a change of the rows is likely to take

    def analyse(self, request: Request, progress: Progress = unreported) -> Analysis:
        began, earlier = time.thread_time(), self._study
        with pulsing(progress) as report:
            analysis = self._analyse(request, report)
        if analysis.study is not earlier:
            self.cost = np.inf if seeks_a_formula(request.project) else time.thread_time() - began
        return analysis

    def _analyse(self, request: Request, progress: Progress) -> Analysis:
        asked, last = request.project, self._sealed
        if last is None or replace(asked, threshold=last.asked.threshold) != last.asked:
            self._sealed = None
            self._sealed = last = self._analysis_of(asked, progress)
        study, complexity = last.study, last.complexity
        analysis = last.viewed(asked, _fold(study, complexity, request.fold))
        if request.peek is not None and request.peek == study.fingerprint(0):
            if self._test_curve is None:
                self._test_curve = peek(study)
            analysis = replace(analysis, test_curve=self._test_curve)
        if request.reveal in (analysis.fingerprint, ANY_MODEL) and len(study.split.test_rows):
            analysis = assessed(analysis, request.refit)
        for at in (None, complexity, analysis.chosen):  # the headline's numbers, found here and not as it is written
            study.miss(at)
        _ = analysis.effects, difference_p(analysis)
        if analysis.response:
            _ = analysis.chances, analysis.model.terms
        with suppress(InputError):  # its section gives the reason
            optimum_of(analysis)
        if request.bands:
            predict(analysis.model, study.sample.x[:1])
        return analysis

    def _analysis_of(self, asked: Project, progress: Progress) -> Analysis:
        share = _FORECAST_FOLDS_SHARE if asked.recipe.family.horizon else 1.0
        study = self._study_for(asked, portion(progress, 0, share))
        own = study.project
        project = replace(asked, recipe=own.recipe, validation=own.validation, decided=own.decided)
        if (loss := own.recipe.objective).outcome != "number":
            project = replace(project, table=own.table, outcome=own.outcome, metric=cast(Metric, loss.error_name))
        if own.decided and "decades" in own.decided.codes:
            project = replace(project, log_x=True)
        if self._profile is None or self._profile.variable.name != project.plotted_input:
            along = project.plotted_input
            self._profile, self._pin_profiles = (
                Profile.of(study.sample, along),
                tuple(Profile.of(pin.model.sample, along) if pin.model else None for pin in self._pins),
            )
        pulse()
        assert self._profile is not None
        complexity, model, notices = _shown(study, project)
        notices = (*notices, *study.notices, *model_notices(model))
        if (board := board_for(study, project)) and board.finds_nothing:
            notices += (_FINDS_NOTHING,)
        if forecast := forecast_of(study, model, portion(progress, share, 1)):
            notices += tuple(forecast_notices(project, forecast))
        analysis = Analysis(
            project,
            asked,
            study,
            complexity,
            model,
            self._profile,
            study.evaluation.fold_fits(complexity, _FAINT_FOLDS),
            self._pins,
            self._pin_profiles,
            notices,
            forecast=forecast,
        )
        _ = analysis.effects  # found here, and once for every view of it
        if analysis.response:
            _ = analysis.chances, analysis.held_out_predictions
        return analysis

    def _study_for(self, project: Project, progress: Progress) -> Study:
        key = study_key(project)
        if self._study is None or self._key != key:
            share = 1 / (1 + len(project.pins))
            study = study_of(key, portion(progress, 0, share), self._study)
            self._pins = tuple(
                score_pin(study, pin, portion(progress, index * share, (index + 1) * share))
                for index, pin in enumerate(project.pins, 1)
            )
            self._key, self._study, self._profile, self._test_curve = key, study, None, None
        return self._study


def analyse(project: Project, progress: Progress = unreported) -> Analysis:
    return Analyst().analyse(Request(project), progress)


def _shown(study: Study, project: Project) -> tuple[int, FittedModel, tuple[Notice, ...]]:
    """The complexity that was asked for or, if it cannot be fitted, the nearest simpler one that can."""
    if project.complexity is not None and project.complexity < 0:
        raise InputError(f"The complexity is {project.complexity}. Choose 0 or more.", "model")
    sweep, names = study.sweep, study.axis.names
    wanted = study.chosen(project.rule) if project.complexity is None else min(project.complexity, len(names) - 1)
    fitted = np.flatnonzero(np.isfinite(sweep.train_mse[: wanted + 1]))
    complexity = int(fitted[-1]) if len(fitted) else study.chosen(project.rule)
    model = FittedModel.of(study.evaluation, complexity, project.target)
    assert model is not None
    model = _as_asked(model, study, project)
    if complexity == wanted:
        return complexity, model, ()
    message = f"{capitalised(names[wanted])} cannot be fitted, so {names[complexity]} is shown."
    return complexity, model, (Notice("cannot-fit", f"{message} {sweep.unavailable[wanted]}"),)


def _as_asked(model: FittedModel, study: Study, project: Project) -> FittedModel:
    rows, weighting, recipe, board = (
        study.split.training_rows,
        Weighting.of(project),
        project.recipe,
        board_for(study, project),
    )
    if weighting and weighting.reads_y:
        model = model.refitted(reweighted(recipe, model.complexity, model.sample, weighting, rows)) or model
    place = board.place_of(recipe, model.complexity) if board else None
    selection: Selection = "" if place is None else "form"
    optimism = board.entries[place].optimism if board and place is not None else None
    if recipe.keep_top and len(model.numeric_inputs) < len(model.sample.numeric()) and recipe.family.screens:
        selection = "inputs"
    is_textbook = project.errors == "classical"
    return replace(
        model,
        fit=model.fit.with_local_smearing(model.prepared),
        intervals=project.intervals,
        estimating=project.goal == "estimate",
        below_zero=project.below_zero,
        weighting=weighting,
        derive=project.derive,
        per=project.exposure or "",
        errors=project.errors,
        dependence=INDEPENDENT if is_textbook else study.dependence.take(rows),
        selection="" if is_textbook else selection,
        widening=1.0 if project.intervals == "classical" else float(np.clip(optimism or 1, 1, _MOST_WIDENING)),
    )


def _fold(study: Study, complexity: int, index: int | None) -> FoldResult | None:
    folds, evaluation = study.split.folds, study.evaluation
    if index is None or not 0 <= index < folds.count:
        return None
    return FoldResult(
        index, evaluation.fit(complexity, index), evaluation.fold_mse(complexity, index), int(folds.sizes[index])
    )
