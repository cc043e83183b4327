"""How far off a candidate typically is, in the measure that suits how it was fitted.

A weighted MSE is in no unit that a reader knows, and an RMSE is made of the very outliers that a robust fit sets aside.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from .evaluate import Evaluation

MissKind = Literal["rmse", "unweighted", "relative", "median", "loss"]
_WILD = 6  # the RMSE over the median miss, which for normal noise is 1.5


class Miss(Struct, frozen=True):
    size: float  # in y's units, or a share of y if it is relative
    kind: MissKind = "rmse"

    @classmethod
    def of(cls, evaluation: Evaluation, complexity: int, kind: MissKind) -> "Miss":
        sweep = evaluation.sweep
        if kind == "loss":
            return cls(float(sweep.cv_mse[complexity]), kind)
        if kind == "rmse" or not sweep.cv_mse[complexity] > sweep.rounding:
            return cls(float(np.sqrt(sweep.without_rounding(sweep.cv_mse[complexity]))), kind)
        residuals = evaluation.held_out_residuals(complexity) / (evaluation.sample.y if kind == "relative" else 1)
        sizes = np.abs(residuals[np.isfinite(residuals)])
        return cls(float(np.median(sizes) if kind == "median" else np.hypot.reduce(sizes) / np.sqrt(len(sizes))), kind)


def _has_wild_rows(evaluation: Evaluation) -> bool:
    """A curve without its first row, say, may shoot off to 1e15 there. The RMSE is then that row's, and not typical."""
    sweep = evaluation.sweep
    if not (evaluation.recipe.family.has_local_optima and sweep.cv_mse[sweep.best] > 9 * sweep.train_mse[sweep.best]):
        return False
    sizes = np.abs(evaluation.held_out_residuals(sweep.best))
    sizes = sizes[np.isfinite(sizes)]
    return bool(np.hypot.reduce(sizes) / np.sqrt(len(sizes)) > _WILD * np.median(sizes))


def miss_kind(evaluation: Evaluation) -> MissKind:
    sample = evaluation.sample
    if evaluation.recipe.objective.outcome != "number":
        return "loss"
    if evaluation.recipe.objective.resists_outliers or _has_wild_rows(evaluation):
        return "median"
    if sample.weights is None:
        return "rmse"
    logs = np.log(sample.weights)
    return "relative" if sample.y.min() > 0 and np.std(logs + 2 * np.log(sample.y)) < np.std(logs) / 3 else "unweighted"
