"""Iteratively reweighted least squares (IRLS), for many fits at once.

At the linear predictor η = Xβ, a loss gives each row a working response z and a working weight w. The fit is the root
of the score XᵀW(z - η) - w̄Λβ, where Λ is any ridge penalty and w̄ the mean weight. A step of IRLS adds (XᵀWX + w̄Λ)⁻¹
times the score to β. For a canonical link that is Newton's step.

With Huber's loss those steps converge only linearly. So near the root the matrix is kept, and Broyden's method corrects
it, which takes fewer passes over the rows, and cheaper ones. It is not used sooner, since a loss that estimates its own
scale can have several roots, and the fit is the one that plain IRLS reaches.
"""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from ..base.progress import pulse

# (y, η, prior weights) -> (z, w), with the rows along the last axis. A prior weight of 0 marks a row as padding.
Working = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
Some = Ints | slice

CACHED_CELLS = 40_000  # so many rows, over all fits, stay in the processor's cache
_MOST_ROUNDS, _SECANT_ROUNDS = 200, 20
_NEAR, _SETTLED = 3e-3, 1e-9  # the size of a step in η, beside that of the residuals
_ROUNDING = 2e-15
_NUDGE = 1e-13  # it keeps a matrix invertible where weights underflow, and moves no root


class Problems(Struct, frozen=True, eq=False):
    """Sets of rows, such as folds, each with several fits that share its columns.

    A set's rows fall into blocks, such as groups, which have coefficients of their own but share the loss's scale.
    All are padded to one shape. Coefficients are (sets, fits, blocks, columns).
    """

    bases: Floats  # (sets, blocks, columns, rows), orthonormal under the prior weights
    y: Floats  # (sets, blocks, rows)
    prior: Floats  # (sets, blocks, rows)
    sizes: Ints  # (sets, fits, blocks): how many leading columns each uses. A fit with none is padding
    penalties: Floats | None = None  # the diagonal of Λ, shaped as the coefficients

    @property
    def used(self) -> Bools:
        return np.arange(self.bases.shape[2]) < self.sizes[..., None]

    def least_squares(self, values: Floats) -> Floats:
        """The coefficients that fit values (sets, 1 or fits, blocks, rows) with the prior weights."""
        shrinkage = 1 if self.penalties is None else 1 + self.mean(self.prior[:, None]) * self.penalties
        return self.projected(values) / shrinkage

    def projected(self, values: Floats) -> Floats:
        return _by_block(values * self.prior[:, None], self.bases.mT) * self.used

    def mean(self, weights: Floats, sets: Some = slice(None)) -> Floats:
        """Over each block's own rows: (sets, fits, blocks, rows) -> (sets, fits, blocks, 1)."""
        rows = np.count_nonzero(self.prior[sets], axis=-1)[:, None, :, None]
        return np.asarray(weights.sum(axis=-1, keepdims=True) / np.maximum(rows, 1))


def irls(problems: Problems, working: Working, start: Floats) -> Floats:
    """From first coefficients to the fitted ones. A fit that never settles is left where its last round took it."""
    solver, active = _Solver(problems, working, start), np.asarray(problems.sizes.any(axis=2))
    for tolerance in (_NEAR, _NEAR / 10, _NEAR / 100):  # a fit that strays tries again from closer
        near = active & ~solver.iterate(active, tolerance)
        active = solver.broyden(near & ~solver.settled(_SETTLED))
    solver.iterate(active, _SETTLED)
    return solver.coefficients


class _Solver:
    """`iterate` and `broyden` work on the `active` fits, shaped (sets, fits), and return those that did not settle."""

    def __init__(self, problems: Problems, working: Working, start: Floats) -> None:
        self.problems, self.working, self.coefficients, self.used = problems, working, start.copy(), problems.used
        self.matrices = np.zeros((*start.shape, start.shape[-1]))
        self.moved, self.spread = np.zeros((2, *start.shape[:2]))  # the last step's length, and the residuals'
        self.rounding = _ROUNDING * np.sqrt(np.square(start).sum(axis=(2, 3)))
        self.inverse_roots = np.divide(
            1, np.sqrt(problems.prior), np.zeros_like(problems.prior), where=problems.prior > 0
        )

    def settled(self, tolerance: float) -> Bools:
        return np.asarray(self.moved <= tolerance * self.spread + self.rounding)

    def iterate(self, active: Bools, tolerance: float) -> Bools:
        for _ in range(_MOST_ROUNDS):
            if not active.any():
                break
            scores = self._scores(active, refresh=True)
            steps = np.zeros_like(scores)
            steps[active] = np.linalg.solve(self.matrices[active], scores[active][..., None])[..., 0]
            self._move(steps, active)
            active = active & ~self.settled(tolerance)
        return active

    def broyden(self, active: Bools) -> Bools:
        """Broyden's "good" update in product form, which stores only the steps. A fit that strays is put back."""
        if not active.any():
            return active
        before, inverses, astray = self.coefficients.copy(), np.zeros_like(self.matrices), np.zeros_like(active)
        inverses[active] = np.linalg.inv(self.matrices[active])
        steps: list[Floats] = []
        duals: list[Floats] = []  # each step over its squared length
        while active.any() and len(steps) < _SECANT_ROUNDS:
            step = (inverses @ self._scores(active, refresh=False)[..., None]).reshape(*active.shape, -1)
            step *= active[..., None]
            for dual, later in zip(duals, steps[1:], strict=False):
                step += later * np.vecdot(dual, step)[..., None]
            if steps:
                step /= np.maximum(1 - np.vecdot(duals[-1], step), 1e-2)[..., None]
            self._move(step.reshape(before.shape), active)
            steps.append(step)
            duals.append(step / (self.moved[..., None] ** 2 + 1e-300))
            astray |= active & ~self.settled(3 * _NEAR)
            active = active & ~astray & ~self.settled(_SETTLED)
        astray |= active
        self.coefficients[astray] = before[astray]
        return astray

    def _move(self, steps: Floats, active: Bools) -> None:
        self.coefficients += steps
        flat = steps.reshape(*active.shape, -1)
        np.sqrt(np.vecdot(flat, flat), out=self.moved, where=active)

    def _scores(self, active: Bools, refresh: bool) -> Floats:
        """One pass over the rows. To `refresh` is to work out the matrices and the residuals' size too."""
        problems, scores, sets = self.problems, np.zeros_like(self.coefficients), _where(np.asarray(active.any(axis=1)))
        bases, count = problems.bases[sets], np.count_nonzero(active.any(axis=1))
        y, prior = (each[sets].reshape(count, 1, -1) for each in (problems.y, problems.prior))
        for fits in _runs(np.flatnonzero(active.any(axis=0)), CACHED_CELLS // y.size):
            pulse()
            width = int(problems.sizes[sets, fits].max())
            coefficients, columns = self.coefficients[sets, fits, :, :width], bases[:, :, :width]
            eta = _by_block(coefficients, columns)
            flat = eta.reshape(*eta.shape[:2], -1)
            response, weights = self.working(y, flat, prior)
            pulls, weights = (weights * (response - flat)).reshape(eta.shape), weights.reshape(eta.shape)
            found, penalties = _by_block(pulls, columns.mT), None
            if problems.penalties is not None:
                penalties = problems.penalties[sets, fits, :, :width] * problems.mean(weights, sets)
                found -= penalties * coefficients
            scores[sets, fits, :, :width] = found
            if refresh:
                self._refresh(sets, fits, columns, weights, penalties)
                pulls *= self.inverse_roots[sets, None]
                self.spread[sets, fits] = np.sqrt(np.vecdot(pulls, pulls).sum(axis=2))
        return scores * self.used

    def _refresh(self, sets: Some, fits: slice, columns: Floats, weights: Floats, penalties: Floats | None) -> None:
        used, width = self.used[sets, fits], self.used.shape[-1]
        matrices = np.zeros((*used.shape, width))
        for at, size in enumerate(self.problems.sizes[sets, fits].max(axis=(0, 2)).tolist()):
            own = columns[:, :, :size]
            matrices[:, at, :, :size, :size] = (own * weights[:, at, :, None]) @ own.mT
        matrices *= used[..., None] & used[..., None, :]
        diagonals = matrices.reshape(*used.shape[:3], -1)[..., :: width + 1]
        diagonals += ~used + _NUDGE * diagonals[..., :1] + 1e-300
        if penalties is not None:
            diagonals[..., : penalties.shape[-1]] += penalties
        self.matrices[sets, fits] = matrices


def _by_block(vectors: Floats, matrices: Floats) -> Floats:
    """(sets, fits, blocks, a) @ (sets, blocks, a, b) -> (sets, fits, blocks, b)."""
    product = np.empty((*vectors.shape[:3], matrices.shape[3]))
    np.matmul(vectors.swapaxes(1, 2), matrices, product.swapaxes(1, 2))
    return product


def _where(chosen: Bools) -> Some:
    """A slice if it can be, since that copies nothing."""
    return slice(None) if chosen.all() else np.flatnonzero(chosen)


def _runs(indices: Ints, most: int) -> Iterator[slice]:
    """Slices of up to `most` places that cover these ascending ones."""
    stop = 0
    for start in indices.tolist():
        if start >= stop:
            stop = min(start + max(most, 1), int(indices[-1]) + 1)
            yield slice(start, stop)
