"""Algebra that brings the many spellings of a formula to one, so that it is fitted once and has no idle constant."""

import math
from fractions import Fraction

import numpy as np

from ...data.formulas.syntax import FUNCTIONS
from .expressions import (
    BRACKET,
    Constant,
    Factor,
    Nested,
    Product,
    Sum,
    Term,
    applied,
    base_outline,
    is_fitted,
    magnitude,
    product_outline,
    raised,
    scaled,
)


def normalised(terms: Sum) -> Sum:
    """Like terms and like factors merged, constants folded, and all in a fixed order, with any constant term first.

    An exact zero removes its term or factor. A fitted zero stays, since that is how a new part starts.
    Raises ArithmeticError or ValueError where a folded constant is no real number.
    """
    merged: dict[Product, Constant] = {}
    for term in terms:
        if _is_exactly(term.coefficient, 0):
            continue
        for part in _opened(normal_term(term), is_alone=len(terms) == 1):
            merged[part.factors] = merged.get(part.factors, 0) + part.coefficient
    kept = [Term(coefficient, factors) for factors, coefficient in merged.items() if not _is_exactly(coefficient, 0)]
    return tuple(sorted(kept, key=lambda term: product_outline(term.factors)))


def _is_exactly(constant: Constant, value: int) -> bool:
    return not is_fitted(constant) and constant == value


def normal_term(term: Term) -> Term:
    coefficient, pending = term.coefficient, list(term.factors)
    powers: dict[int | Nested, Constant] = {}
    exponent: Sum = ()  # of all its exponentials together
    while pending:
        factor = pending.pop()
        base, power = factor.base, factor.power
        if _is_exactly(power, 0):
            continue
        if isinstance(base, Nested):
            inner = normalised(base.terms) or (Term(0.0),)
            if base.function == "exp":
                for part in scaled(inner, power):
                    if not part.factors:
                        coefficient *= math.exp(part.coefficient)
                    elif logged := _lone(part, "log"):
                        pending.append(applied(BRACKET, logged, part.coefficient))
                    else:
                        exponent += (part,)
                continue
            if base.function == BRACKET and len(inner) == 1:
                coefficient *= _power(inner[0].coefficient, power)
                pending += raised(inner[0].factors, power)
                continue
            if len(inner) == 1 and not inner[0].factors:
                coefficient *= math.pow(FUNCTIONS[base.function](np.array(float(inner[0].coefficient))), power)
                continue
            multiplier, base = _normal_base(base.function, inner, power)
            coefficient *= _power(multiplier, power)
        powers[base] = powers.get(base, 0) + power
    if exponent := normalised(exponent):
        powers[Nested("exp", exponent)] = 1
    factors = [Factor(base, power) for base, power in powers.items() if not _is_exactly(power, 0)]
    return Term(coefficient, tuple(sorted(factors, key=lambda factor: base_outline(factor.base))))


def _normal_base(function: str, terms: Sum, power: Constant) -> tuple[Constant, Nested]:
    """A multiplier, and the base that is left when it has been taken out."""
    is_whole = not is_fitted(power) and power == int(power)
    if function == BRACKET:
        size, terms = _with_a_unit(terms)
        if is_whole and next(term.coefficient for term in terms if not is_fitted(term.coefficient)) < 0:
            return -size, Nested(function, scaled(terms, -1))
        return size, Nested(function, terms)
    if function == "log":
        if len(terms) > 1 or not _is_exactly(terms[0].coefficient, 1):
            return 1, Nested(function, terms)
        first, *others = terms[0].factors  # log(uᵖ) is p·log(u)
        size, shrink = magnitude(first.power), _power(magnitude(first.power), -1)
        factors = (Factor(first.base, 1 if first.power > 0 else -1), *raised(tuple(others), shrink))
        return size, Nested(function, (Term(1, factors),))
    sign = 1
    if terms[-1].coefficient < 0 and (is_whole or function == "cos"):  # the rest are odd functions
        sign, terms = 1 if function == "cos" else -1, scaled(terms, -1)
    if function in ("sin", "cos") and not terms[0].factors and is_fitted(phase := terms[0].coefficient):
        terms = (Term(math.remainder(phase, math.tau)), *terms[1:])
    return sign, Nested(function, terms)


def _with_a_unit(terms: Sum) -> tuple[Constant, Sum]:
    """One coefficient of a bracket must be exact, or it could trade with the coefficient outside."""
    if not all(is_fitted(term.coefficient) for term in terms):
        return 1, terms
    first = next((term for term in terms if term.coefficient), terms[0])
    size, unit = magnitude(first.coefficient), Term(1 if first.coefficient > 0 else -1, first.factors)
    return size, tuple(unit if term is first else term.times(1 / size) for term in terms)


def _opened(term: Term, is_alone: bool) -> Sum:
    """c·(a + b) is multiplied out, unless that would cost a constant; and c·log(k·u) gives up its k."""
    if inner := _lone(term, BRACKET):
        exact = sum(not is_fitted(part.coefficient) for part in inner)
        if exact < 2 or not is_fitted(term.coefficient) or (not is_alone and not inner[0].factors):
            return scaled(inner, term.coefficient)
    if (inner := _lone(term, "log")) and all(is_fitted(part.coefficient) for part in inner):
        size, inner = _with_a_unit(inner)
        return Term(term.coefficient * math.log(size)), normal_term(Term(term.coefficient, (applied("log", inner),)))
    return (term,)


def _lone(term: Term, function: str) -> Sum | None:
    """The argument, if the term is only a multiple of that function."""
    if len(term.factors) != 1 or not _is_exactly(term.factors[0].power, 1):
        return None
    base = term.factors[0].base
    return base.terms if isinstance(base, Nested) and base.function == function else None


def _power(base: Constant, power: Constant) -> Constant:
    if _is_exactly(base, 1):
        return 1
    if is_fitted(base) or is_fitted(power) or power != int(power):
        return math.pow(base, power)
    return Fraction(base) ** int(power)
