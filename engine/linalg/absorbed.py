"""Nested least squares with one category absorbed: the within estimator of Frisch, Waugh and Lovell.

With an indicator for each level, the other coefficients β are those of y on X once both are centred within levels, and
a level's effect is its mean of y - Xβ. So the indicators are never built, and a thousand levels cost no more than ten.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from .nested import WELL_CONDITIONED, NestedSolution, solve_nested
from .qr import r_factor_of
from .solution import Estimate


class AbsorbedSolution(Struct, frozen=True, eq=False):
    """Of a design whose first column is ones, and whose indicators, for all levels but the first, enter together."""

    is_level: Bools  # for each column
    sizes: Sequence[int]
    before: NestedSolution  # of the other columns alone, for the candidates that have no indicators
    within: NestedSolution  # of those columns, centred within levels, without the first
    means: Floats  # (levels, other columns): those of the columns after the first, and then of y
    totals: Floats  # each level's weight
    sse: Floats

    def estimate(self, candidate: int) -> Estimate:
        is_level = self.is_level[: self.sizes[candidate]]
        if not is_level.any():
            return self.before.estimate(candidate)
        within, places = self.within.estimate(candidate), np.flatnonzero(~is_level)
        effects = self.means[:, -1] - self.means[:, : len(places) - 1] @ within.coefficients
        left_out = {
            int(places[column]): places[sources].tolist()
            for column, sources in self.before.left_out.items()
            if column < len(places)
        }
        coefficients, root = _placed(is_level, within.coefficients, effects), partial(self._root, is_level, within)
        return Estimate(coefficients, root, within.sse, within.parameters + len(effects), left_out, None, self.totals)

    def predict(self, matrix: Floats) -> Floats:
        predictions = np.full((len(self.sse), len(matrix)), np.nan)
        for candidate, size in enumerate(self.sizes):
            predictions[candidate] = matrix[:, :size] @ self.estimate(candidate).coefficients
        return predictions

    def _root(self, is_level: Bools, within: Estimate) -> Floats:
        """The levels' means of y are independent of each other and of β."""
        effects = np.hstack([-self.means[:, : len(within.root)] @ within.root, np.diag(self.totals**-0.5)])
        return _placed(is_level, np.pad(within.root, ((0, 0), (0, len(self.totals)))), effects)


def solve_absorbed(
    others: Floats, y: Floats, weights: Floats, levels: Ints, is_level: Bools, sizes: Sequence[int], candidates: int
) -> AbsorbedSolution | None:
    """`others` holds the columns that are no indicators, and `levels` numbers each row's from 0.

    None where some mix of those columns is nearly constant within levels: the order of the columns then decides which
    is left out.
    """
    totals = np.asarray(np.bincount(levels, weights), float)
    own_sizes = np.cumsum(~is_level)[np.subtract(sizes, 1)].tolist()
    total, offset = float(totals.sum()), float(np.average(y, weights=weights))
    columns = np.column_stack([others, y - offset])
    means = np.column_stack([np.bincount(levels, weights * column) / totals for column in columns.T])
    r_within = r_factor_of(columns[:, 1:] - means[levels, 1:], weights=weights)
    # The sums of squares within and between levels add up to the whole.
    r_whole = r_factor_of(np.vstack([np.pad(r_within, ((0, 0), (1, 0))), means * np.sqrt(totals)[:, None]]))
    before = solve_nested(r_whole, offset, own_sizes, candidates, total)
    within = solve_nested(r_within, 0, [size - 1 for size in own_sizes], candidates, total)
    is_same = np.array_equal(before.ranks, within.ranks + 1) and len(within.ranks) == len(sizes)
    if not is_same or within.condition > WELL_CONDITIONED:
        return None
    sse, without = within.sse.copy(), np.flatnonzero(np.equal(sizes, own_sizes))
    sse[without], means[:, -1] = before.sse[without], means[:, -1] + offset
    return AbsorbedSolution(is_level, sizes, before, within, means[:, 1:], totals, sse)


def _placed(is_level: Bools, slopes: Floats, effects: Floats) -> Floats:
    """In the design's order. The first level's effect is the intercept, and the others are measured from it."""
    placed = np.empty((len(is_level), *slopes.shape[1:]))
    placed[~is_level], placed[is_level] = np.concatenate([effects[:1], slopes]), effects[1:] - effects[0]
    return placed
