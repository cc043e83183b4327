"""How far off a candidate typically is, in the measure that suits how it was fitted.

A weighted MSE is in no unit that a reader knows, and an RMSE is made of the very outliers that a robust fit sets aside.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from .evaluate import Evaluation

MissKind = Literal["rmse", "unweighted", "relative", "median", "loss"]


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


def miss_kind(evaluation: Evaluation) -> MissKind:
    sample = evaluation.sample
    if evaluation.recipe.objective.outcome != "number":
        return "loss"
    if evaluation.recipe.objective.resists_outliers:
        return "median"
    if sample.weights is None:
        return "rmse"
    logs = np.log(sample.weights)
    return "relative" if sample.y.min() > 0 and np.std(logs + 2 * np.log(sample.y)) < np.std(logs) / 3 else "unweighted"
