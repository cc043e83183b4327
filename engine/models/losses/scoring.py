"""Fisher scoring of a generalised linear model on fixed columns, with Firth's penalty where there is no maximum.

If some direction parts yes from no, or zeros from counts, the likelihood rises along it for ever, and the information
there falls to nothing. Firth (1993) adds half the log determinant of the information, which always has a maximum.
"""

import numpy as np

from ...base.arrays import Floats
from ...base.progress import pulse
from ...data.sample import Sample
from .deviance import Deviance
from .loss import Loss

COLLAPSED = 1e-8  # the least information in any direction, beside the mean at the start
_MOST_ROUNDS, _MOST_HALVINGS, _SETTLED = 300, 30, 1e-9
_LONGEST_STEP = 2.0  # root mean square, in η
_CLEAR_SCORE = 1e-3


def scored(loss: Deviance, basis: Floats, sample: Sample) -> tuple[Floats, Floats]:
    """The working response and weights whose least-squares fit on these columns is the estimate."""
    response, weights = loss.working(sample, loss.start(sample))
    if not basis.shape[1]:
        return response, weights
    basis = basis @ np.linalg.inv(np.linalg.cholesky((basis.T * sample.row_weights) @ basis / sample.total_weight)).T
    start = basis @ np.linalg.solve((basis.T * weights) @ basis, (weights * response) @ basis)
    eta = _maximum(loss, basis, sample, start, COLLAPSED * float(weights.sum()))
    return _firth(loss, basis, sample, start) if eta is None else loss.working(sample, eta)


def is_firth(loss: Loss, basis: Floats, sample: Sample, fitted: Floats) -> bool:
    """Whether a fit was penalised, for then the likelihood's own score is not zero at it."""
    return bool(np.linalg.norm(sample.weighed(sample.y - loss.mean(fitted)) @ basis) > _CLEAR_SCORE)


def _maximum(loss: Deviance, basis: Floats, sample: Sample, eta: Floats, least: float) -> Floats | None:
    """Newton's method, halving any step that raises the deviance."""

    def deviance(eta: Floats) -> float:
        return float(loss.losses(sample.y, loss.mean(eta), sample.row_weights).sum())

    before = deviance(eta)
    for _ in range(_MOST_ROUNDS):
        pulse()
        response, weights = loss.working(sample, eta)
        values, vectors = np.linalg.eigh((basis.T * weights) @ basis)
        if not values[0] > least:
            return None
        step = vectors @ ((weights * (response - eta)) @ basis @ vectors / values)
        if np.linalg.norm(step) < _SETTLED * (1 + np.abs(eta).max()):
            return np.asarray(eta + basis @ step)
        for _ in range(_MOST_HALVINGS):
            if (after := deviance(moved := eta + basis @ step)) <= before * (1 + 1e-9):
                break
            step /= 2
        eta, before = moved, after
    return None


def _firth(loss: Deviance, basis: Floats, sample: Sample, eta: Floats) -> tuple[Floats, Floats]:
    """Each row gains its leverage as extra weight for the step, which keeps the iteration from oscillating."""
    for _ in range(_MOST_ROUNDS):
        pulse()
        response, weights = loss.working(sample, eta)
        leverages = weights * np.vecdot(basis @ np.linalg.pinv((basis.T * weights) @ basis, hermitian=True), basis)
        response = response + loss.adjusted_score(loss.mean(eta), leverages) / weights
        steadied = weights * (1 + leverages / sample.row_weights)
        step = np.linalg.lstsq((basis.T * steadied) @ basis, (weights * (response - eta)) @ basis)[0]
        if (length := float(np.linalg.norm(step))) < _SETTLED * (1 + np.abs(eta).max()):
            break
        eta = eta + basis @ step * min(1, _LONGEST_STEP / length)
    return response, weights
