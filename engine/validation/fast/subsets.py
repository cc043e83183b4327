"""Polynomials of every degree, fitted to many subsets of the same stack at once.

Arnoldi's process gives each subset its orthonormal polynomials qₖ, and its fit of degree d is Σₖ₌₀ᵈ ⟨y, qₖ⟩·qₖ.
"""

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import Progress, unreported
from ...linalg.recurrences import CEILING, arnoldi, coordinates_in, singled_out
from ...models.orthogonal import Anchors
from .compression import Stack

_CELLS_AT_ONCE = 250_000


class SubsetFits(Struct, frozen=True, eq=False):
    """Arrays are (subsets, degrees), with NaN for an error that the subset cannot determine."""

    recurrences: Floats
    coordinates: Floats
    anchors: list[Anchors | None]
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
    anchors: list[Anchors | None] = [None] * len(fitting)
    built = int(ranks.max())
    step = max(1, _CELLS_AT_ONCE // (len(stack.y) * built))
    for first in range(0, len(fitting), step):
        progress(first / len(fitting))
        batch = slice(first, first + step)
        inside, outside = fitting[batch], held_out[batch, None]
        with np.errstate(over="ignore", invalid="ignore"):
            basis, recurrences[batch, :built, : built - 1], sound = arnoldi(stack, inside, built)
            ranks[batch] = np.minimum(ranks[batch], sound)
            along = coordinates_in(basis, stack.y, inside, np.arange(built) < ranks[batch, None])
            coordinates[batch, :built] = along
            residuals = stack.y - (np.tri(built) * along[:, None]) @ basis
            last = residuals[:, -1] * inside
            residuals *= outside
            errors[0, batch] = np.vecdot(last, last)[:, None]
            errors[1:, batch, :built] = np.vecdot(residuals, residuals), residuals.sum(axis=2)
        at_points, weights = basis[:, :, stack.points], stack.ones[stack.points]
        for at in np.flatnonzero(singled_out(at_points).any(axis=1) | (ranks[batch] < built)):
            anchors[first + at] = Anchors.of(stack.u, at_points[at, : ranks[first + at]], weights)
        if max(basis.max(), -basis.min()) >= CEILING:
            capped = ((np.abs(basis) >= CEILING) & outside).any(axis=2).cumsum(axis=1) > 0
            errors[1:, batch, :built][:, capped] = np.inf
    # Summed from the far end, never by subtraction, so that a nearly exact fit keeps its digits.
    errors[0, :, :-1] += (coordinates[:, :0:-1] ** 2).cumsum(axis=1)[:, ::-1]
    errors[:, np.arange(size) >= ranks[:, None]] = np.nan
    return SubsetFits(recurrences, coordinates, anchors, ranks, *errors)
