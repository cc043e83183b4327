"""A design: the columns that a family fits, with everything it learned from the fitting rows."""

from collections.abc import Sequence
from decimal import Decimal
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING, Protocol

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import batches, pulse
from .categories import Indicators
from .layout import Layout, Product, Slot, layout_of
from .terms import Expansion, Frame

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPARSE_LEVELS, _SPARSE_CELLS = 100, 200_000  # with fewer, a dense matrix is as quick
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


class Design(Struct, frozen=True, eq=False):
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

    def is_sparse(self, rows: int, size: int) -> bool:
        """Whether most of the first `size` columns are a category's indicators, or products with them."""
        counts = zip(self.parts, self.layout.needed(size), strict=True)
        return rows * size > _SPARSE_CELLS and any(
            isinstance(part, Indicators) and count >= _SPARSE_LEVELS for part, count in counts
        )

    def sparse_matrix(self, x: Floats, size: int) -> "csr_array":
        from scipy.sparse import csr_array, hstack

        with np.errstate(over="ignore", invalid="ignore"):
            blocks = [
                part.sparse_columns(x, count) if isinstance(part, Indicators) else csr_array(part.columns(x, count))
                for part, start, stop in zip(self.parts, self.layout.starts, self.layout.starts[1:], strict=False)
                if (count := stop - start)
            ]
            pool = hstack([*blocks, csr_array(np.ones((len(x), 1)))], format="csc")
            return reduce(mul, (pool[:, factors] for factors in self.layout.factors[:size].T)).tocsr()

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


def assemble(parts: Sequence[Part], top: int, intercept: bool, interactions: bool = False) -> Design:
    """The parts' columns for complexities 0 to `top`. A `top` of -1 is a design that determines nothing."""
    return Design(tuple(parts), layout_of(tuple(tuple(part.slots) for part in parts), top, intercept, interactions))
