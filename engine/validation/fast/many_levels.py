"""A category with many levels. Each row has only one of them, so their columns need never be built."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...linalg.absorbed import solve_absorbed
from ...linalg.absorbed_glm import absorbed_eta, absorbed_refit
from ...linalg.qr import r_factor_of, r_factors_of_runs, root_weighted
from ...models.categories import Indicators
from ...models.design import Design
from ...models.family import JoinedPath, Path
from ...models.features import Features
from ...models.fit import Fits
from ...models.fourier import Fourier
from ...models.linear import LinearFamily, LinearFit, LinearPath, from_r_factor, line_terms
from ...models.losses.deviance import Deviance
from ...models.losses.huber import Huber
from ...models.losses.irls import settled_path, settled_rows
from ...models.losses.loss import Loss
from ...models.polynomial import Polynomial
from ...models.predictor import Predictor
from ...models.recipe import Recipe
from ...models.splines import KnottedPath, Spline
from ..folds import Folds
from ..refits import Accelerator, Fold

MANY_LEVELS, MANY_CROSSED_LEVELS = 150, 8  # with fewer, the other ways are as quick


class ManyLevels(Accelerator):
    """Each fold learns its own steps and design, as in the plain loop. Only the solving differs."""

    is_for_groups = True

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        return not folds.is_leave_one_out and has_many_levels(recipe, sample)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        return (fit_by_level(self.recipe, self.fitting(fold)) for fold in folds)


def has_many_levels(recipe: Recipe, sample: Sample) -> bool:
    family, loss = recipe.family, recipe.objective
    if not isinstance(family, Polynomial | Features | Fourier | Spline) or sample.x_errors is not None:
        return False
    if type(family) not in (Polynomial, Features, Fourier, Spline) or not family.intercept:
        return False
    if not replace(recipe, loss=Loss.tag).is_direct:
        return False
    if loss.reweights and (_has_interactions(family) or not (loss.link or isinstance(loss, Huber))):
        return False
    counts = (np.count_nonzero(np.bincount(sample.present(at).astype(int))) for at in sample.categorical())
    levels = int(max(counts, default=0))
    if _has_interactions(family):
        return levels >= MANY_CROSSED_LEVELS
    return levels >= MANY_LEVELS and levels >= line_terms(sample) / 2


def fit_by_level(recipe: Recipe, sample: Sample) -> Fits:
    """`Recipe.fit`, for a sample that `has_many_levels`."""
    (preparation, rows), family, loss = recipe.prepare(sample), recipe.family, recipe.objective
    assert isinstance(family, LinearFamily | Spline)
    plain = _least_squares(family, rows)
    if not loss.reweights:
        return Fits(preparation, plain, rows)

    def fitted(at: int) -> Predictor | str:
        if (reason := plain.reasons[at]) or at >= plain.distinct:
            return reason or plain.predictor(at)
        own, start = family.up_to(at), plain.predictor(at)
        assert isinstance(start, LinearFit)
        if start.estimate.level_totals is None:
            path = settled_path(loss, own, start, at, rows)
        else:  # as in `path_through`: least squares on the working rows gives the fit back, with its covariance
            path = _least_squares(own, _working_rows(loss, start, rows))
        return path.reasons[at] or path.predictor(at)

    path = JoinedPath(list(map(fitted, range(len(plain.reasons)))), lambda: plain.objection)
    path.distinct, path.cells = plain.distinct, len(rows) * len(plain.reasons)
    return Fits(preparation, path, rows)


def _working_rows(loss: Loss, start: LinearFit, rows: Sample) -> Sample:
    levels, prior = start.design.by_level.category.places(rows.x), rows.row_weights
    columns = np.ascontiguousarray(start.within_levels(rows.x).T)
    if not isinstance(loss, Deviance):
        return settled_rows(loss, rows, start.predict(rows.x), absorbed_refit(columns, prior, levels))
    eta = absorbed_eta(loss, columns, rows.y, prior, levels)
    return replace(rows, y=eta, weights=loss.working(rows, eta)[1])


def _least_squares(family: LinearFamily | Spline, rows: Sample) -> Path:
    if isinstance(family, Spline):
        return KnottedPath([_solved(family, design, rows, 1) for design in family.designs(rows)])
    return _solved(family, family.design(rows), rows, len(family.axis(rows.variables)))


def _has_interactions(family: LinearFamily | Spline) -> bool:
    return isinstance(family, Polynomial) and family.interactions


def _solved(family: LinearFamily | Spline, design: Design, rows: Sample, candidates: int) -> LinearPath:
    sizes = [size for size in design.sizes if size <= len(rows)]
    if not (sizes and any(isinstance(part, Indicators) for part in design.parts)):
        return family.solve(design, design.matrix(rows.x), rows)
    split = design.by_level
    matrix, levels = split.rest.matrix(rows.x), split.category.places(rows.x)
    sources, column_levels = split.sources, split.levels
    if not sources[column_levels > 0].any():
        given = rows.y, rows.weighed(np.ones(len(rows))), levels, column_levels > 0, sizes, candidates
        # Leaving out a column that exact arithmetic would keep is for `solve_nested` to report.
        if (solution := solve_absorbed(matrix, *given)) and not (design.independent_to and solution.within.left_out):
            return LinearPath(design, solution, len(rows))
    offset = rows.mean(rows.y)
    r_factor = _r_factor_by_level(np.vstack([matrix.T, rows.y - offset]), rows.weights, levels, sources, column_levels)
    return from_r_factor(design, r_factor, offset, len(rows), candidates, rows.total_weight)


def _r_factor_by_level(
    columns: Floats, weights: Floats | None, levels: Ints, sources: Ints, column_levels: Ints
) -> Floats:
    """R of the whole design and y. Each level's rows are first reduced to the R of the few columns that they have."""
    ordered = root_weighted(columns, weights).take(np.argsort(levels, kind="stable"), axis=1)
    r_factors = r_factors_of_runs(ordered, np.bincount(levels))
    row_levels, rows = np.nonzero(r_factors.any(axis=2))
    stacked = r_factors[row_levels, rows].take(np.append(sources, -1), axis=1)
    stacked[:, :-1] *= (column_levels == 0) | (column_levels == row_levels[:, None])
    return r_factor_of(stacked)
