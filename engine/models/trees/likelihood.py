"""Boosting for a yes or no, or a count: each tree is a penalised Newton step on the likelihood."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...linalg.laws import Law, flat_eta, known_noise
from .boosting import Grove, boost

_UNIT_OF_INFORMATION = 5  # so much of it weighs against a leaf's penalty as one row does in least squares


def boost_by_likelihood(law: Law, x: Floats, y: Floats, prior: Floats, categories: list[int], trees: int) -> Grove:
    """As `boost`, but the grove predicts η."""
    flat = flat_eta(law, y, prior)
    mean = law.mean(np.array(flat))
    # Counts that scatter widely hold less information than their size suggests.
    scatter = np.mean(prior * (y - mean) ** 2) / law.variance(mean) / known_noise(law, y, prior)
    weights = prior / (known_noise(law, y, prior) * (_UNIT_OF_INFORMATION - 1 + scatter))

    def derivatives(added: Floats) -> tuple[Floats, Floats]:
        mean = law.mean(flat + added)
        # A count far above its mean would overshoot, were the step scaled by the variance alone.
        return weights * (y - mean), weights * np.maximum(law.variance(mean), np.abs(y - mean) / 8)

    return replace(boost(x, y, prior, categories, trees, derivatives), centre=flat, floor=-np.inf)
