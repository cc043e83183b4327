"""A formula as a person would write it. Nothing here changes its values, or how many constants it has."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...base.arrays import Floats
from .candidates import NUMERICAL_FAILURES
from .expressions import (
    BRACKET,
    Factor,
    Nested,
    Sum,
    Term,
    applied,
    count_fitted,
    factors_in,
    is_fitted,
    plain_powers,
    raised,
    scaled,
    sites_in,
    with_factor,
)
from .normal_form import normalised
from .rewrites import cleared, completed_squares, factored, logarithms_split, multiplied_out
from .trees import size_of, tree_of, values_of

_FAR = 10  # an exponent that starts beyond this leaves its coefficient absurdly large or small


def readable(formula: Sum, x: Floats) -> Sum:
    """Its least awkward spelling, by steepest descent over rewrites."""
    values, constants = values_of(formula, x), sum(count_fitted(formula))

    def is_same(other: Sum) -> bool:
        close = np.allclose(values_of(other, x), values, rtol=1e-7, atol=1e-9 * np.abs(values).max())
        return close and sum(count_fitted(other)) <= constants

    best = formula
    with suppress(*NUMERICAL_FAILURES):
        while True:
            best = styled if is_same(styled := _styled(formula, x)) else formula
            bar = _awkwardness(best, x)
            options = [(_awkwardness(_styled(other, x), x), other) for other in _spellings(formula)]
            better = sorted((option for option in options if option[0] < bar), key=lambda option: option[0])
            if not (formula := next((other for _, other in better if is_same(_styled(other, x))), ())):
                break
    return best


def _spellings(formula: Sum) -> Iterator[Sum]:
    for site in sites_in(formula):
        for rewrite in (completed_squares, factored, multiplied_out, cleared, logarithms_split):
            with suppress(*NUMERICAL_FAILURES):
                yield from map(normalised, rewrite(site))


def _awkwardness(formula: Sum, x: Floats) -> float:
    """Its size, and more for a fraction inside a bracket, above all in a denominator.

    A square counts for less if it shows where a peak is.
    """
    total = float(size_of(tree_of(formula)))
    for factor in factors_in(formula):
        if isinstance(base := factor.base, Nested) and base.function == "log":  # an absurd unit hides a term
            total += 5 * (abs(float(np.median(values_of((Term(1, (Factor(base),)),), x)))) > _FAR)
        if isinstance(base := factor.base, Nested) and base.function == BRACKET:
            each = 2.1 if factor.power < 0 else 0.6
            total += each * sum(power < 0 for term in base.terms for power in plain_powers(term).values())
            if factor.power == 2:
                inside = values_of(base.terms, x)
                total -= 2.5 if inside.min() < 0 < inside.max() else 0
    return total


def _styled(terms: Sum, x: Floats, is_inner: bool = False) -> Sum:
    """Out of normal form, and into the customary one."""
    styled = []
    for term in terms:
        for position, factor in enumerate(term.factors):
            if isinstance(base := factor.base, Nested):
                inner = _styled(base.terms, x, is_inner=True)
                term = with_factor(term, position, applied(base.function, inner, factor.power))
                if base.function == BRACKET:
                    term = _with_a_positive_bracket(_with_a_monic_bracket(term, position), position, x)
        term = _with_a_positive_logarithm(term)
        term = _under_one_root(_from_a_nearer_origin(term, x, is_inner))
        styled.append(_with_a_scale_inside(term) if is_inner else term)
    return tuple(styled)


def _bracket(term: Term, position: int) -> Sum:
    base = term.factors[position].base
    return base.terms if isinstance(base, Nested) else ()


def _with_a_monic_bracket(term: Term, position: int) -> Term:
    """c·(1 + k·x)ᵖ as c'·(x + 1/k)ᵖ, whose constant is in x's own unit. Likewise with (x − h)² for x."""
    inner, power = _bracket(term, position), term.factors[position].power
    match inner:
        case (Term(int() as unit, ()), Term(float() as k, (Factor(int(), 1) | Factor(Nested(""), 2),) as factors)):
            if is_fitted(term.coefficient):
                monic = (Term(unit / abs(k)), Term(1 if k > 0 else -1, factors))
                return with_factor(term, position, applied(BRACKET, monic, power)).times(abs(k) ** float(power))
    return term


def _with_a_positive_bracket(term: Term, position: int, x: Floats) -> Term:
    """exp(u) − 1 where that is positive, and x − h under a square."""
    inner, power = _bracket(term, position), term.factors[position].power
    if is_fitted(power) or power % 1:
        return term
    values = values_of(inner, x)
    if values.min() < 0 < values.max() and len(inner) == 2 and not inner[0].factors and is_fitted(inner[0].coefficient):
        is_backward = inner[1].coefficient < 0
    elif values.min() < 0 < values.max():
        is_backward = term.coefficient < 0 and power % 2 == 1 and any(part.coefficient < 0 for part in inner)
    else:
        is_backward = values.min() < 0
    if not is_backward:
        return term
    return with_factor(term, position, applied(BRACKET, scaled(inner, -1), power)).times(-1 if power % 2 else 1)


def _from_a_nearer_origin(term: Term, x: Floats, is_inner: bool) -> Term:
    """1e-26·exp(0.03·year) as 2.3·exp(0.03·(year − 1990)). In a bracket, the origin replaces the coefficient."""
    for position, factor in enumerate(term.factors):
        match factor:
            case Factor(Nested("exp", (Term(float() as rate, (Factor(int() as at, 1),)),)), 1):
                low, span = float(x[:, at].min()), float(np.ptp(x[:, at]))
                if not isinstance(term.coefficient, float):
                    continue
                if is_inner and abs(logarithm := math.log(abs(term.coefficient))) > _FAR:
                    origin: float | int = -logarithm / rate
                    term = Term(1 if term.coefficient > 0 else -1, term.factors)
                elif abs(rate * low) > _FAR and abs(low) > span:
                    origin = round(round(low, -math.floor(math.log10(span))))
                    term = term.times(math.exp(rate * origin))
                else:
                    continue
                since = applied(BRACKET, (Term(1, (Factor(at),)), Term(-origin)))
                return with_factor(term, position, applied("exp", (Term(rate, (since,)),)))
    return term


def _with_a_positive_logarithm(term: Term) -> Term:
    """−log(a/b) as log(b/a)."""
    for position, factor in enumerate(term.factors if term.coefficient < 0 else ()):
        match factor:
            case Factor(Nested("log", (Term(1, ratio),)), 1 | -1) if any(own.power < 0 for own in ratio):
                inverted = applied("log", (Term(1, raised(ratio, -1)),), factor.power)
                return with_factor(term, position, inverted).times(-1)
    return term


def _under_one_root(term: Term) -> Term:
    """√a·√b as √(a·b)."""
    roots = [f for f in term.factors if not is_fitted(f.power) and abs(2 * f.power) == 1]
    if len(roots) < 2:
        return term
    half = max(factor.power for factor in roots)
    together = applied(BRACKET, (Term(1, raised(tuple(roots), 1 / half)),), half)
    return Term(term.coefficient, (*(factor for factor in term.factors if factor not in roots), together))


def _with_a_scale_inside(term: Term) -> Term:
    """c·xᵖ as (x/s)ᵖ, where p is fitted: s has x's unit, and c has none that can be named."""
    match term:
        case Term(float() as c, (Factor(int() as at, float() as power),)) if abs(power) > 0.5:
            scale = abs(c) ** (-1 / power)
            over = Term(1, (Factor(at), applied(BRACKET, (Term(scale),), -1)))
            ratio = over if power > 0 else Term(scale, (Factor(at, -1),))
            return Term(1 if c > 0 else -1, (applied(BRACKET, (ratio,), abs(power)),))
    return term
