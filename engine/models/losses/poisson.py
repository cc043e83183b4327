"""Poisson regression: y is a count, or a count over its exposure. It is scored by the deviance."""

from typing import ClassVar

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from .deviance import Deviance
from .links import LOG, Link
from .loss import Outcome

_LEAST_SHARE = 1e-15  # of y: a prediction counts as no smaller, so that one miss is not infinite
_SCRIPT = '''
class Law:
    """The Poisson, with the log link. y is a count, or a rate whose weight holds its exposure."""

    highest = np.inf

    def start(self, y, prior):
        return np.log(y + 0.1 * min(y @ prior, len(y)) / prior.sum() + 1e-10)

    def cumulant(self, eta):
        return np.exp(np.minimum(eta, 500))

    mean = cumulant

    def variance(self, mean):
        return mean

    def variance_slope(self, mean):
        return 1

    def losses(self, y, mean):
        ratio = np.where(y > 0, y, 1) / np.where(y > 0, np.maximum(mean, 1e-15 * y), 1)
        return 2 * (y * np.log(ratio) - y + mean)
'''


class Poisson(Deviance):
    tag: ClassVar[str] = "poisson"
    title: ClassVar[str] = "Poisson regression"
    adjective: ClassVar[str] = "Poisson"
    method: ClassVar[str] = (
        "The rows were reweighted until the Poisson likelihood was highest, which is Poisson regression."
    )
    outcome: ClassVar[Outcome] = "count"
    error_name: ClassVar[str] = "deviance"
    canonical: ClassVar[Link] = LOG
    highest: ClassVar[float] = np.inf
    script: ClassVar[str] = _SCRIPT

    def start(self, y: Floats, prior: Floats) -> Floats:
        """A zero is taken as a tenth of the usual rate, or of one event."""
        usual = np.minimum(np.vecdot(y, prior), np.count_nonzero(prior, axis=-1)) / (prior.sum(axis=-1) + 1e-300)
        return np.asarray(np.log(y + 0.1 * usual[..., None] + 1e-10))

    def cumulant(self, eta: Floats) -> Floats:
        return LOG.inverse(eta)

    def variance(self, mean: Floats) -> Floats:
        return mean

    def variance_slope(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def squares(self, y: Floats, errors: Floats) -> Floats:
        seen = np.where(y > 0, y, 1)
        ratio = np.maximum(1 - errors / seen, _LEAST_SHARE)
        return np.asarray(2 * np.maximum(-y * np.log(ratio) - errors, 0))

    def units(self, sample: Sample) -> Floats:
        """The deviance of a row's count is near 1 for Poisson's own scatter, in whatever unit the exposure is."""
        return np.ones(len(sample))

    def log_likelihood(self, sample: Sample, mean: Floats) -> float:
        from scipy.special import gammaln, xlogy

        counts, expected = sample.weighed(sample.y), sample.weighed(mean)
        return float(np.sum(xlogy(counts, expected) - expected - gammaln(counts + 1)))
