"""Cubic B-splines as a table of polynomials, for several sets of knots at once."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats


class Cubics(Struct, frozen=True, eq=False):
    """`ends` is (sets, pieces + 1), ascending. `table` is (powers, sets, pieces, splines), in 0..1 along each piece.

    The splines sum to 1, so the first is left out. Beyond the ends, the outer pieces continue. A set with fewer
    pieces repeats its last end, and its spare splines are 0.
    """

    ends: Floats
    widths: Floats
    table: Floats

    @classmethod
    @np.errstate(divide="ignore", invalid="ignore")  # in the pieces of no width, which no x falls in
    def between(cls, ends: Floats) -> "Cubics":
        """The Cox-de Boor recursion: Bᵢ,ₖ = ωᵢ,ₖ·Bᵢ,ₖ₋₁ + (1 - ωᵢ₊₁,ₖ)·Bᵢ₊₁,ₖ₋₁, with ωᵢ,ₖ = (x - tᵢ) / (tᵢ₊ₖ - tᵢ)."""
        sets, pieces = len(ends), np.arange(ends.shape[1] - 1)
        widths = ends[:, 1:] - ends[:, :-1]
        around = (ends.T.take(pieces + np.arange(-2, 4)[:, None], axis=0, mode="clip") - ends.T[:-1]) / widths.T
        local = np.zeros((4, 5, len(pieces), sets))  # by spline, then by power from -1, which stays 0
        local[0, 1] = 1
        for degree in (1, 2, 3):  # on each piece's coefficients
            left, right = around[3 - degree : 3, None], around[3 : 3 + degree, None]
            scaled = local[:degree] / (right - left)
            scaled, raised = scaled[:, 1:], scaled[:, :-1]  # times the position
            local[:degree, 1:] = right * scaled - raised
            local[1 : degree + 1, 1:] += raised - left * scaled
        table = np.zeros((4, sets, len(pieces), len(pieces) + 3))
        table[:, :, pieces, pieces + np.arange(4)[:, None]] = local[:, 1:].transpose(1, 3, 0, 2)
        return cls(ends, widths, table[..., 1:].copy())

    def some(self, sets: slice, pieces: int) -> "Cubics":
        """These sets, which have so many pieces."""
        table = np.ascontiguousarray(self.table[:, sets, :pieces, : pieces + 2])
        return Cubics(self.ends[sets, : pieces + 1], self.widths[sets, :pieces], table)

    def summed(self, weights: Floats) -> "Cubics":
        """Each set's splines as one curve, from weights shaped (sets, splines)."""
        return Cubics(self.ends, self.widths, self.table @ weights[..., None])

    def at(self, x: Floats) -> Floats:
        """(rows,) -> (sets, rows, splines), by Horner's rule."""
        along, _, table = self._located(x)
        values, along = table[3], along[..., None].repeat(table.shape[-1], axis=-1)
        for power in (2, 1, 0):
            values *= along
            values += table[power]
        return np.asarray(values)

    def about(self, x: Floats, reach: Floats) -> Floats:
        """(sets, rows, powers, splines): the splines at x + reach · t, as cubics in t. No knot may lie within reach."""
        along, widths, table = self._located(x)
        step, shift = reach / widths, np.zeros((*along.shape, 4, 4))
        shift[..., 0, 0] = 1
        for power in (1, 2, 3):
            shift[..., power] = shift[..., power - 1] * along[..., None]
            shift[..., 1:, power] += shift[..., :-1, power - 1] * step[..., None]
        return np.asarray(shift @ np.moveaxis(table, 0, 2))

    def _located(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        knots = self.ends[:, 1:-1, None]
        pieces = (x >= np.where(knots < self.ends[:, -1:, None], knots, np.nan)).sum(axis=1)
        pieces += np.arange(len(pieces))[:, None] * self.widths.shape[1]
        widths, table = self.widths.take(pieces), self.table.reshape(4, -1, self.table.shape[-1])
        return (x - self.ends[:, :-1].take(pieces)) / widths, widths, table.take(pieces, axis=1)
