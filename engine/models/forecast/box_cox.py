"""The scale on which a series is forecast: between y itself, for even swings, and its logarithm, for relative ones."""

import numpy as np

from ...base.arrays import Floats
from .panel import akaike_weights, by_season, weighted_mean

_BOX_COX_POWERS = np.linspace(0, 1, 5)
_POWER_PRIOR_SD = 0.35
# The prior mean, and what the deviance is divided by. Years of fast growth seldom go on compounding.
_POWER_PRIOR, _YEARLY_POWER_PRIOR = (0.4, 1), (0.85, 16)


def box_cox(y: Floats, power: Floats | float) -> Floats:
    """(y^λ − 1) / λ, which is log y at λ = 0 (Box and Cox, 1964). Only λ = 1 takes a y that is not positive."""
    floored = np.maximum(power, 1e-12)
    return np.where(power == 1, y - 1, np.expm1(floored * np.log(np.maximum(y, 1e-300))) / floored)


def inverse_box_cox(z: Floats, power: Floats | float) -> Floats:
    floored = np.maximum(power, 1e-12)
    logarithm = np.log1p(np.maximum(floored * z, 1e-15 - 1)) / floored
    return np.where(power == 1, z + 1, np.exp(np.minimum(logarithm, 100)))


def box_cox_power(y: Floats, weights: Floats, inputs: Floats, season: int, yearly: bool) -> Floats:
    """Each row's posterior mean of λ, for positive rows whose geometric mean is 1, so that no Jacobian is needed.

    It is the power under which the changes from step to step, and from season to season, are steadiest.
    `inputs` is (inputs, rows, steps).
    """
    columns = np.array([*box_cox(y, _BOX_COX_POWERS[:, None, None]), *inputs])
    deviances = _deviances(columns, weights, 1, season)
    if season > 1:
        deviances += _deviances(columns, weights, season, 1) / 2  # these changes overlap, so they say less
    prior, tempering = _YEARLY_POWER_PRIOR if yearly else _POWER_PRIOR
    costs = deviances / tempering + ((_BOX_COX_POWERS - prior) / _POWER_PRIOR_SD) ** 2
    return akaike_weights(costs) @ _BOX_COX_POWERS


def _deviances(columns: Floats, weights: Floats, lag: int, season: int) -> Floats:
    """(rows, powers): Laplace's, of the changes over this lag that the season and the inputs do not explain."""
    paired = 1.0 * (weights[:, lag:] * weights[:, :-lag] > 0)
    used, changes = by_season(paired, season), by_season(columns[..., lag:] - columns[..., :-lag], season)
    changes = (changes - weighted_mean(changes, used, -2)[..., None, :]) * used
    changes = changes.reshape(*changes.shape[:2], -1).transpose(1, 2, 0)
    residuals, regressors = changes[..., : len(_BOX_COX_POWERS)], changes[..., len(_BOX_COX_POWERS) :]
    if regressors.size:
        residuals = residuals - regressors @ (np.linalg.pinv(regressors, 1e-9) @ residuals)
    freedom = np.maximum(paired.sum(1) - used.any(1).sum(1) - regressors.any(1).sum(1), 0)
    return np.asarray(2 * freedom[:, None] * np.log(np.abs(residuals).sum(1) + 1e-11))
