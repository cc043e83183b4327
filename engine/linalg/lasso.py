"""The lasso at every penalty, exactly. It minimises MSE / 2 + λ‖w‖₁, with the columns and y standardised.

While the set A of columns in use and their signs s stay the same, w = G⁻¹(c - λs) for their correlations G with each
other and c with y. So w is a line in λ, and so is every other column's correlation with the residual. The path runs
down those lines from one event to the next: a coefficient reaches 0 and leaves, or a correlation reaches ±λ and joins.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.progress import batches, pulse
from .solution import Estimate

MOST_IN_USE = 1_000
_NOTHING_LEFT = 1e-7  # a column that correlates less than this with what A cannot fit is a combination of A
_CONSTANT = 1e-12


class LassoSolution(Struct, frozen=True, eq=False):
    penalties: Floats
    coefficients: Floats  # (candidates, columns), of the columns as given; the first is the intercept
    sse: Floats
    correlations: Callable[[Ints], Floats]  # of these columns with all
    means: Floats
    scales: Floats
    total_weight: float

    def estimate(self, candidate: int) -> Estimate:
        coefficients = self.coefficients[candidate]
        used, unused = (np.flatnonzero(which) + 1 for which in (coefficients[1:] != 0, coefficients[1:] == 0))
        sse, penalty = float(self.sse[candidate]), float(self.penalties[candidate])
        left_out: dict[int, list[int]] = {column: [] for column in unused.tolist()}
        return Estimate(coefficients, partial(self._root, used), sse, 1 + len(used), left_out, penalty)

    def predict(self, matrix: Floats) -> Floats:
        return self.coefficients @ matrix.T

    def _root(self, used: Ints) -> Floats:
        """That of least squares on the columns in use."""
        variances, directions = np.linalg.eigh(self.correlations(used)[:, used])
        root = np.zeros((len(self.means), 1 + len(used)))
        root[used, 1:] = directions / np.sqrt(variances.clip(_CONSTANT)) / self.scales[used, None]
        root[0] = np.eye(1, 1 + len(used)) - self.means @ root
        return np.asarray(root / np.sqrt(self.total_weight))


def solve_lasso(matrix: Floats, y: Floats, weights: Floats | None, penalties: Floats) -> LassoSolution:
    """The first column is all ones, the others are of size about 1, and the penalties fall. It overwrites `matrix`."""
    total_weight = len(y) if weights is None else float(weights.sum())
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / total_weight
    (means, scales), offset = standardise(matrix, shares), float(y[0] + shares @ (y - y[0]))
    target = (y - offset) * np.sqrt(shares)
    spread = float(np.linalg.norm(target))
    correlations = _correlations(matrix)
    slopes, unexplained = _path(correlations, target @ matrix / (spread or 1), penalties, min(matrix.shape))
    coefficients = slopes * spread / scales
    coefficients[:, 0] = offset - coefficients @ means
    sse = unexplained * spread**2 * total_weight
    return LassoSolution(penalties, coefficients, sse, correlations, means, scales, total_weight)


def standardise(matrix: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """In place, with each row times the root of its share of the weight. Gives the columns' means and scales."""
    means, roots, scales = shares @ matrix, np.sqrt(shares), np.empty(matrix.shape[1])
    for columns in batches(len(means), len(shares)):
        block = matrix[:, columns]
        block -= means[columns]
        block *= roots[:, None]
        sizes = np.sqrt(np.einsum("ij,ij->j", block, block))
        scales[columns] = np.where(sizes > _CONSTANT, sizes, np.inf)
        block /= scales[columns]
    return means, scales


def _correlations(standardised: Floats) -> Callable[[Ints], Floats]:
    """With more columns than rows, only a few of them are ever needed."""
    rows, columns = standardised.shape
    if columns > rows:
        return lambda some: standardised[:, some].T @ standardised
    gram = np.zeros((columns, columns))
    for batch in batches(rows, columns // 8 + 1):
        gram += standardised[batch].T @ standardised[batch]
    return gram.__getitem__


class _InUse:
    """With MᵀM = G⁻¹, `rows` holds M times [c, s, A's correlations with every column, the identity].

    Its first two columns times itself, `sums`, then hold every line in λ. A join adds a row, as in Cholesky's method.
    A departure reflects the rows so that only the last involves that column, and drops it. Both are stable.
    """

    def __init__(self, columns: int, room: int) -> None:
        self.rows, self.sums = np.empty((room, 2 + columns + room)), np.zeros((2, 2 + columns + room))
        self.count, self.start = 0, 2 + columns
        self.columns, self.signs = np.zeros(room, int), np.zeros(room)  # by seat; a free seat has sign 0

    def join(self, column: int, sign: float, with_y: float, with_all: Floats) -> None:
        seat, rows, row = int(np.argmax(self.signs == 0)), self.rows[: self.count], self.rows[self.count]
        row[:2], row[2 : self.start], row[self.start :] = (with_y, sign), with_all, 0
        row[self.start + seat] = 1
        row -= rows[:, 2 + column] @ rows
        row /= np.sqrt(max(row[2 + column], _NOTHING_LEFT**2))
        self.sums += row[:2, None] * row
        self.columns[seat], self.signs[seat], self.count = column, sign, self.count + 1

    def leave(self, seat: int) -> None:
        rows = self.rows[: self.count]
        mirror = rows[:, self.start + seat].copy()
        mirror[-1] += np.copysign(np.linalg.norm(mirror), mirror[-1])
        rows -= np.outer(mirror, 2 / (mirror @ mirror) * (mirror @ rows))
        self.sums -= rows[-1, :2, None] * rows[-1]
        rows[:, self.start + seat] = self.sums[:, self.start + seat] = self.signs[seat] = 0
        self.count -= 1


def _path(
    correlations: Callable[[Ints], Floats], with_y: Floats, penalties: Floats, most: int
) -> tuple[Floats, Floats]:
    """Standardised coefficients, and the share of y's variance that is left. That is NaN where the path stops early."""
    used, reached = _InUse(len(with_y), min(most, MOST_IN_USE)), 0
    slopes, unexplained = np.zeros((len(penalties), len(with_y))), np.full(len(penalties), np.nan)
    for _ in range(20 * len(used.signs)):
        pulse()
        (fitted, rate), (plain, shrinkage) = used.sums[:, 2 : used.start], used.sums[:, used.start :]
        rest = with_y - fitted  # each column's correlation with the residual is rest + λ · rate
        with np.errstate(divide="ignore", invalid="ignore"):
            joins = np.where(np.abs(rest) > _NOTHING_LEFT, np.abs(rest) / (1 - np.sign(rest) * rate).clip(0), 0)
            leaves = np.where(used.signs * plain < 0, np.abs(plain / shrinkage), 0)
        # Of columns that tie but for rounding, the first joins.
        column, seat = int(np.argmax(joins >= joins.max() * (1 - 1e-10))), int(leaves.argmax())
        while reached < len(penalties) and (penalty := penalties[reached]) >= max(joins[column], leaves[seat]):
            seats = used.signs != 0
            slopes[reached, used.columns[seats]] = (plain - penalty * shrinkage)[seats]
            unexplained[reached] = max(1 - used.sums[0, 0] + penalty**2 * used.sums[1, 1], 0)
            reached += 1
        if reached == len(penalties):
            break
        if leaves[seat] > joins[column]:
            used.leave(seat)
        elif used.count < len(used.signs):
            used.join(column, np.sign(rest[column]), with_y[column], correlations(np.array([column]))[0])
        else:
            break
    return slopes, unexplained
