"""Which products of columns a design has, and in what order. It depends on no data."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from ..base.progress import pulse

Slot = tuple[int, int]  # the complexity at which a column enters, and the input it belongs to
Product = tuple[int, ...]  # indices into the pool of all parts' columns; the empty product is the intercept


class Layout:
    def __init__(self, products: tuple[Product, ...], sizes: tuple[int, ...], starts: tuple[int, ...]) -> None:
        self.products = products
        self.sizes = sizes  # how many leading products each complexity uses
        self.starts = starts  # of each part in the pool
        depth = max([1, *map(len, self.products)])
        # Padded with -1, which picks the pool's column of ones.
        self.factors = np.array([own + (-1,) * (depth - len(own)) for own in self.products], int).reshape(-1, depth)
        self._needed: dict[int, list[int]] = {}

    def needed(self, size: int) -> list[int]:
        """How many leading columns of each part the first `size` products use."""
        if size not in self._needed:
            used = np.zeros(self.starts[-1] + 1, bool)
            used[self.factors[:size]] = True
            self._needed[size] = [int(np.flatnonzero(used[a:b]).max(initial=-1)) + 1 for a, b in pairwise(self.starts)]
        return self._needed[size]


def _laid_out(parts: tuple[tuple[Slot, ...], ...], top: int, intercept: bool, interactions: bool) -> Layout:
    """The parts' columns by complexity, then by input, for complexities 0 to `top`."""
    slots = [slot for part in parts for slot in part]
    steps, owners = np.array(slots, int).reshape(-1, 2).T
    order = np.lexsort([-steps, owners]).tolist()
    pulse()
    by_step: list[list[Product]] = [[] for _ in range(top + 1)]
    if intercept:
        by_step[0].append(())
    for step, product in _products(slots, order, top) if interactions else ((slots[c][0], (c,)) for c in order):
        if step <= top:
            by_step[step].append(product)
    pulse()
    products = tuple(product for products in by_step for product in products)
    return Layout(products, tuple(accumulate(map(len, by_step))), (0, *accumulate(map(len, parts))))


_remembered = lru_cache(maxsize=128)(_laid_out)


def layout_of(parts: tuple[tuple[Slot, ...], ...], top: int, intercept: bool, interactions: bool) -> Layout:
    """Every fold and every frame of a drag asks for the same few layouts, so the small ones are remembered."""
    small = sum(map(len, parts)) < (25 if interactions else 500)
    return (_remembered if small else _laid_out)(parts, top, intercept, interactions)


def _products(slots: Sequence[Slot], order: list[int], room: int) -> Iterator[tuple[int, Product]]:
    """Every product of columns of different inputs whose degrees sum to at most `room`."""
    for position, column in enumerate(order):
        degree, owner = slots[column]
        if degree <= room:
            yield degree, (column,)
        if degree < room:
            pulse()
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
