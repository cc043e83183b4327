"""Huber's loss: squared up to 1.345 scales, and linear beyond, so that a far row counts for less.

The scale is re-estimated each round as the median absolute residual over 0.6745, as in MASS and statsmodels.
"""

from typing import ClassVar

import numpy as np

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from .loss import Loss

_BEND, _NORMAL_MEDIAN = 1.345, 0.6745
BEND_IN_MEDIANS = _BEND / _NORMAL_MEDIAN
_SCRIPT = '''
def working(y, fitted, weights):
    """Huber's weights."""
    sizes = np.abs(y - fitted) * np.sqrt(weights)
    bend = 1.345 * max(np.median(sizes) / 0.6745, 1e-9 * sizes.max(), 1e-300)
    return y, weights * bend / np.maximum(sizes, bend)
'''


class Huber(Loss):
    tag: ClassVar[str] = "huber"
    title: ClassVar[str] = "Robust (Huber)"
    adjective: ClassVar[str] = "robust"
    method: ClassVar[str] = "The fit is robust: by Huber's method, rows far from the curve count for less."
    centre: ClassVar[str] = "typical value"
    reweights: ClassVar[bool] = True
    resists_outliers: ClassVar[bool] = True
    stacks: ClassVar[bool] = True
    script: ClassVar[str] = _SCRIPT

    def working(self, sample: Sample, fitted: Floats) -> tuple[Floats, Floats]:
        return sample.y, sample.weighed(huber_weights(_standardised(sample, fitted), sample.weights))

    def losses(self, y: Floats, predicted: Floats, weights: Floats) -> Floats:
        """Twice Huber's ρ, which is the squared error of an ordinary row. The bend is the closest candidate's."""
        sizes = np.abs(y - predicted) * np.sqrt(weights)
        bend = min((_bend(own).item() for own in sizes if np.isfinite(own).all()), default=np.nan)
        return np.asarray(np.where(sizes <= bend, sizes**2, bend * (2 * sizes - bend)))

    def linearised(self, sample: Sample, fitted: Floats) -> tuple[Floats, Floats]:
        """Huber's pseudo-residuals, ψ(r) / mean ψ′."""
        shares = huber_weights(_standardised(sample, fitted))
        return (sample.y - fitted) * shares / np.mean(shares == 1), sample.row_weights

    def dispersion(self, sample: Sample, fitted: Floats, parameters: float) -> float:
        """As in MASS's XtWX method, with Huber's correction for a small sample."""
        residuals, rows = _standardised(sample, fitted), len(sample)
        shares = huber_weights(residuals)
        slope = float(np.mean(shares == 1))
        correction = 1 + parameters / rows * (1 - slope) / slope
        return float(
            np.sum((shares * residuals) ** 2) / (rows - parameters) * (correction / slope) ** 2 * shares.mean()
        )


def huber_weights(residuals: Floats, weights: Floats | None = None) -> Floats:
    """ψ(r) / r along the last axis: from 1 for an ordinary row down toward 0. A row of weight 0 sets no scale."""
    sizes = np.abs(residuals)
    bend = _bend(sizes, 0 if weights is None or weights.all() else np.count_nonzero(weights == 0, -1, keepdims=True))
    return np.divide(bend, np.maximum(sizes, bend, out=sizes), out=sizes)


def _bend(sizes: Floats, padding: Ints | int = 0) -> Floats:
    """Padding has size 0, so it comes first in order. This runs many times a frame, and np.median is far slower."""
    rows = sizes.shape[-1]
    if isinstance(padding, int):
        ordered = np.partition(sizes, rows // 2)
        middles = ordered[..., : (rows + 1) // 2].max(axis=-1, keepdims=True) + ordered[..., [rows // 2]]
        largest = ordered[..., rows // 2 :].max(axis=-1, keepdims=True)
    else:
        ordered, places = np.sort(sizes), np.concatenate([rows + padding - 1, rows + padding], axis=-1) // 2
        middles, largest = np.take_along_axis(ordered, places, -1).sum(axis=-1, keepdims=True), ordered[..., -1:]
    return np.asarray(_BEND * np.maximum(middles / (2 * _NORMAL_MEDIAN), 1e-9 * largest + 1e-300))


def _standardised(sample: Sample, fitted: Floats) -> Floats:
    return (sample.y - fitted) * np.sqrt(sample.row_weights)
