"""Splines: every number of knots from one pass over the rows, and the folds solved side by side."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import Progress, portion, pulse
from ...data.sample import Sample
from ...linalg.cubics import Cubics
from ...linalg.nested import WELL_CONDITIONED, NestedSolution
from ...linalg.qr import cholesky_r_factors, r_factor_of
from ...models.design import Design
from ...models.fit import Fits
from ...models.linear import LinearPath, beside_a_curve, from_r_factor
from ...models.recipe import Recipe
from ...models.splines import KnottedPath, Spline, cubics_of
from ..folds import Folds
from ..refits import Fold
from . import shared_basis
from .complete import is_complete
from .pieces import FoldPieces, FoldRows, Pieces, curve_of, cuts_for
from .r_factors import OnRFactors

_MOST_CELLS = 5_000_000
_MOST_FOLDS = 100
_FEW_KNOTS = 15  # with more, leave-one-out is quicker by its own shortcut


class Piecewise(OnRFactors):
    """Folds share the pass if no step changes their rows. Otherwise each makes its own."""

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        if type(recipe.family) is not Spline or not sample.numeric():
            return False
        is_small = recipe.family.max_complexity <= _FEW_KNOTS and _can_share(recipe, sample, folds)
        return is_small or not folds.is_leave_one_out

    @property
    def _family(self) -> Spline:
        assert isinstance(self.recipe.family, Spline)
        return self.recipe.family

    @cached_property
    def _order(self) -> Ints:
        """Found once, since it nearly always suits every fold."""
        _, whole = self.recipe.prepare(self.sample)
        return np.argsort(whole.x[:, whole.numeric()[0]])

    def start(self, progress: Progress) -> Progress:
        if _can_share(self.recipe, self.sample, self.folds):
            ordered = self.scaled.take(self._order)
            self._solve_together(ordered, self.folds.labels[self._order], portion(progress, 0, 0.5))
        self.fits(None)
        return portion(progress, 0.5, 1)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        for fold in folds:
            taken = self._order if fold is None else self._order[self.folds.fitting(fold)[self._order]]
            preparation, rows = self.recipe.prepare(self.sample.take(taken))
            rows = rows.take(np.argsort(rows.x[:, rows.numeric()[0]], kind="stable"))
            yield Fits(preparation, self._path_of(rows), rows)

    def _path_of(self, ordered: Sample) -> KnottedPath:
        designs = self._family.designs(ordered)
        if not designs[-1].parts:
            return self._family.fit_path(ordered)
        cuts = cuts_for(ordered, designs)
        cells = len(cuts) * (len(designs[0].products) + 2)
        if len(ordered) < max(shared_basis.MANY_ROWS, cells):
            return _pooled(designs, ordered)
        pieces, stages = Pieces.between(cuts, ordered, np.zeros(len(ordered), int), 1, designs[0]), []
        for design in designs:
            (transforms,) = pieces.recombinations(cubics_of([curve_of(design)]), design.layout)
            r_factor = r_factor_of(np.vstack(pieces.blocks[0] @ transforms))
            stages.append(from_r_factor(design, r_factor, pieces.offset, len(ordered), 1, ordered.total_weight))
        return KnottedPath(stages)

    def _solve_together(self, ordered: Sample, labels: Ints, progress: Progress) -> None:
        family, folds = self._family, [None, *range(self.folds.count)]
        index, linear = beside_a_curve(ordered, family.intercept, family.max_complexity + 3, "knots")
        designs = [family.knotted(index, each, linear) for each in _distinct(ordered.x[:, index], labels, self.folds)]
        if not (rows := _rows_for(ordered, labels + 1, np.array([*map(self.fitted_labels, folds)]), designs)):
            return
        counts, sums = np.array([self.count(fold) for fold in folds]), np.empty((len(folds), len(self.axis)))
        totals = np.array([self.total_weight(fold) for fold in folds])
        stages: list[list[LinearPath]] = [[] for _ in folds]
        by_knots = [own for own in zip(*designs, strict=True) if all(design.parts for design in own)]
        curves = cubics_of([curve_of(design) for own in by_knots for design in own]) if by_knots else None
        for knots in range(len(self.axis)):
            progress(knots / len(self.axis))
            solved = {}
            if curves and knots < len(by_knots):
                own = curves.some(slice(knots * len(folds), (knots + 1) * len(folds)), knots + 1)
                solved = dict(_solved(by_knots[knots], own, rows, counts, totals, sums[:, knots]))
            for at, fold in enumerate(folds):
                if at not in solved and len(ordered) < shared_basis.MANY_ROWS:
                    solved[at], sums[at, knots] = self._refitted(fold, knots)
                if at in solved:
                    stages[at].append(solved[at])
        for fold, found, sse in zip(folds, stages, sums, strict=True):
            if len(found) == len(self.axis):
                self.keep(fold, self.fits_of(fold, KnottedPath(found)))
                if fold is not None:
                    self.sums[fold] = sse

    def _refitted(self, fold: Fold, knots: int) -> tuple[LinearPath, float]:
        """One awkward candidate of a small table, with its held-out SSE."""
        rows = self.scaled if fold is None else self.scaled.take(self.folds.fitting(fold))
        path = self._family.fit_knots(rows, knots)
        if fold is None:
            return path, np.nan
        held = self.scaled.take(self.folds.held_out(fold))
        return path, float(held.weighed((held.y - path.predict_all(held.x)) ** 2).sum())


def _can_share(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
    return is_complete(recipe, sample) and folds.count <= _MOST_FOLDS


def _pooled(designs: list[Design], sample: Sample) -> KnottedPath:
    """One factorisation for every number of knots, since the candidates share their linear terms."""
    offset, curves = sample.mean(sample.y) * designs[0].has_intercept, [curve_of(design) for design in designs]
    pool = [part.columns(sample.x, len(part.slots)).T for part in (*designs[0].parts[1:], *curves)]
    r_factor = r_factor_of(np.vstack([np.ones(len(sample)), *pool]).T, sample.y - offset, sample.weights)
    linear = np.arange(1, 1 + sum(map(len, pool[: -len(curves)])))
    stages, start = [], 1 + len(linear)
    for design, curve in zip(designs, curves, strict=True):
        places = np.concatenate([start + np.arange(len(curve.slots)), linear, [0]])  # -1 picks the ones
        own = r_factor_of(r_factor[:, places[design.layout.factors[:, 0]]], r_factor[:, -1])
        stages.append(from_r_factor(design, own, offset, len(sample), 1, sample.total_weight))
        start += len(curve.slots)
    return KnottedPath(stages)


def _distinct(x: Floats, labels: Ints, folds: Folds) -> Iterator[Floats]:
    """From ascending x: its distinct values on all rows, and then on each fold's fitting rows."""
    firsts = np.flatnonzero(np.append(True, x[1:] != x[:-1]))
    yield (values := x[firsts])
    lowest, highest = (extreme.reduceat(labels, firsts) for extreme in (np.minimum, np.maximum))
    alone = np.where(lowest == highest, lowest, folds.count).astype(np.int16)
    for fold in range(folds.count):
        pulse()
        yield np.compress(lowest < fold if folds.forward else alone != fold, values)


def _rows_for(
    ordered: Sample, labels: Ints, fitted: Bools, designs: list[list[Design]]
) -> FoldRows | FoldPieces | None:
    """Nothing, where the folds side by side would not fit in memory."""
    first, count, most = designs[0][0], len(designs), max(len(design.products) for design in designs[0])
    if not first.parts:
        return None
    few = len(ordered) < shared_basis.MANY_ROWS
    cuts = np.arange(len(ordered)) if few else cuts_for(ordered, [design for own in designs for design in own])
    for_rows, for_cubics = len(cuts) * (len(first.products) + 2) * most, 4 * (len(designs[0]) + 2) ** 3
    if count * max(for_rows, for_cubics) > _MOST_CELLS:
        return None
    if few:
        return FoldRows(ordered, labels, fitted, first)
    return FoldPieces(Pieces.between(cuts, ordered, labels, count, first), fitted)


def _solved(
    designs: Sequence[Design], curves: Cubics, rows: FoldRows | FoldPieces, counts: Ints, totals: Floats, sums: Floats
) -> Iterator[tuple[int, LinearPath]]:
    """The folds that are not awkward. It fills in their held-out `sums`."""
    width = len(designs[0].products)
    if width >= counts.min():
        return
    matrices, held_out_sse = rows.under(curves, designs[0].layout)
    r_factors, inverses = cholesky_r_factors(matrices)
    squares, coordinates = r_factors[:, :width, :width], r_factors[:, :width, width]
    sizes = np.sqrt(np.maximum((squares**2).sum(axis=1), totals[:, None]))
    independent = (np.abs(squares.diagonal(0, 1, 2)) * WELL_CONDITIONED > sizes).all(axis=1)
    if inverses is None:
        inverses = np.linalg.inv(np.where(independent[:, None, None], squares, np.eye(width)))
    roots = inverses[:, :width, :width]
    conditions = (sizes[:, None] @ np.abs(roots)).max(axis=(1, 2))
    sums[:] = held_out_sse(np.append(roots @ coordinates[..., None], np.full((len(designs), 1, 1), -1), axis=1))
    ranks, sse = np.array([width]), r_factors[:, width, width:] ** 2
    for at in np.flatnonzero(independent & (conditions < WELL_CONDITIONED)).tolist():
        solution = NestedSolution(roots[at], coordinates[at], rows.offset, (width,), ranks, sse[at])
        yield at, LinearPath(designs[at], solution, int(counts[at]))
