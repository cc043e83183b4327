"""The arithmetic of a one-step estimator, which gives a likelihood to any smoother that takes weights."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Floats
from .glm import Law, fit_glms, usual_information

_PILOT_ROUNDS = 1
_STEADYING = 0.03  # of the usual variance
_LEVELLING_ROUNDS = 50


def steadied(law: Law, y: Floats, prior: Floats, eta: Floats) -> tuple[Floats, Floats]:
    """The working response, less its mean, and weights.

    No variance is let near 0, or one surprising row would set the noise that the smoother's penalties are scaled by.
    """
    mean = law.mean(eta)
    variance = np.maximum(law.variance(mean), _STEADYING * usual_information(law, y, prior))
    response, weights = eta + (y - mean) / variance, prior * variance
    return response - np.average(response, weights=weights), weights


def pilot(law: Law, y: Floats, prior: Floats, smooth: Callable[[Floats, Floats], Floats]) -> Floats:
    """η near the smoother's own fit. Its first round is stretched by the likelihood, which saves several more."""
    first = smooth(*steadied(law, y, prior, law.start(y, prior)))
    basis, roots = np.linalg.qr(np.column_stack([np.ones(len(y)), first]) * np.sqrt(prior)[:, None])
    size = 1 + (abs(roots[-1, -1]) > 1e-9 * abs(roots[0, 0]) and len(y) > 1)
    basis = basis.T / np.sqrt(prior)
    eta = fit_glms(law, basis[None], y[None], prior[None], np.array([[size]]))[0, 0] @ basis
    for _ in range(_PILOT_ROUNDS):
        eta = smooth(*steadied(law, y, prior, eta))
        eta = eta + levelling(law, y, prior, eta[None])
    return np.asarray(eta)


def levelling(law: Law, y: Floats, prior: Floats, eta: Floats) -> Floats:
    """What to add to each fit's η, (fits, rows), for its predictions to sum to y's."""
    levels = (law.start(y, prior) - eta) @ prior / prior.sum()
    for _ in range(_LEVELLING_ROUNDS):
        mean = law.mean(eta + levels[:, None])
        steps = ((y - mean) @ prior / (law.variance(mean) @ prior + 1e-300)).clip(-1, 1)
        levels += steps
        if np.abs(steps).max() < 1e-6:
            break
    return np.asarray(levels)
