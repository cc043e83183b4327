"""Other spellings of the same function. One may have a constant that is plainly 0 or 1, or be easier to read."""

import math
from collections.abc import Iterator
from itertools import permutations

from .expressions import (
    BRACKET,
    Factor,
    Nested,
    Product,
    Site,
    Sum,
    Term,
    applied,
    is_fitted,
    plain_powers,
    raised,
    scaled,
    with_factor,
)
from .normal_form import normal_term


def completed_squares(site: Site) -> Iterator[Sum]:
    """a·g·u² + b·g·u + c·g as a·g·(u + h)² + k·g.

    In an exponent there need be no c, since k moves out into the coefficient.
    """
    products = [term.factors for term in site.terms]
    for square, middle in permutations(site.terms, 2):
        if not (square.coefficient and _is_exact_monomial(square) and _is_exact_monomial(middle)):
            continue
        u = _quotient(square.factors, middle.factors)
        g = _quotient(middle.factors, u)
        if g not in products and (g or site.function != "exp"):
            continue
        h = float(middle.coefficient / square.coefficient / 2)
        inner: Sum = (Term(1, u), Term(h))
        outside = g
        if all(power % 2 == 0 for power in plain_powers(Term(1, g)).values()):  # g goes inside, as its root
            inner, outside = scaled(inner, 1, *(Factor(f.base, f.power // 2) for f in g)), ()
        rest = tuple(term for term in site.terms if term is not square and term is not middle)
        whole = Term(square.coefficient, (*outside, applied(BRACKET, inner, 2)))
        yield site.put((*rest, whole, Term(-square.coefficient * h * h, g)))


def factored(site: Site) -> Iterator[Sum]:
    """With what all the terms share taken out, or the powers of one of them."""
    if len(site.terms) < 2:
        return
    shared = tuple(factor for factor in site.terms[0].factors if all(factor in term.factors for term in site.terms))
    own = (tuple(f for f in term.factors if isinstance(f.base, int) and not is_fitted(f.power)) for term in site.terms)
    for product in dict.fromkeys(filter(None, [shared, *own])):
        inner = tuple(Term(term.coefficient, _quotient(term.factors, product)) for term in site.terms)
        yield site.put((Term(1, (*product, applied(BRACKET, inner))),))


def multiplied_out(site: Site) -> Iterator[Sum]:
    for at, term in enumerate(site.terms):
        for position, factor in enumerate(term.factors):
            if isinstance(factor.base, Nested) and factor.base.function == BRACKET and factor.power == 1:
                rest = with_factor(term, position)
                yield site.put_term(at, *scaled(factor.base.terms, rest.coefficient, *rest.factors))


def cleared(site: Site) -> Iterator[Sum]:
    """With a bracket multiplied through: by its denominators, or so that one of its terms is constant."""
    for at, term in enumerate(site.terms):
        for position, factor in enumerate(term.factors):
            if isinstance(factor.base, int) or factor.base.function != BRACKET or is_fitted(factor.power):
                continue
            inner = factor.base.terms
            powers = [{i: p for i, p in plain_powers(part).items() if not is_fitted(p)} for part in inner]
            lowest = {i: min(own.get(i, 0) for own in powers) for own in powers for i in own}
            for divisor in (lowest, *powers):
                if product := tuple(Factor(i, power) for i, power in divisor.items() if power):
                    bracket = applied(BRACKET, scaled(inner, 1, *raised(product, -1)), factor.power)
                    yield site.put_term(at, with_factor(term, position, bracket, *raised(product, factor.power)))


def logarithms_split(site: Site) -> Iterator[Sum]:
    """v·log(k·u) as v·log(u) + log(k)·v."""
    for at, term in enumerate(site.terms):
        for position, factor in enumerate(term.factors):
            match factor:
                case Factor(Nested("log", (Term(float() as k, u),)), 1) if k > 0:
                    plain = with_factor(term, position, applied("log", (Term(1, u),)))
                    yield site.put_term(at, plain, with_factor(term, position).times(math.log(k)))


def _is_exact_monomial(term: Term) -> bool:
    return all(isinstance(factor.base, int) and not is_fitted(factor.power) for factor in term.factors)


def _quotient(above: Product, below: Product) -> Product:
    kept, divisors = [f for f in above if f not in below], tuple(f for f in below if f not in above)
    return normal_term(Term(1, (*kept, *raised(divisors, -1)))).factors
