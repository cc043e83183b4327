"""Formulas to start from. Many laws are a short sum once y is transformed, and linear algebra finds short sums."""

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from .expressions import (
    BRACKET,
    Constant,
    Factor,
    Product,
    Sum,
    Term,
    applied,
    inputs_of,
    plain_powers,
    raised,
    scaled,
    sites_in,
)
from .library import Library, Pieces, exponential, one_plus, one_plus_exponential
from .noise import Noise
from .subsets import Subsets

_POWERS: list[Constant] = [-1, 2, -2, Fraction(1, 2), Fraction(-1, 2)]


class Transform(NamedTuple):
    values: Floats  # NaN where it is undefined
    slopes: Floats  # with respect to y
    inverse: Callable[[Sum], Sum]  # the formula for y, from one for the values
    is_logarithmic: bool = False  # then the inputs' logarithms are always in: they become powers


def transforms_of(y: Floats, functions: Collection[str]) -> list[Transform]:
    """The first is y itself."""
    found = [Transform(y, np.ones(len(y)), lambda terms: terms)]
    sign = 1.0 if np.median(y) >= 0 else -1.0
    if np.mean(sign * y > 0) > 0.6:
        size = np.where(sign * y > 0, sign * y, np.nan)
        found += [_power(size, sign, power) for power in _POWERS]
        if "exp" in functions:
            found.insert(1, Transform(np.log(size), 1 / size, lambda u: (Term(sign, (exponential(u),)),), True))
            found.append(_logit(size, sign))
    if "log" in functions:
        found += [_exponential(y, side * 1.5 * float(y.std())) for side in (1, -1)]
    return found


def _power(size: Floats, sign: float, power: Constant) -> Transform:
    values, back = size ** float(power), 1 / Fraction(power)
    return Transform(values, float(power) * values / size, lambda u: (Term(sign, (applied(BRACKET, u, back),)),))


def _logit(size: Floats, sign: float) -> Transform:
    top = 1.01 * float(np.nanmax(size))

    def inverse(terms: Sum) -> Sum:
        return (Term(sign * top, (Factor(one_plus_exponential(terms).base, -1),)),)

    return Transform(np.log(top / size - 1), top / size / (top - size), inverse)


def _exponential(y: Floats, unit: float) -> Transform:
    centre = float(y.mean())
    values = np.exp((y - centre) / unit)
    return Transform(values, values / unit, lambda u: (Term(centre), Term(unit, (applied("log", u),))))


def sparse_seeds(
    transform: Transform, library: Library, pieces: Pieces, noise: Noise, scale: Floats
) -> Iterator[tuple[Sum, float]]:
    """Formulas for y / scale, each with the misfit that it should have. Weights undo the transform, to first order."""
    roots = np.nan_to_num(noise.row_weights * np.abs(scale / transform.slopes), posinf=0)
    if not 0 < (peak := roots.max()) < 1e150:
        return
    always: list[Product] = []
    columns: Floats = np.empty((0, len(roots)))
    if transform.is_logarithmic:
        always = [(), *((applied("log", (Term(1, (Factor(at),)),)),) for at in library.positive)]
        columns = _logarithms(library)
    if len(always) + 2 > len(roots):
        return
    subsets = Subsets(pieces, np.nan_to_num(transform.values, posinf=0, neginf=0), roots / peak, columns)
    for subset in subsets.best():
        coefficients, sse = subsets.solved(subset)
        products = [*always, *map(pieces.product, subset)]
        yield transform.inverse(tuple(map(Term, coefficients.tolist(), products))), noise.misfit(sse * peak**2)


def shaped_seeds(y: Floats, library: Library, noise: Noise) -> Iterator[tuple[Sum, float]]:
    """A power law times a power of one other factor: the best of each kind, by regression in logarithms."""
    sign = 1.0 if np.median(y) >= 0 else -1.0
    roots = np.where(sign * y > 0, noise.row_weights * sign * y, 0)
    if np.count_nonzero(roots) < max(0.6 * len(y), len(library.positive) + 4):
        return
    target = np.log(np.abs(y) + (y == 0))
    for pieces in library.multipliers:
        subsets = Subsets(pieces, target, roots / roots.max(), _logarithms(library))
        for subset in islice(subsets.best(1), 1):
            coefficients, sse = subsets.solved(subset)
            level, *powers = coefficients.tolist()
            bases = [*library.positive, pieces.product(subset[0])[0].base]
            term = Term(sign * float(np.exp(level)), tuple(map(Factor, bases, powers)))
            misfit = noise.misfit(sse * roots.max() ** 2)
            yield (term,), misfit
            yield from ((other, misfit) for other in _with_the_power_inside(term))


def _with_the_power_inside(term: Term) -> Iterator[Sum]:
    """xᵖ·f(k·x)ᵠ as f(k·xʳ) or its reciprocal: where f is of one input, its own power may do the work of both."""
    *outer, last = term.factors
    inside = inputs_of((Term(1, (last,)),))
    kept = tuple(factor for factor in outer if factor.base not in inside)
    if len(inside) == 1 and len(kept) < len(outer):
        formula = (Term(term.coefficient, (*kept, Factor(last.base, 1 if last.power > 0 else -1))),)
        *_, innermost = sites_in(formula)
        yield innermost.put(tuple(Term(own.coefficient, raised(own.factors, 1.0)) for own in innermost.terms))


def offset_seeds(y: Floats, library: Library, noise: Noise, scale: Floats) -> Iterator[tuple[Sum, float]]:
    """For y / scale: a constant plus one curved term or wave, the best of each kind."""
    roots = noise.row_weights * np.abs(scale)
    for pieces in (*library.curved, *library.waves):
        subsets = Subsets(pieces, y, roots / roots.max(), np.ones((1, len(y))))
        for subset in islice(subsets.best(1), 1):
            coefficients, sse = subsets.solved(subset)
            terms = map(Term, coefficients.tolist(), [(), pieces.product(subset[0])])
            yield tuple(terms), noise.misfit(sse * roots.max() ** 2)


def bending_groups(y: Floats, library: Library) -> list[Product]:
    """If y is a power law times a function of one monomial, that monomial.

    Then log y, as a quadratic in the inputs' logarithms, bends along the monomial's powers alone: they are the
    principal direction of its Hessian (Li, 1992).
    """
    count, logs = len(library.positive), _logarithms(library)
    first, second = np.triu_indices(count)
    if count < 2 or len(y) < 2 * (len(first) + count + 1):
        return []
    centred = logs[1:] - logs[1:].mean(axis=1, keepdims=True)
    spreads = centred.std(axis=1)
    columns = np.vstack([logs[0], centred, centred[first] * centred[second]])
    roots = np.sqrt(np.minimum(np.abs(y), np.median(np.abs(y))))  # near zero, the logarithm is mostly noise
    solution = np.linalg.lstsq((columns * roots).T, np.log(np.abs(y) + (y == 0)) * roots)[0]
    hessian = np.zeros((count, count))
    hessian[first, second] = solution[count + 1 :]
    bends, directions = np.linalg.eigh((hessian + hessian.T) * spreads * spreads[:, None])
    direction = directions[:, np.abs(bends).argmax()]
    return _whole_powers(dict(zip(library.positive, (direction / spreads).tolist(), strict=True)))


def inner_groups(formula: Sum, library: Library) -> list[Product]:
    """The monomials inside its functions and brackets."""
    inner = (term for site in islice(sites_in(formula), 1, None) for term in site.terms)
    found = (plain_powers(term) for term in inner if plain_powers(term).keys() <= set(library.positive))
    return list(dict.fromkeys(group for powers in found for group in _whole_powers(powers)))


def _whole_powers(powers: Mapping[int, Constant]) -> list[Product]:
    """A monomial of several inputs whose powers, none over 2, are near this proportion; or none."""
    largest = max(map(float, powers.values()), key=abs, default=0.0)
    for top in (1, 2) if largest else ():
        own = {at: top * power / largest for at, power in powers.items()}
        if all(abs(power - round(power)) < 0.3 for power in own.values()):
            group = tuple(Factor(at, round(power)) for at, power in own.items() if round(power))
            return [raised(group, 1 if group[0].power > 0 else -1)] if len(group) > 1 else []
    return []


def _logarithms(library: Library) -> Floats:
    """(1 + positive inputs, rows): ones, and then each one's logarithm."""
    return np.vstack([np.ones(len(library.x)), np.log(library.x[:, library.positive].T)])


def power_law(y: Floats, library: Library, roots: Floats) -> Term:
    """c·∏xᵖ for the size of y, from a weighted line through the logarithms."""
    columns = _logarithms(library).T
    roots = np.where(y != 0, roots / (roots.max() or 1), 0)
    level, *powers = np.linalg.lstsq(columns * roots[:, None], np.log(np.abs(y) + (y == 0)) * roots)[0].tolist()
    return Term(float(np.copysign(np.exp(level), np.median(y))), tuple(map(Factor, library.positive, powers)))


def bent_power_law(y: Floats, library: Library, roots: Floats) -> Sum:
    """c·∏xᵖ·(1 + Σk·x)ᵠ, from q = 0. Built up one input at a time, that bracket often loses its way."""
    sizes = np.median(np.abs(library.x), axis=0)
    line = tuple(Term(1 / float(sizes[at]), (Factor(at),)) for at in library.positive)
    return (power_law(y, library, roots).times(1, Factor(one_plus(line).base, 0.0)),)


def straight_line(library: Library) -> Sum:
    return (Term(0.0), *(Term(0.0, (Factor(at),)) for at in library.inputs))


def small_formulas(y: Floats, library: Library) -> Iterator[Sum]:
    """A multiple, a line and a power, of each of the few inputs that follow y most closely."""
    closeness = {at: abs(float(np.corrcoef(library.x[:, at], y)[0, 1])) for at in library.inputs}
    for at in sorted(library.inputs, key=lambda at: -closeness[at])[:2]:
        yield (Term(0.0, (Factor(at),)),)
        yield Term(0.0), Term(0.0, (Factor(at),))
        if at in library.positive:
            yield (Term(float(y.mean()), (Factor(at, 0.0),)),)


def envelopes(y: Floats, library: Library) -> list[Product]:
    """What a wave's height might follow: each input, and the power law of y's swings."""
    swings = power_law(y - np.median(y), library, np.sqrt(np.abs(y - np.median(y))))
    whole = tuple(Factor(factor.base, round(factor.power)) for factor in swings.factors if round(factor.power))
    return list(dict.fromkeys(filter(None, [whole, *((Factor(at),) for at in library.inputs[:4])])))


def outer_product(formula: Sum) -> Product:
    """The inputs that do nothing but scale the formula, with their powers to the nearest half."""
    found = []
    inside = inputs_of(tuple(Term(1, (f,)) for term in formula for f in term.factors if not isinstance(f.base, int)))
    for at, power in plain_powers(formula[0]).items():
        half = Fraction(round(2 * power), 2)
        if (
            half
            and at not in inside
            and all(abs(float(plain_powers(term).get(at, 0) - half)) < 0.08 for term in formula)
        ):
            found.append(Factor(at, half))
    return tuple(found)


def times_product(formula: Sum, product: Product) -> Sum:
    if len(formula) == 1 or not product:
        return scaled(formula, 1, *product)
    return (Term(1, (*product, applied(BRACKET, formula))),)
