"""A fit together with the names and rows that give it meaning."""

from contextlib import suppress
from decimal import localcontext
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.wording import capitalised
from ...data.dependence import INDEPENDENT, Dependence
from ...data.sample import Sample
from ...models.by_group import rows_by_level
from ...models.coefficients import Coefficients, Linear
from ...models.derived import derived_by_user
from ...models.errors_in_x import at_true_x
from ...models.fit import Fit
from ...models.losses.loss import Loss
from ...models.predictor import Coefficient, Predictor
from ...models.terms import EXACT, Term, term_label
from ...project.project import Errors, Intervals
from ...project.weights import Weighting
from ...validation.evaluate import Evaluation, fit_once
from ...validation.sweep import rounding_floor
from .calibration import FEWEST_MISSES, Calibration, HeldOutMisses
from .chi_squared import ChiSquared
from .covariance import Covariance, Kind, covariance_of, quasi_likelihood
from .distance import Distance
from .scatter import MOST_ROWS, GrowingScatter

# What was picked by looking at y. For its form, a test would flatter; for its inputs, so would an interval.
Selection = Literal["", "form", "inputs"]

_LOOSER = 1.5  # times as many effective parameters


class FittedModel(Struct, frozen=True, eq=False, dict=True):
    """Its terms, coefficients, SSE and SDs are those of `prepared`: on the fitted scale, where y has one."""

    name: str  # as in a sentence: "degree 2"
    target: str
    fit: Fit
    sample: Sample  # the rows it was fitted to, as they are in the table
    prepared: Sample  # the same rows as its family saw them
    cv_mse: float
    evaluation: Evaluation
    complexity: int
    intervals: Intervals = "classical"  # those that are asked for
    below_zero: bool = False
    weighting: Weighting | None = None
    errors: Errors = "classical"  # likewise
    dependence: Dependence = INDEPENDENT  # of its rows
    selection: Selection = ""
    estimating: bool = False
    per: str = ""  # the exposure, where it predicts a rate
    derive: str = ""  # the user's own values
    given_terms: list[Coefficient] | None = None  # for a level, where they come from one fit to all levels
    widening: float = 1.0  # of its prediction intervals, where a search chose it and its own misses flatter it

    @classmethod
    def of(cls, evaluation: Evaluation, complexity: int, target: str) -> "FittedModel | None":
        if (fit := evaluation.fit(complexity)) is None:
            return None
        name, cv_mse = evaluation.axis.names[complexity], float(evaluation.sweep.cv_mse[complexity])
        prepared = at_true_x(fit.predictor, evaluation.prepared)
        return cls(name, target, fit, evaluation.sample, prepared, cv_mse, evaluation, complexity)

    def refitted(self, sample: Sample) -> "FittedModel | None":
        """The same candidate on other rows. None if they cannot determine it."""
        fits = fit_once(self.evaluation.recipe.up_to(self.complexity), sample)
        if fits.reasons[self.complexity]:
            return None
        fit = fits.predictor(self.complexity)
        return replace(self, fit=fit, sample=sample, prepared=at_true_x(fit.predictor, fits.preparation.sample(sample)))

    @property
    def predictor(self) -> Predictor:
        return self.fit.predictor

    @property
    def loss(self) -> Loss:
        return self.evaluation.recipe.objective

    @property
    def has_terms(self) -> bool:
        """Whether it is one design with its coefficients."""
        return self.predictor.linear is not None

    @property
    def linear(self) -> Linear:
        if (linear := self.predictor.linear) is None:
            raise InputError(f"{capitalised(self.name)} has no equation. Use Predict, or export the script.", "model")
        return linear

    @property
    def term_count(self) -> int:
        return self.predictor.term_count

    @property
    def rows(self) -> int:
        return len(self.sample)

    @property
    def parameters(self) -> float:
        """Under a penalty, the effective number. NaN if it cannot be told."""
        return self.predictor.parameters

    @property
    def penalty(self) -> float | None:
        return self.linear.estimate.penalty if self.has_terms else None

    @property
    def is_least_squares(self) -> bool:
        """Only then do Student's standard errors hold."""
        return not self.predictor.is_penalised

    @property
    def degrees_of_freedom(self) -> float:
        return self.rows - (self.parameters if self.is_least_squares else 1)

    @cached_property
    def fitted(self) -> Floats:
        """On the fitted scale."""
        return self.predictor.predict(self.prepared.x)

    @cached_property
    def sse(self) -> float:
        """0 for a fit that is exact but for rounding."""
        rows = self.prepared
        if self.has_terms and not self.loss.reweights:
            sse = self.linear.estimate.sse
        else:
            sse = float(rows.weighed((rows.y - self.loss.mean(self.fitted)) ** 2).sum())
        return sse * (sse > rows.total_weight * rounding_floor(rows.y))

    @property
    def residual_sd(self) -> float:
        """For a yes or no, or a count, it is the scatter over what the outcome's own law gives."""
        if self.loss.outcome != "number":
            return self.textbook.sigma
        spare = self.rows - (1 if np.isnan(self.parameters) else self.parameters)
        return float(np.sqrt(self.sse / spare)) if spare > 0 else np.nan

    @property
    def chi_squared(self) -> ChiSquared | None:
        """Only a plain fit to rows with error bars has one."""
        if not (self.weighting and self.weighting.is_absolute and self.is_least_squares) or self.loss.reweights:
            return None
        return ChiSquared(self.sse, self.degrees_of_freedom)

    @property
    def noise_freedom(self) -> float:
        """Error bars that hold say what the noise is, so nothing is lost in estimating it."""
        is_known = (chi_squared := self.chi_squared) and not chi_squared.bars_are_too_small
        return np.inf if is_known else self.degrees_of_freedom

    @property
    def noise_sd(self) -> float:
        """What intervals are scaled by. A model that is biased on purpose uses its validation error, where it can."""
        if chi_squared := self.chi_squared:
            return chi_squared.widening
        if self.is_least_squares or self.fit.preparation.scale or self.loss.outcome != "number":
            return self.residual_sd
        return float(np.sqrt(self.cv_mse * self.sample.total_weight / self.rows))

    @cached_property
    def covariance(self) -> Covariance:
        """Groups that were fitted apart each have their own, in `levels`."""
        classical = self.textbook
        if not self.is_least_squares or self.separate_levels or (self.chi_squared and self.errors == "auto"):
            return classical
        return covariance_of(classical, self.predictor, self.prepared, self.loss, self.errors, self.dependence)

    @cached_property
    def textbook(self) -> Covariance:
        if self.loss.outcome != "number":
            return quasi_likelihood(self.loss, self.prepared, self.fitted, self.parameters, self.errors)
        sigma = self.noise_sd
        if self.loss.reweights and sigma > 0:
            sigma = float(np.sqrt(self.loss.dispersion(self.prepared, self.fitted, self.parameters)))
        return Covariance("classical", sigma, self.noise_freedom)

    @property
    def error_kind(self) -> Kind:
        """Of groups that were fitted apart, the commonest that is not classical."""
        kinds = [model.covariance.kind for model in self.separate_levels.values()] or [self.covariance.kind]
        return max(dict.fromkeys(kinds), key=lambda kind: (kind != "classical", kinds.count(kind)))

    @cached_property
    def terms(self) -> list[Coefficient]:
        """Its tidy table."""
        if self.given_terms is not None:
            return self.given_terms
        if levels := self.separate_levels:
            return [replace(row, level=level) for level, model in levels.items() for row in model.terms]
        rows = []
        for _, own in groupby(self.predictor.tidy(self.prepared, self.covariance), lambda row: row.level):
            rows += (known := list(own))
            with suppress(InputError):  # `derive_mistake` says why
                rows += derived_by_user(self.derive, known, self.covariance)
        withheld = {"": (), "form": ("p_value",), "inputs": ("standard_error", "low", "high", "p_value")}[
            self.selection
        ]
        return [replace(row, **dict.fromkeys(withheld, np.nan)) for row in rows] if withheld else rows

    @property
    def derive_mistake(self) -> InputError | None:
        """Why the user's own values cannot be worked out. They may be left from another model."""
        if not self.derive:
            return None
        one = next(iter(self.described_levels.values()), self)
        covariance = (one if self.separate_levels else self).covariance
        try:
            derived_by_user(self.derive, [row for row in one.terms if not row.is_users], covariance)
        except InputError as error:
            return error
        return None

    @cached_property
    def levels(self) -> dict[str, "FittedModel"]:
        """For a fit by group: each level's curve, on its own rows."""
        if (levels := self.predictor.levels) is None:
            return {}
        preparation = replace(self.fit.preparation, transforms=(*self.fit.preparation.transforms, levels.others))
        names, models = self.prepared.variables[levels.group].levels, {}
        for code, rows in rows_by_level(self.prepared.x[:, levels.group]):
            if predictor := levels.fits.get(code):
                fit, sample = replace(self.fit, preparation=preparation, predictor=predictor), self.sample.take(rows)
                own: dict[str, Any] = {"prepared": at_true_x(predictor, preparation.sample(sample))}
                own["dependence"] = self.dependence.take(rows)
                if levels.shares:
                    own["given_terms"] = [replace(row, level="") for row in self.terms if row.level == names[code]]
                models[names[code]] = replace(self, fit=fit, sample=sample, **own)
        return models

    @property
    def separate_levels(self) -> dict[str, "FittedModel"]:
        """The same, only where each was fitted to its own rows alone."""
        return self.levels if (levels := self.predictor.levels) and levels.independent else {}

    @property
    def described_levels(self) -> dict[str, "FittedModel"]:
        """The same, where each has a table of its own, though some of its parameters may be shared."""
        return self.levels if (levels := self.predictor.levels) and (levels.independent or levels.shares) else {}

    def weights_at(self, x: Floats, predictions: Floats) -> Floats:
        """Where the formula cannot tell, that of the fitted rows with like predictions."""
        if self.sample.weights is None:
            return np.ones(len(x))
        weights = self.weighting.of_cases(x, predictions) if self.weighting else np.full(len(x), np.nan)
        unknown = np.isnan(weights)
        return np.where(unknown, 1 / np.interp(predictions, *self._variances), weights) if unknown.any() else weights

    @cached_property
    def _variances(self) -> tuple[Floats, Floats]:
        """The mean prediction and the mean of 1 / weight, in a few runs of rows."""
        fitted, variances = self.fit.predict(self.sample.x), 1 / self.sample.row_weights
        runs = np.array_split(np.argsort(fitted), min(max(self.rows // 3, 1), 20))
        return np.array([fitted[run].mean() for run in runs]), np.array([variances[run].mean() for run in runs])

    @cached_property
    def t_95(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.noise_freedom, 0.975))

    @cached_property
    def held_out(self) -> HeldOutMisses | None:
        """None if there are too few to say anything of an interval."""
        if not np.isfinite(self.cv_mse) or self.evaluation.recipe.family.horizon:  # a forecast sizes its own
            return None
        if self.loss.outcome != "number":
            return None
        misses = HeldOutMisses.of(self.evaluation, self.complexity, self.fit)
        return misses if len(misses) >= FEWEST_MISSES else None

    @cached_property
    def growing_scatter(self) -> GrowingScatter | None:
        """Of a small, plain measurement along one input, such as a standard curve."""
        is_open = self.estimating and self.intervals == self.errors == "auto" and self.rows <= MOST_ROWS
        is_plain = self.is_least_squares and self.loss.outcome == "number" and not self.loss.reweights
        if not (is_open and is_plain and len(self.sample.variables) == 1 and self.sample.weights is None):
            return None
        if self.fit.preparation.scale or self.evaluation.recipe.family.horizon or not self.residual_sd > 0:
            return None
        if self.error_kind not in ("classical", "unequal"):
            return None
        return GrowingScatter.detected(
            self.predictor.basis(self.prepared.x), self.prepared.y - self.fitted, self.fitted
        )

    @property
    def wants_calibration(self) -> bool:
        """A measurement whose residuals are as the textbook assumes gets the textbook's interval."""
        if self.intervals != "auto" or self.growing_scatter:
            return self.intervals == "calibrated"
        is_plain = self.is_least_squares and not self.loss.reweights
        return not (self.estimating and is_plain and self.error_kind == "classical")

    @cached_property
    def calibration(self) -> Calibration | None:
        misses = self.held_out if self.wants_calibration else None
        return Calibration.of(misses.predictions, misses.sizes, self.widening) if misses else None

    @cached_property
    def distance(self) -> Distance | None:
        """None for the classical interval, which takes the model's form as true everywhere."""
        return Distance(self.fit, self.sample, self.numeric_inputs) if self.wants_calibration else None

    @property
    def floor(self) -> float:
        """Of a prediction and its calibrated interval, or the classical one that stands in for it."""
        is_bounded = self.intervals == "calibrated" or (self.intervals == "auto" and not self.estimating)
        stops = is_bounded and not self.below_zero and self.sample.y.min() >= 0
        return 0.0 if stops else -np.inf

    @cached_property
    def less_biased(self) -> "FittedModel":
        """For a penalised model: a candidate so much freer than it, and than the best, that its bias is small."""
        sweep = self.evaluation.sweep
        later = (at for at in range(max(self.complexity, sweep.best), len(sweep.cv_mse)) if not sweep.unavailable[at])
        models = filter(None, (FittedModel.of(self.evaluation, at, self.target) for at in later))
        found = next(models, self)
        enough = min(_LOOSER * found.parameters + 2, (found.parameters + self.rows) / 2)
        for found in models:
            if found.parameters >= enough:
                break
        return found

    @cached_property
    def coefficients(self) -> Coefficients:
        """In plain powers of the user's own units. Empty unless it is a sum of terms."""
        return self.predictor.expansion({}, self.prepared) or Coefficients({}, (), np.empty(0))

    @cached_property
    def prepared_inputs(self) -> list[int]:
        """The variables of `prepared` that it reads."""
        return self.predictor.reads(self.prepared.variables)

    @cached_property
    def inputs(self) -> list[int]:
        """The variables of `sample` that it reads."""
        names = {self.prepared.variables[index].name for index in self.prepared_inputs}
        return [index for index, variable in enumerate(self.sample.variables) if variable.name in names]

    @property
    def numeric_inputs(self) -> list[int]:
        return [index for index in self.inputs if self.sample.variables[index].kind != "category"]

    @cached_property
    def column_terms(self) -> list[Term]:
        """Each column of the design, as its highest power."""
        with localcontext(EXACT):
            return [next(reversed(expansion)) for expansion in self.linear.design.expand({}, self.term_count)]

    @cached_property
    def term_labels(self) -> list[str]:
        return [term_label(term, self.prepared.variables) for term in self.column_terms]
