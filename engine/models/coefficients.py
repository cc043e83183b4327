"""A fit's coefficients in the user's own units."""

from collections import defaultdict
from decimal import Decimal, localcontext
from typing import Any, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..data.sample import Sample
from ..linalg.solution import Estimate
from .design import Design
from .terms import EXACT, Expansion, Frame, Power, Term, exact, factor_values

# Refinement does rows × terms operations in decimal, so larger problems go without its last few digits.
_REFINED_CELLS = 20_000


class Linear(Protocol):
    """A design, and the coefficients of its first `size` columns."""

    @property
    def design(self) -> Design: ...

    @property
    def estimate(self) -> Estimate: ...

    @property
    def size(self) -> int: ...


class Coefficients(Struct, frozen=True, eq=False):
    frame: Frame
    terms: tuple[Term, ...]
    values: Floats
    loadings: Floats | None = None  # (terms, rank): each one's gradient in the fit's basis; None under a penalty


def coefficients_of(fit: Linear, frame: Frame | None = None, refine_on: Sample | None = None) -> Coefficients:
    """Expand the fitted columns into plain terms, or into powers centred and scaled by `frame`.

    Given the fitting rows, one step of iterative refinement recovers the digits that rounding the estimate cost:
    with T mapping orthonormal coordinates to coefficients, the correction is T·Tᵀ·Xᵀr, with Xᵀr in decimal.
    """
    frame, estimate = frame or {}, fit.estimate
    with localcontext(EXACT), np.errstate(over="ignore", invalid="ignore"):
        expansions = fit.design.expand(frame, fit.size)
        for column in estimate.left_out:
            expansions[column] = {}
        terms = tuple(dict.fromkeys(term for expansion in expansions for term in expansion))
        values = _combine(expansions, estimate.coefficients)
        if refine_on and estimate.penalty is None and 0 < len(refine_on) * len(terms) <= _REFINED_CELLS:
            gradient = _gradient(terms, values, refine_on, frame)
            along = np.array([float(sum(a * gradient[t] for t, a in e.items())) for e in expansions])
            step = along @ estimate.root
            # A large step means that 80 digits were too few for this expansion, not that the fit is off.
            if np.linalg.norm(step) <= 1e-6 * np.linalg.norm(refine_on.y):
                correction = _combine(expansions, estimate.root @ step)
                values = {term: values[term] + correction[term] for term in terms}
        loadings = _loadings(terms, expansions, estimate.root) if estimate.penalty is None else None
        return Coefficients(frame, terms, np.array([float(values[term]) for term in terms]), loadings)


def _combine(expansions: list[Expansion], shares: Floats) -> Expansion:
    total: Expansion = defaultdict(Decimal)
    for expansion, share in zip(expansions, map(Decimal, shares.tolist()), strict=True):
        for term, coefficient in expansion.items():
            total[term] += share * coefficient
    return total


def _gradient(terms: tuple[Term, ...], values: Expansion, sample: Sample, frame: Frame) -> Expansion:
    """XᵀW(y - Xb) for the plain terms."""
    powers: dict[int, list[NDArray[Any]]] = {}
    columns = []
    for term in terms:
        column = np.full(len(sample), Decimal(1))
        for factor in term:
            if not isinstance(factor, Power):
                column = column * _decimals(factor_values(factor, sample.x, frame))
                continue
            if factor.input not in powers:
                centre, scale = map(exact, frame.get(factor.input, (0.0, 1.0)))
                powers[factor.input] = [(_decimals(sample.x[:, factor.input]) - centre) / scale]
            known = powers[factor.input]
            while len(known) < factor.exponent:
                known.append(known[-1] * known[0])
            column = column * known[factor.exponent - 1]
        columns.append(column)
    matrix = np.array(columns)
    residuals = _decimals(sample.y) - np.array([values[term] for term in terms]) @ matrix
    if sample.weights is not None:
        residuals = residuals * _decimals(sample.weights)
    return dict(zip(terms, matrix @ residuals, strict=True))


def _decimals(values: Floats) -> NDArray[Any]:
    distinct, places = np.unique(values, return_inverse=True)
    return np.fromiter(map(exact, distinct.tolist()), object, len(distinct))[places]


def _loadings(terms: tuple[Term, ...], expansions: list[Expansion], root: Floats) -> Floats:
    position = {term: index for index, term in enumerate(terms)}
    mapping = np.zeros((len(terms), len(expansions)))
    for column, expansion in enumerate(expansions):
        for term, coefficient in expansion.items():
            mapping[position[term], column] = coefficient
    return np.asarray(mapping @ root)
