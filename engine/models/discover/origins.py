"""Years, dates and timestamps have no natural zero, so the search counts them from their start."""

import math

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from .expressions import BRACKET, Factor, Nested, Sum, Term, applied

_YEARS = 1700, 2200
_REMOTE = 1000  # times its own range, from zero


def origins_of(sample: Sample) -> Floats:
    """For each input, a round number at or below its lowest value; or 0."""
    origins = np.zeros(len(sample.variables))
    for at, (variable, column) in enumerate(zip(sample.variables, sample.x.T, strict=True)):
        low, span = float(column.min()), float(np.ptp(column))
        is_named = any(word in variable.name.casefold() for word in ("year", "time", "date"))
        is_year = _YEARS[0] <= low <= low + span <= _YEARS[1] and (is_named or not (column % 1).any())
        if span and (variable.kind == "date" or is_year or abs(low) > _REMOTE * span):
            step = 10 ** max(math.floor(math.log10(span)) - 1, 0)
            origins[at] = low // step * step
    return origins


def from_zero(terms: Sum, origins: Floats) -> Sum:
    """A formula of x − origin, as one of x. Where it was x − c already, c takes the origin in."""
    match sorted(terms, key=lambda term: len(term.factors)):
        case [Term(float() as level, ()), Term(1 | -1 as sign, (Factor(int() as at, 1),)) as bare] if origins[at]:
            return Term(level - sign * float(origins[at])), bare
    return tuple(Term(term.coefficient, tuple(_factor(f, origins) for f in term.factors)) for term in terms)


def _factor(factor: Factor, origins: Floats) -> Factor:
    base = factor.base
    if isinstance(base, Nested):
        return applied(base.function, from_zero(base.terms, origins), factor.power)
    if not origins[base]:
        return factor
    return applied(BRACKET, (Term(1, (Factor(base),)), Term(-int(origins[base]))), factor.power)
