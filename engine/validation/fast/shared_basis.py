"""Every fold from one pass over the rows, for a family whose span does not depend on which rows it learns from.

Powers and formulas are only rescaled and recombined by what they learn. So one basis serves every fold: each fold's
rows, scaled by √w, are reduced once to the R factor of [X y]. A fold is solved on the others' R factors stacked, as in
TSQR, and scored on its own: its held-out SSE is ‖R·(β, -1)‖².
"""

from decimal import localcontext
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.progress import Progress, portion
from ...data.sample import Sample
from ...linalg.nested import WELL_CONDITIONED, NestedSolution
from ...linalg.qr import cholesky_r_factors, r_factor_of, root_weighted
from ...linalg.ridge import ridge_from_r_factor
from ...models.design import Design
from ...models.features import Features
from ...models.fourier import Fourier, Waves
from ...models.linear import LinearFamily, LinearPath, from_r_factor
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...models.ridge import PENALTIES, Ridge
from ...models.scaled_powers import ScaledPowers
from ...models.terms import EXACT
from ..folds import Folds
from ..refits import Fold
from .complete import is_complete
from .r_factors import OnRFactors

MANY_ROWS = 5_000  # with fewer, plain refits are as quick
_MOST_CELLS = 20_000_000
_BLOCK_CELLS = 250_000  # so that a block stays in the processor's cache
_MOST_GROWTH = 100  # a recombination magnifies rounding by up to the sum of its coefficients' sizes


class SharedBasis(OnRFactors):
    families: ClassVar[tuple[type[LinearFamily], ...]] = (Polynomial, Features, Fourier)

    @classmethod
    def accepts(cls, recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        worthwhile = len(sample) >= MANY_ROWS and not folds.is_leave_one_out
        return type(recipe.family) in cls.families and worthwhile and is_complete(recipe, sample)

    def start(self, progress: Progress) -> Progress:
        sample, folds, family = self.scaled, self.folds, self.recipe.family
        assert isinstance(family, LinearFamily)
        self.design = family.design(sample)
        self.offset, width = sample.mean(sample.y) * self.design.has_intercept, len(self.design.products) + 1
        if folds.count * width**2 > min(_MOST_CELLS, len(sample) * width / 4):
            self.keep(None, self.fits_of(None, family.solve(self.design, self.design.matrix(sample.x), sample)))
            return progress
        self.r_factors = self.reduced(self.design)
        self.keep(None, self.fits_of(None, self.solved(self.design, self.r_factors, None)))
        for fold in range(folds.count):
            progress(0.3 + 0.3 * fold / folds.count)
            self.solve_fold(fold)
        return portion(progress, 0.6, 1)

    def solve_fold(self, fold: int) -> None:
        """Unless the basis suits it badly, as when it holds out a far point or a whole level. It is then refitted."""
        design, r_factors, family = self.design, self.r_factors, self.recipe.family
        if isinstance(family, Fourier):
            trend, waves, *straight = design.parts
            assert isinstance(waves, Waves)
            if (period := family.period_of(self.rows_of(fold))) != waves.period:  # the fold holds out an end of x
                design = replace(design, parts=(trend, replace(waves, period=period), *straight))
                r_factors = self.reduced(design)
        if _is_sound(path := self.solved(design, r_factors, fold)):
            self.keep(fold, self.fits_of(fold, path))
            self.sums[fold] = _held_out_sse(path, r_factors[fold + 1], self.offset)

    def solved(self, design: Design, r_factors: Floats, fold: Fold) -> LinearPath:
        given = self.offset, self.count(fold), len(self.axis), self.total_weight(fold)
        return from_r_factor(design, self.merged(r_factors, fold), *given)

    def merged(self, r_factors: Floats, fold: Fold) -> Floats:
        return r_factor_of(r_factors[self.fitted_labels(fold)].reshape(-1, r_factors.shape[2]))

    def reduced(self, design: Design) -> Floats:
        """An R factor for each label."""
        width, rows = len(design.products) + 1, self._by_label
        r_factors, step = np.zeros((self.folds.count + 1, width, width)), max(_BLOCK_CELLS // width, 20 * width)
        for r_factor, (start, end) in zip(r_factors, pairwise(self._ends), strict=True):
            for first in range(start, end, step):
                some = slice(first, min(first + step, end))
                columns = np.vstack([design.matrix(rows.x[some]).T, rows.y[some] - self.offset])
                block = root_weighted(columns, None if rows.weights is None else rows.weights[some]).T
                r_factor[:] = r_factor_of(np.vstack([r_factor, *cholesky_r_factors(block[None])[0]]))
        return r_factors

    def rows_of(self, fold: int) -> Sample:
        """Its fitting rows, out of order, which is several times quicker."""
        rows, held = self._by_label, slice(self._ends[fold + 1], None if self.folds.forward else self._ends[fold + 2])
        weights = None if rows.weights is None else np.delete(rows.weights, held)
        return Sample(rows.variables, np.delete(rows.x, held, axis=0), np.delete(rows.y, held), weights)

    @cached_property
    def _by_label(self) -> Sample:
        return self.scaled.take(np.argsort(self.folds.labels.astype(np.int16), kind="stable"))

    @cached_property
    def _ends(self) -> list[int]:
        return [0, *np.cumsum(self.label_sizes).tolist()]


class SharedPenalty(SharedBasis):
    """A penalty does depend on the scaling, so the shared columns are recombined into each fold's own."""

    families = (Ridge,)

    def solve_fold(self, fold: int) -> None:
        assert isinstance(self.recipe.family, Ridge)
        own = self.recipe.family.design(self.rows_of(fold))
        transform = _recombination(self.design, own)
        if np.abs(transform).sum(axis=0).max() < _MOST_GROWTH:
            r_factors = np.concatenate([self.r_factors[..., :-1] @ transform, self.r_factors[..., -1:]], axis=2)
            self.keep(fold, self.fits_of(fold, path := self.solved(own, r_factors, fold)))
            if len(own.products) == len(self.design.products):  # or it holds out a level that it has not seen
                self.sums[fold] = _held_out_sse(path, r_factors[fold + 1], self.offset)

    def solved(self, design: Design, r_factors: Floats, fold: Fold) -> LinearPath:
        given = self.offset, self.count(fold), self.total_weight(fold), design.has_intercept, np.array(PENALTIES)
        return LinearPath(design, ridge_from_r_factor(self.merged(r_factors, fold), *given), self.count(fold))


def _recombination(shared: Design, own: Design) -> Floats:
    """The matrix that turns the shared columns into a fold's own, on its fitting rows."""
    powers = shared.parts[0]
    assert isinstance(powers, ScaledPowers)
    frame = dict(zip(powers.inputs, zip(powers.centres.tolist(), powers.scales.tolist(), strict=True), strict=True))
    with localcontext(EXACT):
        ours, theirs = (design.expand(frame, len(design.products)) for design in (shared, own))
    places = {next(reversed(expansion)): place for place, expansion in enumerate(ours)}
    transform = np.zeros((len(ours), len(theirs)))
    for column, expansion in enumerate(theirs):
        for term, coefficient in expansion.items():
            transform[places[term], column] = coefficient
    return transform


def _is_sound(path: LinearPath) -> bool:
    """Whether any basis of the same span would give the same fits."""
    assert isinstance(path.solution, NestedSolution)
    return not (path.solution.left_out or any(path.reasons)) and path.solution.condition < WELL_CONDITIONED


def _held_out_sse(path: LinearPath, r_factor: Floats, offset: float) -> Floats:
    """From any rows that have the inner products of the held-out columns and y - offset."""
    fits = np.zeros((r_factor.shape[1], len(path.reasons)))
    for candidate, fit in enumerate(fits.T):
        coefficients = path.solution.estimate(candidate).coefficients
        fit[: len(coefficients)] = coefficients
    fits[0] -= offset
    fits[-1] -= 1
    return np.asarray(np.square(r_factor @ fits).sum(axis=0))
