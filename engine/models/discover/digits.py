"""A formula's constants, to the digits that the rows support."""

import math
from contextlib import suppress

import numpy as np

from .candidates import NUMERICAL_FAILURES, Candidate
from .expressions import Sum
from .trees import values_of

_FEWEST, _MOST = 3, 12
HARMLESS = 0.25  # nats of misfit


def rounded(candidate: Candidate, spare: int = 0) -> Sum:
    """Each is cut where half its standard error starts, and the rest move to make up for it.

    So constants that only their sum or ratio pins down keep the digits that they need together. `spare` digits
    are added to all.
    """
    with suppress(*NUMERICAL_FAILURES):
        for extra in range(spare, _MOST):
            formula = _rounded(candidate, extra)
            if candidate.noise.misfit_at(values_of(formula, candidate.x)) <= candidate.misfit + HARMLESS:
                return formula
    return candidate.formula


def _rounded(candidate: Candidate, extra: int) -> Sum:
    slots, parameters, covariance = candidate.curve.slots, candidate.parameters, candidate.covariance
    values = [0.0] * len(slots)
    # Outermost coefficients go last, since they can make up for any other exactly.
    for at in sorted(range(len(slots)), key=lambda at: (not slots[at].is_power, slots[at].function is None)):
        slot, variance = slots[at], float(covariance[at, at])
        value = slot.value_at(float(parameters[at]))
        error = math.sqrt(max(variance, 0)) * (abs(value) if slot.is_logged else 1)
        digits = _place(value) - _place(error / 2) + 1 if value and error else _MOST
        values[at] = float(f"{value:.{min(max(digits, _FEWEST) + extra, _MOST)}g}")
        if variance > 0:
            shift = (math.log(abs(values[at])) if slot.is_logged else values[at]) - parameters[at]
            along = covariance[at] / variance
            parameters, covariance = parameters + along * shift, covariance - np.outer(along, covariance[at])
    return candidate.curve.with_values(values)


def _place(value: float) -> int:
    return math.floor(math.log10(abs(value)))
