"""Rows that no law should be bent to, such as one with a slipped decimal point.

A description may spell such a row out, where that is shorter than explaining it: which row it is, and its y.
"""

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...data.sample import Sample
from .candidates import NUMERICAL_FAILURES, Candidate, Fitter
from .trees import values_of

_FAR = 5  # robust standard deviations
_MOST_SHARE = 0.06
_FEWEST_ROWS = 8
_RELUCTANCE = 5.0  # nats for each row, beyond what it takes to spell it out


def strays_in(sample: Sample, candidates: Iterable[Candidate], length: float) -> Ints:
    """The rows whose spelling out gives one of these formulas the shortest description, if that is under `length`."""
    best: Ints = np.empty(0, int)
    for candidate in candidates if len(sample) >= _FEWEST_ROWS else ():
        sizes = np.abs(candidate.residuals)
        farthest = np.argsort(-sizes)[: max(1, int(_MOST_SHARE * len(sample)))]
        # A stray row drags the curve towards itself, so it only shows fully once the curve is refitted without it.
        suspects = farthest[sizes[farthest] > _FAR / 2 * _robust_scatter(sizes)]
        for _ in range(2):
            if not len(suspects) or not (rest := _without(sample, candidate, suspects)):
                break
            far = farthest[lie_far(sample, rest)[farthest]]
            if set(far) == set(suspects):
                if (own := rest.length + price_of(sample, far)) < length:
                    best, length = np.sort(far), own
                break
            suspects = far
    return best


def lie_far(sample: Sample, candidate: Candidate) -> Bools:
    """For each row, from a formula that may have been fitted to only some of them."""
    sizes = np.abs(Fitter(sample).noise_like(candidate.noise).residuals(values_of(candidate.formula, sample.x)))
    return ~(sizes < _FAR * _robust_scatter(sizes))


def price_of(sample: Sample, strays: Ints) -> float:
    """On the scale of a misfit, which leaves out the normal distribution's log √(2πe) for each row."""
    each = math.log(len(sample)) + math.log(np.ptp(sample.y)) - math.log(2 * math.pi * math.e) / 2 + _RELUCTANCE
    return len(strays) * each


def _robust_scatter(sizes: Floats) -> float:
    return 1.4826 * float(np.nanmedian(sizes))


def _without(sample: Sample, candidate: Candidate, rows: Ints) -> Candidate | None:
    with suppress(*NUMERICAL_FAILURES):
        return Fitter(sample.take(np.delete(np.arange(len(sample)), rows))).refitted(candidate.formula, candidate.noise)
    return None
