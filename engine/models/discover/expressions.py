"""The one form in which the search holds a formula: a sum of terms, each a coefficient times powers of bases.

A base is an input, or a function of another such sum. A constant that is a float is fitted. One that is an int or a
Fraction is exact, and part of the formula's structure. Python's arithmetic keeps that distinction by itself.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from msgspec import Struct

Constant = int | Fraction | float
BRACKET = ""  # the function that leaves its argument as it is


class Nested(Struct, frozen=True):
    function: str
    terms: "Sum"


class Factor(Struct, frozen=True):
    base: int | Nested
    power: Constant = 1


Product = tuple[Factor, ...]


class Term(Struct, frozen=True):
    coefficient: Constant
    factors: Product = ()

    def times(self, multiplier: Constant, *factors: Factor) -> "Term":
        return Term(self.coefficient * multiplier, self.factors + factors)


Sum = tuple[Term, ...]


def is_fitted(constant: Constant) -> bool:
    return isinstance(constant, float)


def magnitude(constant: Constant) -> Constant:
    return -constant if constant < 0 else constant


def applied(function: str, terms: Sum, power: Constant = 1) -> Factor:
    return Factor(Nested(function, terms), power)


def scaled(terms: Sum, multiplier: Constant, *factors: Factor) -> Sum:
    return tuple(term.times(multiplier, *factors) for term in terms)


def raised(factors: Product, power: Constant) -> Product:
    return tuple(Factor(factor.base, factor.power * power) for factor in factors)


def plain_powers(term: Term) -> dict[int, Constant]:
    """The power of each input that multiplies the term directly."""
    return {factor.base: factor.power for factor in term.factors if isinstance(factor.base, int)}


def factors_in(terms: Sum) -> Iterator[Factor]:
    """At every depth."""
    for term in terms:
        for factor in term.factors:
            yield factor
            if isinstance(factor.base, Nested):
                yield from factors_in(factor.base.terms)


def inputs_of(terms: Sum) -> set[int]:
    return {factor.base for factor in factors_in(terms) if isinstance(factor.base, int)}


def functions_of(terms: Sum) -> set[str]:
    return {factor.base.function for factor in factors_in(terms) if isinstance(factor.base, Nested)} - {BRACKET}


def count_fitted(terms: Sum) -> tuple[int, int]:
    """How many coefficients, and how many powers."""
    factors = list(factors_in(terms))
    inner = [term for factor in factors if isinstance(factor.base, Nested) for term in factor.base.terms]
    return sum(is_fitted(term.coefficient) for term in (*terms, *inner)), sum(is_fitted(f.power) for f in factors)


def outline(terms: Sum) -> str:
    """The structure without the fitted values. Formulas in normal form are the same model if their outlines match."""
    return "+".join([_outlined(term.coefficient) + product_outline(term.factors) for term in terms])


def product_outline(factors: Product) -> str:
    return "".join([f"*{base_outline(factor.base)}^{_outlined(factor.power)}" for factor in factors])


def base_outline(base: int | Nested) -> str:
    return f"#{base}" if isinstance(base, int) else f"{base.function}({outline(base.terms)})"


def _outlined(constant: Constant) -> str:
    return "c" if isinstance(constant, float) else str(constant)


class Site(Struct, frozen=True):
    """A sum somewhere in a formula, and the way to rebuild the formula around a changed one."""

    terms: Sum
    function: str | None  # that it is the argument of; None for the whole formula
    put: Callable[[Sum], Sum]

    def put_term(self, at: int, *terms: Term) -> Sum:
        """The formula with these in place of one term."""
        return self.put(self.terms[:at] + terms + self.terms[at + 1 :])


def sites_in(formula: Sum) -> Iterator[Site]:
    """The whole formula, then every sum inside it."""
    return _sites_under(Site(formula, None, lambda terms: terms))


def _sites_under(site: Site) -> Iterator[Site]:
    def put(at: int, position: int, function: str, terms: Sum) -> Sum:
        term = site.terms[at]
        changed = applied(function, terms, term.factors[position].power)
        return site.put_term(at, with_factor(term, position, changed))

    yield site
    for at, term in enumerate(site.terms):
        for position, factor in enumerate(term.factors):
            if isinstance(base := factor.base, Nested):
                yield from _sites_under(Site(base.terms, base.function, partial(put, at, position, base.function)))


def with_factor(term: Term, position: int, *factors: Factor) -> Term:
    """With these in place of one factor."""
    return Term(term.coefficient, term.factors[:position] + factors + term.factors[position + 1 :])
