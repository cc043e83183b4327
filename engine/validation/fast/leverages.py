"""Each row's residual and leverage at every degree of one polynomial, and from those exact leave-one-out.

With orthonormal polynomials qₖ, a row's leverage at degree d is h = w·Σₖ₌₀ᵈ qₖ(x)², and its PRESS error r / (1 - h).
"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, portion, unreported
from ...linalg.recurrences import arnoldi, follow
from ...models.orthogonal import distinct_values
from .compression import BLOCK_ROWS, Block, Stack, plain_block
from .left_out import SHORTCUT_FLOOR
from .pairs import Pairs
from .subsets import SubsetFits, fit_subsets

_KEPT_CELLS = 5_000_000
_PLAIN_ROWS = 500  # fewer rows than this are quicker uncompressed


class RowPass:
    """All rows as a stack whose first entries are the `plain` rows, as they are. Those can be left out one by one.

    By default they are the outliers in x, where leverages near 1 nearly always lie.
    """

    def __init__(self, pairs: Pairs, progress: Progress = unreported, plain: Ints | None = None) -> None:
        self.pairs, self.plain = pairs, _plain_rows(pairs) if plain is None else plain
        self._others = np.ones(len(pairs), bool)
        self._others[self.plain] = False
        self._is_even = not len(self.plain) and pairs.outliers is None
        keeps = len(pairs) * pairs.size <= _KEPT_CELLS and not self._is_even
        self._kept = list(self._blocks(progress, keep_basis=True)) if keeps else []
        blocks = [block for _, block in self._kept or self._blocks(progress, keep_basis=False)]
        self._stack = Stack(blocks)
        self._values = distinct_values(np.concatenate([block.distinct for block in blocks]), pairs.size + 1)
        self.leftover = sum(block.leftover for block in blocks)
        everything = np.ones((1, len(self._stack.y)), bool)
        self.whole = fit_subsets(self._stack, everything, ~everything, np.array([len(self._values)]), pairs.size)

    def in_sample(self, progress: Progress) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Each block's rows, with their residuals times √w and 1 - leverage, shaped (degrees, rows).

        Fresh memory costs as much as the arithmetic, so each block overwrites the last.
        """
        size, rank = self.pairs.size, int(self.whole.ranks[0])
        workspace = np.empty((2, size, max(len(self.plain), min(BLOCK_ROWS, len(self.pairs)))))
        workspace[:, rank:] = np.nan
        for rows, y in (self._followed if self._is_even else self._expanded)(workspace[1, :rank], progress):
            residuals, slack = workspace[:, :, : len(rows)]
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
            yield rows, self.pairs.unweighted(np.divide(residuals, slack, out=residuals), rows)
        if unsafe_rows:
            rows = np.concatenate(unsafe_rows)
            yield rows, self.pairs.unweighted(self.keeping(rows).without_each(rows).held_out_sum.T, rows)

    def keeping(self, rows: Ints) -> "RowPass":
        """A pass in which these rows are plain."""
        return RowPass(self.pairs, plain=rows) if self._others[rows].any() else self

    def without_each(self, rows: Ints) -> SubsetFits:
        """One subset for each of these plain rows: all the other rows."""
        held_out = np.zeros((len(rows), len(self._stack.y)), bool)
        held_out[:, : len(self.plain)] = rows[:, None] == self.plain
        limits = np.full(len(rows), len(self._values))
        if len(self._values) <= self.pairs.size:  # a row that is alone at its x takes a coefficient with it
            u = self.pairs.scaled(slice(None)).u
            limits -= [np.count_nonzero(u == u[row]) == 1 for row in rows]
        return fit_subsets(self._stack, ~held_out, held_out, limits, self.pairs.size)

    def _followed(self, out: Floats, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Each block's rows and y, once the whole fit's orthonormal basis on them is in `out`."""
        for rows in self._stretches(progress):
            u, y, roots = self.pairs.scaled(rows)
            out[0, : len(u)] = (1 if roots is None else roots) / np.linalg.norm(self._stack.ones)
            follow(self.whole.recurrences[0], u, out[:, : len(u)])
            yield np.arange(rows.start, rows.stop), y

    def _expanded(self, out: Floats, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """The same through the blocks' own bases, which keeps three more digits on clustered x."""
        basis, start = arnoldi(self._stack, np.ones((1, len(self._stack.y)), bool), len(out))[0][0], 0
        for rows, block in self._kept or self._blocks(progress, keep_basis=True):
            assert block.to_rows is not None
            block.to_rows(basis[:, start : start + len(block.y)], out[:, : len(rows)])
            start += len(block.y)
            yield rows, self.pairs.scaled(rows).y

    def _blocks(self, progress: Progress, keep_basis: bool) -> Iterator[tuple[Ints, Block]]:
        if len(self.plain):
            yield self.plain, plain_block(self.pairs.scaled(self.plain))
        for rows in self._stretches(progress):
            yield from self.pairs.blocks(rows.start + np.flatnonzero(self._others[rows]), keep_basis)

    def _stretches(self, progress: Progress) -> Iterator[slice]:
        total = len(self.pairs)
        count = -(-total // BLOCK_ROWS) if len(self.plain) < total else 0
        for index in range(count):
            progress(index / count)
            yield slice(total * index // count, total * (index + 1) // count)


def _plain_rows(pairs: Pairs) -> Ints:
    if len(pairs) <= _PLAIN_ROWS:
        return np.arange(len(pairs))
    apart = np.flatnonzero(pairs.outliers.among(pairs.x) if pairs.outliers else [])
    return apart if len(apart) <= _PLAIN_ROWS else apart[:0]
