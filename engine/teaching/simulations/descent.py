"""Double descent: fits with ever more waves, past the point where they pass through every row.

Wave k is cos(kπu) / k, for u from 0 to 1. Of the many exact fits, the one with the least ‖w‖ is taken, which the 1 / k
makes the one that bends least.
"""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
from ...data.synthetic import Synthetic
from ...linalg.singular import thin_svd

WAVES = (*range(1, 21), 22, 25, 30, 40, 60, 100, 200)
_MOST_ROWS, _PENALTY = 200, 0.03


class Descent(Struct, frozen=True, eq=False):
    waves: Ints
    train_mse: Floats  # for each count of waves
    true_mse: Floats
    shown: int  # the place of one count
    grid: Floats
    curve: Floats
    truth: Floats


def descent(source: Synthetic, x: Floats, y: Floats, waves: int, penalised: bool) -> Descent:
    if len(x) > _MOST_ROWS:
        raise InputError(f"This view is for up to {_MOST_ROWS} rows. Use fewer.")

    def columns(values: Floats) -> Floats:
        k = np.arange(WAVES[-1])
        return np.asarray(np.cos(np.pi * np.outer((values - source.low) / (source.high - source.low), k)) / k.clip(0.1))

    matrix, weights = columns(x), np.zeros((len(WAVES), WAVES[-1]))
    for own, count in zip(weights, WAVES, strict=True):
        left, sizes, right = thin_svd(matrix[:, :count])
        own[:count] = (y @ left * sizes / (sizes**2 + (_PENALTY if penalised else 1e-26))) @ right
    training = np.mean((weights @ matrix.T - y) ** 2, axis=1)
    shown, grid = int(np.abs(np.subtract(WAVES, waves)).argmin()), np.linspace(source.low, source.high, 400)
    true = source.true_mse(weights @ columns(source.quadrature()[0]).T)
    curves = grid, columns(grid) @ weights[shown], source.true_values(grid)
    return Descent(np.array(WAVES), training * (training > 1e-9 * y.var()), true, shown, *curves)
