"""The coefficient table and the usual measures of fit."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..models.terms import term_label
from .model import FittedModel


@dataclass(frozen=True, eq=False)
class Summary:
    """A measure that is undefined, such as R² for a constant y or standard errors for ridge, is NaN."""

    terms: tuple[str, ...]
    coefficients: Floats
    standard_errors: Floats
    low: Floats  # of the 95% interval
    high: Floats
    sse: float
    sigma: float  # the maximum-likelihood estimate
    residual_sd: float
    r_squared: float
    log_likelihood: float
    aic: float
    bic: float


def summary_of(model: FittedModel) -> Summary:
    fit, y, coefficients = model.fit, model.sample.y, model.coefficients
    spread = float(np.sum((y - y.mean() * fit.design.has_intercept) ** 2))
    exact = model.sse == 0 or fit.parameters >= fit.rows
    log_likelihood = np.nan if exact else -fit.rows / 2 * (np.log(2 * np.pi * fit.sse / fit.rows) + 1)
    with np.errstate(over="ignore", invalid="ignore"):
        errors = coefficients.unit_errors * model.residual_sd
        low, high = coefficients.values - model.t_95 * errors, coefficients.values + model.t_95 * errors
    return Summary(
        terms=tuple(term_label(term, model.sample.variables) for term in coefficients.terms),
        coefficients=coefficients.values,
        standard_errors=errors,
        low=low,
        high=high,
        sse=model.sse,
        sigma=float(np.sqrt(model.sse / fit.rows)),
        residual_sd=model.residual_sd,
        r_squared=1 - fit.sse / spread if spread and (np.ptp(y) or not fit.design.has_intercept) else np.nan,
        log_likelihood=log_likelihood,
        aic=2 * fit.parameters - 2 * log_likelihood,
        bic=np.log(fit.rows) * fit.parameters - 2 * log_likelihood,
    )
