"""The error on another table, whose y is known."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats
from ...base.problems import InputError
from ...base.wording import quoted
from ...data.sample import Sample
from ...validation.grouped import row_keys
from ..analysis import Analysis
from ..inference.classification import Chances
from ..inference.prediction import TablePredictions
from .sealed_copies import sealed_rows_in, without_sealed_targets

_CHANCE_TWINS = 0.02  # the share of rows that may equal fitted ones without remark


class Score(Struct, frozen=True):
    rows: int
    mse: float
    se: float  # of the MSE
    mean_absolute_error: float
    bias: float  # the mean of prediction less y
    r_squared: float
    coverage: float  # the share inside their 95% intervals
    unscored_rows: int  # with no y, or no prediction
    sealed_rows: int  # left out
    fitted_rows: int  # scored, though they equal a row that the model was fitted to
    # For a yes or no, or a count. The errors above are then those of the chance or share, or of the count itself.
    loss: float | None = None  # the mean log loss or deviance, as validation has it
    accuracy: float | None = None
    guessing: float | None = None  # the accuracy of always guessing these rows' commoner value
    auc: float | None = None


def score_of(analysis: Analysis, predicted: TablePredictions) -> Score:
    """Sealed rows are left out, so a score is never a look at them."""
    target, found, table = quoted(analysis.project.target), predicted.predictions, predicted.table
    column = table.find(analysis.project.target)
    response = analysis.response
    if column is None or (column.kind != "number" and not response):
        raise InputError(f"To score this table, give it a column{'' if response else ' of numbers'} named {target}.")
    values = response.values_in(table) if response else column.values
    sealed = np.zeros(table.row_count, bool)
    if analysis.assessment is None and len(analysis.study.split.sealed_rows):
        sealed = sealed_rows_in(analysis.study, table)
        hidden = without_sealed_targets(analysis.study, predicted).table.find(column.name) is None
        if sealed.all() or (hidden and not sealed.any()):
            raise InputError("Scoring this table would give the sealed test error away. Reveal the test error first.")
    scored = ~(np.isnan(values) | np.isnan(found.values) | sealed)
    if not scored.any():
        raise InputError(f"No row has both a prediction and a {target}, so there is nothing to score. Fill them in.")
    sample, shown, y = analysis.model.sample, found, values[scored]
    twins = np.isin(row_keys([*predicted.x[scored].T, y]), row_keys([*sample.x.T, sample.y]))
    totals = response.totals_in(table) if response else None
    rows = Sample(sample.variables, predicted.x[scored], y, None if totals is None else totals[scored])
    if response and response.outcome == "count" and predicted.counts:
        shown, y = predicted.counts, rows.weighed(y).round(9)
    with np.errstate(over="ignore", invalid="ignore"):
        misses = shown.values[scored] - y
        squares, spread = misses**2, float(np.var(y)) if np.ptp(y) else 0.0
        score = Score(
            rows=len(y),
            mse=(mse := float(squares.mean())),
            se=float(squares.std(ddof=1) / math.sqrt(len(y))) if len(y) > 1 else math.nan,
            mean_absolute_error=float(np.abs(misses).mean()),
            bias=float(misses.mean()),
            r_squared=1 - mse / spread if spread else math.nan,
            coverage=_coverage(analysis, predicted, rows, scored),
            unscored_rows=int(np.count_nonzero(~scored & ~sealed)),
            sealed_rows=int(sealed.sum()),
            fitted_rows=int(twins.sum()),
        )
    return _with_outcome(score, analysis, rows, found.values[scored]) if response else score


def _coverage(analysis: Analysis, predicted: TablePredictions, rows: Sample, scored: Bools) -> float:
    """An interval for a chance or a rate is not meant to hold one row's value, so it has none."""
    response, found, y = analysis.response, predicted.predictions, rows.y
    if predicted.counts:
        found, y = predicted.counts, rows.weighed(y).round(9)
    elif response and (response.outcome != "count" or analysis.model.sample.weights is not None):
        return math.nan
    low, high = found.low[scored], found.high[scored]
    bounded = ~np.isnan(low)
    return float(((low <= y) & (y <= high))[bounded].mean()) if bounded.any() else math.nan


def _with_outcome(score: Score, analysis: Analysis, rows: Sample, predictions: Floats) -> Score:
    loss = analysis.model.loss
    score = replace(score, loss=loss.average(rows, loss.squares(rows.y, rows.y - predictions)))
    if not (analysis.response and analysis.response.yes):
        return score
    chances = Chances.of(rows, predictions)
    calls = chances.confusion(analysis.project.threshold)
    return replace(
        score, accuracy=calls.accuracy, guessing=max(calls.prevalence, 1 - calls.prevalence), auc=chances.auc
    )
