"""A fit together with the names and rows that give it meaning."""

from decimal import localcontext
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import InputError, Notice
from ...base.wording import capitalised, listed
from ...data.sample import Sample
from ...models.coefficients import Coefficients, coefficients_of
from ...models.features import FormulaColumns
from ...models.fit import Fit
from ...models.linear import LinearFit
from ...models.steps import GIVEN, MISSING
from ...models.terms import EXACT, term_label
from ...project.project import Intervals
from ...project.weights import Weighting
from ...validation.evaluate import Evaluation
from ...validation.sweep import rounding_floor
from .calibration import FEWEST_MISSES, Calibration, HeldOutMisses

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

    @classmethod
    def of(cls, evaluation: Evaluation, complexity: int, target: str) -> "FittedModel | None":
        if (fit := evaluation.fit(complexity)) is None:
            return None
        name, cv_mse = evaluation.axis.names[complexity], float(evaluation.sweep.cv_mse[complexity])
        return cls(name, target, fit, evaluation.sample, evaluation.prepared, cv_mse, evaluation, complexity)

    @property
    def has_terms(self) -> bool:
        """Without them it has no equation and no coefficients."""
        return self.fit.linear is not None

    @property
    def linear(self) -> LinearFit:
        if self.fit.linear is None:
            raise InputError(f"{capitalised(self.name)} has no equation. Use Predict, or export the script.", "model")
        return self.fit.linear

    @property
    def term_count(self) -> int:
        return self.linear.size if self.has_terms else 0

    @property
    def rows(self) -> int:
        return len(self.sample)

    @property
    def parameters(self) -> float:
        """Under a penalty, the effective number. NaN if it cannot be told."""
        return self.fit.estimated.parameters if self.fit.estimated else np.nan

    @property
    def penalty(self) -> float | None:
        return self.linear.estimate.penalty if self.has_terms else None

    @property
    def is_least_squares(self) -> bool:
        """Only then do Student's standard errors hold."""
        return self.fit.estimated is not None and not self.fit.estimated.is_penalised

    @property
    def degrees_of_freedom(self) -> float:
        return self.rows - (self.parameters if self.is_least_squares else 1)

    @cached_property
    def sse(self) -> float:
        """0 for a fit that is exact but for rounding."""
        rows = self.prepared
        if self.has_terms and not self.evaluation.recipe.robust:
            sse = self.linear.estimate.sse
        else:
            sse = float(rows.weighed((rows.y - self.fit.predictor.predict(rows.x)) ** 2).sum())
        return sse * (sse > rows.total_weight * rounding_floor(rows.y))

    @property
    def residual_sd(self) -> float:
        spare = self.rows - (self.parameters if self.fit.estimated else 1)
        return float(np.sqrt(self.sse / spare)) if spare > 0 else np.nan

    @property
    def noise_sd(self) -> float:
        """What intervals are scaled by. A model that is biased on purpose uses its validation error, where it can."""
        if self.is_least_squares or self.fit.preparation.scale:
            return self.residual_sd
        return float(np.sqrt(self.cv_mse * self.sample.total_weight / self.rows))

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
        fitted, variances = self.fit.predict(self.sample.x), 1 / self.sample.weighed(np.ones(self.rows))
        runs = np.array_split(np.argsort(fitted), min(max(self.rows // 3, 1), 20))
        return np.array([fitted[run].mean() for run in runs]), np.array([variances[run].mean() for run in runs])

    @cached_property
    def t_95(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.degrees_of_freedom, 0.975))

    @cached_property
    def held_out(self) -> HeldOutMisses | None:
        """None if there are too few to say anything of an interval."""
        if not np.isfinite(self.cv_mse) or self.evaluation.recipe.family.horizon:  # a forecast sizes its own
            return None
        misses = HeldOutMisses.of(self.evaluation, self.complexity, self.fit)
        return misses if len(misses) >= FEWEST_MISSES else None

    @cached_property
    def calibration(self) -> Calibration | None:
        misses = self.held_out if self.intervals == "calibrated" else None
        return Calibration.of(misses.predictions, misses.sizes) if misses else None

    @property
    def floor(self) -> float:
        """Of a calibrated interval, or of the classical one that stands in for it."""
        stops = self.intervals == "calibrated" and not self.below_zero and self.sample.y.min() >= 0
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
        """In plain powers of the user's own units, to as many digits as can be had."""
        if not self.has_terms:
            return Coefficients({}, (), np.empty(0), np.empty(0))
        return coefficients_of(self.linear, refine_on=self.prepared)

    @cached_property
    def prepared_inputs(self) -> list[int]:
        """The variables of `prepared` that it reads: all, but for numbers that none of its formulas names."""
        if self.has_terms:
            design = self.linear.design
            for part, count in zip(design.parts, design.layout.needed(self.term_count), strict=True):
                if isinstance(part, FormulaColumns):
                    named = {index for formula in part.formulas[:count] for index in formula.inputs}
                    return sorted([*named, *self.prepared.categorical()])
        return list(range(len(self.prepared.variables)))

    @cached_property
    def inputs(self) -> list[int]:
        """The variables of `sample` that it reads."""
        names = {self.prepared.variables[index].name for index in self.prepared_inputs}
        return [index for index, variable in enumerate(self.sample.variables) if variable.name in names]

    @property
    def numeric_inputs(self) -> list[int]:
        return [index for index in self.inputs if self.sample.variables[index].kind != "category"]

    @cached_property
    def term_labels(self) -> list[str]:
        """Each column of the design, named by its highest power."""
        with localcontext(EXACT):
            expansions = self.linear.design.expand({}, self.term_count)
        return [term_label(next(reversed(expansion)), self.prepared.variables) for expansion in expansions]

    def collinear_notices(self) -> list[Notice]:
        """Indicators of gaps often repeat each other, as when inputs are missing together. That is no news."""
        if not (self.has_terms and self.is_least_squares and self.linear.estimate.left_out):
            return []
        labels, causes = self.term_labels, []
        for column, sources in self.linear.estimate.left_out.items():
            named = [f"“{labels[source]}”" for source in sources if labels[source] != "1"]
            if MISSING not in labels[column] and GIVEN not in labels[column]:
                causes.append(f"“{labels[column]}” " + (f"follows from {listed(named, 3)}" if named else "is constant"))
        shown = 3 if len(causes) <= 3 else 1
        more = f"; and {len(causes) - shown:,} more" if len(causes) > shown else ""
        return [Notice("collinear-columns", f"Left out as collinear: {'; '.join(causes[:shown])}{more}.")] * bool(
            causes
        )
