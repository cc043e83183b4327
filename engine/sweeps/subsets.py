"""Polynomials of every degree, fitted to many subsets of the same stack at once."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..bases.design import assemble
from ..bases.orthogonal import OrthogonalPowers, unit_range
from ..bases.recurrences import CEILING, arnoldi
from ..fitting.nested import NestedSolution
from ..progress import Progress, unreported
from ..sample import Sample
from .compression import Stack

_CELLS_AT_ONCE = 250_000


@dataclass(frozen=True, eq=False)
class SubsetFits:
    """Arrays are (subsets, degrees), with NaN for an error that the subset cannot determine."""

    recurrences: Floats
    coordinates: Floats
    ranks: Ints  # (subsets,): how many coefficients each determines
    sse: Floats  # of the stack's entries; the blocks' leftovers are not in it
    held_out_sse: Floats
    held_out_sum: Floats  # of the residuals: for a single plain row, its residual


def fit_subsets(
    stack: Stack, fitting: Bools, held_out: Bools, limits: Ints, size: int, progress: Progress = unreported
) -> SubsetFits:
    """The masks are (subsets, entries). `limits` gives each subset's number of distinct x, which bounds its rank."""
    recurrences, coordinates = np.zeros((len(fitting), size, size - 1)), np.zeros((len(fitting), size))
    ranks, errors = np.minimum(limits, size), np.empty((3, len(fitting), size))
    built = int(ranks.max())
    step = max(1, _CELLS_AT_ONCE // (len(stack.y) * built))
    for first in range(0, len(fitting), step):
        progress(first / len(fitting))
        batch = slice(first, first + step)
        inside, outside = fitting[batch], held_out[batch, None]
        with np.errstate(over="ignore", invalid="ignore"):
            basis, recurrences[batch, :built, : built - 1], sound = arnoldi(stack.times_x, stack.ones, inside, built)
            ranks[batch] = np.minimum(ranks[batch], sound)
            along = np.vecdot(basis, (stack.y * inside)[:, None]) * (np.arange(built) < ranks[batch, None])
            coordinates[batch, :built] = along
            residuals = stack.y - (np.tri(built) * along[:, None]) @ basis
            last = residuals[:, -1] * inside
            residuals *= outside
            errors[0, batch] = np.vecdot(last, last)[:, None]
            errors[1:, batch, :built] = np.vecdot(residuals, residuals), residuals.sum(axis=2)
        if max(basis.max(), -basis.min()) >= CEILING:
            capped = ((np.abs(basis) >= CEILING) & outside).any(axis=2).cumsum(axis=1) > 0
            errors[1:, batch, :built][:, capped] = np.inf
    # Summed from the far end, never by subtraction, so that a nearly exact fit keeps its digits.
    errors[0, :, :-1] += (coordinates[:, :0:-1] ** 2).cumsum(axis=1)[:, ::-1]
    errors[:, np.arange(size) >= ranks[:, None]] = np.nan
    return SubsetFits(recurrences, coordinates, ranks, *errors)


class Pairs:
    """Rows of one x and y, to be fitted with up to `size` coefficients."""

    def __init__(self, sample: Sample, size: int) -> None:
        self.x, self.y, self.size = sample.x[:, 0], sample.y, size
        self._centre, self._scale = unit_range(self.x)
        self._offset = float(self.y.mean())

    def __len__(self) -> int:
        return len(self.y)

    def scaled(self, rows: Ints | slice) -> tuple[Floats, Floats]:
        """x within -1..1, and y centred."""
        return (self.x[rows] - self._centre) * (1 / self._scale), self.y[rows] - self._offset

    def solution(self, fits: SubsetFits, subset: int, leftover: float, rows: int) -> NestedSolution:
        """One subset's fits in the units of the rows, given the leftover and row count of its blocks."""
        rank = int(fits.ranks[subset])
        powers = OrthogonalPowers(0, self._centre, self._scale, fits.recurrences[subset, :rank, : rank - 1])
        design, root = assemble([powers], rank - 1, intercept=True), np.eye(rank) * rows**-0.5
        coordinates, sse = fits.coordinates[subset, :rank], fits.sse[subset] + leftover
        return NestedSolution(design, root, coordinates, self._offset, np.arange(1, rank + 1), sse, rows)
