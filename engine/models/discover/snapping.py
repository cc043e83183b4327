"""Fitted constants made exact, where Wald tests say that this shortens the description."""

from fractions import Fraction

import numpy as np

from .candidates import Candidate
from .costs import EXTRA_TERM, FITTED_COEFFICIENT, FITTED_POWER, INPUT, SIMPLE_POWERS, power_cost
from .expressions import Constant, Sum
from .parameters import Slot

_POWERS: list[Constant] = [0, *SIMPLE_POWERS]
_POWER_SAVINGS = np.array([FITTED_POWER + INPUT, *(FITTED_POWER - power_cost(power) for power in SIMPLE_POWERS)])
_POWER_VALUES = np.array(_POWERS, float)
_SLACK = 1.5  # nats; the test is only a quadratic guess, so a near miss is worth a fit
_SHARP = 0.04  # a coefficient known less well than this share of itself could lie near 1 by chance


def snapped(candidate: Candidate, thrift: float = 1) -> tuple[Sum, float] | None:
    """The simpler formula, and the rise in misfit that is expected. `thrift` is how many nats a nat of cost is worth.

    The constant that gains most goes first, and the others move to their best values given that one.
    """
    slots, values, covariance = candidate.curve.slots, candidate.parameters, candidate.covariance
    exact: dict[int, Constant] = {}
    chi_squared = 0.0
    while len(exact) < len(slots):
        variances = covariance.diagonal()
        options = [
            (*_best_target(slot, values[at], variances[at], thrift), at)
            for at, slot in enumerate(slots)
            if at not in exact and variances[at] > 0
        ]
        change, target, at = min(options, default=(np.inf, 0, 0))
        if not change < _SLACK:
            break
        exact[at], shift, along = target, float(target) - values[at], covariance[at] / variances[at]
        chi_squared += shift**2 / variances[at]
        values, covariance = values + along * shift, covariance - np.outer(along, covariance[at])
    if not exact:
        return None
    rows = len(candidate.fitted)
    return candidate.curve.at(values, exact), rows / 2 * float(np.log1p(chi_squared / rows))


def _best_target(slot: Slot, value: float, variance: float, thrift: float) -> tuple[float, Constant]:
    """The change in length, and the exact value that gives it."""
    if slot.is_power:
        changes = (value - _POWER_VALUES) ** 2 / (2 * variance) - thrift * _POWER_SAVINGS
        return float(changes.min()), _POWERS[int(changes.argmin())]
    if slot.is_coupled:
        return np.inf, 0
    options: list[tuple[float, Constant]] = [(value**2 / (2 * variance) - FITTED_COEFFICIENT - EXTRA_TERM, 0)]
    if variance < (_SHARP * value) ** 2:
        sizes: list[Constant] = [1, 2, Fraction(1, 2)] if slot.function in ("sin", "cos", "exp") else [1]
        for size in sizes:
            change = (abs(value) - size) ** 2 / (2 * variance) - FITTED_COEFFICIENT + 2 * power_cost(size)
            options.append((change, size if value > 0 else -size))
    return min(options)
