"""Nested least squares with one category absorbed: the within estimator of Frisch, Waugh and Lovell.

With an indicator for each level, the other coefficients β are those of y on X once both are centred within levels, and
a level's effect is its mean of y - Xβ. So the indicators are never built, and a thousand levels cost no more than ten.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from .nested import NEGLIGIBLE, WELL_CONDITIONED, NestedSolution, independent_columns, solve_nested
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
    dropped: Ints  # the design's columns that repeat earlier ones
    null: Floats  # (columns, dropped): the basis of its null space that is I on those
    sse: Floats

    def estimate(self, candidate: int) -> Estimate:
        is_level = self.is_level[: self.sizes[candidate]]
        if not is_level.any():
            return self.before.estimate(candidate)
        within = self.within.estimate(candidate)
        means, parameters = self.means[:, : len(within.coefficients)], within.parameters + len(self.totals)
        dropped = self.dropped[self.dropped < len(is_level)]
        null = self.null[: len(is_level), : len(dropped)]

        def placed(slopes: Floats, effects: Floats) -> Floats:
            """Moved along the null space, to where the columns that the design's order leaves out are 0."""
            found = _placed(is_level, slopes, effects)
            if len(dropped):
                found -= null @ found[dropped]
                found[dropped] = 0
            return found

        def root() -> Floats:
            """The levels' means of y are independent of each other and of β."""
            effects = np.hstack([-means @ within.root, np.diag(self.totals**-0.5)])
            return placed(np.pad(within.root, ((0, 0), (0, len(self.totals)))), effects)

        left_out = {
            column: np.flatnonzero(np.abs(mix[:column]) > NEGLIGIBLE).tolist()
            for column, mix in zip(dropped.tolist(), null.T, strict=True)
        }
        coefficients = placed(within.coefficients, self.means[:, -1] - means @ within.coefficients)
        return Estimate(coefficients, root, within.sse, parameters, left_out, None, self.totals)

    def predict(self, matrix: Floats) -> Floats:
        predictions = np.full((len(self.sse), len(matrix)), np.nan)
        for candidate, size in enumerate(self.sizes):
            predictions[candidate] = matrix[:, :size] @ self.estimate(candidate).coefficients
        return predictions


def solve_absorbed(
    others: Floats, y: Floats, weights: Floats, levels: Ints, is_level: Bools, sizes: Sequence[int], candidates: int
) -> AbsorbedSolution | None:
    """`others` holds the columns that are no indicators, and `levels` numbers each row's from 0.

    None where some mix of those columns is nearly constant within levels, but not exactly: rounding then counts.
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
    if min(len(before.ranks), len(within.ranks)) < len(sizes) or within.condition > WELL_CONDITIONED:
        return None
    dropped, null = _null_space(r_within[:, :-1], within, means[:, 1:-1], is_level)
    if np.abs(null).max(initial=0) > WELL_CONDITIONED:
        return None
    sse, without = within.sse.copy(), np.flatnonzero(np.equal(sizes, own_sizes))
    sse[without], means[:, -1] = before.sse[without], means[:, -1] + offset
    return AbsorbedSolution(is_level, sizes, before, within, means[:, 1:], totals, dropped, null, sse)


def _null_space(r_within: Floats, within: NestedSolution, means: Floats, is_level: Bools) -> tuple[Ints, Floats]:
    """A mix of columns that is constant within levels repeats the indicators. Of each, the last column is left out."""
    if not (aliased := list(within.left_out)):
        return np.zeros(0, int), np.zeros((len(is_level), 0))
    mixes = np.eye(len(within.root))[:, aliased] - within.root @ ((r_within @ within.root).T @ r_within[:, aliased])
    null = _placed(is_level, mixes, -means @ mixes)
    dropped = len(null) - 1 - independent_columns(null[::-1].T)[::-1]
    return dropped, null @ np.linalg.inv(null[dropped])


def _placed(is_level: Bools, slopes: Floats, effects: Floats) -> Floats:
    """In the design's order. The first level's effect is the intercept, and the others are measured from it."""
    placed = np.empty((len(is_level), *slopes.shape[1:]))
    placed[~is_level], placed[is_level] = np.concatenate([effects[:1], slopes]), effects[1:] - effects[0]
    return placed
