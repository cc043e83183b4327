"""95% intervals from a model's held-out misses, which assume neither the right model nor even, normal noise.

A miss's typical size is smoothed along the prediction, and the interval is the conformal quantile of miss over size.
All of it is on the fitted scale, and after allowing for each row's weight and leverage.
"""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...models.fit import Fit
from ...validation.evaluate import Evaluation

FEWEST_MISSES = 19  # with fewer, even the largest is exceeded more than one time in 20
_MOST_MISSES = 5_000
_GRID = np.linspace(0, 1, 41)
_PRIOR_ROWS = 3  # each local size leans on the overall one as if by this many rows
_MOST_LEVERAGE = 0.9
_CHECK_PARTS = 5


class HeldOutMisses(Struct, frozen=True, eq=False, dict=True):
    predictions: Floats
    sizes: Floats  # as for a row of weight 1 and no leverage
    folds: Ints

    @classmethod
    def of(cls, evaluation: Evaluation, complexity: int, fit: Fit) -> "HeldOutMisses":
        """`fit` gives the leverages. A row's miss has variance σ² / (1 - h) when it is held out."""
        residuals = evaluation.held_out_residuals(complexity)
        rows = np.flatnonzero(np.isfinite(residuals))
        rows = rows[:: max(1, math.ceil(len(rows) / _MOST_MISSES))]
        held, scale = evaluation.sample.take(rows), fit.preparation.scale
        y = held.y
        predictions: Floats = y - residuals[rows]
        if scale:  # rounding can take a tiny prediction to zero or below
            y, predictions = scale.forward(y), scale.forward(np.maximum(predictions, 1e-12 * y))
        leverage = np.zeros(len(rows))
        if len(rows):
            leverage = np.nan_to_num(held.weighed(fit.predictor.leverage(fit.preparation.inputs(held.x))))
        sizes = np.abs(y - predictions) * np.sqrt(held.weighed(1 - leverage.clip(0, _MOST_LEVERAGE)))
        return cls(predictions, sizes, evaluation.folds.labels[rows])

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def calibrated_coverage(self) -> float:
        """Each part of the rows is checked against intervals from the other parts: their own would always hold."""
        parts = (self.folds if np.ptp(self.folds) >= _CHECK_PARTS - 1 else np.arange(len(self))) % _CHECK_PARTS
        inside = 0
        for own in (parts == part for part in np.unique(parts)):
            margins = Calibration.of(self.predictions[~own], self.sizes[~own]).margin(self.predictions[own])
            inside += int(np.count_nonzero(self.sizes[own] <= margins))
        return float(inside / len(self))


class Calibration(Struct, frozen=True, eq=False):
    knots: Floats  # predictions
    places: Floats  # of the knots, from 0 to 1: midway between their ranks and their values
    margins: Floats  # along the grid of places

    @classmethod
    def of(cls, predictions: Floats, sizes: Floats, widening: float = 1.0) -> "Calibration":
        """The conformal rank is rounded up, which on few rows allows for some of any `widening` already."""
        count, knots = len(sizes), np.unique(np.quantile(predictions, _GRID))
        places = (np.linspace(0, 1, len(knots)) + (knots - knots[0]) / (np.ptp(knots) or 1)) / 2
        at = np.interp(predictions, knots, places)
        nearness = np.exp(-0.5 * ((_GRID[:, None] - at) / (0.3 * count**-0.2)) ** 2)
        totals, rows = nearness @ sizes + _PRIOR_ROWS * sizes.mean(), nearness.sum(axis=1) + _PRIOR_ROWS
        # A miss is judged by its neighbours alone, as a new one will be.
        others = (np.interp(at, _GRID, totals) - sizes) / (np.interp(at, _GRID, rows) - 1)
        ratios = np.sort(sizes / others.clip(max(1e-3 * sizes.mean(), 1e-300)))
        rank = 0.95 * (count + 1)
        widened = widening * np.interp(rank, np.arange(1, count + 1), ratios)
        return cls(knots, places, max(ratios[min(math.ceil(rank), count) - 1], widened) * totals / rows)

    def margin(self, predictions: Floats) -> Floats:
        return np.asarray(np.interp(np.interp(predictions, self.knots, self.places), _GRID, self.margins))
