"""How many digits an equation needs, found by evaluating it as it would be printed."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.formulas.syntax import Formula
from ...models.coefficients import Coefficients
from ...models.terms import Factor, Frame, Hinge, Power, Term, Wave, factor_values
from .probes import Probes

FEWEST_DIGITS = 3
MOST_DIGITS = 15  # all that a spreadsheet reads
_SHORT_CONSTANT = 8  # a knot or period with no more digits than this, such as 365.2425, is never rounded
_CODE_PRECISION = 1e-6  # nobody has to read code aloud, so it gets this share of the error allowed on a page

Printed = tuple[tuple[float, Term], ...]  # coefficient and term, with every number rounded as it is written


class Summand(Formula, frozen=True):
    """A term of a curve. It holds its own numbers, so its coefficient is only a sign."""


class Rounding(Struct, frozen=True):
    digits: int
    terms: Printed
    error: float  # the worst one, as a multiple of what is allowed

    @property
    def reproduces(self) -> bool:
        return self.error <= 1


class Rounder:
    def __init__(self, coefficients: Coefficients, probes: Probes) -> None:
        self.frame, self._probes = coefficients.frame, probes
        self.powered = sorted({f.input for term in coefficients.terms for f in term if isinstance(f, Power)})
        with np.errstate(all="ignore"):
            columns = _columns(coefficients.terms, probes.x, self.frame)
            # An exact fit leaves coefficients such as 3e-17 that are nothing but rounding.
            reach = np.abs(columns).max(axis=1, initial=0)
            kept = np.flatnonzero(~(np.abs(coefficients.values) * reach <= 1e-14 * probes.size))
        self._terms = [coefficients.terms[index] for index in kept]
        self._values, self._columns = coefficients.values[kept].tolist(), columns[kept]
        self._with_constants = [i for i, term in enumerate(self._terms) if term and isinstance(term[0], Hinge | Wave)]
        self._tried: dict[int, Rounding] = {}

    def for_reading(self) -> Rounding:
        return self._fewest(1)

    def for_code(self) -> Rounding:
        return self._fewest(_CODE_PRECISION)

    def _fewest(self, error: float) -> Rounding:
        """By bisection. Whatever it returns was itself evaluated, though luck may let still fewer digits pass."""
        failing, passing = FEWEST_DIGITS - 1, MOST_DIGITS
        while passing - failing > 1:
            middle = (failing + passing) // 2
            failing, passing = (failing, middle) if self._at(middle).error <= error else (middle, passing)
        return self._at(passing)

    def _at(self, digits: int) -> Rounding:
        if digits not in self._tried:
            values = [significant(value, digits) for value in self._values]
            terms, columns = list(self._terms), self._columns
            with np.errstate(all="ignore"):
                if changing := self._with_constants:
                    for index in changing:
                        terms[index] = tuple(self._rounded(factor, digits) for factor in terms[index])
                    columns = columns.copy()
                    columns[changing] = _columns([terms[index] for index in changing], self._probes.x, self.frame)
                # Other programs round powers and sums in their own way, so allow for the last bit of every term.
                slack = np.finfo(float).eps * (np.abs(values) @ np.abs(columns))
                error = np.max((np.abs(values @ columns - self._probes.fitted) + slack) / self._probes.allowed)
            printed = tuple(zip(values, terms, strict=True))
            self._tried[digits] = Rounding(digits, printed, float(error) if np.isfinite(error) else math.inf)
        return self._tried[digits]

    def _rounded(self, factor: Factor, digits: int) -> Factor:
        """Far from zero, as with years, a knot or period needs extra digits to place the curve as finely."""
        if not isinstance(factor, Hinge | Wave):
            return factor
        low, high = self._probes.low[factor.input], self._probes.high[factor.input]
        value, unit = (factor.knot, high - low) if isinstance(factor, Hinge) else (factor.period, factor.period)
        extra = math.ceil(math.log10(max(-low / unit, high / unit, 1)))
        if significant(value, _SHORT_CONSTANT) != value:
            value = significant(value, min(digits + extra, MOST_DIGITS))
        return replace(factor, knot=value) if isinstance(factor, Hinge) else replace(factor, period=value)


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _columns(terms: Sequence[Term], x: Floats, frame: Frame) -> Floats:
    """(terms, points)."""
    columns = np.ones((len(terms), len(x)))
    for column, term in zip(columns, terms, strict=True):
        for factor in term:
            column *= factor_values(factor, x, frame)
    return columns
