"""Every fold from one pass over the rows, for a family whose span does not depend on which rows it learns from.

Powers and formulas are only rescaled and recombined by what they learn, which changes no fitted value. So one basis
serves every fold: each fold's rows are reduced to a triangle once, and a fold is solved on the others' triangles.
"""

import numpy as np

from ...base.progress import Progress, portion
from ...data.sample import Sample
from ...linalg.nested import WELL_CONDITIONED, NestedSolution
from ...linalg.triangle import triangle_of
from ...models.features import Features
from ...models.linear import LinearFamily, from_triangle
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ..folds import NEVER_HELD_OUT, Folds
from .complete import OnCompleteRows, is_complete

MANY_ROWS = 5_000  # with fewer, plain refits are as quick
_MOST_CELLS = 20_000_000


class SharedBasis(OnCompleteRows):
    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        worthwhile = len(sample) >= MANY_ROWS and not folds.is_leave_one_out
        return type(recipe.family) in (Polynomial, Features) and worthwhile and is_complete(recipe, sample)

    def start(self, progress: Progress) -> Progress:
        sample, folds, family, candidates = self.scaled, self.folds, self.recipe.family, len(self.axis)
        assert isinstance(family, LinearFamily)
        design = family.design(sample)
        matrix = design.matrix(sample.x)
        offset, width = sample.mean(sample.y) if design.has_intercept else 0.0, matrix.shape[1] + 1
        if folds.count * width**2 > min(_MOST_CELLS, len(sample) * width / 4):
            self.keep(None, self.fits_of(None, family.solve(design, matrix, sample)))
            return progress
        labels = np.arange(NEVER_HELD_OUT, folds.count)
        triangles = np.zeros((len(labels), width, width))
        for label, triangle in zip(labels, triangles, strict=True):
            progress(0.6 * (label + 1) / len(labels))
            rows = np.flatnonzero(folds.labels == label)
            reduced = triangle_of(matrix.T.take(rows, axis=1).T, sample.y[rows] - offset)
            triangle[: len(reduced)] = reduced
        whole = from_triangle(design, triangle_of(triangles.reshape(-1, width)), offset, len(sample), candidates)
        self.keep(None, self.fits_of(None, whole))
        for fold in range(folds.count):
            stacked = triangles[labels < fold if folds.forward else labels != fold].reshape(-1, width)
            count = int(np.count_nonzero(folds.fitting(fold)))
            path = from_triangle(design, triangle_of(stacked), offset, count, candidates)
            assert isinstance(path.solution, NestedSolution)
            # The basis suits a fold badly if it holds out a far point or a whole level. That fold learns its own.
            if not (path.solution.left_out or any(path.reasons)) and path.solution.condition < WELL_CONDITIONED:
                self.keep(fold, self.fits_of(fold, path))
        return portion(progress, 0.6, 1)
