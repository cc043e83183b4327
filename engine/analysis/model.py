"""A fit together with the names and rows that give it meaning."""

from dataclasses import dataclass
from decimal import localcontext
from functools import cached_property

import numpy as np

from ..base.arrays import Floats
from ..base.problems import Notice
from ..base.progress import batches
from ..base.wording import listed
from ..data.sample import Sample
from ..models.coefficients import Coefficients, coefficients_of
from ..models.features import Features
from ..models.fit import Fit
from ..models.terms import EXACT, term_label
from ..validation.sweep import rounding_floor


@dataclass(frozen=True, eq=False)
class FittedModel:
    name: str  # as in a sentence: "degree 2"
    target: str
    fit: Fit
    sample: Sample  # the rows it was fitted to
    cv_mse: float

    @property
    def degrees_of_freedom(self) -> float:
        return self.fit.rows - (self.fit.parameters if self.fit.penalty is None else 1)

    @cached_property
    def sse(self) -> float:
        """0 for a fit that is exact but for rounding."""
        return self.fit.sse * (self.fit.sse > self.fit.rows * rounding_floor(self.sample.y))

    @property
    def residual_sd(self) -> float:
        spare = self.fit.rows - self.fit.parameters
        return float(np.sqrt(self.sse / spare)) if spare > 0 else np.nan

    @property
    def noise_sd(self) -> float:
        """What intervals are scaled by. Ridge is biased on purpose, so it uses its validation error instead."""
        return self.residual_sd if self.fit.penalty is None else float(np.sqrt(self.cv_mse))

    @cached_property
    def t_95(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.degrees_of_freedom, 0.975))

    @cached_property
    def coefficients(self) -> Coefficients:
        """In plain powers of the user's own units, to as many digits as can be had."""
        return coefficients_of(self.fit, refine_on=self.sample)

    @property
    def numeric_inputs(self) -> list[int]:
        """The numbers and dates that it reads: all, but for those screened out or named by none of its formulas."""
        design = self.fit.design
        for part, count in zip(design.parts, design.layout.needed(len(self.fit.weights)), strict=True):
            if isinstance(part, Features):
                return sorted({index for formula in part.formulas[:count] for index in formula.inputs})
        return self.sample.numeric() if design.screened_to is None else list(design.screened_to)

    @property
    def inputs(self) -> list[int]:
        """With the categories."""
        return sorted(self.numeric_inputs + self.sample.categorical())

    def collinear_notices(self) -> list[Notice]:
        if not self.fit.left_out:
            return []
        with localcontext(EXACT):
            expansions = self.fit.design.expand({}, len(self.fit.weights))
        labels = [term_label(next(reversed(expansion)), self.sample.variables) for expansion in expansions]
        causes = []
        for column, sources in self.fit.left_out.items():
            named = [f"“{labels[source]}”" for source in sources if labels[source] != "1"]
            causes.append(f"“{labels[column]}” " + (f"follows from {listed(named, 3)}" if named else "is constant"))
        more = f"; and {len(causes) - 3:,} more" if len(causes) > 3 else ""
        return [Notice("collinear-columns", f"Left out as collinear: {'; '.join(causes[:3])}{more}.")]


def typical_values(sample: Sample) -> Floats:
    """The median of each number or date, and the commonest level of each category."""
    values = np.empty(len(sample.variables))
    for columns in batches(len(values), len(sample)):
        values[columns] = np.median(sample.x[:, columns], axis=0)
    for index in sample.categorical():
        values[index] = np.bincount(sample.x[:, index].astype(int)).argmax()
    return values
