"""The winner's curse: the best of many settings is partly the luckiest, so its interval needs a longer tail.

That limit is made to hold at once for all the settings that the rows cannot tell from the best, by simulating their
largest t statistic. A sharp peak has no such rivals, and keeps the usual interval.
"""

import numpy as np

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from ...models.predictor import intervals
from ..inference.model import FittedModel
from .location import differences

_DRAWS, _MOST_RIVALS, _MOST_TERMS = 4_000, 300, 500
_LEAST_WIDENING = 1.15  # less is only the peak's own neighbours


def cautious_limit(model: FittedModel, case: Floats, tried: Floats, sign: float) -> float:
    """The lower 95% limit at a maximum (`sign` 1), or the upper at a minimum. NaN if it is the usual one."""
    if model.term_count > _MOST_TERMS:
        return np.nan
    low, high = differences(model, case[None], tried)
    rivals = tried[(low < 0) & (high > 0)]
    if not len(rivals):
        return np.nan
    inputs = model.fit.preparation.inputs(np.vstack([case, rivals[:: len(rivals) // _MOST_RIVALS + 1]]))
    covariance, loadings, fitted = model.covariance, model.predictor.basis(inputs), model.predictor.predict(inputs[:1])
    spreads = loadings if covariance.root is None else loadings @ covariance.root
    random = generator(0, Stream.EXPLANATION)
    noise = random.standard_normal((spreads.shape[1], _DRAWS))
    if np.isfinite(covariance.freedom):
        noise /= np.sqrt(random.chisquare(covariance.freedom, _DRAWS) / covariance.freedom)
    statistics = spreads / np.linalg.norm(spreads, axis=1, keepdims=True) @ noise
    widening = np.quantile(statistics.max(axis=0), 0.975) / np.quantile(statistics[0], 0.975)
    if not widening > _LEAST_WIDENING:
        return np.nan
    margin = intervals(fitted, loadings[:1], covariance)[:, 2] - fitted
    return float(model.fit.restored(fitted - sign * widening * margin)[0])
