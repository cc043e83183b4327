"""Changes that no score test can see: a part taken away, a simpler power, or one function in place of a like one."""

import math
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from ...base.arrays import Floats
from .costs import SIMPLE_POWERS, power_cost
from .expressions import (
    BRACKET,
    Factor,
    Nested,
    Site,
    Sum,
    Term,
    applied,
    is_fitted,
    product_outline,
    scaled,
    sites_in,
    with_factor,
)
from .library import called, excess, exponential, one_plus, one_plus_exponential, saturation
from .rewrites import completed_squares, factored, multiplied_out
from .trees import values_of


def deletions(formula: Sum, x: Floats) -> Iterator[Sum]:
    for site in sites_in(formula):
        for at, term in enumerate(site.terms):
            if len(site.terms) > 1:
                yield site.put_term(at)
            for position, factor in enumerate(term.factors):
                if isinstance(factor.base, Nested) or is_fitted(factor.power):
                    yield _with_term_matched(site, at, with_factor(term, position), x)


def variations(formula: Sum, x: Floats) -> Iterator[Sum]:
    for site in sites_in(formula):
        for at, term in enumerate(site.terms):
            for position, factor in enumerate(term.factors):
                for other in (*_other_powers(factor), *_other_functions(factor)):
                    yield _with_term_matched(site, at, with_factor(term, position, other), x)
        yield from completed_squares(site)
        yield from factored(site)
        yield from _with_a_shared_factor(site)
        yield from multiplied_out(site)
        if site.function == BRACKET and is_fitted(site.terms[0].coefficient):  # the 1 moves to its first term
            yield site.put(scaled(site.terms, 1.0))
        if len(site.terms) > 1 and site.function != BRACKET:
            yield site.put((Term(1, (applied(BRACKET, site.terms, 1.0),)),))
            yield from _with_equal_sizes(site)


def _with_term_matched(site: Site, at: int, term: Term, x: Floats) -> Sum:
    """With this term in place of one, scaled to the same usual size."""
    ratios = np.sort(values_of(site.terms[at : at + 1], x) / values_of((term,), x))
    return site.put_term(at, term.times(float(ratios[len(ratios) // 2])))


def _with_equal_sizes(site: Site) -> Iterator[Sum]:
    """a·u − b·v as a·(u − v), where a and b are close."""
    for one, other in combinations(site.terms, 2):
        if other.coefficient and abs(abs(ratio := float(one.coefficient / other.coefficient)) - 1) < 0.05:
            pair = (Term(1, one.factors), Term(1 if ratio > 0 else -1, other.factors))
            rest = (term for term in site.terms if term is not one and term is not other)
            yield site.put((*rest, Term(one.coefficient, (applied(BRACKET, pair),))))


def _with_a_shared_factor(site: Site) -> Iterator[Sum]:
    """a·f(k·x) + b·v·f(l·x) as (a + b·v)·f(k·x), in case k and l are one constant."""
    for one, other in combinations(site.terms, 2):
        for (at, own), (position, like) in product(enumerate(one.factors), enumerate(other.factors)):
            is_fitted_part = isinstance(own.base, Nested) or is_fitted(own.power)
            if is_fitted_part and product_outline((own,)) == product_outline((like,)):
                pair = (with_factor(one, at), with_factor(other, position))
                rest = (term for term in site.terms if term is not one and term is not other)
                yield site.put((*rest, Term(1, (like, applied(BRACKET, pair)))))


def _other_powers(factor: Factor) -> list[Factor]:
    if is_fitted(factor.power):
        nearest = sorted(SIMPLE_POWERS, key=lambda power: abs(float(power - factor.power)) + 0.1 * power_cost(power))
        return [Factor(factor.base, power) for power in nearest[:2]]
    if isinstance(factor.base, Nested) and factor.base.function != "exp":
        return [Factor(factor.base, float(factor.power))]
    return []


def _other_functions(factor: Factor) -> list[Factor]:
    """Those that agree with it where its argument is small, or where it is large."""
    base, power = factor.base, factor.power
    if isinstance(base, int):
        return []
    u = base.terms
    if base.function == "exp":
        falling = scaled(u, -1.0)
        inverted = (one_plus(falling), excess(falling), one_plus_exponential((Term(0.0), *falling)))
        return [one_plus(u), *(Factor(other.base, -1) for other in inverted)]
    if base.function in ("sin", "cos"):
        if u[0].factors:
            return []
        return [applied(wave, u[1:], power) for wave in ("sin", "cos")]
    if base.function in ("tanh", "atan"):
        return [Factor(shape(u).base, power) for shape in (saturation, called("atan"), called("tanh"))]
    if base.function == "log":
        return [Factor(applied("log", (Term(1), *u)).base, power)] if u[0].factors else []
    if len(u) != 2 or u[0].factors or not u[0].coefficient:
        return []
    v = (u[1].times(1 / u[0].coefficient),)  # the bracket is a multiple of 1 + v
    others = [exponential(scaled(v, power))]
    match v[0].factors:
        case (Factor(Nested("exp", exponent)),):
            falling = scaled(exponent, -1)
            others += [Factor(shape(falling).base, power) for shape in (saturation, called("tanh"))]
            others.append(Factor(excess(exponent).base, power))
        case factors if power < 0 < v[0].coefficient and math.isfinite(1 / v[0].coefficient):
            inverse = (Term(1 / v[0].coefficient, tuple(Factor(f.base, -f.power) for f in factors)),)
            others += [Factor(saturation(inverse).base, -power), Factor(excess(v).base, power)]
    return others
