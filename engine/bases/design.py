"""A design: the columns that a family fits, with everything it learned from the fitting rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Protocol

import numpy as np

from ..arrays import Bools, Floats, Ints
from .categories import Indicators
from .terms import Expansion, Frame


class Part(Protocol):
    """Columns made from the inputs in one way."""

    @property
    def slots(self) -> Sequence[tuple[int, int]]:
        """For each column, the complexity at which it enters and the input it belongs to."""

    def columns(self, x: Floats, count: int) -> Floats:
        """The first `count` columns: (rows, inputs) -> (rows, count)."""

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        """The first `count` columns in plain terms."""


Product = tuple[int, ...]  # indices into the pool of all parts' columns; the empty product is the intercept


@dataclass(frozen=True, eq=False)
class Design:
    parts: tuple[Part, ...]
    products: tuple[Product, ...]
    sizes: tuple[int, ...]  # how many leading products each complexity uses

    @property
    def has_intercept(self) -> bool:
        return self.products[:1] == ((),)

    def matrix(self, x: Floats, size: int | None = None) -> Floats:
        """(rows, inputs) -> (rows, size). Far outside the data, values may be infinite."""
        size = len(self.products) if size is None else size
        with np.errstate(over="ignore", invalid="ignore"):
            blocks = [part.columns(x, count) for part, count in zip(self.parts, self._needed(size), strict=True)]
            return self.combine(blocks, len(x), size)

    def combine(self, blocks: Sequence[Floats], rows: int, size: int) -> Floats:
        """The design matrix, from the leading columns of each part."""
        pool = np.empty((self._starts[-1] + 1, rows))
        pool[-1] = 1
        for start, block in zip(self._starts, blocks, strict=False):
            pool[start : start + block.shape[1]] = block.T
        matrix = pool[self._factors[:size, 0]]
        for factor in self._factors[:size, 1:].T:
            matrix *= pool[factor]
        return matrix.T

    def expand(self, frame: Frame, size: int) -> list[Expansion]:
        """Each of the first `size` columns in plain terms. A column's own term comes last in its expansion."""
        pool: dict[int, Expansion] = {}
        for part, start, count in zip(self.parts, self._starts, self._needed(size), strict=False):
            pool.update(enumerate(part.expand(frame, count), start))
        expansions = []
        for product in self.products[:size]:
            expansion: Expansion = {(): Decimal(1)}
            for factor in product:
                expansion = {s + t: a * b for s, a in expansion.items() for t, b in pool[factor].items()}
            expansions.append(expansion)
        return expansions

    def unseen(self, x: Floats) -> Bools:
        """Rows with a category level that the fitting rows lacked."""
        unseen = np.zeros(len(x), bool)
        for part in self.parts:
            if isinstance(part, Indicators):
                unseen |= part.unseen(x)
        return unseen

    def _needed(self, size: int) -> list[int]:
        """How many leading columns of each part the first `size` products use."""
        used = np.zeros(self._starts[-1] + 1, bool)
        used[self._factors[:size]] = True
        spans = zip(self._starts, self._starts[1:], strict=False)
        return [int(np.flatnonzero(used[start:end]).max(initial=-1)) + 1 for start, end in spans]

    @cached_property
    def _starts(self) -> list[int]:
        return np.cumsum([0, *(len(part.slots) for part in self.parts)]).tolist()  # type: ignore[no-any-return]

    @cached_property
    def _factors(self) -> Ints:
        """The products, padded with -1, which picks the pool's column of ones."""
        depth = max([1, *map(len, self.products)])
        return np.array([product + (-1,) * (depth - len(product)) for product in self.products], int).reshape(-1, depth)


def assemble(parts: Sequence[Part], top: int, intercept: bool, interactions: bool = False) -> Design:
    """Order the parts' columns by complexity, then by input, for complexities 0 to `top`."""
    slots = [slot for part in parts for slot in part.slots]
    order = sorted(range(len(slots)), key=lambda column: (slots[column][1], -slots[column][0]))
    by_step: list[list[Product]] = [[] for _ in range(top + 1)]
    if intercept:
        by_step[0].append(())
    for step, product in _products(slots, order, top) if interactions else ((slots[c][0], (c,)) for c in order):
        if step <= top:
            by_step[step].append(product)
    sizes = np.cumsum([len(products) for products in by_step]).tolist()
    return Design(tuple(parts), tuple(product for products in by_step for product in products), tuple(sizes))


def _products(slots: Sequence[tuple[int, int]], order: list[int], room: int) -> Iterator[tuple[int, Product]]:
    """Every product of columns of different inputs whose degrees sum to at most `room`."""
    for position, column in enumerate(order):
        degree, owner = slots[column]
        if degree <= room:
            yield degree, (column,)
        if degree < room:
            later = [other for other in order[position:] if slots[other][1] != owner]
            for rest, product in _products(slots, later, room - degree):
                yield degree + rest, (column, *product)


def count_terms(widths: Sequence[Sequence[int]], top: int, interactions: bool) -> list[int]:
    """Terms beside the intercept at each complexity, without building them.

    `widths[i][d - 1]` is the number of columns of degree d that input i has.
    """
    counts = np.zeros(top + 1)
    counts[0] = 1
    for width in widths:
        own = np.array([1, *width[:top]], float)
        if interactions:
            counts = np.minimum(np.convolve(counts, own)[: top + 1], 1e18)
        else:
            counts[1 : len(own)] += own[1:]
    return [int(total) - 1 for total in np.cumsum(counts)]
