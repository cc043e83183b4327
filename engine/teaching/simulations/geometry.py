"""A fit as a shape: a plane through points with two inputs, and the pull of one point on a line."""

import numpy as np
from msgspec import Struct

from ...analysis.inference.model import FittedModel
from ...base.arrays import Floats
from ...base.problems import InputError
from .likelihood import running_estimates

_MESH = 7


class Plane(Struct, frozen=True, eq=False):
    """Each of the last axes holds the two inputs and y, scaled so that the rows fill the cube from −1 to 1."""

    points: Floats  # (rows, 3)
    feet: Floats  # the same rows, on the plane
    mesh: Floats  # (lines, points, 3)


def plane_of(model: FittedModel) -> Plane:
    sample = model.sample
    if len(sample.numeric()) != len(sample.variables) or len(sample.variables) != 2 or sample.gappy:
        raise InputError("This view is for a model with two numbers as its inputs. Choose two.")
    rows = np.column_stack([sample.x, sample.y])
    low, high = rows.min(axis=0), rows.max(axis=0)

    def scaled(values: Floats) -> Floats:
        return np.asarray((2 * values - low - high) / np.where(high > low, high - low, 1))

    def on_plane(x: Floats) -> Floats:
        return scaled(np.column_stack([x, model.fit.predict(x)]))

    across, along = np.meshgrid(*np.linspace(low[:2], high[:2], _MESH).T)
    mesh = on_plane(np.column_stack([across.ravel(), along.ravel()])).reshape(_MESH, _MESH, 3)
    return Plane(scaled(rows), on_plane(sample.x), np.concatenate([mesh, mesh.swapaxes(0, 1)]))


class Pull(Struct, frozen=True, eq=False):
    """Of the last row, on the least-squares line."""

    x: float
    y: float
    leverage: float
    cooks_distance: float
    line: Floats  # offset and slope
    without: Floats


def pull_of(x: Floats, y: Floats) -> Pull:
    if len(x) < 4 or np.ptp(x[:-1]) == 0:
        raise InputError("This view needs at least 4 points, spread along x. Add or move some.")
    without, line = running_estimates(x, y)[:2, -2:].T
    centred, residuals = x - x.mean(), y - line[0] - line[1] * x
    leverage, variance = 1 / len(x) + centred[-1] ** 2 / (centred @ centred), residuals @ residuals / (len(x) - 2)
    distance = residuals[-1] ** 2 * leverage / (2 * (variance or 1) * (1 - leverage) ** 2)
    return Pull(float(x[-1]), float(y[-1]), float(leverage), float(distance), line, without)
