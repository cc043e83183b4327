"""Least squares for nested models: one QR factorisation gives every complexity by cumulative sums."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from .qr import root_weighted
from .solution import Estimate

# Columns have a size near 1. One that adds less than this to the earlier ones repeats them.
DEPENDENT = 1e-10
# Rounding is magnified by the condition number. Past this, under about six digits of an error can be trusted.
_WORST_CONDITION = 1e10
_WIDE = 50
WELL_CONDITIONED = 1e4  # up to this, any sound way of solving gives the same twelve digits


class NestedSolution(Struct, frozen=True, eq=False):
    root: Floats  # (columns, rank): matrix @ root is orthonormal on the fitting rows
    coordinates: Floats  # (rank,): y - offset in that basis
    offset: float
    sizes: Sequence[int]  # how many leading columns each candidate uses
    ranks: Ints  # for each candidate that is determined
    sse: Floats
    left_out: dict[int, list[int]] = field(default_factory=dict)  # as in `Estimate`
    condition: float = 1.0  # of the largest candidate that is determined
    imprecise: bool = False  # the next candidate is given up for its condition, and not for want of rows

    def estimate(self, candidate: int) -> Estimate:
        size, rank = self.sizes[candidate], int(self.ranks[candidate])
        root = self.root[:size, :rank]
        coefficients = root @ self.coordinates[:rank]
        coefficients[:1] += self.offset
        left_out = {column: sources for column, sources in self.left_out.items() if column < size}
        return Estimate(coefficients, lambda: root, float(self.sse[candidate]), rank, left_out)

    def predict(self, matrix: Floats) -> Floats:
        # An infinite column must spoil only the candidates that use it, not the zeros above it in `root`.
        unusable = ~np.isfinite(matrix)
        matrix[unusable] = 0
        predictions = self.offset + self._running((self.root.T @ matrix.T) * self.coordinates[:, None])
        if unusable.any():
            first = np.where(unusable.any(axis=1), unusable.argmax(axis=1), np.inf)
            sizes = np.array(self.sizes[: len(self.ranks)])
            predictions[: len(sizes)][sizes[:, None] > first] = np.nan
        return predictions

    def in_sample(self, matrix: Floats, y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        """Residuals and leverages h = w·‖xR⁻¹‖² of fitting rows, each (candidates, rows)."""
        basis = self.root.T @ matrix.T
        residuals = y - self.offset - self._running(basis * self.coordinates[:, None])
        return residuals, self._running(root_weighted(basis, weights) ** 2)

    def _running(self, contributions: Floats) -> Floats:
        """(rank, rows) -> (candidates, rows): the sum over each candidate's share of the basis."""
        totals = np.full((len(self.sse), contributions.shape[1]), np.nan)
        running, done = np.zeros(contributions.shape[1]), 0
        for candidate, rank in enumerate(self.ranks.tolist()):
            added = contributions[done] if rank == done + 1 else contributions[done:rank].sum(axis=0)
            running, done = np.add(running, added, totals[candidate]), rank
        return totals


def solve_nested(
    r_factor: Floats, offset: float, sizes: Sequence[int], candidates: int, total_weight: float, independent_to: int = 0
) -> NestedSolution:
    """From the R of the columns and y - offset. `sizes` are those of the candidates that have a row for each column.

    Candidates 1 to `independent_to` add only columns that exact arithmetic would tell apart.
    """
    columns = r_factor.shape[1] - 1
    lengths = np.sqrt(np.maximum(np.einsum("ij,ij->j", r_factor, r_factor)[:columns], total_weight))
    basis, kept = _independent(r_factor[:, :columns], DEPENDENT * lengths)
    root = np.zeros((columns, len(kept)))
    square = r_factor[:columns, :columns] if len(kept) == columns else np.triu(basis @ r_factor[:, kept])
    root[kept] = np.linalg.inv(square)
    coordinates = basis @ r_factor[:, -1]
    leftover = float(np.sum((r_factor[:, -1] - coordinates @ basis) ** 2))
    ranks = kept.searchsorted(sizes)
    conditions = np.maximum.accumulate(np.append(1.0, lengths @ np.abs(root)))[ranks]
    precise = int(np.count_nonzero(conditions <= _WORST_CONDITION))
    left_out = {}
    if len(kept) < columns:
        dropped = np.delete(np.arange(columns), kept)
        for column, shares in zip(dropped.tolist(), (root @ (basis @ r_factor[:, dropped])).T, strict=True):
            left_out[column] = np.flatnonzero(np.abs(shares[:column]) > 1e-7).tolist()
        entering = np.searchsorted(sizes, dropped, "right")  # leaving out a column that does add fits another model
        precise = int(entering[(entering > 0) & (entering <= independent_to)].min(initial=precise))
    # Summed from the far end, never by subtraction, so that a nearly exact fit keeps its digits.
    sse = np.full(candidates, np.nan)
    sse[:precise] = np.concatenate([[leftover], coordinates[::-1] ** 2]).cumsum()[::-1][ranks[:precise]]
    condition, imprecise = float(conditions[:precise].max(initial=1)), precise < len(ranks)
    return NestedSolution(root, coordinates, offset, sizes, ranks[:precise], sse, left_out, condition, imprecise)


def _independent(columns: Floats, floors: Floats) -> tuple[Floats, Ints]:
    """An orthonormal basis (one vector a row) of the columns that add something to those before them."""
    height, width = columns.shape
    if width <= height and not columns[:width][~(adds := np.abs(columns.diagonal()) > floors)].any():
        return np.eye(width, height)[adds], np.flatnonzero(adds)
    if _WIDE < width <= height and (found := _by_diagonal(columns, floors)):
        return found
    basis = np.zeros((min(height, width), height))
    kept: list[int] = []
    for index, vector in enumerate(columns.T):
        pulse()
        known, vector = basis[: len(kept), : index + 1], vector[: index + 1]  # the rest of an R factor's column is 0
        for _ in range(2):
            vector = vector - (known @ vector) @ known
        length = np.linalg.norm(vector)
        if length > floors[index]:
            basis[len(kept), : index + 1] = vector / length
            kept.append(index)
    return basis[: len(kept)], np.array(kept, int)


def _by_diagonal(columns: Floats, floors: Floats) -> tuple[Floats, Ints] | None:
    """A large diagonal entry proves that its column adds something. A small one only suggests that it does not."""
    adds = np.abs(columns.diagonal()) > floors
    basis, doubted = np.linalg.qr(columns[:, adds])[0].T, columns[:, ~adds]
    is_earlier = np.flatnonzero(adds)[:, None] < np.flatnonzero(~adds)
    left = np.linalg.norm(doubted - basis.T @ (is_earlier * (basis @ doubted)), axis=0)
    return (basis, np.flatnonzero(adds)) if (left <= floors[~adds]).all() else None
