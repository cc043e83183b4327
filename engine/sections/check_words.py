"""What the checks of a fit found, in words."""

import math

from ..analysis.analysis import Analysis
from ..analysis.checks.influence import change_without
from ..analysis.checks.replicates import Replicates
from ..base.wording import rounded
from ..data.phrases import number_text
from .effect_words import p_clause


def lack_of_fit_sentence(replicates: Replicates) -> str:
    if math.isnan(replicates.lack_of_fit):
        return "There is no lack-of-fit test: it needs plain least squares, with fewer parameters than values of x."
    p = f"lack-of-fit {p_clause(replicates.lack_of_fit)}"
    if replicates.misfits:
        return f"The curve misses the means by more than the replicates scatter ({p}). Another shape may suit."
    return f"The curve passes as near the means as the replicates' scatter allows ({p})."


def without_row_sentence(analysis: Analysis, row: int) -> str:
    if (change := change_without(analysis, row)) is None:
        return "Without it, the model cannot be fitted."
    name, values = "its prediction", (change.before, change.after)
    if own := change.of:
        name = (
            own.label or own.name
            if own.term is None
            else f"the coefficient of {own.name}"
            if own.term
            else "the intercept"
        )
        name += f" for {own.level}" if own.level else ""
    if math.isnan(change.after):
        return f"Without it, {name} cannot be determined."
    digits = next((digits for digits in range(3, 8) if len({rounded(value, digits) for value in values}) > 1), 8)
    return f"Without it, {name} goes from {number_text(values[0], digits)} to {number_text(values[1], digits)}."
