"""Everything that is shown of a project."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.problems import InputError, Notice
from ..data.sample import Sample
from ..models.fit import Fit
from ..project.board import Board
from ..project.outcomes import Response, response_of, total_columns
from ..project.project import Project
from ..project.weights import weight_columns
from .comparison import PinnedResult
from .forecast.result import ForecastResult
from .inference.aliases import confounding
from .inference.classification import Chances
from .inference.contrasts import Contrast, effects_of
from .inference.model import FittedModel
from .metrics import ErrorCurves, error_curves
from .profile import Profile
from .study import Study

ANY_MODEL = "any"  # in place of a fingerprint, for a project that was saved with its test error revealed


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


class Assessment(Struct, frozen=True, eq=False):
    rows: Ints
    sample: Sample
    predictions: Floats
    mse: float
    se: float  # of the MSE; NaN for a single row
    notices: tuple[Notice, ...]


class Analysis(Struct, frozen=True, eq=False, dict=True):
    project: Project  # with its defaults filled in
    asked: Project  # as the user left it: the one to edit and to save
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
    forecast: ForecastResult | None = None
    moved: Sample | None = None  # in a preview, the training rows as they now stand

    def viewed(self, asked: Project, fold: FoldResult | None) -> "Analysis":
        """With another threshold or fold. Nothing that it has worked out depends on those, so that is shared."""
        other = replace(self, project=replace(self.project, threshold=asked.threshold), asked=asked, fold=fold)
        vars(other).update(vars(self))
        return other

    @property
    def training(self) -> Sample:
        return self.study.sample if self.moved is None else self.moved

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
        return (
            self.study,
            self.complexity,
            self.refitted,
            self.model.intervals,
            self.model.below_zero,
            self.model.errors,
            self.model.derive,
        )

    @property
    def board(self) -> Board | None:
        """The project's, if it was found on these rows and folds."""
        return board_for(self.study, self.project)

    @cached_property
    def entry(self) -> int | None:
        """The shown model's place on the board."""
        return self.board.place_of(self.project.recipe, self.complexity) if self.board else None

    @property
    def is_search_winner(self) -> bool:
        """Either the most accurate model, or the best readable one."""
        return (
            self.board is not None and self.entry is not None and self.entry in (self.board.chosen, self.board.readable)
        )

    @property
    def response(self) -> Response | None:
        """None where y is a number."""
        return response_of(self.project)

    @cached_property
    def held_out_predictions(self) -> Floats:
        """Of each training row; NaN for one that was never held out."""
        return self.study.sample.y - self.study.evaluation.held_out_residuals(self.complexity)

    @cached_property
    def chances(self) -> Chances | None:
        """Held out. None unless y is a yes or no, and the model could be scored."""
        if self.model.loss.outcome != "yes-no" or self.study.sweep.unavailable[self.complexity]:
            return None
        return Chances.of(self.study.sample, self.held_out_predictions)

    @cached_property
    def effects(self) -> list[Contrast]:
        """Of the input whose effect is asked for."""
        inputs, effect = self.project.inputs, self.project.effect
        if effect is None or effect not in inputs:
            return []
        if cause := confounding(self.model, effect):
            raise InputError(cause, "model")
        return effects_of(self.model, inputs.index(effect))

    @property
    def chosen(self) -> int:
        """The complexity that the rule picks, which the user may have overridden."""
        return self.study.chosen(self.project.rule)

    @property
    def unfitted_rows(self) -> int:
        """How many test rows the model has not been fitted to."""
        return 0 if self.refitted else len(self.study.split.test_rows)

    @property
    def fitted_rows(self) -> Ints:
        """The rows of the table that the model's sample holds."""
        return self.study.split.rows if self.refitted else self.study.split.training_rows

    @cached_property
    def curves(self) -> ErrorCurves:
        return error_curves(self.study, self.project.metric)

    @property
    def held_out_r_squared(self) -> float:
        """For a yes or no, or a count, it is the share of the loss that the inputs take away."""
        sweep, spread = self.study.sweep, self.study.held_out_spread
        if self.response:
            spread = float(self.study.baseline.sweep.cv_sse[0])
        return float(1 - sweep.cv_sse[self.complexity] / spread) if spread > sweep.rounding else np.nan

    def inputs_of(self, rows: Ints) -> Floats:
        """(rows, inputs), for rows of the table."""
        project = self.project
        return Sample.of_table(project.table, project.inputs, project.target, rows).x

    def residuals_of(self, rows: Ints) -> Floats:
        """For rows of the table, in y's own units."""
        y = self.project.table.column(self.project.target).values[rows]
        return np.asarray(y - self.model.fit.predict(self.inputs_of(rows)))

    def typical_row(self) -> dict[str, float]:
        """A value for every column that a new row needs in order to be used."""
        project = self.project
        pinned = [name for pin in project.pins for name in pin.inputs]
        weighed = [name for name in weight_columns(project) if name != project.target]
        weighed += total_columns(project)
        names = tuple(dict.fromkeys(filter(None, [*project.inputs, *pinned, project.validation.column, *weighed])))
        sample = Sample.of_table(project.table, names, project.target, self.study.split.training_rows)
        return dict(zip(names, sample.typical.tolist(), strict=True))


def board_for(study: Study, project: Project) -> Board | None:
    return project.board if project.board and project.board.rows_digest == study.rows_digest else None
