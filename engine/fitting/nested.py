"""Least squares for nested models: one QR factorisation gives every complexity by cumulative sums."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..bases.design import Design
from .fit import Fit, row_chunks

# Columns have a size near 1. One that adds less than this to the earlier ones repeats them.
_DEPENDENT = 1e-10
_BLOCK_ROWS = 8192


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
        return Fit(self.design, weights, root, float(self.sse[candidate]), self.rows, rank, left_out)

    def predict_all(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.hstack([self._predict_all(chunk) for chunk in row_chunks(x, self.design)])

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
        for candidate, rank in enumerate(self.ranks):
            running += contributions[done:rank].sum(axis=0)
            totals[candidate], done = running, rank
        return totals


def solve_nested(design: Design, matrix: Floats, y: Floats, candidates: int) -> NestedSolution:
    rows, columns = matrix.shape
    offset = float(y.mean()) if design.has_intercept else 0.0
    triangle = _triangle(matrix, y - offset)
    basis, kept = _independent(triangle[:, :columns], np.sqrt(rows))
    root = np.zeros((columns, len(kept)))
    root[kept] = np.triu(np.linalg.inv(np.triu(basis @ triangle[:, kept])))
    coordinates = basis @ triangle[:, -1]
    leftover = float(np.sum((triangle[:, -1] - coordinates @ basis) ** 2))
    left_out = np.setdiff1d(np.arange(columns), kept)
    relations = None
    if len(left_out):
        relations = -root @ (basis @ triangle[:, left_out])
        relations[left_out, np.arange(len(left_out))] = 1
    # A candidate needs a row for each column, and a column that the one before it lacks.
    sizes = np.array(design.sizes, int)
    determined = np.cumprod((sizes <= rows) & (np.diff(sizes, prepend=-1) > 0)).sum()
    ranks = np.searchsorted(kept, sizes[:determined])
    sse = nested_sse(coordinates, leftover, ranks, candidates)
    return NestedSolution(design, root, coordinates, offset, ranks, sse, rows, tuple(left_out.tolist()), relations)


def nested_sse(coordinates: Floats, leftover: float, ranks: Ints, candidates: int) -> Floats:
    """Summed from the far end, never by subtraction, so that a nearly exact fit keeps its digits."""
    sse = np.full(candidates, np.nan)
    sse[: len(ranks)] = leftover + np.append(np.cumsum(coordinates[::-1] ** 2)[::-1], 0)[ranks]
    return sse


def _triangle(matrix: Floats, y: Floats) -> Floats:
    """R of [matrix, y], a block of rows at a time."""
    triangle = np.empty((0, matrix.shape[1] + 1))
    for start in range(0, len(y), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        stacked = np.vstack([triangle, np.column_stack([matrix[block], y[block]])])
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    return triangle


def _independent(columns: Floats, unit: float) -> tuple[Floats, Ints]:
    """An orthonormal basis (one vector a row) of the columns that add something to those before them."""
    floors = _DEPENDENT * np.maximum(np.linalg.norm(columns, axis=0), unit)
    height, width = columns.shape
    if width <= height and np.all(np.abs(np.diagonal(columns)) > floors):
        return np.eye(width, height), np.arange(width)
    basis = np.empty((min(height, width), height))
    kept: list[int] = []
    for index, vector in enumerate(columns.T):
        known = basis[: len(kept)]
        for _ in range(2):
            vector = vector - (known @ vector) @ known
        length = np.linalg.norm(vector)
        if length > floors[index]:
            basis[len(kept)] = vector / length
            kept.append(index)
    return basis[: len(kept)], np.array(kept, int)
