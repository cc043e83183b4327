"""How each method did from the rolling origins, and whether the shown one beats the last value."""

from typing import Literal

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...models.forecast.calendar import Calendar
from ...models.forecast.forecaster import LAST_VALUE
from ...validation.rolling import checked_horizon
from ..study import Study

FEWEST_TO_JUDGE = 5  # origins: with fewer, winning from every one would happen by chance over 5% of the time
_AMPLE_STEPS = 24

Comparison = Literal["better", "no better", "cannot tell"]


class Record(Struct, frozen=True, eq=False):
    """Of the total, where there are groups. A method that could not be scored has NaN."""

    horizon: int  # how far ahead it was checked
    rmse: Floats  # (methods,)
    by_origin: Floats  # (methods, origins)
    by_group: Floats  # (levels,): the shown method's RMSE
    comparison: Comparison  # of the shown method with the last value
    # The shown method's held-out forecasts, step by step.
    times: Floats
    forecasts: Floats
    errors: Floats
    folds: Ints

    @property
    def origins(self) -> int:
        return int(self.by_origin.shape[1])

    @property
    def scored(self) -> list[int]:
        return np.flatnonzero(np.isfinite(self.rmse)).tolist()

    @property
    def level(self) -> float:
        """The mean of the steps that were forecast, or NaN unless none is negative."""
        outcomes = self.forecasts + self.errors
        return float(outcomes.mean()) if outcomes.min() > -1e-9 * outcomes.max() else np.nan

    @property
    def wins(self) -> Ints:
        """For each method, the origins from which it erred least."""
        return np.bincount(np.nan_to_num(self.by_origin, nan=np.inf).argmin(axis=0), minlength=len(self.rmse))


def record_of(study: Study, shown: int, calendar: Calendar, averages: bool) -> Record:
    sample, evaluation, folds, sweep = study.sample, study.evaluation, study.split.folds, study.sweep
    group = study.project.group
    codes = sample.x[:, study.project.inputs.index(group)].astype(int) if group else np.zeros(len(sample), int)
    every_step, held = calendar.steps(sample.x[:, 0]), _had_a_past(codes, folds.labels)
    steps, firsts, places = np.unique(every_step[held], return_index=True, return_inverse=True)
    labels, sizes = folds.labels[held][firsts].astype(int), np.bincount(places) if averages else 1

    residuals = np.full((len(sweep.cv_mse), np.count_nonzero(held)), np.nan)
    for method in np.flatnonzero(np.isfinite(sweep.cv_mse)).tolist():
        residuals[method] = evaluation.held_out_residuals(method)[held]
    errors = np.array([np.bincount(places, each) / sizes for each in residuals])
    weights = np.ones(len(steps)) if group else sample.row_weights[held][firsts]
    squares = np.array([_means(each**2, labels, folds.count, weights) for each in errors])
    squares = squares[:, np.bincount(labels, minlength=folds.count) > 0]
    mse = squares.mean(axis=1) if group else sweep.cv_mse
    own, rival = np.sqrt(squares[[shown, LAST_VALUE]])
    return Record(
        checked_horizon(int(np.ptp(every_step)) + 1, study.project.recipe.family.horizon),
        np.sqrt(np.where(mse <= sweep.rounding, 0, mse)),
        np.sqrt(squares),
        np.sqrt(_means(residuals[shown] ** 2, codes[held], codes.max() + 1, np.ones(len(places)))),
        "better" if _is_far_better(own, rival, len(steps)) else compared(rival - own),
        calendar.times(steps),
        np.bincount(places, sample.y[held]) / sizes - errors[shown],
        errors[shown],
        labels,
    )


def compared(gains: Floats) -> Comparison:
    """A one-sided paired t-test at 5%, of the gain in RMSE from each origin. The origins do not overlap."""
    from scipy.special import stdtrit

    if len(gains) < FEWEST_TO_JUDGE or np.isnan(gains).any():
        return "cannot tell"
    is_clear = gains.mean() * np.sqrt(len(gains)) > stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1)
    return "better" if is_clear else "no better"


def _is_far_better(own: Floats, rival: Floats, steps: int) -> bool:
    """Half the error from every origin, over many steps, needs no more origins to show."""
    return len(own) > 1 and steps >= _AMPLE_STEPS and bool(np.all(own < rival / 2))


def _had_a_past(codes: Ints, labels: Ints) -> Bools:
    """The held-out rows, less those of a group that had not begun at their origin."""
    began = np.full(codes.max() + 1, labels.max() + 1, int)
    np.minimum.at(began, codes, labels.astype(int))
    return np.asarray((labels >= 0) & (labels > began[codes]))


def _means(values: Floats, labels: Ints, count: int, weights: Floats) -> Floats:
    totals = np.bincount(labels, weights, count)
    return np.asarray(np.bincount(labels, values * weights, count) / np.where(totals > 0, totals, np.nan))
