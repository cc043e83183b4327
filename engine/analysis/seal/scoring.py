"""The error on another table, whose y is known."""

import math

import numpy as np
from msgspec import Struct

from ...base.problems import InputError
from ...base.wording import quoted
from ...validation.grouped import row_keys
from ..analysis import Analysis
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


def score_of(analysis: Analysis, predicted: TablePredictions) -> Score:
    """Sealed rows are left out, so a score is never a look at them."""
    target, found, table = quoted(analysis.project.target), predicted.predictions, predicted.table
    column = table.find(analysis.project.target)
    if column is None or column.kind != "number":
        raise InputError(f"To score this table, give it a column of numbers named {target}.")
    sealed = np.zeros(table.row_count, bool)
    if analysis.assessment is None and len(analysis.study.split.sealed_rows):
        sealed = sealed_rows_in(analysis.study, table)
        hidden = without_sealed_targets(analysis.study, predicted).table.find(column.name) is None
        if sealed.all() or (hidden and not sealed.any()):
            raise InputError("Scoring this table would give the sealed test error away. Reveal the test error first.")
    scored = ~(np.isnan(column.values) | np.isnan(found.values) | sealed)
    if not scored.any():
        raise InputError(f"No row has both a prediction and a {target}, so there is nothing to score. Fill them in.")
    y, low, high, sample = column.values[scored], found.low[scored], found.high[scored], analysis.model.sample
    with np.errstate(over="ignore", invalid="ignore"):
        misses = found.values[scored] - y
        squares, spread, bounded = misses**2, float(np.var(y)) if np.ptp(y) else 0.0, ~np.isnan(low)
        return Score(
            rows=len(y),
            mse=(mse := float(squares.mean())),
            se=float(squares.std(ddof=1) / math.sqrt(len(y))) if len(y) > 1 else math.nan,
            mean_absolute_error=float(np.abs(misses).mean()),
            bias=float(misses.mean()),
            r_squared=1 - mse / spread if spread else math.nan,
            coverage=float(((low <= y) & (y <= high))[bounded].mean()) if bounded.any() else math.nan,
            unscored_rows=int(np.count_nonzero(~scored & ~sealed)),
            sealed_rows=int(sealed.sum()),
            fitted_rows=int(np.isin(row_keys([*predicted.x[scored].T, y]), row_keys([*sample.x.T, sample.y])).sum()),
        )
