"""Blocks end to end: one small least-squares problem."""

import numpy as np

from ...base.arrays import Floats
from .compression import Block


class Stack:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.ones = np.concatenate([block.ones for block in blocks])
        self.y = np.concatenate([block.y for block in blocks])
        self._diagonal = np.concatenate([block.diagonal for block in blocks])
        coupling = np.concatenate([np.zeros(len(b.y)) if b.coupling is None else b.coupling for b in blocks])[:-1]
        self._coupling = coupling if coupling.any() else None
        # The entries that are each one value of x, in the order of those values.
        points = np.flatnonzero(np.concatenate([np.full(len(block.y), block.coupling is None) for block in blocks]))
        points = points[self._diagonal[points].argsort()]
        u = self._diagonal[points]
        first = np.ones(len(u), bool)
        first[1:] = u[1:] != u[:-1]
        self.points, self.u = points[first], u[first]
        self._ties, self._tied_to = points[~first], self.points[first.cumsum()[~first] - 1]
        self._tie_ratios = self.ones[self._ties] / self.ones[self._tied_to]

    def times_x(self, vectors: Floats) -> Floats:
        product = vectors * self._diagonal
        if self._coupling is not None:
            product[..., :-1] += vectors[..., 1:] * self._coupling
            product[..., 1:] += vectors[..., :-1] * self._coupling
        return product

    def even_out_ties(self, vectors: Floats) -> None:
        """Give entries at the same x the same value, which rounding has made differ."""
        if len(self._ties):
            vectors[..., self._ties] = vectors[..., self._tied_to] * self._tie_ratios
