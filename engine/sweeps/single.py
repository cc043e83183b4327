"""The sweep over degrees of one numeric input: every degree and fold from one pass over the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..bases.design import assemble
from ..bases.family import Family
from ..bases.orthogonal import CEILING, OrthogonalPowers, arnoldi, distinct_values, unit_range
from ..fitting.fit import Solution
from ..fitting.nested import NestedSolution, nested_sse
from ..progress import Progress, portion, unreported
from ..sample import Sample
from ..splits.folds import NEVER_HELD_OUT, Folds
from .compression import BLOCK_ROWS, Block, Stack, blocks_by_label, compressed_block, plain_block
from .refits import SHORTCUT_FLOOR, Sweeper
from .sweep import Scores, Tally, fold_scores, row_scores

_PLAIN_ROWS = 1000  # fewer rows than this are quicker uncompressed
_CELLS_AT_ONCE = 500_000
_KEPT_BASIS_CELLS = 40_000_000


@dataclass(frozen=True, eq=False)
class _Polynomials:
    """Every degree fitted to one subset of a stack's entries."""

    recurrence: Floats
    coordinates: Floats  # as many as the subset determines
    leftover: float
    held_out_sse: Floats  # (degrees,): NaN where undetermined
    held_out_sum: Floats  # (degrees,): the sum of the held-out residuals


class SingleSweeper(Sweeper):
    """Gives the same numbers as `Sweeper`, without a refit for each fold."""

    def residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        residuals = np.empty(len(self.sample))
        for rows, errors, _ in self._in_sample(*self._compress_for_rows(np.empty(0, int), progress), progress):
            residuals[rows] = errors[complexity]
        return residuals

    def _validate(self, progress: Progress) -> Scores:
        self._size = self.family.candidates
        self._centre, self._scale = unit_range(self.sample.x[:, 0])
        self._offset = float(self.sample.y.mean())
        if self.folds.is_leave_one_out:
            return self._validate_each_row(progress)
        sse, sizes = self._validate_folds(progress)
        if self.folds.count > 1:
            return fold_scores(sse, sizes)
        tally = Tally(self._size)
        with np.errstate(over="ignore"):
            tally.add(next(self._held_out(0, unreported))[1] ** 2)
        return sse[0] / sizes[0], tally.standard_error, sse[0]

    def _validate_folds(self, progress: Progress) -> tuple[Floats, Floats]:
        folds, rows = self.folds, len(self.sample)
        if rows <= _PLAIN_ROWS:
            blocks = [plain_block(*self._scaled(slice(None)))]
            entry_labels = value_labels = folds.labels
            sizes = np.bincount(folds.labels + 1, minlength=folds.count + 1).astype(float)
            leftovers = np.zeros(folds.count + 1)
        else:
            blocks, labels = [], []
            sizes, leftovers = np.zeros((2, folds.count + 1))
            for label, members in blocks_by_label(folds.labels, folds.count):
                progress(0.9 * sizes.sum() / rows)
                blocks.append(compressed_block(*self._scaled(members), self._size))
                labels.append(label)
                sizes[label + 1] += len(members)
                leftovers[label + 1] += blocks[-1].leftover
            entry_labels = np.repeat(labels, [len(block.y) for block in blocks])
            value_labels = np.repeat(labels, [len(block.distinct) for block in blocks])
        # The last subset holds nothing out: it is the fit to all rows.
        subsets = np.arange(folds.count + 1)[:, None]
        fits = np.less if folds.forward else np.not_equal
        values = np.concatenate([block.distinct for block in blocks])
        limits = [len(distinct_values(values[fits(value_labels, fold)], self._size)) for fold in subsets[:, 0]]
        masks = fits(entry_labels, subsets), entry_labels == subsets
        fitted = self._fit_subsets(Stack(blocks), *masks, limits, portion(progress, 0.9, 1))
        parts_fitted = fits(np.arange(NEVER_HELD_OUT, folds.count), subsets)
        for fold, polynomials, parts in zip([*range(folds.count), None], fitted, parts_fitted, strict=True):
            self._keep(fold, polynomials, leftovers[parts].sum(), int(sizes[parts].sum()))
        return np.array([polynomials.held_out_sse for polynomials in fitted[:-1]]) + leftovers[1:, None], sizes[1:]

    def _validate_each_row(self, progress: Progress) -> Scores:
        tally = Tally(self._size)
        with np.errstate(over="ignore"):
            for _, errors in self._each_row(progress):
                tally.add(np.square(errors, out=errors))
        return row_scores(tally)

    def _held_out(self, stage: int, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        return self._each_row(progress) if self.folds.is_leave_one_out else super()._held_out(stage, progress)

    def _each_row(self, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Leave-one-out by r / (1 - h). Rows where that is unsafe are refitted, as entries of their own.

        Those are nearly always at the ends of x, so the end rows are kept uncompressed from the start.
        """
        x, rows = self.sample.x[:, 0], len(self.sample)
        ends = np.arange(rows)
        if rows > _PLAIN_ROWS:
            order = np.argpartition(x, [self._size, rows - self._size - 1])
            ends = np.concatenate([order[: self._size], order[-self._size :]])
        stack, members = self._compress_for_rows(ends, progress)
        unsafe_rows = []
        for block_rows, residuals, slack in self._in_sample(stack, members, progress):
            unsafe = np.fmin.reduce(slack, axis=0) < SHORTCUT_FLOOR
            if unsafe.any():
                unsafe_rows.append(block_rows[unsafe])
                block_rows, residuals, slack = block_rows[~unsafe], residuals[:, ~unsafe], slack[:, ~unsafe]
            yield block_rows, np.divide(residuals, slack, out=residuals)
        if unsafe_rows:
            refitted = np.concatenate(unsafe_rows)
            if not np.isin(refitted, ends).all():
                ends = refitted
                stack, _ = self._compress_for_rows(ends, progress, keep_basis=False)
            held_out = np.zeros((len(refitted), len(stack.y)), bool)
            held_out[:, : len(ends)] = refitted[:, None] == ends
            values = distinct_values(x, self._size + 1)
            few = len(values) <= self._size
            limits = [len(values) - (few and np.count_nonzero(x == x[row]) == 1) for row in refitted]
            fitted = self._fit_subsets(stack, ~held_out, held_out, limits, unreported)
            yield refitted, np.array([polynomials.held_out_sum for polynomials in fitted]).T

    def _compress_for_rows(self, plain: Ints, progress: Progress, keep_basis: bool = True) -> tuple[Stack, list[Ints]]:
        """All rows as a stack whose first entries are the `plain` rows, with each block's row indices."""
        others = np.ones(len(self.sample), bool)
        others[plain] = False
        rest = np.flatnonzero(others)
        members = [plain, *np.array_split(rest, 1 + len(rest) // BLOCK_ROWS)]
        keep_basis = keep_basis and len(self.sample) * self._size <= _KEPT_BASIS_CELLS
        blocks = [plain_block(*self._scaled(plain))]
        for rows in members[1:]:
            progress(0.5 * len(blocks) / len(members))
            blocks.append(compressed_block(*self._scaled(rows), self._size, keep_basis))
        return Stack(blocks), members

    def _in_sample(
        self, stack: Stack, members: list[Ints], progress: Progress
    ) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Each block's rows, with their residuals and 1 - leverage at every degree."""
        everything = np.ones((1, len(stack.y)), bool)
        limit = len(distinct_values(np.concatenate([block.distinct for block in stack.blocks]), self._size))
        (polynomials,) = self._fit_subsets(stack, everything, ~everything, [limit], unreported)
        self._keep(None, polynomials, sum(block.leftover for block in stack.blocks), len(self.sample))
        basis = arnoldi(stack.times_x, stack.ones, everything, len(polynomials.coordinates))[0][0]
        start = 0
        for index, (block, rows) in enumerate(zip(stack.blocks, members, strict=True)):
            progress(0.5 + 0.5 * index / len(members))
            u, y = self._scaled(rows)
            columns = self._on_rows(block, basis[:, start : start + len(block.y)], u, y)
            start += len(block.y)
            residuals, slack = np.empty((2, self._size, len(rows)))
            residuals[len(columns) :] = slack[len(columns) :] = np.nan
            previous, room = y, np.ones(len(rows))
            for degree, (column, coordinate) in enumerate(zip(columns, polynomials.coordinates, strict=True)):
                previous = np.subtract(previous, coordinate * column, out=residuals[degree])
                room = np.subtract(room, column * column, out=slack[degree])
            yield rows, residuals, slack

    def _on_rows(self, block: Block, vectors: Floats, u: Floats, y: Floats) -> Floats:
        to_rows = block.to_rows or compressed_block(u, y, self._size, keep_basis=True).to_rows
        assert to_rows is not None
        return to_rows(vectors)

    def _fit_subsets(
        self, stack: Stack, fitting: Bools, held_out: Bools, limits: list[int], progress: Progress
    ) -> list[_Polynomials]:
        """`limits` gives each subset's number of distinct x, which bounds the coefficients it can determine."""
        results = []
        size = min(self._size, max(limits))
        batch = max(1, _CELLS_AT_ONCE // (len(stack.y) * size))
        for first in range(0, len(fitting), batch):
            progress(first / len(fitting))
            inside, outside = fitting[first : first + batch], held_out[first : first + batch]
            with np.errstate(over="ignore", invalid="ignore"):
                basis, recurrences, ranks = arnoldi(stack.times_x, stack.ones, inside, size)
                coordinates = basis @ (stack.y * inside)[:, :, None]
                residuals = stack.y - np.cumsum(basis * coordinates, axis=1)
                scored = np.where(outside[:, None], residuals, 0)
                capped = np.cumsum(((np.abs(basis) >= CEILING) & outside[:, None]).any(axis=2), axis=1) > 0
                errors = np.where(capped, np.inf, [np.einsum("ijk,ijk->ij", scored, scored), scored.sum(axis=2)])
            for index, rank in enumerate(np.minimum(ranks, limits[first : first + batch])):
                padded = np.full((2, self._size), np.nan)
                padded[:, :rank] = errors[:, index, :rank]
                last = residuals[index, rank - 1, inside[index]]
                recurrence = recurrences[index, :rank, : rank - 1]
                results.append(_Polynomials(recurrence, coordinates[index, :rank, 0], float(last @ last), *padded))
        return results

    def _scaled(self, rows: Ints | slice) -> tuple[Floats, Floats]:
        return (self.sample.x[:, 0][rows] - self._centre) / self._scale, self.sample.y[rows] - self._offset

    def _keep(self, fold: int | None, polynomials: _Polynomials, leftover: float, rows: int) -> None:
        rank = len(polynomials.coordinates)
        powers = OrthogonalPowers(0, self._centre, self._scale, polynomials.recurrence)
        ranks = np.arange(1, rank + 1)
        sse = nested_sse(polynomials.coordinates, polynomials.leftover + leftover, ranks, self._size)
        design, root = assemble([powers], rank - 1, intercept=True), np.eye(rank) / np.sqrt(rows)
        self._solutions[fold, 0] = NestedSolution(design, root, polynomials.coordinates, self._offset, ranks, sse, rows)

    def _solve(self, fold: int | None, stage: int) -> Solution:
        """Only a leave-one-out fold is not known already. It is a hold-out of one row."""
        assert fold is not None
        labels = np.where(self.folds.held_out(fold), 0, NEVER_HELD_OUT).astype(np.int16)
        return SingleSweeper(self.family, self.sample, Folds(labels, 1))._solution(0, stage)


def sweeper_for(family: Family, sample: Sample, folds: Folds, progress: Progress = unreported) -> Sweeper:
    return (SingleSweeper if family.single_polynomial else Sweeper)(family, sample, folds, progress)
