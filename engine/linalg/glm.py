"""Generalised linear models with a canonical link, on fixed columns: Newton's method, for many fits at once.

With η = Xβ, a fit minimises Σ w·(b(η) - yη) + βᵀΛβ / 2, where b is the law's cumulant, w the prior weights and Λ any
ridge penalty. The score is XᵀW(y - μ) and the information XᵀWVX, with μ = b′ the mean and V = b″ the variance.

If some direction parts yes from no, or zeros from counts, the likelihood rises along it for ever, and the information
there falls to nothing. Such a fit gets the penalty of Firth (1993), half the log determinant of the information, with
which there is always a maximum.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from ..base.progress import pulse
from .laws import Law, step_shares, usual_information, usual_variance

SETTLED = 3e-5  # the longest move in any η. Newton's method then has about its square left to go
_COLLAPSED = 1e-8  # the least information in any direction, beside the usual
_AGAINST = 1e-7  # of the longest move: a direction that parts the rows takes none further from its y than this
_NUDGE = 1e-14  # it keeps a matrix invertible where variances underflow, and moves no root
_MOST_ROUNDS, _CHECK_EVERY = 100, 3
_MOST_FIRTH_ROUNDS, _FIRTH_SETTLED, _LONGEST_FIRTH_STEP = 300, 1e-8, 2.0  # steps are root mean squares, in η
_FIRTH_NEAR, _MOST_MIXED = 1e-3, 5.0
_CELLS_AT_ONCE = 150_000


class Information(Struct, frozen=True, eq=False):
    """Of each fit in a stack, at some weights."""

    columns: Floats
    matrices: Floats

    def solved(self, scores: Floats) -> Floats:
        return np.linalg.solve(self.matrices, scores[..., None])[..., 0]

    def spreads(self) -> Floats:
        """The variance of each row's η, which times its weight is its leverage."""
        return np.asarray(np.einsum("fcr,fcr->fr", np.linalg.inv(self.matrices) @ self.columns, self.columns))

    def has_collapsed(self, least: Floats, some: Bools) -> Bools:
        """Only `some` fits are looked at."""
        values, found = np.linalg.eigvalsh(self.matrices[some]), np.zeros(len(some), bool)
        found[some] = values[:, 0] <= least[some] + 10 * _NUDGE * values[:, -1]
        return found


class Stack(Struct, frozen=True, eq=False):
    """Separate fits, padded with zeros to one shape."""

    columns: Floats  # (fits, columns, rows)
    y: Floats  # (fits, rows)
    prior: Floats
    diagonal: Floats  # (fits, columns): Λ, and something positive for a column that is padding

    def take(self, some: Bools) -> "Stack":
        return self if some.all() else Stack(self.columns[some], self.y[some], self.prior[some], self.diagonal[some])

    def eta(self, coefficients: Floats) -> Floats:
        return (coefficients[:, None] @ self.columns)[:, 0]

    def sums(self, values: Floats) -> Floats:
        return (self.columns @ values[..., None])[..., 0]

    def information(self, weights: Floats) -> Information:
        return Information(self.columns, information(self.columns, weights, self.diagonal))


def information(columns: Floats, weights: Floats, diagonal: Floats | float = 0.0) -> Floats:
    """XᵀWX plus a diagonal, from columns shaped (..., columns, rows)."""
    if (width := columns.shape[-2]) < 24:  # BLAS's symmetric product pays only on more
        matrices = (columns * weights[..., None, :]) @ columns.mT
    else:
        scaled = columns * np.sqrt(weights)[..., None, :]
        matrices = scaled @ scaled.mT
    diagonals = matrices.reshape(*matrices.shape[:-2], width**2)[..., :: width + 1]
    diagonals += diagonal + _NUDGE * diagonals.max(axis=-1, keepdims=True, initial=0) + 1e-100
    return np.asarray(matrices)


def fit_glms(
    law: Law,
    bases: Floats,
    y: Floats,
    prior: Floats,
    sizes: Ints,
    penalties: Floats | None = None,
    warm: Floats | None = None,
) -> Floats:
    """The coefficients, (sets, fits, columns), of several fits to each set of rows.

    `bases` is (sets, columns, rows), and orthonormal under the prior weights, of which 0 marks padding. `sizes` is
    (sets, fits): how many leading columns each uses. Any penalties and warm start are shaped as the coefficients.
    """
    used = np.arange(bases.shape[1]) < sizes[..., None]
    cold = (bases @ (prior * law.start(y, prior))[..., None]).mT * used
    usual = usual_variance(law, y, prior)[:, None, None]
    diagonal = np.where(used, 0 if penalties is None else penalties, usual)
    found = cold / (1 + diagonal / usual) if warm is None else warm * used
    step = max(_CELLS_AT_ONCE // max(bases.size, 1), 1)
    for first in range(0, sizes.shape[1], step):
        sets, fits = np.nonzero(sizes[:, first : first + step])
        if not len(sets):
            continue
        fits += first
        width = int(sizes[sets, fits].max())
        own = sets, fits, slice(width)
        columns = bases[sets[0], None, :width] if len(sets) == 1 else bases[sets, :width] * used[own][..., None]
        stack, start = Stack(columns, y[sets], prior[sets], diagonal[own]), found[own]
        if warm is None and first and sizes[sets, first - 1].all():  # the candidate before is the nearest known fit
            start = found[sets, first - 1, :width] * used[own]
        found[own] = estimates(law, stack, start, cold[own], may_separate=penalties is None)
    return found


def estimates(law: Law, stack: Stack, start: Floats, cold: Floats, may_separate: bool) -> Floats:
    """Firth's likelihood can have several maxima, so it is always climbed from the `cold` start."""
    found, separated = _newton(law, stack, start, may_separate)
    if separated.any():
        found[separated] = firth(law, stack.take(separated), cold[separated])
    return found


def _newton(law: Law, stack: Stack, start: Floats, may_separate: bool) -> tuple[Floats, Bools]:
    """The coefficients, and which fits have no maximum. A fit leaves the stack once either is known."""
    found, separated, places = start.copy(), np.full(len(start), may_separate), np.arange(len(start))
    eta, least = stack.eta(start), _COLLAPSED * usual_information(law, stack.y, stack.prior)
    for count in range(1, _MOST_ROUNDS + 1):
        pulse()
        mean, coefficients = law.mean(eta), found[places]
        matrices = stack.information(stack.prior * law.variance(mean))
        scores = stack.sums(stack.prior * (stack.y - mean)) - stack.diagonal * coefficients
        steps = matrices.solved(scores)
        moves = stack.eta(steps)
        longest = np.abs(moves).max(axis=1)
        done, parted = longest < SETTLED, np.zeros(len(places), bool)
        if may_separate and count > _CHECK_EVERY and not count % _CHECK_EVERY:
            parted = _parts(law, stack.y, moves) | _parts(law, stack.y, eta)
            parted |= matrices.has_collapsed(least[places], ~parted)
        elif may_separate and done.any():
            parted = matrices.has_collapsed(least[places], done)
        if longest.max() > 1:
            shares = step_shares(law, stack.y, stack.prior, eta, moves, _ridge(stack.diagonal, coefficients, steps))
            steps, moves = steps * shares[:, None], moves * shares[:, None]
        found[places] = coefficients + steps
        eta += moves
        if (over := done | parted).any():
            separated[places[over]] = parted[over]
            if over.all():
                break
            stack, eta, places = stack.take(~over), eta[~over], places[~over]
    return found, separated


def _ridge(diagonal: Floats, coefficients: Floats, steps: Floats) -> Callable[[Floats], Floats]:
    return lambda shares: np.vecdot(diagonal, (coefficients + shares[:, None] * steps) ** 2) / 2


def _parts(law: Law, y: Floats, moves: Floats) -> Bools:
    """Whether these moves in η only lower rows of 0 and raise rows at the top, which proves separation."""
    against = np.maximum(moves * (y < law.highest), -moves * (y > 0)).max(axis=1)
    return np.asarray(against < _AGAINST * (np.abs(moves).max(axis=1) - SETTLED))


def firth(law: Law, stack: Stack, start: Floats) -> Floats:
    """The penalty adds h·V′(μ) / 2 to each row's part of the score, with h its leverage.

    Each row also gains its leverage as extra weight for the step, which keeps the iteration from oscillating. It then
    converges only linearly, so near the root each step is mixed with the one before (Anderson, 1965).
    """
    found, places = start.copy(), np.arange(len(start))
    earlier, moves = np.zeros((2, *start.shape))  # the last round's step, and the move that was made of it
    roots = np.sqrt(stack.prior.sum(axis=1))
    for _ in range(_MOST_FIRTH_ROUNDS):
        pulse()
        eta = stack.eta(found[places])
        mean = law.mean(eta)
        variance = law.variance(mean)
        leverages = (stack.prior * variance * stack.information(stack.prior * variance).spreads()).clip(0, 1)
        scores = stack.sums(stack.prior * (stack.y - mean) + leverages * law.variance_slope(mean) / 2)
        steps = stack.information((stack.prior + leverages) * variance).solved(scores)
        lengths = np.sqrt(np.vecdot(steps, steps)) / roots[places]
        changes = steps - earlier
        is_near = (lengths < _FIRTH_NEAR) & (np.vecdot(steps, steps) < np.vecdot(earlier, earlier))
        mixing = is_near * (np.vecdot(changes, steps) / (np.vecdot(changes, changes) + 1e-300)).clip(-_MOST_MIXED, 1)
        moves = steps / np.maximum(lengths / _LONGEST_FIRTH_STEP, 1)[:, None] - mixing[:, None] * (moves + changes)
        found[places] += moves
        if not (going := lengths > _FIRTH_SETTLED * (1 + np.abs(eta).max(axis=1))).any():
            break
        stack, places, earlier, moves = stack.take(going), places[going], steps[going], moves[going]
    return found
