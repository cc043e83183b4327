"""Whether a formula that a search found agrees with the rows' error bars."""

import numpy as np

from ...project.discovery import Record
from ...project.formula_edits import stray_table_rows
from ..analysis import Analysis
from ..inference.chi_squared import ChiSquared


def formula_chi_squared(analysis: Analysis, record: Record) -> ChiSquared | None:
    """Of the shown formula, on the rows that the search kept. Only its constants use up degrees of freedom."""
    model, rows = analysis.model, analysis.model.prepared
    kept = ~np.isin(analysis.fitted_rows, stray_table_rows(analysis.project))
    fitted_constants = len(record.outcome.front[analysis.complexity].constants)
    if not analysis.project.y_error or kept.sum() <= fitted_constants:
        return None
    squares = rows.weighed((rows.y - model.fitted) ** 2)
    return ChiSquared(float(squares[kept].sum()), int(kept.sum()) - fitted_constants)
