"""Cubic B-splines as a table of polynomials, for several sets of knots at once."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats


class Cubics(Struct, frozen=True, eq=False):
    """`ends` is (sets, pieces + 1), ascending. `table` is (sets, pieces, powers, splines), in 0..1 along each piece.

    The splines sum to 1, so the first is left out. Beyond the ends, the outer pieces continue. A set with fewer
    pieces repeats its last end, and its spare splines are 0.
    """

    ends: Floats
    widths: Floats
    table: Floats

    @classmethod
    @np.errstate(divide="ignore", invalid="ignore")  # in the pieces of no width, which no x falls in
    def between(cls, ends: Floats) -> "Cubics":
        sets, pieces = len(ends), np.arange(ends.shape[1] - 1)
        widths = ends[:, 1:] - ends[:, :-1]
        around = ends.take(pieces[:, None] + np.arange(-2, 4), axis=1, mode="clip")
        around = ((around - ends[:, :-1, None]) / widths[..., None])[:, :, None]
        local = np.zeros((sets, len(pieces), 4, 4))
        local[..., 0, 0] = 1
        for degree in (1, 2, 3):  # the recursion of Cox and de Boor, on coefficients
            left, right = around[..., 3 - degree : 3], around[..., 3 : 3 + degree]
            share = local[..., :degree] / (right - left)
            raised = share[:, :, [3, 0, 1, 2]]  # times the position; the top power is still 0
            local[..., :degree] = right * share - raised
            local[..., 1 : degree + 1] += raised - left * share
        table = np.zeros((sets, len(pieces), len(pieces) + 3, 4))
        table[:, pieces[:, None], pieces[:, None] + np.arange(4)] = local.swapaxes(2, 3)
        return cls(ends, widths, table[:, :, 1:].swapaxes(2, 3).copy())

    def summed(self, weights: Floats) -> "Cubics":
        """Each set's splines as one curve, from weights shaped (sets, splines)."""
        return Cubics(self.ends, self.widths, self.table @ weights[:, None, :, None])

    def at(self, x: Floats) -> Floats:
        """(rows,) -> (sets, rows, splines)."""
        along, _, table = self._located(x)
        powers = np.ones((*along.shape, 1, 4))
        for power in (1, 2, 3):
            powers[..., 0, power] = powers[..., 0, power - 1] * along
        return np.asarray((powers @ table)[:, :, 0])

    def about(self, x: Floats, reach: Floats) -> Floats:
        """(sets, rows, powers, splines): the splines at x + reach · t, as cubics in t. No knot may lie within reach."""
        along, widths, table = self._located(x)
        step, shift = reach / widths, np.zeros((*along.shape, 4, 4))
        shift[..., 0, 0] = 1
        for power in (1, 2, 3):
            shift[..., power] = shift[..., power - 1] * along[..., None]
            shift[..., 1:, power] += shift[..., :-1, power - 1] * step[..., None]
        return np.asarray(shift @ table)

    def _located(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        pieces = np.array([ends[1:-1].searchsorted(x, "right") for ends in self.ends])
        np.minimum(pieces, (self.ends < self.ends[:, -1:]).sum(axis=1, keepdims=True) - 1, out=pieces)
        pieces += np.arange(len(pieces))[:, None] * self.widths.shape[1]
        widths, table = self.widths.take(pieces), self.table.reshape(-1, *self.table.shape[2:])
        return (x - self.ends[:, :-1].take(pieces)) / widths, widths, table.take(pieces, axis=0)
