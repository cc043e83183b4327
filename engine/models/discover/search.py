"""Best-first search for the formula with the shortest description. Its budget is counted in fits, so it repeats."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import cycle, islice

import numpy as np

from ...data.sample import Sample
from .candidates import NUMERICAL_FAILURES, Candidate, Fitter
from .costs import cost_of
from .edits import deletions, variations
from .expressions import Product, Sum, Term, count_fitted, factors_in, functions_of, inputs_of, magnitude, outline
from .growth import extensions
from .library import Library
from .noise import Noise
from .normal_form import normalised
from .seeds import (
    bending_groups,
    bent_power_law,
    envelopes,
    inner_groups,
    offset_seeds,
    outer_product,
    power_law,
    shaped_seeds,
    small_formulas,
    sparse_seeds,
    straight_line,
    times_product,
    transforms_of,
)
from .snapping import snapped
from .trees import values_of

BUDGET = 1000  # fits, at an effort of 1
_MOST_COST = 80
_MOST_CONSTANTS = 10
_HIGHEST_POWER = 30
_LOOSE_POWERS = 25  # nats that may be saved by snapping a power for each input
_WIDTH = 8  # extensions that are fitted each time a formula has its turn
# The most that a formula may cost to have its turn, turn by turn. Until the law is found, the shortest description
# is only the longest approximation, and the law is more often one step from a small formula that fits worse.
_CEILINGS = (math.inf, 14, 21, 29, 17, math.inf, 25, 11, 19, 35, 15, 23)


class Search:
    """Iterate over `run()`, with numpy silenced. `candidates` can be read at any step."""

    def __init__(self, sample: Sample, functions: Collection[str], effort: float = 1) -> None:
        self.fitter, self.fits = Fitter(sample), 0
        self.candidates: dict[str, Candidate] = {}
        self._x, self._y, self._effort = sample.x, sample.y, effort
        varying = [at for at, column in enumerate(sample.x.T) if column.min() < column.max()]
        self._library = Library(sample.x, varying, functions)
        if groups := bending_groups(sample.y, self._library):
            self._library = Library(sample.x, varying, functions, groups)
        self._peeled: set[tuple[Product, frozenset[int]]] = {((), frozenset(varying))}
        self._tries: Counter[str] = Counter()
        self._turns: Counter[tuple[float, float]] = Counter()
        self._extensions: dict[tuple[float, float], Iterator[Sum]] = {}
        self._frontier = np.full(2 * _MOST_COST, np.inf)  # the least misfit at or below each cost
        self._last_gain = 0
        level = (Term(float(np.median(sample.y))),)
        levels = filter(None, (self.fitter.fit(level, noise, 1) for noise in self.fitter.noises))
        self.constant = self.best = min(map(self.fitter.settled, levels), key=lambda candidate: candidate.length)
        self._keep(self.constant)

    @property
    def share_done(self) -> float:
        """Of the fits that it will make unless it finds something better."""
        end = min(self._last_gain + self._patience, self._effort * BUDGET)
        return min(self.fits / end, 1)

    @property
    def _patience(self) -> float:
        """Once a formula fits, only a cheaper one can beat it, and their number grows exponentially with its cost."""
        return self._effort * min(40 * math.exp((self.best.cost - 10) / 7), BUDGET / 2)

    def run(self) -> Iterator[None]:
        """Yields after each formula that it tries, and before each turn."""
        if not self._library.inputs or self._y.min() == self._y.max():
            return
        yield from self._first_look()
        if self.best is self.constant and self._effort <= 1:
            return
        self._last_gain = self.fits
        for _ in self._long_look():
            yield
            if self.share_done == 1:
                return

    def _first_look(self) -> Iterator[None]:
        """Enough to tell whether y depends on the inputs at all."""
        library, y, noises = self._library, self._y, self.fitter.noises
        for noise in dict.fromkeys([noises[0], noises[-1]]):
            yield from self._try((power_law(y, library, noise.row_weights * np.abs(y)),), noise)
        for formula in (straight_line(library), *small_formulas(y, library)):
            yield from self._try(formula, self.best.noise)
        noise = self.best.noise
        for transform in transforms_of(y, library.functions)[:2]:
            seeds = sparse_seeds(transform, library, library.plain, noise, np.ones(len(y)))
            yield from self._try_seeds(seeds, noise, (), _LOOSE_POWERS)
        for formula in islice(extensions(self.constant, library, envelopes(y, library)), 5):
            yield from self._try(formula, self.constant.noise)

    def _long_look(self) -> Iterator[None]:
        """Turns, with fresh seeds between the early ones, and whenever the best formula suggests a new library."""
        first, noises = self.best.noise, self.fitter.noises
        for turn, ceiling in enumerate(cycle(_CEILINGS)):
            self.fits += 1
            yield  # so that the search can end or be cancelled, even once every formula has been tried
            yield from self._take_turn(ceiling)
            if turn == 0:
                yield from self._seed(first, self._library, skip_first_look=True)
            if turn == 2 and len(noises) > 1:
                yield from self._seed(noises[-1] if first is noises[0] else noises[0], self._library)
            if turn % 4 == 1:
                yield from self._reseed()

    def _reseed(self) -> Iterator[None]:
        """Inputs that are idle in the best formula, or only scale it, are set aside, so that the rest go further."""
        formula, noise, library = self.best.formula, self.best.noise, self._library
        product, groups = outer_product(formula), inner_groups(formula, library)[:2]
        rest = frozenset(inputs_of(formula) - inputs_of((Term(1, product),)))
        if rest and (product, rest) not in self._peeled:
            self._peeled.add((product, rest))
            yield from self._seed(noise, Library(self._x, sorted(rest), library.functions, groups), product)
        if unmet := [group for group in groups if group not in library.groups]:
            self._library = Library(self._x, library.inputs, library.functions, [*unmet, *library.groups])
            yield from self._try_seeds(shaped_seeds(self._y, self._library, noise), noise, (), _LOOSE_POWERS)

    def _seed(
        self, noise: Noise, library: Library, product: Product = (), skip_first_look: bool = False
    ) -> Iterator[None]:
        """Tries formulas for what is left of y when it is divided by the product."""
        scale = values_of((Term(1, product),), self._x)
        if not np.isfinite(y := self._y / scale).all():
            return
        if not product:
            yield from self._try_seeds(shaped_seeds(y, library, noise), noise, (), _LOOSE_POWERS)
        if len(library.positive) > 1:
            bent = bent_power_law(y, library, noise.row_weights * np.abs(self._y))
            yield from self._try(times_product(bent, product), noise)
        yield from self._try_seeds(offset_seeds(y, library, noise, scale), noise, product, 5)
        transforms = transforms_of(y, library.functions)
        plain = [(transform, library.plain) for transform in transforms[2 if skip_first_look else 0 :]]
        for transform, pieces in plain + [(transform, library.mixed) for transform in transforms[:3]]:
            seeds = sparse_seeds(transform, library, pieces, noise, scale)
            yield from self._try_seeds(seeds, noise, product, _LOOSE_POWERS if transform.is_logarithmic else 5)

    def _try_seeds(
        self, seeds: Iterator[tuple[Sum, float]], noise: Noise, product: Product, savings: float
    ) -> Iterator[None]:
        """`savings` is how much of a seed's cost might be snapped away."""
        self.fits += 2
        with suppress(*NUMERICAL_FAILURES):
            for formula, misfit in seeds:
                if self._is_promising(misfit, cost_of(formula) - savings, 0.3 * len(self._y)):
                    yield from self._try(times_product(formula, product), noise)

    def _take_turn(self, ceiling: float) -> Iterator[None]:
        """The most deserving formula is edited, and then extended in the next few ways."""

        def priority(candidate: Candidate) -> float:
            behind = candidate.length + candidate.cost - self.best.length
            return behind * (1 + self._turns[_fingerprint(candidate)])

        parent = min((each for each in self.candidates.values() if each.cost <= ceiling), key=priority)
        thrift = 1 + min((parent.misfit - self.best.misfit) / 30, 4) if parent.misfit > self.best.misfit else 1
        key, noise = _fingerprint(parent), parent.noise
        self._turns[key] += 1
        with suppress(*NUMERICAL_FAILURES):
            if key not in self._extensions:
                self._extensions[key] = extensions(parent, self._library)
                yield from self._edit(parent, thrift)
            for formula in islice(self._extensions[key], _WIDTH):
                yield from self._try(formula, noise, thrift)

    def _edit(self, parent: Candidate, thrift: float) -> Iterator[None]:
        for formula in variations(parent.formula, self._x):
            yield from self._try(formula, parent.noise, thrift)
        is_best = parent is self.best
        for formula in deletions(parent.formula, self._x):
            yield from self._try(formula, parent.noise, thrift)
            if is_best:  # something else may do that part's work more cheaply
                yield from self._regrow(formula)

    def _regrow(self, formula: Sum) -> Iterator[None]:
        with suppress(*NUMERICAL_FAILURES):
            if (stump := self.candidates.get(outline(normalised(formula)))) and not self._turns[_fingerprint(stump)]:
                self.fits += 2
                for grown in islice(extensions(stump, self._library), 3):
                    yield from self._try(grown, stump.noise)

    def _try(self, formula: Sum, noise: Noise, thrift: float = 1) -> Iterator[None]:
        """Fits it, and then its simpler relatives for as long as they promise well."""
        with suppress(*NUMERICAL_FAILURES):
            while (candidate := self._fitted(normalised(formula), noise)) and (simpler := snapped(candidate, thrift)):
                (formula, rise), noise = simpler, candidate.noise
                if not self._is_promising(candidate.misfit + rise, cost_of(normalised(formula)), 40):
                    break
        yield

    def _fitted(self, formula: Sum, noise: Noise) -> Candidate | None:
        name = outline(formula)
        self._tries[name] += 1
        if self._tries[name] > 2 or not self._is_allowed(formula):  # a second start may find a better optimum
            return None
        known = self.candidates.get(name)
        if known and (known is self.best or not known.curve.form.nonlinear) and known.noise is noise:
            return None
        self.fits += 1
        if not (candidate := self.fitter.fit(formula, noise, 6)):
            return None
        if self._is_promising(candidate.misfit, candidate.cost, 10):
            candidate = self.fitter.settled(candidate, 4 if candidate.length < self.best.length + 30 else 1)
        if any(magnitude(factor.power) > _HIGHEST_POWER for factor in factors_in(candidate.formula)):
            return None
        if known is None or candidate.misfit < known.misfit - 0.1:
            self._keep(candidate)
        return candidate

    def _is_allowed(self, formula: Sum) -> bool:
        if (
            not inputs_of(formula)
            or cost_of(formula) > _MOST_COST
            or not functions_of(formula) <= self._library.functions
        ):
            return False
        return sum(count_fitted(formula)) <= min(_MOST_CONSTANTS, len(self._y) / 2)

    def _is_promising(self, misfit: float, cost: float, slack: float) -> bool:
        """Whether it comes near the best of the formulas that cost no more."""
        return bool(misfit < self._frontier[int(np.clip(cost, 0, len(self._frontier) - 1))] + slack)

    def _keep(self, candidate: Candidate) -> None:
        self.candidates[outline(candidate.formula)] = candidate
        dearer = self._frontier[max(int(candidate.cost), 0) :]
        np.minimum(dearer, candidate.misfit, out=dearer)
        if candidate.length < self.best.length - 1:
            self._last_gain = self.fits
        if candidate.length < self.best.length:
            self.best = candidate


def _fingerprint(candidate: Candidate) -> tuple[float, float]:
    """Two spellings of one function share it, and so share their turns."""
    return round(candidate.misfit, 1), round(candidate.cost)
