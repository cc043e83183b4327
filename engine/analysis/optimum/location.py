"""How well the rows tell where an optimum lies.

One input is moved through its range while the others follow at their best. A value is inside the 95% interval if the
slope along that path cannot be told from zero. For a parabola in one input, that is Fieller's interval.
"""

import numpy as np

from ...base.arrays import Floats
from ...base.progress import pulse
from ...models.predictor import intervals
from ..inference.model import FittedModel
from ..inference.prediction import predict
from .space import Space

MOST_LOCATED = 12  # free numbers
_CURVATURE_STEP, _SLOPE_STEP = 0.05, 1e-4  # of an input's range
_FOLLOWING_ROUNDS = 30
_OFFSETS = np.concatenate([np.geomspace(1e-5, 0.02, 25), np.linspace(0.03, 1, 98)])
_LEAST_CURVATURE, _LEAST_AGREEMENT = 0.05, 0.05


def has_covariance(model: FittedModel) -> bool:
    return model.is_least_squares and model.selection != "inputs" and model.degrees_of_freedom > 0


def own_model(model: FittedModel, case: Floats) -> FittedModel:
    """Of groups that were fitted apart, that of this case's."""
    if not (model.separate_levels and (levels := model.predictor.levels)):
        return model
    code = int(model.fit.preparation.inputs(case[None])[0, levels.group])
    return model.levels.get(model.prepared.variables[levels.group].levels[code], model)


def derivatives(space: Space, case: Floats, shares: Floats, step: float) -> tuple[float, Floats, Floats]:
    """The value, gradient and Hessian by the free numbers' shares, from central differences."""
    count = len(shares)
    moves = step * np.eye(count)
    first, second = np.triu_indices(count, 1)
    across = [a * moves[first] + b * moves[second] for a in (1, -1) for b in (1, -1)]
    values = space.predict(space.at(case, shares + np.vstack([np.zeros(count), moves, -moves, *across])))
    centre, up, down = values[0], values[1 : count + 1], values[count + 1 : 2 * count + 1]
    hessian = np.diag(up + down - 2 * centre)
    hessian[first, second] = hessian[second, first] = [1, -1, -1, 1] @ values[2 * count + 1 :].reshape(4, -1) / 4
    return float(centre), (up - down) / (2 * step), hessian / step**2


def is_saddle(space: Space, case: Floats, noise: float) -> bool:
    """Whether the surface is near a quadratic whose stationary point is in range, and neither peak nor pit."""
    if not 2 <= len(space.numbers) <= MOST_LOCATED:
        return False
    middle = np.full(len(space.numbers), 0.5)
    value, gradient, hessian = derivatives(space, case, middle, 0.3)
    if not np.isfinite(hessian).all():
        return False
    curvatures = np.linalg.eigvalsh(hessian)
    size = float(np.abs(curvatures).max())
    # From the middle to an end, the weaker bend must move y by half the residuals' size.
    if min(-curvatures[0], curvatures[-1]) <= max(_LEAST_CURVATURE * size, 4 * noise, 1e-6 * np.abs(gradient).max()):
        return False
    move = -np.linalg.lstsq(hessian, gradient)[0]
    if np.abs(move).max() >= 0.5:
        return False
    found, slopes, _ = derivatives(space, case, middle + move, _SLOPE_STEP)
    return bool(max(abs(found - value - gradient @ move / 2), *np.abs(slopes)) < _LEAST_AGREEMENT * size)


def optimum_limits(model: FittedModel, space: Space, case: Floats, sign: float) -> Floats:
    """(free numbers, 2): the shares between which each one's best value lies. `sign` is -1 for a minimum."""
    best = space.shares(case)
    inside = best.clip(_CURVATURE_STEP, 1 - _CURVATURE_STEP)
    _, gradient, hessian = derivatives(space, case, inside, _CURVATURE_STEP)
    gradient = np.where((best > 0) & (best < 1), 0, gradient + hessian @ (best - inside))
    limits = np.empty((len(best), 2))
    for moved in range(len(best)):
        pulse()
        grid = _around(best[moved])
        ends = np.concatenate([np.minimum(grid + _SLOPE_STEP, 1), np.maximum(grid - _SLOPE_STEP, 0)])
        path = _followed(best, np.nan_to_num(sign * gradient), np.nan_to_num(sign * hessian), moved, ends)
        ahead, behind = np.split(space.completed(space.at(case, path)), 2)
        low, high = differences(model, ahead, behind)
        low, high = (low, high) if sign > 0 else (-high, -low)
        # At an end of the range, it is enough that the surface may still be getting better.
        excess = np.maximum(np.where(grid < 1, low, -np.inf), np.where(grid > 0, -high, -np.inf))
        # A slope is also zero in a trough.
        least, most = differences(model, space.completed(case[None]), ahead)
        excess[(least if sign > 0 else -most) > 0] = np.inf
        limits[moved] = _hull(grid, excess, best[moved])
    return limits


def root_limits(model: FittedModel, space: Space, case: Floats, target: float) -> Floats:
    """(1, 2): the shares of the one free number, around this case, where the confidence band holds the target."""
    best = float(space.shares(case)[0])
    grid = _around(best)
    found = predict(model, space.completed(space.at(case, grid[:, None])))
    excess = np.maximum(found.fit_low - target, target - found.fit_high)
    runs = np.cumsum(excess > 0)
    own = runs[grid.searchsorted(best)]
    excess[(runs != own) & (excess <= 0)] = np.inf  # around another root
    return np.array([_hull(grid, excess, best)])


def differences(model: FittedModel, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The 95% limits of the fit at each case of `first` less that at `second`, on the fitted scale."""
    with np.errstate(all="ignore"):
        one, other = (model.fit.preparation.inputs(x) for x in (first, second))
        values = model.predictor.predict(one) - model.predictor.predict(other)
        found = intervals(values, model.predictor.basis(one) - model.predictor.basis(other), model.covariance)
    return found[:, 1], found[:, 2]


def _around(share: float) -> Floats:
    return np.unique(np.clip(share + np.concatenate([-_OFFSETS, [0], _OFFSETS]), 0, 1))


def _followed(best: Floats, gradient: Floats, hessian: Floats, moved: int, values: Floats) -> Floats:
    """For each value of one input, the others at the top of the local quadratic, by projected Gauss-Seidel."""
    path = np.tile(best, (len(values), 1))
    path[:, moved] = values
    others = [at for at in range(len(best)) if at != moved and hessian[at, at] < -1e-9 * np.abs(hessian).max()]
    for _ in range(_FOLLOWING_ROUNDS if len(others) > 1 else 1):
        for at in others:
            path[:, at] = (path[:, at] - (gradient[at] + (path - best) @ hessian[at]) / hessian[at, at]).clip(0, 1)
    return path


def _hull(grid: Floats, excess: Floats, best: float) -> tuple[float, float]:
    """From the first place where `excess` is not above 0 to the last, with each end interpolated."""
    inside = np.flatnonzero((excess <= 0) | (grid == best))

    def end(last: int, beyond: int) -> float:
        if not 0 <= beyond < len(grid) or not -np.inf < excess[last] <= 0 < excess[beyond] < np.inf:
            return float(grid[last])
        return float(np.interp(0, excess[[last, beyond]], grid[[last, beyond]]))

    return end(inside[0], inside[0] - 1), end(inside[-1], inside[-1] + 1)
