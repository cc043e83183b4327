"""Huber's robust fit, by least squares that is reweighted until it settles.

A miss of up to 1.345 scales counts in full, and a larger one only in proportion to its size. The scale is re-estimated
each round as the median miss over 0.6745, as in MASS and statsmodels.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.progress import pulse
from ..data.sample import Sample
from .family import Estimated, Family, JoinedPath, Path, Predictor
from .linear import LinearFit

Solver = Callable[[Family, Sample], Path]

_BEND, _NORMAL_MEDIAN = 1.345, 0.6745
_MOST_ROUNDS, _SETTLED = 200, 1e-9


def robust_path(solve: Solver, family: Family, sample: Sample) -> Path:
    plain = solve(family, sample)
    paths = [
        plain if reason or at >= plain.distinct else _robust(partial(solve, family.up_to(at)), plain, at, sample)
        for at, reason in enumerate(plain.reasons)
    ]
    path = JoinedPath(
        [own.reasons[at] or own.predictor(at) for at, own in enumerate(paths)], lambda: paths[0].objection
    )
    path.distinct, path.cells = plain.distinct, plain.cells * len(paths)
    return path


def trust_in(misses: Floats) -> Floats:
    """Huber's weights, from 1 for an ordinary row down toward 0. The misses allow for the rows' own weights."""
    sizes = np.abs(misses)
    ordered, middle = np.sort(sizes), len(sizes) // 2  # it runs hundreds of times a frame, and np.median is far slower
    bend = _BEND * max(
        float(ordered[middle] + ordered[~middle]) / 2 / _NORMAL_MEDIAN, 1e-9 * float(ordered[-1]), 1e-300
    )
    return bend / np.maximum(sizes, bend)


def _robust(solve: Callable[[Sample], Path], plain: Path, at: int, sample: Sample) -> Path:
    start, weights = plain.predictor(at), sample.weighed(np.ones(len(sample)))
    refit = _refitter(solve, at, start, sample)
    misses: Floats = (sample.y - start.predict(sample.x)) * np.sqrt(weights)
    trust: Floats = np.ones(len(sample))
    for _ in range(_MOST_ROUNDS):
        pulse()
        before, trust = trust, trust_in(misses)
        if np.abs(trust - before).max() < _SETTLED or (residuals := refit(weights * trust)) is None:
            break
        misses = residuals * np.sqrt(weights)
    parameters = start.parameters if isinstance(start, Estimated) else 0
    return solve(replace(sample, weights=weights * trust * _precision(misses, trust, parameters)))


def _refitter(
    solve: Callable[[Sample], Path], at: int, start: Predictor, sample: Sample
) -> Callable[[Floats], Floats | None]:
    """From weights to residuals. A linear model keeps its columns, so it needs only a small solve."""
    if not isinstance(start, LinearFit):

        def refitted(weights: Floats) -> Floats | None:
            path = solve(replace(sample, weights=weights))
            return None if path.reasons[at] else sample.y - path.predictor(at).predict(sample.x)

        return refitted
    columns = np.delete(start.design.matrix(sample.x, start.size), list(start.estimate.left_out), axis=1)
    basis, first = np.linalg.qr(columns).Q, sample.y - start.predict(sample.x)
    return lambda weights: first - basis @ np.linalg.lstsq((basis.T * weights) @ basis, (weights * first) @ basis)[0]


def _precision(misses: Floats, trust: Floats, parameters: float) -> float:
    """The factor on the weights that turns least squares' standard errors into Huber's, as in MASS's XtWX method."""
    slope, clipped = float(np.mean(trust == 1)), float(np.sum((trust * misses) ** 2))
    if not clipped:
        return 1.0
    correction = 1 + parameters / len(misses) * (1 - slope) / slope
    return float(misses @ misses / (clipped * (correction / slope) ** 2 * trust.mean()))
