"""The deviance of an exponential family, which makes the fit a generalised linear model (McCullagh and Nelder).

y is a share or a rate, and a row's weight holds its total or its exposure. That has the same likelihood as the count.
"""

from typing import ClassVar, Self

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from .links import Link
from .loss import Loss

_LEAST_VARIANCE = 1e-13  # it keeps a weight above zero, and moves no root of the score
_LEAST_UNLINKED = 1e-6  # of the mean variance: without a link, a fit can reach the edge of y's range


class Deviance(Loss):
    canonical: ClassVar[Link]
    highest: ClassVar[float]  # mean of y
    reweights: ClassVar[bool] = True

    def __init__(self, is_linked: bool = True) -> None:
        self.link = self.canonical if is_linked else None

    def unlinked(self) -> Self:
        return type(self)(is_linked=False)

    def start(self, y: Floats, prior: Floats) -> Floats:
        """y on the scale of the canonical link, near enough to start from. The rows lie along the last axis."""
        raise NotImplementedError

    def cumulant(self, eta: Floats) -> Floats:
        raise NotImplementedError

    def variance_slope(self, mean: Floats) -> Floats:
        raise NotImplementedError

    def mean(self, fitted: Floats) -> Floats:
        return self.link.inverse(fitted) if self.link else fitted.clip(0, self.highest)

    def size(self, error: Floats | float) -> Floats:
        return np.asarray(error)

    def working(self, sample: Sample, fitted: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(fitted)
        if self.link is None:
            return sample.y, sample.weighed(1 / self._kept_from_zero(self.variance(mean)))
        variance = np.maximum(self.variance(mean), _LEAST_VARIANCE)
        return fitted + (sample.y - mean) / variance, sample.weighed(variance)

    def losses(self, y: Floats, predicted: Floats, weights: Floats) -> Floats:
        return weights * self.squares(y, y - predicted)

    def linearised(self, sample: Sample, fitted: Floats) -> tuple[Floats, Floats]:
        response, weights = self.working(sample, fitted)
        return response - fitted, weights

    def _kept_from_zero(self, variance: Floats) -> Floats:
        return np.asarray(variance + _LEAST_UNLINKED * variance.mean(axis=-1, keepdims=True) + _LEAST_VARIANCE)
