"""Least squares for nested models: one QR factorisation gives every complexity by cumulative sums."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import batches, pulse
from ..linalg.triangle import triangle_of
from .design import Design
from .fit import Fit

# Columns have a size near 1. One that adds less than this to the earlier ones repeats them.
_DEPENDENT = 1e-10
# Rounding is magnified by the condition number. Past this, under about six digits of an error can be trusted.
_WORST_CONDITION = 1e10
WELL_CONDITIONED = 1e4  # up to this, any sound way of solving gives the same twelve digits


@dataclass(frozen=True, eq=False)
class NestedSolution:
    design: Design
    root: Floats  # (columns, rank): matrix @ root is orthonormal on the fitting rows
    coordinates: Floats  # (rank,): y - offset in that basis
    offset: float
    ranks: Ints  # for each candidate that is determined
    sse: Floats
    rows: int
    left_out: tuple[int, ...] = ()
    relations: Floats | None = None  # (columns, left out): matrix @ relations is zero on the fitting rows
    condition: float = 1.0  # of the largest candidate that is determined
    imprecise: int | None = None  # the first candidate that is given up for its condition

    def fit(self, candidate: int) -> Fit:
        size, rank = self.design.sizes[candidate], int(self.ranks[candidate])
        root = self.root[:size, :rank]
        weights = root @ self.coordinates[:rank]
        weights[:1] += self.offset
        left_out = {
            column: np.flatnonzero(np.abs(relation[:column]) > 1e-7).tolist()
            for column, relation in zip(self.left_out, () if self.relations is None else self.relations.T, strict=True)
            if column < size
        }
        return Fit(self.design, weights, lambda: root, float(self.sse[candidate]), self.rows, rank, left_out)

    def predict_all(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.hstack([self._predict_all(x[rows]) for rows in batches(len(x), len(self.root))])

    def in_sample(self, matrix: Floats, y: Floats) -> tuple[Floats, Floats]:
        basis = self.root.T @ matrix.T
        return y - self.offset - self._running(basis * self.coordinates[:, None]), self._running(basis**2)

    def _predict_all(self, x: Floats) -> Floats:
        matrix = self.design.matrix(x)
        # An infinite column must spoil only the candidates that use it, not the zeros above it in `root`.
        unusable = ~np.isfinite(matrix)
        matrix[unusable] = 0
        predictions = self.offset + self._running((self.root.T @ matrix.T) * self.coordinates[:, None])
        if self.relations is not None:
            # Where new rows break a relation that held on the fitting rows, their prediction is arbitrary.
            broken = np.abs(matrix @ self.relations) > 1e-6 * (1 + np.abs(matrix) @ np.abs(self.relations))
            unusable[:, self.left_out] |= broken & ~self.design.unseen(x)[:, None]
        if unusable.any():
            first = np.where(unusable.any(axis=1), unusable.argmax(axis=1), np.inf)
            sizes = np.array(self.design.sizes[: len(self.ranks)])
            predictions[: len(sizes)][sizes[:, None] > first] = np.nan
        return predictions

    def _running(self, contributions: Floats) -> Floats:
        """(rank, rows) -> (candidates, rows): the sum over each candidate's share of the basis."""
        totals = np.full((len(self.sse), contributions.shape[1]), np.nan)
        running, done = np.zeros(contributions.shape[1]), 0
        for candidate, rank in enumerate(self.ranks.tolist()):
            added = contributions[done] if rank == done + 1 else contributions[done:rank].sum(axis=0)
            running, done = np.add(running, added, totals[candidate]), rank
        return totals


def solve_nested(design: Design, matrix: Floats, y: Floats, candidates: int) -> NestedSolution:
    offset = float(y.mean()) if design.has_intercept else 0.0
    return solve_triangle(design, triangle_of(matrix, y - offset), offset, len(y), candidates)


def solve_triangle(design: Design, triangle: Floats, offset: float, rows: int, candidates: int) -> NestedSolution:
    """From the R of the design's columns and y - offset."""
    columns = triangle.shape[1] - 1
    sizes = np.sqrt(np.maximum(np.einsum("ij,ij->j", triangle, triangle)[:columns], rows))
    basis, kept = _independent(triangle[:, :columns], _DEPENDENT * sizes)
    root = np.zeros((columns, len(kept)))
    square = triangle[:columns, :columns] if len(kept) == columns else np.triu(basis @ triangle[:, kept])
    root[kept] = np.linalg.inv(square)
    coordinates = basis @ triangle[:, -1]
    leftover = float(np.sum((triangle[:, -1] - coordinates @ basis) ** 2))
    left_out = np.delete(np.arange(columns), kept) if len(kept) < columns else kept[:0]
    relations = None
    if len(left_out):
        relations = -root @ (basis @ triangle[:, left_out])
        relations[left_out, np.arange(len(left_out))] = 1
    # A candidate needs a row for each column, and a column that the one before it lacks.
    steps = takewhile(lambda step: step[0] < step[1] <= rows, pairwise((-1, *design.sizes)))
    ranks = kept.searchsorted([size for _, size in steps])
    conditions = np.maximum.accumulate(np.append(1.0, sizes @ np.abs(root)))[ranks]
    precise = int(np.count_nonzero(conditions <= _WORST_CONDITION))
    if design.independent_to and len(left_out):  # leaving out a column that does add something fits another model
        entering = np.searchsorted(design.sizes, left_out, "right")
        precise = int(entering[(entering > 0) & (entering <= design.independent_to)].min(initial=precise))
    imprecise, condition = precise if precise < len(ranks) else None, float(conditions[:precise].max(initial=1))
    ranks = ranks[:precise]
    # Summed from the far end, never by subtraction, so that a nearly exact fit keeps its digits.
    sse = np.full(candidates, np.nan)
    sse[: len(ranks)] = np.concatenate([[leftover], coordinates[::-1] ** 2]).cumsum()[::-1][ranks]
    dropped = tuple(left_out.tolist())
    return NestedSolution(design, root, coordinates, offset, ranks, sse, rows, dropped, relations, condition, imprecise)


def _independent(columns: Floats, floors: Floats) -> tuple[Floats, Ints]:
    """An orthonormal basis (one vector a row) of the columns that add something to those before them."""
    height, width = columns.shape
    if width <= height and (np.abs(columns.diagonal()) > floors).all():
        return np.eye(width, height), np.arange(width)
    basis = np.empty((min(height, width), height))
    kept: list[int] = []
    for index, vector in enumerate(columns.T):
        pulse()
        known = basis[: len(kept)]
        for _ in range(2):
            vector = vector - (known @ vector) @ known
        length = np.linalg.norm(vector)
        if length > floors[index]:
            basis[len(kept)] = vector / length
            kept.append(index)
    return basis[: len(kept)], np.array(kept, int)
