"""Each row's residual and leverage at every degree of one polynomial, and from those exact leave-one-out."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..bases.orthogonal import distinct_values
from ..bases.recurrences import arnoldi
from ..progress import Progress, batches, portion, unreported
from .compression import BLOCK_ROWS, Block, Stack, ToRows, compressed_block, plain_block
from .refits import SHORTCUT_FLOOR
from .subsets import Pairs, SubsetFits, fit_subsets

_PLAIN_ROWS = 500  # fewer rows than this are quicker uncompressed


class RowPass:
    """All rows as a stack whose first entries are the `plain` rows, as they are. Those can be left out one by one.

    By default they are the rows at the ends of x, where leverages near 1 nearly always lie.
    """

    def __init__(self, pairs: Pairs, progress: Progress = unreported, plain: Ints | None = None) -> None:
        self.pairs, self.plain = pairs, _end_rows(pairs) if plain is None else plain
        self._others = np.ones(len(pairs), bool)
        self._others[self.plain] = False
        count = -(-len(pairs) // BLOCK_ROWS) if len(self.plain) < len(pairs) else 0
        self._spans = [(len(pairs) * index // count, len(pairs) * (index + 1) // count) for index in range(count)]
        blocks = [plain_block(*pairs.scaled(self.plain))]
        for index in range(1, count + 1):
            progress(index / count)
            blocks.append(compressed_block(*pairs.scaled(self._members(index)), pairs.size))
        self._stack = Stack(blocks)
        self._values = distinct_values(np.concatenate([block.distinct for block in blocks]), pairs.size + 1)
        self.leftover = sum(block.leftover for block in blocks)
        everything = np.ones((1, len(self._stack.y)), bool)
        self.whole = fit_subsets(self._stack, everything, ~everything, np.array([len(self._values)]), pairs.size)

    def in_sample(self, progress: Progress) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Each block's rows, with their residuals and 1 - leverage, shaped (degrees, rows).

        Fresh memory costs more than the arithmetic, so each block overwrites the last, and its basis is built again.
        """
        stack, size, rank = self._stack, self.pairs.size, int(self.whole.ranks[0])
        basis = arnoldi(stack.times_x, stack.ones, np.ones((1, len(stack.y)), bool), rank)[0][0]
        workspace = np.empty((2, size, max(len(self.plain), min(BLOCK_ROWS, len(self.pairs)))))
        workspace[:, rank:] = np.nan
        start = 0
        for index, block in enumerate(stack.blocks):
            progress(index / len(stack.blocks))
            rows = self._members(index)
            u, y = self.pairs.scaled(rows)
            residuals, slack = workspace[:, :, : len(rows)]
            self._to_rows(block, u, y)(basis[:, start : start + len(block.y)], slack[:rank])
            start += len(block.y)
            room = np.ones(len(rows))
            for column, coordinate, residual in zip(slack[:rank], self.whole.coordinates[0], residuals, strict=False):
                y = np.subtract(y, np.multiply(column, coordinate, residual), residual)
                room = np.subtract(room, np.square(column, column), column)
            yield rows, residuals, slack

    def left_out(self, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Rows and their leave-one-out errors (degrees, rows): r / (1 - h), or a real refit where that is unsafe."""
        unsafe_rows = []
        for rows, residuals, slack in self.in_sample(portion(progress, 0, 0.95)):
            unsafe = slack[self.whole.ranks[0] - 1] < SHORTCUT_FLOOR  # leverage only grows with the degree
            if unsafe.any():
                unsafe_rows.append(rows[unsafe])
                rows, residuals, slack = rows[~unsafe], residuals[:, ~unsafe], slack[:, ~unsafe]
            yield rows, np.divide(residuals, slack, out=residuals)
        if unsafe_rows:
            rows = np.concatenate(unsafe_rows)
            yield rows, self.keeping(rows).without_each(rows).held_out_sum.T

    def keeping(self, rows: Ints) -> "RowPass":
        """A pass in which these rows are plain."""
        return RowPass(self.pairs, plain=rows) if self._others[rows].any() else self

    def without_each(self, rows: Ints) -> SubsetFits:
        """One subset for each of these plain rows: all the other rows."""
        held_out = np.zeros((len(rows), len(self._stack.y)), bool)
        held_out[:, : len(self.plain)] = rows[:, None] == self.plain
        limits = np.full(len(rows), len(self._values))
        if len(self._values) <= self.pairs.size:  # a row that is alone at its x takes a coefficient with it
            u = self.pairs.scaled(slice(None))[0]
            limits -= [np.count_nonzero(u == u[row]) == 1 for row in rows]
        return fit_subsets(self._stack, ~held_out, held_out, limits, self.pairs.size)

    def _to_rows(self, block: Block, u: Floats, y: Floats) -> ToRows:
        to_rows = block.to_rows or compressed_block(u, y, self.pairs.size, keep_basis=True).to_rows
        assert to_rows is not None
        return to_rows

    def _members(self, block: int) -> Ints:
        if not block:
            return self.plain
        start, end = self._spans[block - 1]
        return start + np.flatnonzero(self._others[start:end])


def _end_rows(pairs: Pairs) -> Ints:
    def ends(x: Floats) -> Ints:
        if len(x) <= _PLAIN_ROWS:
            return np.arange(len(x))
        order = np.argpartition(x, [pairs.size, len(x) - pairs.size - 1])
        return np.concatenate([order[: pairs.size], order[-pairs.size :]])

    candidates = np.concatenate([rows.start + ends(pairs.x[rows]) for rows in batches(len(pairs), 2)])
    return candidates[ends(pairs.x[candidates])]
