"""From a project to everything that is shown."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.problems import InputError, Notice, merged
from ..base.progress import Progress, portion, pulse, pulsing, unreported
from ..base.wording import capitalised
from ..data.sample import Sample
from ..models.fit import Fit
from ..project.board import Board
from ..project.project import Project
from ..project.weights import Weighting, weight_columns
from .assessment import Assessment, assess, peek, refit_on_all_rows
from .comparison import PinnedResult, score_pin
from .metrics import ErrorCurves, error_curves
from .model import FittedModel
from .outlook import Outlook
from .parameter_words import finding
from .parameters import parameter_notices
from .prediction import predict
from .profile import Profile
from .search_words import search_notices, search_verdict
from .study import Study, study_key, study_of
from .verdict import Verdict, verdict_on

_FAINT_FOLDS = 20


class Request(Struct, frozen=True):
    """A project, and what else to work out. Test rows are read only for a fingerprint that still matches."""

    project: Project
    fold: int | None = None
    reveal: str | None = None  # the fingerprint of the model to assess
    peek: str | None = None  # the fingerprint of candidate 0 in the sweep whose test curve is wanted
    refit: bool = False  # once assessed, fit the model again to all rows
    bands: bool = False  # intervals will be drawn, so work out now what they need


class FoldResult(Struct, frozen=True, eq=False):
    index: int
    fit: Fit | None
    mse: float
    rows: int


class Analysis(Struct, frozen=True, eq=False, dict=True):
    project: Project
    study: Study
    complexity: int
    model: FittedModel  # fitted to the training rows, or to all rows if `refitted`
    profile: Profile
    fold_fits: tuple[Fit, ...]
    pins: tuple[PinnedResult, ...]
    pin_profiles: tuple[Profile | None, ...]  # None for a pin that lacks the plotted input
    notices: tuple[Notice, ...]
    fold: FoldResult | None = None
    assessment: Assessment | None = None
    test_curve: Floats | None = None
    refitted: bool = False

    @property
    def fingerprint(self) -> str:
        return self.study.fingerprint(self.complexity)

    @property
    def unit(self) -> str:
        """Of y."""
        return self.project.table.column(self.project.target).unit

    @property
    def model_key(self) -> Hashable:
        """Analyses with equal keys give the same predictions and intervals."""
        return self.study, self.complexity, self.refitted, self.model.intervals, self.model.below_zero

    @property
    def board(self) -> Board | None:
        """The project's, if it was found on these rows and folds."""
        return _board_for(self.study, self.project)

    @cached_property
    def entry(self) -> int | None:
        """The shown model's place on the board."""
        return self.board.place_of(self.project.recipe, self.complexity) if self.board else None

    @property
    def is_search_winner(self) -> bool:
        return self.board is not None and self.board.chosen == self.entry

    @cached_property
    def outlook(self) -> Outlook | None:
        """None unless the model is a forecast."""
        return Outlook.of(self.study, self.model)

    @cached_property
    def verdict(self) -> Verdict:
        if self.outlook:
            return self.outlook.verdict
        own, board = verdict_on(self.study, self.complexity, self.model), self.board
        if found := finding(self.model, self.unit):
            own = replace(
                own, details=(own.details[0], found) if own.details[-1].startswith("Only") else (*own.details, found)
            )
        return search_verdict(self.study, board, own) if board and self.is_search_winner else own

    @cached_property
    def curves(self) -> ErrorCurves:
        return error_curves(self.study, self.project.metric)

    @property
    def held_out_r_squared(self) -> float:
        sweep, spread = self.study.sweep, self.study.held_out_spread
        return float(1 - sweep.cv_sse[self.complexity] / spread) if spread > sweep.rounding else np.nan

    def inputs_of(self, rows: Ints) -> Floats:
        """(rows, inputs), for rows of the table."""
        project = self.project
        return Sample.of_table(project.table, project.inputs, project.target, rows).x

    def typical_row(self) -> dict[str, float]:
        """A value for every column that a new row needs in order to be used."""
        project = self.project
        pinned = [name for pin in project.pins for name in pin.inputs]
        weighed = [name for name in weight_columns(project) if name != project.target]
        names = tuple(dict.fromkeys(filter(None, [*project.inputs, *pinned, project.validation.column, *weighed])))
        sample = Sample.of_table(project.table, names, project.target, self.study.split.training_rows)
        return dict(zip(names, sample.typical.tolist(), strict=True))

    def assessed(self, refit: bool = False) -> "Analysis":
        """With the test error revealed. The caller counts the look."""
        if self.refitted:  # its model has now seen the test rows, so it must not be scored on them
            return self
        assessment = assess(self.study, self.model)
        model = refit_on_all_rows(self.study, self.model, self.complexity) if refit else self.model
        notices = merged(self.notices + assessment.notices)
        return replace(self, assessment=assessment, model=model, refitted=refit, notices=notices)


class Analyst:
    """Remembers the last study, so that showing another complexity or fold needs no new sweep."""

    def __init__(self) -> None:
        self._study: Study | None = None
        self._pins: tuple[PinnedResult, ...] = ()
        self._profile: Profile | None = None
        self._pin_profiles: tuple[Profile | None, ...] = ()
        self._test_curve: Floats | None = None

    def analyse(self, request: Request, progress: Progress = unreported) -> Analysis:
        with pulsing(progress) as report:
            return self._analyse(request, report)

    def _analyse(self, request: Request, progress: Progress) -> Analysis:
        project = request.project
        study = self._study_for(project, progress)
        if self._profile is None or self._profile.variable.name != project.plotted_input:
            along = project.plotted_input
            self._profile, self._pin_profiles = (
                Profile.of(study.sample, along),
                tuple(Profile.of(pin.model.sample, along) if pin.model else None for pin in self._pins),
            )
        pulse()
        assert self._profile is not None
        complexity, model, notices = _shown(study, project)
        notices = (*notices, *study.notices, *model.collinear_notices(), *parameter_notices(model))
        notices += tuple(search_notices(_board_for(study, project)))
        if outlook := Outlook.of(study, model):
            notices += tuple(outlook.notices)
        fold_fits, fold = study.evaluation.fold_fits(complexity, _FAINT_FOLDS), _fold(study, complexity, request.fold)
        analysis = Analysis(
            project, study, complexity, model, self._profile, fold_fits, self._pins, self._pin_profiles, notices, fold
        )
        if request.peek is not None and request.peek == study.fingerprint(0):
            if self._test_curve is None:
                self._test_curve = peek(study)
            analysis = replace(analysis, test_curve=self._test_curve)
        if request.reveal == analysis.fingerprint:
            analysis = analysis.assessed(request.refit)
        if request.bands or outlook:
            predict(analysis.model, study.sample.x[:1])
        return analysis

    def _study_for(self, project: Project, progress: Progress) -> Study:
        key = study_key(project)
        if self._study is None or self._study.project != key:
            share = 1 / (1 + len(project.pins))
            study = study_of(key, portion(progress, 0, share))
            self._pins = tuple(
                score_pin(study, pin, portion(progress, index * share, (index + 1) * share))
                for index, pin in enumerate(project.pins, 1)
            )
            self._study, self._profile, self._test_curve = study, None, None
        return self._study


def analyse(project: Project, progress: Progress = unreported) -> Analysis:
    return Analyst().analyse(Request(project), progress)


def _board_for(study: Study, project: Project) -> Board | None:
    return project.board if project.board and project.board.rows_digest == study.rows_digest else None


def _shown(study: Study, project: Project) -> tuple[int, FittedModel, tuple[Notice, ...]]:
    """The complexity that was asked for or, if it cannot be fitted, the nearest simpler one that can."""
    if project.complexity is not None and project.complexity < 0:
        raise InputError(f"The complexity is {project.complexity}. Choose 0 or more.", "model")
    sweep, names = study.sweep, study.axis.names
    chosen = sweep.best if project.rule == "best" else sweep.one_se
    wanted = chosen if project.complexity is None else min(project.complexity, len(names) - 1)
    fitted = np.flatnonzero(np.isfinite(sweep.train_mse[: wanted + 1]))
    complexity = int(fitted[-1]) if len(fitted) else chosen
    model = FittedModel.of(study.evaluation, complexity, project.target)
    assert model is not None
    model = replace(model, intervals=project.intervals, below_zero=project.below_zero, weighting=Weighting.of(project))
    if complexity == wanted:
        return complexity, model, ()
    message = f"{capitalised(names[wanted])} cannot be fitted, so {names[complexity]} is shown."
    return complexity, model, (Notice("cannot-fit", f"{message} {sweep.unavailable[wanted]}"),)


def _fold(study: Study, complexity: int, index: int | None) -> FoldResult | None:
    folds, evaluation = study.split.folds, study.evaluation
    if index is None or not 0 <= index < folds.count:
        return None
    return FoldResult(
        index, evaluation.fit(complexity, index), evaluation.fold_mse(complexity, index), int(folds.sizes[index])
    )
