"""Links: a model is fitted on the scale of the linear predictor η, and the inverse link gives the mean of y."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats

LinkName = Literal["logit", "log"]
_FURTHEST = 500.0  # exp of more would overflow


class Link(Struct, frozen=True):
    name: LinkName
    noun: str  # η is the "log odds" of y
    ratio: str  # what the exponential of a difference in η is called
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]


def _exp(eta: Floats) -> Floats:
    return np.exp(np.minimum(eta, _FURTHEST))


LOGIT = Link("logit", "log odds", "odds ratio", lambda p: np.log(p / (1 - p)), lambda eta: 1 / (1 + _exp(-eta)))
LOG = Link("log", "logarithm", "rate ratio", np.log, _exp)
