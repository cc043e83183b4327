"""The mean of y, for a family that starts there and has no terms of its own to say it with."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..data.sample import Sample
from ..linalg.laws import Law, flat_eta, usual_variance
from .predictor import Predictor


class Mean(Predictor, Struct, frozen=True):
    value: float
    total_weight: float

    def predict(self, x: Floats) -> Floats:
        return np.full(len(x), self.value)

    @property
    def parameters(self) -> float:
        return 1

    def leverage(self, x: Floats) -> Floats:
        return np.full(len(x), 1 / self.total_weight)


def mean_of(sample: Sample) -> Mean:
    return Mean(sample.mean(sample.y), sample.total_weight)


def flat_of(sample: Sample, law: Law) -> Mean:
    """The same, as η."""
    y, prior = sample.y, sample.row_weights
    return Mean(flat_eta(law, y, prior), sample.total_weight * float(usual_variance(law, y, prior)))
