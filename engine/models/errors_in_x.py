"""Orthogonal distance regression for any family: it minimises Σ (y − f(ξ))²/σy² + (x − ξ)²/σx² over the true x, ξ.

By Britt and Luecke's iteration. Each row is moved to its ξ, along the curve's tangent there, and given the effective
variance σy² + f′(ξ)²σx². Weighted least squares on those rows, repeated, reaches the optimum, and has its χ² and its
covariance. For a straight line this is York's method.
"""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from ..base.progress import pulse
from ..data.sample import Sample
from .family import Family, JoinedPath, Path
from .predictor import Predictor

Solver = Callable[[Family, Sample], Path]

_MOST_ROUNDS, _SETTLED = 40, 1e-6  # the last change in the curve, in error bars
_FOOT_ROUNDS, _STEP, _FURTHEST = 8, 1e-3, 6  # the last two in error bars of x


def orthogonal_path(solve: Solver, family: Family, sample: Sample) -> Path:
    plain = solve(family, sample)
    paths = [
        plain if reason or at >= plain.distinct else _settled(solve, family.up_to(at), plain, at, sample)
        for at, reason in enumerate(plain.reasons)
    ]
    path = JoinedPath(
        [own.reasons[at] or own.predictor(at) for at, own in enumerate(paths)], lambda: paths[0].objection
    )
    path.distinct, path.cells = plain.distinct, plain.cells * len(paths)
    return path


def _settled(solve: Solver, family: Family, path: Path, at: int, sample: Sample) -> Path:
    for _ in range(_MOST_ROUNDS):
        pulse()
        rows = at_true_x(before := path.predictor(at), sample)
        if (path := solve(family, rows)).reasons[at] or at >= path.distinct:
            break
        change = path.predictor(at).predict(rows.x) - before.predict(rows.x)
        if not np.max(change**2 * rows.row_weights) > _SETTLED**2:
            break
    return path


def at_true_x(predictor: Predictor, sample: Sample) -> Sample:
    """The rows on which this fit is ordinary weighted least squares. Without errors in x, they are the same."""
    if (errors := sample.x_errors) is None:
        return sample
    index = sample.numeric()[0]
    observed, x, steps = sample.x[:, index], sample.x.copy(), np.zeros(sample.x.shape)
    steps[:, index] = _STEP * errors
    with np.errstate(all="ignore"):
        for count in range(_FOOT_ROUNDS):
            below, fitted, above = predictor.predict(np.vstack([x - steps, x, x + steps])).reshape(3, -1)
            slopes = np.nan_to_num((above - below) / (2 * steps[:, index]), posinf=0, neginf=0)
            weights = 1 / (1 / sample.row_weights + (slopes * errors) ** 2)
            y = sample.y - slopes * (observed - x[:, index])
            moves = np.nan_to_num(weights * slopes * errors**2 * (y - fitted))
            feet = x.copy()
            feet[:, index] = observed + moves.clip(-_FURTHEST * errors, _FURTHEST * errors)
            if count == _FOOT_ROUNDS - 1 or (np.abs(feet - x)[:, index] <= _SETTLED * errors).all():
                break
            x = np.where(np.isfinite(predictor.predict(feet))[:, None], feet, x)  # no dose goes below zero
    return replace(sample, x=x, y=y, weights=weights, x_errors=None)
