"""Errors as MSE, RMSE or SSE."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..project.project import Metric
from .study import Study

METRIC_CHOICES: dict[Metric, str] = {"mse": "MSE", "rmse": "RMSE", "sse": "SSE"}
METRIC_TITLES: dict[Metric, str] = METRIC_CHOICES | {"log loss": "log loss", "deviance": "deviance"}


def in_metric(mse: Floats | float, metric: Metric, rows: int) -> Floats:
    """A mean squared error over `rows` rows, in the chosen metric."""
    with np.errstate(over="ignore"):
        return np.asarray({"rmse": np.sqrt(mse), "sse": np.multiply(mse, rows)}.get(metric, mse), float)


def margin_in_metric(mse: float, se: float, metric: Metric, rows: int) -> float:
    """One standard error. For RMSE it is by the delta method."""
    if metric == "rmse":
        return se / (2 * float(np.sqrt(mse))) if mse else se
    return float(in_metric(se, metric, rows))


class ErrorCurves(Struct, frozen=True, eq=False):
    """Indexed by complexity. An error that is only rounding is 0."""

    training: Floats
    validation: Floats
    low: Floats  # validation, less and plus one standard error
    high: Floats
    true: Floats | None  # as SSE, it is for as many rows as validation scores


def error_curves(study: Study, metric: Metric) -> ErrorCurves:
    sweep, scored = study.sweep, study.held_out_count

    def shown(mse: Floats, rows: int) -> Floats:
        return in_metric(np.where(mse <= sweep.rounding, 0, mse), metric, rows)

    # SSE pools the rows, while MSE weighs each fold alike.
    centre, se = sweep.cv_sse / scored if metric == "sse" else sweep.cv_mse, np.nan_to_num(sweep.cv_se)
    true = None if study.true_mse is None else shown(study.true_mse, scored)
    training = shown(sweep.train_mse, len(study.sample))
    return ErrorCurves(training, shown(centre, scored), shown(centre - se, scored), shown(centre + se, scored), true)
