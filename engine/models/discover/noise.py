"""How the scatter of y may grow with its size, from even to relative.

Each model says that the noise is even on the scale asinh(y / knee), which is straight below the knee and logarithmic
above it. Transforming both sides (Carroll and Ruppert) leaves the formula in y's own units, and with the Jacobian of
the transform the models' likelihoods can be compared.
"""

import math
from typing import Literal

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from ..curves.marquardt import Rows

NoiseName = Literal["even", "growing", "relative", "weighted"]

_KNEE = 1.5  # nats, against a knee among the rows, which is one more constant to describe
_ROUNDING = 1e-10  # residuals below this share of y tell formulas apart no further
# What is left below a thousandth of y's spread is mostly systematic, so there the rows count as a quarter as many.
_FINE, _FINE_SHARE = 1e-3, 0.25


class Noise:
    def __init__(self, sample: Sample, name: NoiseName, knee: float = math.inf) -> None:
        self.name, self.knee, self._sample = name, knee, sample
        self._roots = np.ones(len(sample)) if sample.weights is None else np.sqrt(sample.weights / sample.weights.max())
        self._target = self.transformed(sample.y)
        self.row_weights = self.slopes(sample.y)  # the roots of the weights, if the formula were to pass through y
        self._offset = (_KNEE if name == "growing" else 0) - float(np.log(self.row_weights).sum())
        self.floor = _ROUNDING**2 * float(np.sum((sample.y * self.row_weights) ** 2)) + 1e-300
        spread = self._roots * (self._target - np.average(self._target, weights=self._roots**2))
        self._fine = _FINE**2 * float(spread @ spread) + self.floor
        self.rows = self.rows_near(sample.y)

    def transformed(self, values: Floats) -> Floats:
        return values if self.knee == math.inf else np.arcsinh(values / self.knee)

    def slopes(self, fitted: Floats) -> Floats:
        """How far each residual falls for a unit rise in the fitted value."""
        return self._roots if self.knee == math.inf else self._roots / np.hypot(fitted, self.knee)

    def residuals(self, fitted: Floats) -> Floats:
        return self._roots * (self._target - self.transformed(fitted))

    def misfit(self, sse: float) -> float:
        """Minus the log likelihood, up to a constant, with the size of the noise at its best value."""
        count = len(self._target)
        logarithm = _FINE_SHARE * math.log(sse + self.floor) + (1 - _FINE_SHARE) * math.log(sse + self._fine)
        return count / 2 * (logarithm - math.log(count)) + self._offset

    def misfit_at(self, fitted: Floats) -> float:
        residuals = self.residuals(fitted)
        return self.misfit(float(residuals @ residuals))

    def variance(self, sse: float, constants: int) -> float:
        """That of one row, as the curvature of the misfit has it."""
        precision = _FINE_SHARE / (sse + self.floor) + (1 - _FINE_SHARE) / (sse + self._fine)
        return 1 / precision / max(len(self._target) - constants, 1)

    def scatter(self, residuals: Floats) -> float:
        """Of a row of usual weight, on the transformed scale."""
        return math.sqrt((residuals @ residuals + self._fine) / (self._roots @ self._roots))

    def rows_near(self, fitted: Floats) -> Rows:
        """The weighted least-squares problem that matches this likelihood near those values."""
        slopes = self.slopes(fitted)
        working = fitted * slopes + self.residuals(fitted)
        columns = [np.ascontiguousarray(column)[None, None] for column in self._sample.x.T]
        return Rows(columns, working[None, None], slopes[None, None])


def noise_models(sample: Sample) -> list[Noise]:
    """From even to relative. Weights and error bars say how the noise goes, so then there is nothing to choose."""
    sizes = np.abs(sample.y)
    usual = float(np.median(sizes))
    if sample.weights is not None or not usual:
        return [Noise(sample, "even" if sample.weights is None else "weighted")]
    has_one_sign = sample.y.min() > 0 or sample.y.max() < 0
    low = float(sizes.min()) / 10 if has_one_sign else usual / 10
    return [Noise(sample, "even"), Noise(sample, "growing", usual), Noise(sample, "relative", low)]
