"""Logistic regression: y is 1 or 0, or the share of a total. It is scored by the log loss."""

from typing import ClassVar

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from .deviance import Deviance
from .links import LOGIT, Link
from .loss import Outcome

_SUREST = 1e-15  # a prediction counts as no surer than this, so that one miss is not infinite
_SCRIPT = '''
class Law:
    """The binomial, with the logit link. y is 1 or 0, or a share whose weight holds its total."""

    highest = 1

    def start(self, y, prior):
        return np.log((prior * y + 0.5) / (prior * (1 - y) + 0.5))

    def cumulant(self, eta):
        return np.logaddexp(0, eta)

    def mean(self, eta):
        return 1 / (1 + np.exp(np.minimum(-eta, 500)))

    def variance(self, mean):
        return mean * (1 - mean)

    def variance_slope(self, mean):
        return 1 - 2 * mean

    def losses(self, y, mean):
        mean = mean.clip(1e-15, 1 - 1e-15)
        return -y * np.log(mean) - (1 - y) * np.log(1 - mean)
'''


class Binomial(Deviance):
    tag: ClassVar[str] = "binomial"
    title: ClassVar[str] = "Logistic regression"
    adjective: ClassVar[str] = "logistic"
    method: ClassVar[str] = (
        "The rows were reweighted until the binomial likelihood was highest, which is logistic regression."
    )
    centre: ClassVar[str] = "chance"
    outcome: ClassVar[Outcome] = "yes-no"
    error_name: ClassVar[str] = "log loss"
    canonical: ClassVar[Link] = LOGIT
    highest: ClassVar[float] = 1.0
    script: ClassVar[str] = _SCRIPT

    def start(self, y: Floats, prior: Floats) -> Floats:
        return np.log((prior * y + 0.5) / (prior * (1 - y) + 0.5))

    def cumulant(self, eta: Floats) -> Floats:
        return np.asarray(np.maximum(eta, 0) + np.log(1 + np.exp(-np.abs(eta))))  # np.logaddexp is far slower

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def variance_slope(self, mean: Floats) -> Floats:
        return 1 - 2 * mean

    def squares(self, y: Floats, errors: Floats) -> Floats:
        chance = (y - errors).clip(_SUREST, 1 - _SUREST)
        return np.asarray(-y * np.log(chance) - (1 - y) * np.log(1 - chance))

    def log_likelihood(self, sample: Sample, mean: Floats) -> float:
        from scipy.special import gammaln

        totals, yes = sample.row_weights, sample.weighed(sample.y)
        ways = gammaln(totals + 1) - gammaln(yes + 1) - gammaln(totals - yes + 1)
        return float(np.sum(ways - self.losses(sample.y, mean, totals)))
