"""What a loss is. The base class is squared error, which needs no reweighting."""

from typing import ClassVar, Literal, Self

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from .links import Link

Outcome = Literal["number", "yes-no", "count"]


class Loss:
    """`fitted` is always the model's prediction of a sample's rows, on the scale that it is fitted on."""

    tag: ClassVar[str] = "squared"
    title: ClassVar[str] = "Least squares"  # in the window's list
    adjective: ClassVar[str] = ""  # follows a model's name
    method: ClassVar[str] = ""  # a sentence for a report, after the family's
    centre: ClassVar[str] = "mean"  # what it predicts of y
    outcome: ClassVar[Outcome] = "number"  # the kind of y that it is for
    error_name: ClassVar[str] = "RMSE"  # of `size`
    link: Link | None = None
    reweights: ClassVar[bool] = False
    # Whether `working` takes many fits at once, which lets folds be fitted side by side. Its arrays then broadcast,
    # with the rows along the last axis, and a row of weight 0 is padding.
    stacks: ClassVar[bool] = False
    resists_outliers: ClassVar[bool] = False
    # Python source for an exported script: `working(y, fitted, weights)` as below or, for an outcome, the class `Law`.
    script: ClassVar[str] = ""

    def unlinked(self) -> Self:
        """For a family whose formula gives y itself."""
        return self

    def mean(self, fitted: Floats) -> Floats:
        return fitted

    def variance(self, mean: Floats) -> Floats:
        """Of y about this mean, but for a constant factor."""
        return np.ones_like(mean)

    def squares(self, y: Floats, errors: Floats) -> Floats:
        """What validation averages, from y less its predictions, which may be overwritten: here the squared errors."""
        return np.square(errors, out=errors)

    def units(self, sample: Sample) -> Floats:
        """How many cases each row counts for when the weighted `squares` are averaged."""
        return sample.row_weights

    def average(self, sample: Sample, squares: Floats) -> float:
        return float(sample.weighed(squares).sum() / self.units(sample).sum())

    def size(self, error: Floats | float) -> Floats:
        """That average, as it is quoted."""
        return np.asarray(np.sqrt(error))

    def working(self, sample: Sample, fitted: Floats) -> tuple[Floats, Floats]:
        """The response and the weights of the next round of iteratively reweighted least squares."""
        return sample.y, sample.row_weights

    def losses(self, y: Floats, predicted: Floats, weights: Floats) -> Floats:
        """(candidates, rows): each row's weighted loss, on one footing for all candidates."""
        return weights * (y - predicted) ** 2

    def linearised(self, sample: Sample, fitted: Floats) -> tuple[Floats, Floats]:
        """Residuals and weights with which least squares has the same sandwich covariance as this loss."""
        return sample.y - fitted, sample.row_weights

    def log_likelihood(self, sample: Sample, mean: Floats) -> float:
        """Of normal noise, at its most likely variance."""
        rows, sse = len(sample), float(sample.weighed((sample.y - mean) ** 2).sum())
        return float(np.log(sample.row_weights).sum() - rows * (np.log(2 * np.pi * sse / rows) + 1)) / 2

    def dispersion(self, sample: Sample, fitted: Floats, parameters: float) -> float:
        """The φ for which φ(JᵀWJ)⁻¹ is the classical covariance, with W the final working weights."""
        response, weights = self.working(sample, fitted)
        return float(weights @ (response - fitted) ** 2 / (len(sample) - parameters))
