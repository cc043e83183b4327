"""The pieces that formulas are built from, each with its values on the rows, so that all are scored at once.

They are general: products of powers, and each function over a grid of rates and places. None is a law.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from ...base.arrays import Floats
from ...data.formulas.syntax import evaluate
from .costs import EXTRA_TERM, FITTED_COEFFICIENT, INPUT, power_cost, product_cost
from .expressions import BRACKET, Constant, Factor, Product, Sum, Term, applied, functions_of, inputs_of, raised, scaled
from .trees import tree_of, values_of

Shape = Callable[[Sum], Factor]  # a function of one argument

_MONOMIALS = 1000
_COMPOUNDS = 1300
_ARGUMENTS = 60
_HALF = Fraction(1, 2)
_LARGEST_ANGLE = 13  # an input beyond two turns is unlikely to be in radians


def one_plus(u: Sum) -> Factor:
    return applied(BRACKET, (Term(1), *u))


def exponential(u: Sum) -> Factor:
    return applied("exp", u)


def saturation(u: Sum) -> Factor:
    """1 − exp(−u)."""
    return one_plus((Term(-1, (exponential(scaled(u, -1)),)),))


def excess(u: Sum) -> Factor:
    """exp(u) − 1."""
    return applied(BRACKET, (Term(-1), Term(1, (exponential(u),))))


def one_plus_exponential(u: Sum) -> Factor:
    return one_plus((Term(1, (exponential(u),)),))


def reciprocal(shape: Shape) -> Shape:
    return lambda u: Factor(shape(u).base, -1)


def of_square(shape: Shape, sign: int) -> Shape:
    return lambda u: shape((Term(sign, (applied(BRACKET, u, 2),)),))


def called(function: str) -> Shape:
    return lambda u: applied(function, u)


class Pieces:
    """Products of one kind. Each row of `values` is scaled to a peak of 1, or is zero if the piece is undefined."""

    def __init__(self, values: Floats, costs: Floats, product: Callable[[int], Product]) -> None:
        self.costs, self.product = costs, product
        self.peaks = np.abs(values).max(axis=1)
        self.values = values / self.peaks[:, None]
        self.values[~((self.peaks > 1e-150) & (self.peaks < 1e150))] = 0
        self.values[np.abs(self.values) < 1e-40] = 0  # subnormal numbers would slow every product
        self.squares = self.values**2

    def __len__(self) -> int:
        return len(self.costs)


class Library:
    """`groups` are monomials that y seems to be a function of. They are tried first, however much they cost."""

    def __init__(
        self, x: Floats, inputs: Sequence[int], functions: Collection[str], groups: Sequence[Product] = ()
    ) -> None:
        self.x, self.inputs, self.functions = x, list(inputs), frozenset(functions)
        self.positive = [at for at in inputs if x[:, at].min() > 0]
        products, costs = _cheapest_monomials(tuple((at, _powers_for(x[:, at])) for at in inputs))
        self.groups = list(groups)
        self._groups = [raised(group, power) for power in (1, -1, 2, -2) for group in groups[:3]]
        extra = [group for group in self._groups if group not in products]
        self._products, self._costs = products + extra, np.append(costs, [product_cost(group) for group in extra])
        self._values = self._monomial_values()

    def _monomial_values(self) -> Floats:
        known: dict[Product, Floats] = {(): np.ones(len(self.x))}

        def value(product: Product) -> Floats:
            if product not in known:
                if len(product) == 1:
                    known[product] = values_of((Term(1, product),), self.x)
                else:
                    known[product] = value(product[:-1]) * value(product[-1:])
            return known[product]

        return np.array([value(product) for product in self._products])

    @cached_property
    def plain(self) -> Pieces:
        """Terms with no constant of their own, cheapest first: monomials, and monomials times one `_compound`."""
        compounds = [factor for factor in self._compounds() if functions_of((Term(1, (factor,)),)) <= self.functions]
        products, costs, values = self._products, self._costs, self._values
        if compounds:
            own_costs = np.array([product_cost((factor,)) for factor in compounds])
            own_values = np.array([values_of((Term(1, (factor,)),), self.x) for factor in compounds])
            ranks = own_costs[:, None] / 4 + self._ranks_beside(compounds)  # a dear one still meets some monomials
            which, monomials = np.unravel_index(np.argsort(ranks, axis=None, kind="stable")[:_COMPOUNDS], ranks.shape)
            products = [*products, *((*products[m], compounds[c]) for c, m in zip(which, monomials, strict=True))]
            costs = np.concatenate([costs, own_costs[which] + costs[monomials]])
            values = np.concatenate([values, own_values[which] * values[monomials]])
        order = np.argsort(costs, kind="stable")
        return Pieces(values[order], costs[order], lambda at: products[order[at]])

    def _ranks_beside(self, compounds: list[Factor]) -> Floats:
        """(compounds, monomials). A monomial of other inputs, all to one power, is the likeliest partner."""
        monomials = self._products[:300]
        ranks = [INPUT * len(own) + sum(map(power_cost, {factor.power for factor in own})) for own in monomials]
        in_compound, in_monomial = (
            np.array([[at in own for at in self.inputs] for own in (inputs_of((Term(1, p),)) for p in products)])
            for products in ([(compound,) for compound in compounds], monomials)
        )
        return np.asarray(ranks + 2.5 * (in_compound @ in_monomial.T))

    def _compounds(self) -> Iterator[Factor]:
        """Logarithms, sines of angles, and differences of inputs that could share a unit."""
        peaks = np.abs(self.x).max(axis=0)
        for at in self.inputs:
            alone = (Term(1, (Factor(at),)),)
            if at in self.positive:
                yield applied("log", alone)
            if peaks[at] < _LARGEST_ANGLE:
                yield from (applied(wave, alone, power) for wave in ("sin", "cos") for power in (1, 2))
                yield from (applied(wave, scaled(alone, 2)) for wave in ("sin", "cos"))
            if self.x[:, at].min() > -1 and peaks[at] < 10:
                yield applied("log", (Term(1), *alone))
        for first, second in combinations(self.inputs, 2):
            difference = (Term(1, (Factor(first),)), Term(-1, (Factor(second),)))
            if 0.2 < peaks[first] / peaks[second] < 5:
                yield from (applied(BRACKET, difference, power) for power in (1, 2))
                if first in self.positive and second in self.positive:
                    yield applied("log", (Term(1, (Factor(first), Factor(second, -1))),))
            if max(peaks[first], peaks[second]) < _LARGEST_ANGLE:
                product = (Term(1, (Factor(first), Factor(second))),)
                yield from (applied("cos", difference), applied("cos", product), applied("sin", product))

    @cached_property
    def curved(self) -> list[Pieces]:
        """Terms with a rate or a place to fit: decays, saturations, steps and peaks."""
        few, singles = self._arguments[:30], self._singles
        rates = np.array([-12, -6, -3, -1.5, 1.5, 3, 6]) / np.ptp(self._values[few], axis=1)[:, None]
        halfway = np.array([0.3, 1, 3]) / self._usual(few)
        kinds = [
            self._grid(exponential, few, rates),
            self._grid(reciprocal(one_plus), few, halfway),
            self._grid(saturation, few, halfway),
            self._grid(reciprocal(one_plus_exponential), singles, *self._placed([8, 20], 7)),
            self._grid(of_square(exponential, -1), singles, *self._placed([4, 9, 20], 13)),
            self._grid(of_square(reciprocal(one_plus), 1), singles, *self._placed([6, 20], 13)),
        ]
        return [kind for kind in kinds if kind]

    @cached_property
    def mixed(self) -> Pieces:
        """Cheap monomials, and decays and poles in one input, alone or times an input. For sums of such terms."""
        singles = self._singles
        values = self._values[singles]
        lows, spans = values.min(axis=1, keepdims=True), np.ptp(values, axis=1, keepdims=True)
        poles = np.hstack([lows - spans * [0.015, 0.05, 0.15, 0.5], lows + spans * [1.05, 1.3]])
        decays = self._grid(exponential, singles, np.array([-30, -16, -9, -5, -3, -1.7, -0.8, 1.5, 4]) / spans)
        kinds = list(filter(None, [decays, self._grid(reciprocal(one_plus), singles, -1 / poles)]))
        envelopes = [0, *singles[:4]]
        parts = [self._monomials(range(min(30, len(self._products))))]
        return _joined(parts + [self._times(kind, envelope) for envelope in envelopes for kind in kinds])

    def _monomials(self, which: Sequence[int]) -> Pieces:
        return Pieces(self._values[which], self._costs[which], lambda at: self._products[which[at]])

    def _times(self, pieces: Pieces, monomial: int) -> Pieces:
        values = pieces.values * pieces.peaks[:, None] * self._values[monomial]
        own = self._products[monomial]
        return Pieces(values, pieces.costs + self._costs[monomial], lambda at: own + pieces.product(at))

    @cached_property
    def waves(self) -> list[Pieces]:
        """Neighbouring frequencies drift a quarter of a turn apart over the rows."""
        singles = self._singles
        pairs = [at for at in self._arguments if len(self._products[at]) > 1][:12]
        fastest = min(1.5 * len(self.x), max(240 / len(singles), 45))
        spans = np.ptp(self._values[singles], axis=1)[:, None]
        rates = np.arange(1.5, fastest, 1.5) / spans
        slow = np.arange(2, min(fastest, 30), 2) / np.ptp(self._values[pairs], axis=1)[:, None]
        phases = np.tile([np.pi / 4, 3 * np.pi / 4], rates.shape[1]) + np.zeros_like(spans)
        kinds = [
            self._grid(called(wave), *grid) for wave in ("sin", "cos") for grid in ((singles, rates), (pairs, slow))
        ]
        kinds.append(self._grid(called("sin"), singles, rates.repeat(2, axis=1), phases))
        return [kind for kind in kinds if kind]

    @cached_property
    def multipliers(self) -> list[Pieces]:
        """Positive factors, to be raised to a fitted power. Their values are logarithms, which it multiplies."""
        every, few, singles = self._arguments, self._arguments[:20], self._singles
        sizes = np.abs(self._values)
        peaks, lows = sizes.max(axis=1)[:, None], sizes.min(axis=1)[:, None]
        near_a_pole = np.array([0.9, -0.4, -0.7, -0.9, -0.98]) / peaks[every]
        shifts = np.hstack([np.array([0.15, 0.5, 1.5, 6]) / self._usual(every), near_a_pole])
        bends = np.array([0.3, 0.65, 1.3, 2.6]) / self._usual(every)
        angles = np.array([1, 1.3, 1.5, 2, 2.5, 2.9]) / peaks[singles]
        grids: list[tuple[Shape, list[int], Floats, Floats | None]] = [
            (one_plus, every, shifts, None),
            (one_plus, every[:10], np.geomspace(0.05, 20, 14) / self._usual(every[:10]), None),
            (saturation, every, bends, None),
            (excess, every, bends, None),
            (called("tanh"), few, bends[: len(few)], None),
            (called("log"), every[:40], np.array([1.1, 1.6, 4]) / lows[every[:40]], None),
            (called("sin"), singles, angles, None),
            (called("cos"), singles, angles / 2, None),
            (one_plus_exponential, singles, *self._placed([-15, -6, 6, 15], 5)),
        ]
        return [kind for grid in grids if (kind := self._grid(*grid, as_logarithms=True))]

    @cached_property
    def _arguments(self) -> list[int]:
        """The monomials that functions are tried on."""
        usual = {_HALF, 1, 2}
        simple = (at for at, own in enumerate(self._products) if own and all(abs(f.power) in usual for f in own))
        return list(dict.fromkeys([*map(self._products.index, self._groups), *simple]))[:_ARGUMENTS]

    @cached_property
    def _singles(self) -> list[int]:
        return [self._products.index((Factor(at),)) for at in self.inputs]

    def _usual(self, monomials: list[int]) -> Floats:
        return np.median(np.abs(self._values[monomials]), axis=1, keepdims=True)

    def _placed(self, steepness: list[float], places: int) -> tuple[Floats, Floats]:
        """Rates and offsets of rate·(x − place), for each input, with the places spread among its rows."""
        values = self._values[self._singles]
        centres = np.quantile(values, (np.arange(places) + 0.5) / places, axis=1).T
        rates = np.repeat(steepness, places) / np.ptp(values, axis=1)[:, None]
        return rates, -rates * np.tile(centres, len(steepness))

    def _grid(
        self,
        shape: Shape,
        monomials: list[int],
        rates: Floats,
        offsets: Floats | None = None,
        as_logarithms: bool = False,
    ) -> Pieces | None:
        """shape(rate · monomial + offset). Rates and offsets are (monomials, tries)."""
        pattern = (Term(1, (shape((Term(1, (Factor(0),)),)),)),)
        if not rates.size or not functions_of(pattern) <= self.functions:
            return None
        arguments = rates[..., None] * self._values[monomials][:, None]
        own_cost = product_cost(pattern[0].factors) - INPUT + FITTED_COEFFICIENT
        if offsets is not None:
            arguments += offsets[..., None]
            own_cost += FITTED_COEFFICIENT + EXTRA_TERM
        values = evaluate(tree_of(pattern), {0: arguments.reshape(rates.size, -1)})

        def product(at: int) -> Product:
            row, column = divmod(at, rates.shape[1])
            offset = () if offsets is None else (Term(float(offsets[row, column])),)
            return (shape((*offset, Term(float(rates[row, column]), self._products[monomials[row]]))),)

        costs = own_cost + self._costs[monomials].repeat(rates.shape[1])
        return Pieces(np.log(values) if as_logarithms else values, costs, product)


def _joined(parts: Sequence[Pieces]) -> Pieces:
    origins = [(part, at) for part in parts for at in range(len(part))]
    values = np.concatenate([part.values * part.peaks[:, None] for part in parts])
    costs = np.concatenate([part.costs for part in parts])
    return Pieces(values, costs, lambda at: origins[at][0].product(origins[at][1]))


def _powers_for(values: Floats) -> tuple[Constant, ...]:
    """Those that are defined on every row. Of an input with two values, any power is as good as the first."""
    if len(np.unique(values)) < 3:
        return (1, -1) if values.all() else (1,)
    powers: tuple[Constant, ...] = (1, 2, 3, 4) if values.min() < 0 else (1, 2, 3, 4, _HALF, 3 * _HALF)
    has_one_sign = values.min() > 0 or values.max() < 0
    return (*powers, *(-power for power in powers)) if has_one_sign else powers


@lru_cache(maxsize=16)
def _cheapest_monomials(powers: tuple[tuple[int, tuple[Constant, ...]], ...]) -> tuple[list[Product], Floats]:
    """And their costs. The first is the empty product."""
    found: list[tuple[float, Product]] = [(0, ())]
    for at, own in powers:
        options = [(INPUT + power_cost(power), Factor(at, power)) for power in own]
        found += [(cost + extra, (*product, factor)) for cost, product in found for extra, factor in options]
        found = sorted(found, key=lambda each: each[0])[:_MONOMIALS]
    return [product for _, product in found], np.array([cost for cost, _ in found])
