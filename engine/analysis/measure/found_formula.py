"""Whether a formula that a search found agrees with the rows' error bars."""

import numpy as np

from ...project.discovery import discovery_of
from ...project.formula_edits import stray_table_rows
from ..analysis import Analysis
from ..inference.chi_squared import ChiSquared


def chi_squared_of(analysis: Analysis) -> ChiSquared | None:
    """Of the shown model. A found formula's is on the rows that the search kept, less only its constants."""
    model, rows, record = analysis.model, analysis.model.prepared, discovery_of(analysis.project)
    if record is None:
        return model.chi_squared
    kept = ~np.isin(analysis.fitted_rows, stray_table_rows(analysis.project))
    fitted_constants = len(record.outcome.front[analysis.complexity].constants)
    if not analysis.project.y_error or kept.sum() <= fitted_constants:
        return None
    squares = rows.weighed((rows.y - model.fitted) ** 2)
    return ChiSquared(float(squares[kept].sum()), int(kept.sum()) - fitted_constants)
