"""The coefficient table and the usual measures of fit."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from .model import FittedModel


class Summary(Struct, frozen=True, eq=False):
    """A measure that is undefined, such as R² for a constant y or standard errors for ridge, is NaN."""

    terms: tuple[str, ...]
    coefficients: Floats
    standard_errors: Floats
    low: Floats  # of the 95% interval
    high: Floats
    p_values: Floats  # two-sided, against a coefficient of 0
    sse: float
    sigma: float  # the maximum-likelihood estimate
    residual_sd: float
    r_squared: float
    log_likelihood: float
    aic: float
    bic: float
    centred: bool = True

    @property
    def r_squared_name(self) -> str:
        return "R²" if self.centred else "R² about zero"


def _holds_a_constant(model: FittedModel) -> bool:
    """With no intercept, a category's levels or shares of a whole can still add up to one."""
    if not model.has_terms or model.linear.design.has_intercept:
        return True
    x = model.prepared.x
    columns = model.linear.design.matrix(x, model.term_count)
    if not 0 < columns.shape[1] < len(x):
        return False
    columns = columns / np.maximum(np.abs(columns).max(axis=0), np.finfo(float).tiny)
    return bool(np.abs(columns @ np.linalg.lstsq(columns, np.ones(len(x)), rcond=None)[0] - 1).max() < 1e-9)


def summary_of(model: FittedModel) -> Summary:
    rows, parameters = model.prepared, model.parameters
    centred = _holds_a_constant(model)
    spread = float(rows.weighed((rows.y - rows.mean(rows.y) * centred) ** 2).sum())
    log_likelihood = np.nan
    is_number = model.loss.outcome == "number"
    # A survey has only a pseudo-likelihood, and a kernel or trees no count of parameters to set against theirs.
    has_likelihood = not (model.dependence.is_surveyed or model.evaluation.recipe.family.is_slow)
    if has_likelihood and ((model.sse and not parameters >= len(rows)) or not is_number):
        log_likelihood = model.loss.log_likelihood(rows, model.loss.mean(model.fitted))
    sse = model.sse
    if not is_number:  # McFadden's, or the share of the deviance
        fits = np.array([model.loss.mean(model.fitted), np.full(len(rows), rows.mean(rows.y))])
        sse, spread = model.loss.losses(rows.y, fits, rows.row_weights).sum(axis=1).tolist()
    terms = [row for row in model.terms if row.term is not None]
    found = np.array([(row.value, row.standard_error, row.low, row.high, row.p_value) for row in terms]).reshape(-1, 5)
    return Summary(
        terms=tuple(f"{row.level}: {row.name}" if row.level else row.name for row in terms),
        coefficients=found[:, 0],
        standard_errors=found[:, 1],
        low=found[:, 2],
        high=found[:, 3],
        p_values=found[:, 4],
        sse=model.sse,
        sigma=float(np.sqrt(model.sse / len(rows))) if is_number else np.nan,
        residual_sd=model.residual_sd if is_number else np.nan,
        r_squared=1 - sse / spread if spread and (np.ptp(rows.y) or not centred) else np.nan,
        log_likelihood=log_likelihood,
        aic=2 * parameters - 2 * log_likelihood,
        bic=np.log(len(rows)) * parameters - 2 * log_likelihood,
        centred=centred,
    )


def f_test(simple_sse: float, simple_parameters: float, sse: float, parameters: float, rows: int) -> float:
    """The p-value for a model's extra parameters gaining no more than chance would. NaN where there is no test."""
    from scipy.special import fdtrc

    extra, spare = parameters - simple_parameters, rows - parameters
    if not (extra > 0 and spare > 0 and simple_sse > 0):
        return np.nan
    return float(fdtrc(extra, spare, max(simple_sse - sse, 0) / extra / (sse / spare))) if sse else 0.0
