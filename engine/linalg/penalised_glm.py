"""Ridge and the lasso for a generalised linear model: the penalised likelihood at every penalty.

The columns are standardised once, with the prior weights, and a penalty is scaled by y's spread. So near the mean of y
it shrinks just as it does in least squares.
"""

from functools import partial

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import pulse
from .glm import SETTLED, fit_glms, information
from .lasso import MOST_IN_USE, standardise
from .laws import Law, step_shares, usual_variance
from .ridge import solve_ridge
from .solution import Estimate

_MOST_ROUNDS, _JOINING = 200, 10
_TIE = 1e-7  # of the penalty
_NUDGE = 1e-10  # columns in use may repeat each other for a round


class PenalisedSolution(Struct, frozen=True, eq=False):
    law: Law
    penalties: Floats
    sse: Floats  # 0, since none is minimised, or NaN where the path stopped
    basis: Floats  # (rank, rows): the columns that were fitted
    mapping: Floats | tuple[Floats, Floats]  # to the matrix's coefficients, or else its columns' means and scales
    found: Floats  # (candidates, rank)
    prior: Floats
    diagonals: Floats | None = None  # ridge's, shaped as `found`

    def estimate(self, candidate: int) -> Estimate:
        found, penalty = self.found[candidate], float(self.penalties[candidate])
        coefficients, root = self._mapped(found[None])[0], partial(self._root, candidate)
        if self.diagonals is None:
            left_out: dict[int, list[int]] = {int(column) + 1: [] for column in np.flatnonzero(found[1:] == 0)}
            return Estimate(coefficients, root, np.nan, len(found) - len(left_out), left_out, penalty)
        inverse = np.linalg.inv(information(self.basis, self._weights(candidate), self.diagonals[candidate]))
        parameters = float(len(found) - inverse.diagonal() @ self.diagonals[candidate])
        return Estimate(coefficients, root, np.nan, parameters, {}, penalty)

    def predict(self, matrix: Floats) -> Floats:
        return self._mapped(self.found) @ matrix.T + self.sse[:, None]

    def _mapped(self, found: Floats) -> Floats:
        if not isinstance(self.mapping, tuple):
            return found @ self.mapping.T
        coefficients = found / self.mapping[1]
        coefficients[:, 0] = found[:, 0] - coefficients @ self.mapping[0]
        return coefficients

    def _weights(self, candidate: int) -> Floats:
        return self.prior * self.law.variance(self.law.mean(self.found[candidate] @ self.basis))

    def _root(self, candidate: int) -> Floats:
        """Of (I + Λ)⁻¹·I·(I + Λ)⁻¹, with I the information of the columns in use."""
        found = self.found[candidate]
        used = np.flatnonzero((found != 0) | (np.arange(len(found)) == 0) | (self.diagonals is not None))
        matrix = information(self.basis[used], self._weights(candidate))
        values, vectors = np.linalg.eigh(matrix)
        ridge = _NUDGE * values[-1] + (np.zeros(len(used)) if self.diagonals is None else self.diagonals[candidate])
        root = np.zeros((len(used), len(found)))
        root[:, used] = np.linalg.solve(matrix + np.diag(ridge), vectors * np.sqrt(values.clip(0))).T
        return self._mapped(root).T


def solve_ridge_glm(
    law: Law, matrix: Floats, y: Floats, prior: Floats, intercept: bool, penalties: Floats
) -> PenalisedSolution:
    """In the basis of singular vectors, where the penalty is still diagonal and the columns are no more than rows."""
    plain = solve_ridge(matrix, y, prior, intercept, penalties)
    basis, diagonals = plain.basis(matrix), plain.basis_penalties * prior.mean() * usual_variance(law, y, prior)
    sizes = np.full((1, len(penalties)), len(basis))
    found = fit_glms(law, basis[None], y[None], prior[None], sizes, diagonals[None])[0]
    return PenalisedSolution(law, penalties, np.zeros(len(penalties)), basis, plain.mapping, found, prior, diagonals)


def solve_lasso_glm(law: Law, matrix: Floats, y: Floats, prior: Floats, penalties: Floats) -> PenalisedSolution:
    """Each penalty starts from the fit before. The first column is all ones. It overwrites `matrix`."""
    shares = prior / prior.sum()
    means, scales = standardise(matrix, shares)
    basis = matrix.T
    basis /= np.sqrt(shares)
    basis[0] = 1
    spread = np.sqrt(shares @ (y - shares @ y) ** 2)
    found, sse = np.zeros((len(penalties), len(basis))), np.full(len(penalties), np.nan)
    coefficients = np.eye(1, len(basis))[0] * (shares @ law.start(y, prior))
    coefficients = _lasso(law, basis, y, shares, np.inf, coefficients)
    for at, penalty in enumerate(penalties.tolist()):
        if penalty < 1 and spread:
            coefficients = _lasso(law, basis, y, shares, penalty * spread, coefficients)
        if np.count_nonzero(coefficients[1:]) > MOST_IN_USE:
            break
        found[at], sse[at] = coefficients, 0
    return PenalisedSolution(law, penalties, sse, basis, (means, scales), found, prior)


def _lasso(law: Law, basis: Floats, y: Floats, shares: Floats, penalty: float, start: Floats) -> Floats:
    """Proximal Newton steps on the columns in use and on those whose scores most exceed the penalty."""
    found, longest = start.copy(), np.inf
    eta = found @ basis
    for _ in range(_MOST_ROUNDS):
        pulse()
        mean = law.mean(eta)
        scores = basis @ (shares * (y - mean))
        is_used = found != 0
        is_used[0] = True
        joining = np.flatnonzero(~is_used & (np.abs(scores) > penalty * (1 + _TIE)))
        if longest < 10 * SETTLED and not len(joining):
            break
        is_used[joining[np.argsort(-np.abs(scores[joining]))[: _JOINING + int(is_used.sum()) // 4]]] = True
        used = np.flatnonzero(is_used)
        columns, before = basis[used], found[used]
        pulls = np.append(0, penalty * np.sign(np.where(before, before, scores[used])[1:]))
        weights = shares * law.variance(mean)
        step = _within_signs(information(columns, weights, _NUDGE * weights.sum()), scores[used] - pulls, before, pulls)
        moves = step @ columns
        if (longest := float(np.abs(moves).max())) > 1:
            share = step_shares(law, y, shares, eta, moves, partial(np.multiply, pulls @ step))
            step, moves = share * step, share * moves
        found[used] = before + step
        eta += moves
    return found


def _within_signs(matrix: Floats, scores: Floats, before: Floats, signs: Floats) -> Floats:
    """Newton's step, but a coefficient that reaches 0 stays there, and the rest go on from that point."""
    step, free = np.zeros(len(scores)), np.arange(len(scores))
    while True:
        rest = np.linalg.solve(matrix[free[:, None], free], (scores - matrix @ step)[free])
        now = (before + step)[free]
        if not (crossing := (now + rest) * signs[free] < 0).any():
            step[free] += rest
            return step
        reach = np.where(crossing, -now / np.where(crossing, rest, 1), np.inf)
        step[free] += reach.min() * rest
        stopped = free[reach == reach.min()]
        step[stopped], free = -before[stopped], free[reach > reach.min()]
