"""What it costs to describe a formula, in nats: minus the logarithm of its prior probability.

A formula's description length is this cost plus its misfit, which is minus its log likelihood (Rissanen's principle).
"""

import math
from fractions import Fraction
from functools import cache

from .expressions import BRACKET, Constant, Product, Sum, functions_of

_USUAL_ROWS = 200
FITTED_COEFFICIENT = 4.0  # on the usual number of rows
FITTED_POWER = 5.0
INPUT = 2.0
EXTRA_TERM = 1.5
_EXACT_RATE = 1.5  # it takes an input with no unit
_ODD_POWER_OF_A_PART = 2.0  # a root or a high power of a bracket can mimic almost any curve
_FUNCTION_OF_A_FUNCTION = 1.5
_FUNCTIONS = {BRACKET: 1.0, "exp": 2.0, "log": 2.5, "sin": 4.0, "cos": 4.0, "tanh": 5.5, "atan": 6.5}

_MAGNITUDES: list[Constant] = [1, 2, 3, 4, 5, 6, 12]
_MAGNITUDES += map(Fraction, ["1/2", "3/2", "5/2", "1/3", "2/3", "4/3", "1/4", "3/4"])
SIMPLE_POWERS: list[Constant] = [sign * magnitude for magnitude in _MAGNITUDES for sign in (1, -1)]


def cost_of(terms: Sum) -> float:
    total = EXTRA_TERM * (len(terms) - 1)
    for term in terms:
        total += FITTED_COEFFICIENT if isinstance(term.coefficient, float) else 1.5 * _fraction_cost(term.coefficient)
        total += product_cost(term.factors)
    return total


def product_cost(factors: Product) -> float:
    total = 0.0
    for factor in factors:
        base = factor.base
        total += power_cost(factor.power)
        if isinstance(base, int):
            total += INPUT
            continue
        total += _FUNCTIONS[base.function] + cost_of(base.terms)
        if isinstance(factor.power, float) or factor.power.denominator > 1 or not -4 < factor.power < 4:
            total += _ODD_POWER_OF_A_PART
        if base.function != BRACKET and functions_of(base.terms):
            total += _FUNCTION_OF_A_FUNCTION
        if base.function == "exp":
            total += _EXACT_RATE * sum(not isinstance(term.coefficient, float) for term in base.terms)
    return total


def power_cost(power: Constant) -> float:
    if isinstance(power, float):
        return FITTED_POWER
    return _fraction_cost(power) + (0.2 if power < 0 else 0)


@cache
def _fraction_cost(value: int | Fraction) -> float:
    return 1.45 * math.log(abs(value.numerator) or 1) + 1.8 * math.log(value.denominator)


def cost_on_rows(coefficients: int, powers: int, rows: int) -> float:
    """What the number of rows adds, for this many fitted constants of each kind.

    More rows fix more of a coefficient's digits (Schwarz). On very few, each further constant fits more of the noise
    (Hurvich and Tsai).
    """
    constants = coefficients + powers
    return coefficients * math.log(rows / _USUAL_ROWS) / 2 + constants * (constants + 1) / max(
        rows - constants - 1, 0.5
    )
