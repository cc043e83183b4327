"""A line on the few numbers that screening keeps: every fold's correlations from one product."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...data.sample import Sample
from ...linalg.triangle import quick_triangles_of
from ...models.fit import Preparation
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...models.steps import Selected, strongest
from ..folds import Folds
from .errors_first import MOST_CELLS, ErrorsFirst

_LEAST_SPREAD = 1e-3  # the share of a sum of squares that must be left once it is centred


class ScreenedLine(ErrorsFirst):
    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        if not recipe.keep_top or recipe != Recipe(Polynomial(1), keep_top=recipe.keep_top):
            return False
        width = min(recipe.keep_top, len(sample.variables)) + 2
        cells = max(sample.x.size, (folds.count + 1) * max(len(sample) * width, len(sample.variables)))
        is_small = cells <= MOST_CELLS and width <= len(sample)
        return is_small and sample.weights is None and not (folds.is_leave_one_out or sample.categorical())

    def errors(self) -> tuple[Floats, Floats] | None:
        sample, folds = self.sample, self.folds
        fitting = np.array([*map(folds.fitting, range(folds.count)), np.ones(len(sample), bool)])
        x, y = sample.x - sample.x[0], sample.y - sample.y.mean()  # a constant column becomes exactly zero
        if (kept := _strongest_in_each(x, y, fitting, self.recipe.keep_top or 0)) is None:
            return None
        matrices = np.ones((len(fitting), len(y), kept.shape[1] + 2))
        matrices[..., 1:-1], matrices[..., -1] = x.T[kept].mT, y
        triangles, inverses = quick_triangles_of(matrices * fitting[..., None])
        if inverses is None:
            return None
        chosen = kept[-1].tolist()
        self.preparation = Preparation(None, (Selected(tuple(sample.variables[at] for at in chosen), chosen),))
        # The last column of R⁻¹, times the last entry of R, takes the fit away from y.
        residuals = np.array(
            [y - (fitting @ y / fitting.sum(axis=1))[:, None], (matrices @ inverses[..., -1:])[..., 0]]
        )
        residuals[1] *= triangles[:, -1, -1:]
        return residuals[:, folds.labels, np.arange(len(y))], np.vecdot(residuals[:, -1], residuals[:, -1])


def _strongest_in_each(x: Floats, y: Floats, fitting: Bools, keep: int) -> Ints | None:
    """(folds, kept), unless centring a fold's sums would lose their digits."""
    counts, mask = fitting.sum(axis=1, keepdims=True), fitting.astype(float)
    sums, products = np.split(np.vstack([mask, mask * (y - mask @ y[:, None] / counts)]) @ x, 2)
    uncentred = mask @ np.square(x)
    squares = uncentred - sums**2 / counts
    return strongest(products, squares, keep) if (squares >= _LEAST_SPREAD * uncentred).all() else None
