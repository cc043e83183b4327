"""Chosen interactions: any linear family's design, with the products of some pairs of inputs."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..data.sample import Sample, Variable
from ..linalg.laws import Law
from .categories import learn_indicators
from .design import Design, Part, assemble
from .family import Axis
from .linear import LinearFamily, LinearPath, check_size
from .orthogonal import learn_powers
from .terms import Expansion, Frame

Pair = tuple[str, str]
_LAST = 2**31 - 1  # in place of an input, so that products follow the terms that they are made of


class Products(Struct, frozen=True, eq=False):
    """Each column of one part times each of another."""

    first: Part
    second: Part
    step: int

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(self.step, _LAST)] * (len(self.first.slots) * len(self.second.slots))

    def columns(self, x: Floats, count: int) -> Floats:
        first, second = (part.columns(x, len(part.slots)) for part in (self.first, self.second))
        return (first[:, :, None] * second[:, None, :]).reshape(len(x), len(self.slots))[:, :count]

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        first, second = (part.expand(frame, len(part.slots)) for part in (self.first, self.second))
        pairs = ((one, other) for one in first for other in second)
        return [{s + t: a * b for s, a in one.items() for t, b in other.items()} for one, other in pairs][:count]


class Crossed(LinearFamily, Struct, frozen=True):
    """A product is of a number's line or a category's indicators. It enters once both its inputs have."""

    inner: LinearFamily
    pairs: tuple[Pair, ...]

    def axis(self, variables: Sequence[Variable]) -> Axis:
        return self.inner.axis(variables)

    def up_to(self, complexity: int) -> Self:
        return replace(self, inner=self.inner.up_to(complexity))

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        return self.inner.solve(design, matrix, sample)

    def fit_likelihood(self, sample: Sample, law: Law, /) -> LinearPath | None:
        return None if self.inner.has_fixed_basis else self.inner.solve_likelihood(self.design(sample), sample, law)

    def design(self, sample: Sample) -> Design:
        design, steps = self.inner.design(sample), dict[int, int]()
        for step, index in (slot for part in design.parts for slot in part.slots):
            steps[index] = min(step, steps.get(index, step))
        if design.layout.factors.shape[1] > 1:  # it has every product already
            return design
        places = {sample.variables[index].name: index for index in sorted(steps, reverse=True)}
        indicators = {part.input: part for part in learn_indicators(sample, 1, True)}
        products = []
        for pair in self.pairs:
            if set(pair) <= places.keys():
                indices = sorted(places[name] for name in pair)
                first, second = (
                    indicators.get(at) or learn_powers(sample.x, at, 1, design.has_intercept) for at in indices
                )
                products.append(Products(first, second, max(steps[at] for at in indices)))
        check_size(len(sample), len(design.products) + sum(len(own.slots) for own in products), "Drop an interaction.")
        return assemble([*design.parts, *products], len(design.sizes) - 1, design.has_intercept)
