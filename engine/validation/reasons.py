"""Why a candidate cannot be scored."""

import numpy as np

from ..base.wording import counted
from ..data.sample import Sample
from .folds import Folds


def unavailable_reason(train_mse: float, cv_mse: float, several_inputs: bool) -> str:
    others = ", more data, ridge or screening" if several_inputs else " or more data"
    lacking = "rows, or distinct combinations of the inputs," if several_inputs else "rows or distinct values of x"
    if np.isnan(train_mse):
        return f"There are too few {lacking} to determine it. Use a simpler model{others}."
    if np.isinf(cv_mse):
        return "Its validation error is too large to represent. Use a simpler model."
    return f"Once rows are held out, too few {lacking} remain to determine it. Use a simpler model{others}."


def crowding(sample: Sample, folds: Folds, keep_top: int | None) -> str | None:
    """The cause, if straight lines alone need more terms than a fold has rows, or a category is nearly an ID."""
    rows = int(np.count_nonzero(folds.fitting(0))) if folds.forward else len(sample) - int(folds.sizes.max())
    numeric = min(len(sample.numeric()), keep_top or len(sample.variables))
    levels = {sample.variables[index].name: len(np.unique(sample.present(index))) for index in sample.categorical()}
    crowded = len(sample.variables) > 1 and numeric + sum(levels.values()) - len(levels) >= rows
    widest = max(levels, key=levels.__getitem__, default=None)
    if widest is not None and levels[widest] > (numeric if crowded else len(sample) / 2):
        cause = f"“{widest}” has {levels[widest]:,} levels in {counted(len(sample), 'row')}, and each needs a term."
        return f"{cause} Untick it."
    if not crowded:
        return None
    cause = f"There are too many inputs: {numeric + len(levels):,}, with {counted(rows, 'row')} to fit in a fold."
    return f"{cause} Use screening or ridge, or tick fewer."
