"""Least squares for nested models: one QR factorisation gives every complexity by cumulative sums.

With X = QR and c = Qᵀy, the model of the first k columns has β = Rₖ⁻¹·cₖ, and its SSE is that of the largest model plus
the squares of the later entries of c. The R factor of [X y] holds all of these.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from .qr import r_factor_of, root_weighted
from .solution import Estimate

# Columns have a size near 1. One that adds less than this to the earlier ones repeats them.
DEPENDENT = 1e-10
NEGLIGIBLE = 1e-7  # as a share in a mix of columns
# Rounding is magnified by the condition number. Past this, under about six digits of an error can be trusted.
_WORST_CONDITION = 1e10
_WIDE, _PANEL = 50, 32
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
        predictions = self.offset + self._running(self.root.T * self.coordinates[:, None]) @ matrix.T
        predictions[len(self.ranks) :] = np.nan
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
    echelon, kept, leftover = _echelon(r_factor, DEPENDENT * lengths)
    root, coordinates = np.zeros((columns, len(kept))), echelon[:, -1].copy()
    root[kept] = _inverse(echelon.take(kept, axis=1))
    ranks = kept.searchsorted(sizes)
    conditions = np.maximum.accumulate(np.append(1.0, lengths @ np.abs(root)))[ranks]
    precise = int(np.count_nonzero(conditions <= _WORST_CONDITION))
    left_out = {}
    if len(kept) < columns:
        dropped = np.delete(np.arange(columns), kept)
        for column, combination in zip(dropped.tolist(), (root @ echelon[:, dropped]).T, strict=True):
            left_out[column] = np.flatnonzero(np.abs(combination[:column]) > NEGLIGIBLE).tolist()
        entering = np.searchsorted(sizes, dropped, "right")  # leaving out a column that does add fits another model
        precise = int(entering[(entering > 0) & (entering <= independent_to)].min(initial=precise))
    # Summed from the far end, never by subtraction, so that a nearly exact fit keeps its digits.
    sse = np.full(candidates, np.nan)
    sse[:precise] = np.concatenate([[leftover], coordinates[::-1] ** 2]).cumsum()[::-1][ranks[:precise]]
    condition, imprecise = float(conditions[:precise].max(initial=1)), precise < len(ranks)
    return NestedSolution(root, coordinates, offset, sizes, ranks[:precise], sse, left_out, condition, imprecise)


def independent_columns(mixes: Floats) -> Ints:
    """The columns that are no combination of those before them."""
    return _echelon(r_factor_of(mixes, np.zeros(len(mixes))), np.full(mixes.shape[1], NEGLIGIBLE))[1]


def _inverse(r_factor: Floats) -> Floats:
    if len(r_factor) <= _WIDE:  # which spares the launch from importing scipy
        return np.linalg.inv(r_factor)
    from scipy.linalg import lapack

    return np.asarray(lapack.dtrtri(r_factor.T, lower=True)[0].T)


def _echelon(r_factor: Floats, floors: Floats) -> tuple[Floats, Ints, float]:
    """R in row echelon form, with a row for each column that adds more than its floor to those before it.

    Also gives those columns, and the sum of squares of y that they leave. It is Householder's QR, a panel at a time,
    which passes over each dependent column as R's `lm` does, so that the order of the others is kept.
    """
    width = len(floors)
    adds = np.abs(r_factor.diagonal()[:width]) > floors[: len(r_factor)]
    if len(adds) == width and not r_factor[:width][~adds].any():
        return r_factor[:width][adds], np.flatnonzero(adds), float(np.sum(r_factor[width:, -1] ** 2))
    from scipy.linalg import lapack

    work, start = np.array(r_factor, order="F"), 0
    kept: list[int] = []
    while start < width:
        pulse()
        stop = min(start + _PANEL, width)
        panel = work[len(kept) : stop, start:stop]  # below `stop`, its columns are still 0
        candidates = np.flatnonzero(np.linalg.norm(panel, axis=0) > floors[start:stop])
        if not len(candidates):
            start = stop
            continue
        reflectors, scales, *_ = lapack.dgeqrf(panel[:, candidates])
        adds = np.abs(reflectors.diagonal()) > floors[start + candidates[: len(scales)]]
        count = max(int(adds.cumprod().sum()), 1)
        rest = work[len(kept) : stop, start:]
        rest[:] = lapack.dormqr("L", "T", reflectors[:, :count], scales[:count], rest, _PANEL * rest.shape[1])[0]
        kept += (start + candidates[:count]).tolist()
        start = kept[-1] + 1
    echelon = work[: len(kept)] * (np.array(kept, int)[:, None] <= np.arange(width + 1))
    return echelon, np.array(kept, int), float(np.sum(work[len(kept) :, -1] ** 2))
