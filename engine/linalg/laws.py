"""What every fit by likelihood needs of an exponential family with a canonical link, in plain arrays."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ..base.arrays import Floats

_MOST_HALVINGS, _LEVELLING_ROUNDS = 40, 50
_STEADYING = 0.1  # of the usual variance


class Law(Protocol):
    """An exponential family."""

    @property
    def highest(self) -> float:
        """The top of y's range, which starts at 0."""

    def start(self, y: Floats, prior: Floats) -> Floats: ...

    def cumulant(self, eta: Floats) -> Floats: ...

    def mean(self, eta: Floats, /) -> Floats: ...

    def variance(self, mean: Floats) -> Floats: ...

    def variance_slope(self, mean: Floats) -> Floats: ...


def usual_variance(law: Law, y: Floats, prior: Floats) -> Floats:
    """That of the mean of y, along the last axis."""
    return np.maximum(law.variance(np.vecdot(y, prior) / (prior.sum(axis=-1) + 1e-300)), 1e-100)


def usual_information(law: Law, y: Floats, prior: Floats) -> Floats:
    """The same, but of at most one event a row: large counts in some rows say nothing of the others."""
    per_row: Floats = np.count_nonzero(prior, axis=-1) / prior.sum(axis=-1)
    return np.minimum(usual_variance(law, y, prior), per_row)


def step_shares(
    law: Law, y: Floats, prior: Floats, eta: Floats, moves: Floats, penalty: Callable[[Floats], Floats | float]
) -> Floats:
    """For each fit, the first of 1, 1/2, 1/4… of its moves in η that does not raise the objective.

    Since |b‴| ≤ b″, a Newton step that moves no η by more than 1 always lowers it (Bach 2010), and needs no trial.
    """

    def objective(shares: Floats) -> Floats:
        moved = eta + shares[..., None] * moves
        return np.asarray(np.vecdot(prior, law.cumulant(moved) - y * moved) + penalty(shares))

    shares, longest = np.ones(eta.shape[:-1]), np.abs(moves).max(axis=-1)
    if longest.max() > 1:
        before = objective(0 * shares)
        for _ in range(_MOST_HALVINGS):
            if not (worse := (shares * longest > 1) & ~(objective(shares) <= before + 1e-12 * np.abs(before))).any():
                break
            shares = np.where(worse, shares / 2, shares)
    return shares


def steadied(law: Law, y: Floats, prior: Floats, eta: Floats) -> tuple[Floats, Floats]:
    """The working response and weights, for a smoother that learns its own penalties.

    No variance is let near 0, or one surprising row would set the noise that the penalties are scaled by.
    """
    mean = law.mean(eta)
    variance = np.maximum(law.variance(mean), _STEADYING * usual_information(law, y, prior))
    return eta + (y - mean) / variance, prior * variance


def known_noise(law: Law, y: Floats, prior: Floats) -> float:
    """The least variance of a working response of weight 1. A single yes or no is one row, whatever its weight.

    A smoother that took its noise from the residuals alone would grow surer each round that it met its own rows.
    """
    return float(prior.mean()) if law.highest == 1 and not np.any(y % 1) else 1.0


def levelling(law: Law, y: Floats, prior: Floats, eta: Floats) -> Floats:
    """What to add to η, (..., rows), for its predictions to sum to y's. With no events at all, half of one is taken."""
    total, most = y @ prior, law.highest * prior.sum()
    half = min(prior.mean(), 1) / 2
    total += half if total == 0 else -half if total == most else 0
    levels = (law.start(y, prior) - eta) @ prior / prior.sum()
    for _ in range(_LEVELLING_ROUNDS):
        mean = law.mean(eta + levels[..., None])
        steps = np.clip((total - mean @ prior) / (law.variance(mean) @ prior + 1e-300), -1, 1)
        levels = levels + steps
        if np.abs(steps).max() < 1e-6:
            break
    return np.asarray(levels)


def flat_eta(law: Law, y: Floats, prior: Floats) -> float:
    """That of the mean of y."""
    return float(levelling(law, y, prior, np.zeros(len(y))))
