"""Two shortcuts for splines: one for many rows, and one for few."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.progress import Progress, portion, pulse
from ...data.sample import Sample
from ...linalg.nested import WELL_CONDITIONED, NestedSolution
from ...linalg.triangle import triangle_of
from ...models.design import Design
from ...models.fit import Fits
from ...models.linear import LinearPath, StagedPath, from_triangle
from ...models.recipe import Recipe
from ...models.splines import BSplines, Spline
from ..folds import Folds
from ..refits import Accelerator, Misses
from . import shared_basis
from .complete import OnCompleteRows, is_complete

_CHEBYSHEV = (1 - np.cos(np.pi * np.arange(4) / 3)) / 2  # on 0..1, where interpolating magnifies no rounding
_MOST_CELLS = 50_000  # folds × rows × inputs, side by side
_MOST_COLUMNS = 60


class Piecewise(Accelerator):
    """Every number of knots from one pass over a fold's rows. Each fold learns its own steps, as in the plain loop.

    Between two neighbouring knots of any candidate, every candidate is one cubic, so it is fixed by its values at four
    points. The rows there are reduced once to a small triangle, and each candidate is solved on the stacked triangles.
    """

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        worthwhile = len(sample) >= shared_basis.MANY_ROWS and not folds.is_leave_one_out
        return type(recipe.family) is Spline and worthwhile and sample.weights is None and bool(sample.numeric())

    def start(self, progress: Progress) -> Progress:
        family, folds = self.recipe.family, self.folds
        assert isinstance(family, Spline)
        _, whole = self.recipe.prepare(self.sample)
        order = np.argsort(whole.x[:, whole.numeric()[0]])  # once, since it nearly always suits every fold
        ordered = self.sample.take(order)
        for done, fold in enumerate([None, *range(folds.count)]):
            progress(0.6 * done / (folds.count + 1))
            preparation, rows = self.recipe.prepare(
                ordered if fold is None else ordered.take(folds.fitting(fold)[order])
            )
            if stages := _piecewise(family.designs(rows), rows):
                self.keep(fold, Fits(preparation, StagedPath(stages), rows))
        return portion(progress, 0.6, 1)


def _piecewise(designs: list[Design], sample: Sample) -> list[LinearPath]:
    """Nothing, where the rows are too few for it to help."""
    curves = [design.parts[0] for design in designs if design.parts and isinstance(design.parts[0], BSplines)]
    if len(curves) < len(designs):
        return []
    index = curves[0].input
    if (np.diff(sample.x[:, index]) < 0).any():
        sample = sample.take(np.argsort(sample.x[:, index]))
    offset = sample.mean(sample.y) if designs[0].has_intercept else 0.0
    knots = np.concatenate([curve.knots for curve in curves])
    cuts = np.unique([0, *sample.x[:, index].searchsorted(knots), len(sample)])
    if len(cuts) * (len(designs[0].products) + 1) > len(sample):  # the triangles would be no smaller than the rows
        return []
    pieces = [_reduced(sample, slice(*ends), index, designs[0], offset) for ends in pairwise(cuts.tolist())]
    points = np.zeros((4 * len(pieces), len(sample.variables)))
    points[:, index] = np.concatenate([nodes for nodes, _ in pieces])
    triangles, stages = np.array([triangle for _, triangle in pieces]), []
    for design, curve in zip(designs, curves, strict=True):
        width = len(curve.slots)
        at_nodes = np.column_stack([np.ones(len(points)), curve.columns(points, width)]).reshape(len(pieces), 4, -1)
        pool = np.concatenate([triangles[:, :, :4] @ at_nodes, triangles[:, :, 4:]], axis=2)
        pool = pool.reshape(-1, pool.shape[2])  # ones, then each part's columns, then y
        triangle = triangle_of(pool[:, design.layout.factors[:, 0] + 1], pool[:, -1])
        stages.append(from_triangle(design, triangle, offset, len(sample), 1))
    return stages


def _reduced(sample: Sample, rows: slice, along: int, design: Design, offset: float) -> tuple[Floats, Floats]:
    """Four values of x, and the square R of their Lagrange polynomials, the straight columns and y on these rows."""
    x, y = sample.x[rows], sample.y[rows] - offset
    low, high = x[0, along], x[-1, along]
    nodes = np.unique(np.append(low + (high - low) * _CHEBYSHEV[:3], high))
    lagrange, gaps = np.zeros((4, len(y))), x[:, along] - nodes[:, None]
    lagrange[: len(nodes)] = 1
    for own, node in enumerate(nodes):
        for other in np.flatnonzero(nodes != node):
            lagrange[own] *= gaps[other] / (node - nodes[other])
    straight = (part.columns(x, len(part.slots)).T for part in design.parts[1:])
    triangle = triangle_of(np.vstack([lagrange, *straight]).T, y)
    return np.resize(nodes, 4), np.pad(triangle, ((0, triangle.shape[1] - len(triangle)), (0, 0)))


class SideBySide(OnCompleteRows):
    """A small table's folds, solved together: one at a time, the calls cost far more than the arithmetic."""

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        worthwhile = folds.count * sample.x.size <= _MOST_CELLS and not folds.is_leave_one_out
        return type(recipe.family) is Spline and worthwhile and not recipe.scale and is_complete(recipe, sample)

    def start(self, progress: Progress) -> Progress:
        sample, family, count = self.sample, self.recipe.family, self.folds.count
        assert isinstance(family, Spline)
        self._masks = np.array([*map(self.folds.fitting, range(count)), np.ones(len(sample), bool)])
        fitting = [sample.take(mask) for mask in self._masks]
        self._errors = np.empty((count + 1, len(self.axis), len(sample)))
        stages: list[list[LinearPath]] = [[] for _ in fitting]
        for knots, designs in enumerate(zip(*map(family.designs, fitting), strict=True)):
            pulse()
            solved = dict(self._solve(designs, self._errors[:, knots]))
            for at, (design, rows) in enumerate(zip(designs, fitting, strict=True)):
                if at not in solved:
                    solved[at] = family.solve(design, design.matrix(rows.x), rows)
                    self._errors[at, knots] = sample.y - solved[at].predict_all(sample.x)[0]
                stages[at].append(solved[at])
        for fold, own in zip([*range(count), None], stages, strict=True):
            self.keep(fold, self.fits_of(fold, StagedPath(own)))
        return progress

    def misses_in(self, fold: int) -> Iterator[Misses]:
        rows = np.flatnonzero(self.folds.held_out(fold))
        yield Misses(rows, self._errors[fold][:, rows])

    def _solve(self, designs: tuple[Design, ...], errors: Floats) -> Iterator[tuple[int, LinearPath]]:
        """The folds that are not awkward. It fills in their `errors`, shaped (folds, rows)."""
        masks, width = self._masks, len(designs[-1].products)
        counts = masks.sum(axis=1)
        if not 0 < width < min(counts.min(), _MOST_COLUMNS) or any(len(d.products) != width for d in designs):
            return
        offsets = masks @ self.sample.y / counts * designs[-1].has_intercept
        matrices, y = np.array([design.matrix(self.sample.x) for design in designs]), self.sample.y - offsets[:, None]
        triangles = np.asarray(np.linalg.qr(np.where(masks[:, :, None], np.dstack([matrices, y]), 0), mode="r"))
        squares, coordinates = triangles[:, :width, :width], triangles[:, :width, width]
        sizes = np.sqrt(np.maximum((squares**2).sum(axis=1), counts[:, None]))
        if not np.isfinite(matrices).all() or (np.abs(squares.diagonal(0, 1, 2)) * WELL_CONDITIONED < sizes).any():
            return
        roots = np.linalg.inv(squares)
        conditions = (sizes[:, None] @ np.abs(roots)).max(axis=(1, 2))
        errors[:] = y - (matrices @ (roots @ coordinates[:, :, None]))[:, :, 0]
        for at in np.flatnonzero(conditions < WELL_CONDITIONED).tolist():
            found = roots[at], coordinates[at], float(offsets[at]), (width,), np.array([width])
            solution = NestedSolution(*found, triangles[at, width, width:] ** 2)
            yield at, LinearPath(designs[at], solution, int(counts[at]))
