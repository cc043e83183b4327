"""Pairs of inputs where one's effect depends on the other. It needs only a model's predictions."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ..inference.model import FittedModel
from .encoding import some_rows

_MOST_PAIRS = 8
_LEAST_STRENGTH = 0.03  # of the predictions' standard deviation


def interactions_among(model: FittedModel, inputs: Sequence[int]) -> list[tuple[int, int]]:
    """The strongest first. A row takes one input, the other, and both from a second row.

    With no interaction those changes add up, in y or in the log, root or logit of it that was fitted. So a pair's
    strength is what fails to add up on the best of those scales.
    """
    rows = some_rows(model.sample, 200).x

    def swapped(*inputs: int) -> Floats:
        x = rows.copy()
        x[:, inputs] = np.roll(rows[:, inputs], 1, axis=0)
        predicted = model.fit.predict(x)
        return np.array([predicted, np.log(predicted), np.sqrt(predicted), np.log(predicted / (1 - predicted))])

    strengths = {}
    with np.errstate(all="ignore"):
        own, single = swapped(), {index: swapped(index) for index in inputs}
        spread = np.maximum(own.std(axis=1), 1e-9 * np.abs(own[:, 0]))
        for one, other in itertools.combinations(inputs, 2):
            mixed = (own - single[one] - single[other] + swapped(one, other)) / 2
            strengths[one, other] = np.fmin.reduce(mixed.std(axis=1) / spread)
    found = [pair for pair, strength in strengths.items() if strength >= _LEAST_STRENGTH]
    return sorted(found, key=lambda pair: -strengths[pair])[:_MOST_PAIRS]
