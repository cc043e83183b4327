"""Predicting later rows from earlier ones, and what each kind of validation says of it beforehand."""

import numpy as np
from msgspec import Struct

from ...analysis.study import Study
from ...base.arrays import Bools
from ...base.problems import InputError
from ...data.table import Table
from ...validation.evaluate import evaluate
from ...validation.settings import DEFAULT_FOLDS
from ...validation.shuffled import shuffled_folds

DAYS, DAYS_BEFORE_CHANGE = 250, 200
_DRIFTS, _VOLATILITIES = (0.003, -0.012), (0.01, 0.02)  # of the daily log return, before and after the change


def simulated_prices(seed: int) -> Table:
    """A random walk that drifts up, then changes regime and falls."""
    regime = (np.arange(DAYS) >= DAYS_BEFORE_CHANGE).astype(int)
    returns = np.random.default_rng(seed).normal(np.take(_DRIFTS, regime), np.take(_VOLATILITIES, regime))
    return Table.of_numbers({"day": np.arange(1.0, DAYS + 1), "simulated price": 100 * np.exp(np.cumsum(returns))})


class Forecasts(Struct, frozen=True, eq=False):
    """Mean squared errors, all from the training rows."""

    shuffled: float
    ordered: float
    last_value: float  # of repeating the last y before each ordered fold
    first_fold: Bools  # the training rows that the first shuffled fold holds out


def forecasts(study: Study, complexity: int) -> Forecasts:
    project, folds, y = study.project, study.split.folds, study.sample.y
    if not folds.forward:
        raise InputError("This view needs folds in time order. Choose that validation method.")
    shuffled = shuffled_folds(len(y), min(DEFAULT_FOLDS, len(y)), project.validation.seed)
    sweep = evaluate(project.recipe, study.sample, shuffled).sweep
    times = project.table.column(project.validation.column or project.inputs[0]).values[study.split.training_rows]
    last = [y[np.where(folds.fitting(fold), times, -np.inf).argmax()] for fold in range(folds.count)]
    last_value = float(np.mean([np.mean((y[folds.held_out(fold)] - value) ** 2) for fold, value in enumerate(last)]))
    errors = float(sweep.cv_mse[complexity]), float(study.sweep.cv_mse[complexity]), last_value
    return Forecasts(*errors, shuffled.held_out(0))
