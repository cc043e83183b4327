"""A design: the columns that a family fits, with everything it learned from the fitting rows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Protocol

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.progress import batches, pulse
from .categories import Indicators
from .layout import Layout, Product, Slot, layout_of
from .terms import Expansion, Frame

_MANY_LEVELS, _MANY_CELLS = 100, 100_000  # with fewer, building the indicators is as quick as looking them up
_NARROW = 64  # columns. A wider design takes as many rows at a time, or the calls for its parts would cost the most


class Part(Protocol):
    """Columns made from the inputs in one way."""

    @property
    def slots(self) -> Sequence[Slot]:
        """For each column, the complexity at which it enters and the input it belongs to."""

    def columns(self, x: Floats, count: int) -> Floats:
        """The first `count` columns: (rows, inputs) -> (rows, count)."""

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        """The first `count` columns in plain terms."""


class Design(Struct, frozen=True, eq=False, dict=True):
    parts: tuple[Part, ...]
    layout: Layout
    independent_to: int = 0  # complexities 1 to this add only columns that exact arithmetic would tell apart

    @property
    def products(self) -> tuple[Product, ...]:
        return self.layout.products

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.layout.sizes

    @property
    def has_intercept(self) -> bool:
        return self.products[:1] == ((),)

    def matrix(self, x: Floats, size: int | None = None) -> Floats:
        """(rows, inputs) -> (rows, size). Far outside the data, values may be infinite."""
        layout, size = self.layout, len(self.products) if size is None else size
        matrix = np.empty((size, len(x)))
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in batches(len(x), min(size, _NARROW)):
                batch = matrix[:, rows]
                pool = np.empty((layout.starts[-1] + 1, batch.shape[1]))
                pool[-1] = 1
                for part, start, count in zip(self.parts, layout.starts, layout.needed(size), strict=False):
                    if count:
                        pool[start : start + count] = part.columns(x[rows], count).T
                batch[:] = pool[layout.factors[:size, 0]]
                for depth in range(1, layout.factors.shape[1]):
                    batch *= pool[layout.factors[:size, depth]]
        return matrix.T

    def times(self, x: Floats, coefficients: Floats) -> Iterator[Floats]:
        """Its leading columns times (size,) or (size, any) coefficients, a batch of rows at a time."""
        size = len(coefficients)
        if self.has_many_levels(len(x), size):
            return self.by_level.times(x, coefficients)
        return (self.matrix(x[rows], size) @ coefficients for rows in batches(len(x), size))

    def has_many_levels(self, rows: int, size: int) -> bool:
        """Whether most of the first `size` columns are a category's indicators, or products with them."""
        return rows * size > _MANY_CELLS and any(
            isinstance(part, Indicators) and count >= _MANY_LEVELS
            for part, count in zip(self.parts, self.layout.needed(size), strict=True)
        )

    @cached_property
    def by_level(self) -> "ByLevel":
        """Of the category with the most levels."""
        categories = [(len(own.levels), at, own) for at, own in enumerate(self.parts) if isinstance(own, Indicators)]
        _, at, category = max(categories)
        layout = self.layout
        start, stop = layout.starts[at : at + 2]
        others = [tuple(factor for factor in product if not start <= factor < stop) for product in layout.products]
        places = {product: place for place, product in enumerate(dict.fromkeys(others))}
        sources = np.array([places[product] for product in others])
        sizes = tuple(int(sources[:size].max(initial=-1)) + 1 for size in layout.sizes)
        levels = (layout.factors - start + 1) * ((start <= layout.factors) & (layout.factors < stop))
        return ByLevel(
            category, Design(self.parts, Layout(tuple(places), sizes, layout.starts)), sources, levels.sum(1)
        )

    def expand(self, frame: Frame, size: int) -> list[Expansion]:
        """Each of the first `size` columns in plain terms. A column's own term comes last in its expansion."""
        pool: dict[int, Expansion] = {}
        for part, start, count in zip(self.parts, self.layout.starts, self.layout.needed(size), strict=False):
            pool.update(enumerate(part.expand(frame, count), start))
        expansions = []
        for product in self.products[:size]:
            pulse()
            expansion: Expansion = {(): Decimal(1)}
            for factor in product:
                expansion = {s + t: a * b for s, a in expansion.items() for t, b in pool[factor].items()}
            expansions.append(expansion)
        return expansions


class ByLevel(Struct, frozen=True, eq=False):
    """Each column of a design as one of a narrower design, times the indicator of a level. A row has only one level, so
    the indicators need never be built."""

    category: Indicators
    rest: Design
    sources: Ints  # for each column, its place in `rest`
    levels: Ints  # likewise its indicator, from 1; 0 is none

    def times(self, x: Floats, coefficients: Floats) -> Iterator[Floats]:
        sources, levels, shape = self.sources[: len(coefficients)], self.levels[: len(coefficients)], coefficients.shape
        matrix, places = self.rest.matrix(x, int(sources.max()) + 1), self.category.places(x)
        plain = np.zeros((matrix.shape[1], *shape[1:]))
        plain[sources[levels == 0]] = coefficients[levels == 0]
        crossed, among = np.unique(sources[levels > 0], return_inverse=True)
        tables = np.zeros((len(self.category.levels) + 2, len(crossed), *shape[1:]))
        tables[levels[levels > 0], among] = coefficients[levels > 0]
        tables[-1] = np.tensordot(self.category.shares, tables[1:-1], 1)
        for rows in batches(len(x), tables[0].size):
            yield matrix[rows] @ plain + np.einsum("rc,rc...->r...", matrix[rows, crossed], tables[places[rows]])


def assemble(parts: Sequence[Part], top: int, intercept: bool, interactions: bool = False) -> Design:
    """The parts' columns for complexities 0 to `top`. A `top` of -1 is a design that determines nothing."""
    return Design(tuple(parts), layout_of(tuple(tuple(part.slots) for part in parts), top, intercept, interactions))
