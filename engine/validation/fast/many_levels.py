"""A category with many levels. Each row has only one of them, so their columns need never be built."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...linalg.absorbed import AbsorbedSolution, solve_absorbed
from ...linalg.absorbed_glm import absorbed_eta, within_levels
from ...linalg.qr import r_factor_of, r_factors_of_runs, root_weighted
from ...models.categories import Indicators
from ...models.design import Design, assemble
from ...models.family import JoinedPath, Path
from ...models.features import Features
from ...models.fit import Fits
from ...models.fourier import Fourier
from ...models.linear import LinearFamily, LinearPath, from_r_factor, line_terms
from ...models.losses.deviance import Deviance
from ...models.losses.irls import reweighted_path
from ...models.losses.loss import Loss
from ...models.losses.scoring import scored
from ...models.polynomial import Polynomial
from ...models.predictor import Predictor
from ...models.recipe import Recipe
from ...models.splines import KnottedPath, Spline
from ..folds import Folds
from ..refits import Accelerator, Fold

MANY_LEVELS, MANY_CROSSED_LEVELS = 150, 8  # with fewer, the other ways are as quick


class ManyLevels(Accelerator):
    """Each fold learns its own steps and design, as in the plain loop. Only the solving differs."""

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        family = recipe.family
        if not isinstance(family, Polynomial | Features | Fourier | Spline) or folds.is_leave_one_out:
            return False
        if type(family) not in (Polynomial, Features, Fourier, Spline) or not family.intercept:
            return False
        counts = (np.count_nonzero(np.bincount(sample.present(at).astype(int))) for at in sample.categorical())
        levels = int(max(counts, default=0))
        if _has_interactions(family):
            return levels >= MANY_CROSSED_LEVELS
        return levels >= max(MANY_LEVELS, line_terms(sample) / 2)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        for fold in folds:
            preparation, rows = self.recipe.prepare(self.fitting(fold))
            yield Fits(preparation, self._path_of(rows), rows)

    def _path_of(self, rows: Sample) -> Path:
        family = self.recipe.family
        if isinstance(family, Spline):
            return KnottedPath([_solved(family, design, rows, 1) for design in family.designs(rows)])
        assert isinstance(family, LinearFamily)
        return _solved(family, family.design(rows), rows, len(self.axis))


class ManyLevelsLinked(ManyLevels):
    """The same for a yes or no, or a count."""

    is_for_groups = True

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        family = recipe.family
        if not (recipe.objective.link and isinstance(family, LinearFamily)) or recipe.by or _has_interactions(family):
            return False
        return replace(recipe, loss=Loss.tag).is_direct and ManyLevels.accepts(recipe, sample, folds)

    def _path_of(self, rows: Sample) -> Path:
        family, loss = self.recipe.family, self.loss
        assert isinstance(family, LinearFamily) and isinstance(loss, Deviance)
        plain = _solved(family, family.design(rows), rows, len(self.axis))
        if not isinstance(solution := plain.solution, AbsorbedSolution):
            return reweighted_path(loss, family, rows)
        _, rest, levels = _without_largest(family, plain.design, rows)
        others = rest.matrix(rows.x)[:, 1:]

        def fitted(at: int) -> Predictor | str:
            if (reason := plain.reasons[at]) or at >= plain.distinct:
                return reason or plain.predictor(at)
            own = family.up_to(at)
            if solution.is_level[: solution.sizes[at]].any():
                root = solution.within.estimate(at).root
                columns = within_levels((others[:, : len(root)] @ root).T, rows.row_weights, levels)
                eta = absorbed_eta(loss, columns, rows.y, rows.row_weights, levels)
            else:
                eta = scored(loss, plain.predictor(at).basis(rows.x), rows)
            # As in `path_through`: least squares gives η back, with the model's covariance.
            working = replace(rows, y=eta, weights=loss.working(rows, eta)[1])
            path = _solved(own, own.design(working), working, at + 1)
            return path.reasons[at] or path.predictor(at)

        path = JoinedPath(list(map(fitted, range(len(self.axis)))), lambda: plain.objection)
        path.distinct, path.cells = plain.distinct, len(rows) * len(self.axis)
        return path


def _has_interactions(family: LinearFamily | Spline) -> bool:
    return isinstance(family, Polynomial) and family.interactions


def _without_largest(family: LinearFamily | Spline, design: Design, rows: Sample) -> tuple[int, Design, Ints]:
    """The part of the category with the most levels, the design without it, and each row's level from 0."""
    categories = [(len(part.levels), at, part) for at, part in enumerate(design.parts) if isinstance(part, Indicators)]
    _, at, category = max(categories)
    parts = design.parts[:at] + design.parts[at + 1 :]
    rest = assemble(parts, len(design.sizes) - 1, intercept=True, interactions=_has_interactions(family))
    return at, rest, category.seen.searchsorted(rows.x[:, category.input])


def _solved(family: LinearFamily | Spline, design: Design, rows: Sample, candidates: int) -> LinearPath:
    sizes = [size for size in design.sizes if size <= len(rows)]
    if not (sizes and any(isinstance(part, Indicators) for part in design.parts)):
        return family.solve(design, design.matrix(rows.x), rows)
    at, rest, levels = _without_largest(family, design, rows)
    matrix = rest.matrix(rows.x)
    sources, column_levels = _split(design, rest, at)
    if not sources[column_levels > 0].any():
        given = rows.y, rows.weighed(np.ones(len(rows))), levels, column_levels > 0, sizes, candidates
        # Leaving out a column that exact arithmetic would keep is for `solve_nested` to report.
        if (solution := solve_absorbed(matrix, *given)) and not (design.independent_to and solution.before.left_out):
            return LinearPath(design, solution, len(rows))
    offset = rows.mean(rows.y)
    r_factor = _r_factor_by_level(np.vstack([matrix.T, rows.y - offset]), rows.weights, levels, sources, column_levels)
    return from_r_factor(design, r_factor, offset, len(rows), candidates, rows.total_weight)


def _split(design: Design, rest: Design, part: int) -> tuple[Ints, Ints]:
    """Each column is one of `rest`, times the indicator of a level of this part. Level 0 stands for no indicator."""
    start, stop = design.layout.starts[part : part + 2]
    factors = design.layout.factors
    is_level = (start <= factors) & (factors < stop)
    others = np.where(is_level, -1, factors - (stop - start) * (factors >= stop))
    places = {product: place for place, product in enumerate(rest.products)}
    sources = [places[tuple(factor for factor in own if factor >= 0)] for own in others.tolist()]
    return np.array(sources), ((factors - start + 1) * is_level).sum(axis=1)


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
