"""A polynomial for each of many groups: one at a time, the calls cost far more than the arithmetic.

In each fold, Arnoldi's process runs on all the groups of about one size at once. Rows that share a group and an x are
merged into one weighted entry, and held-out entries follow the same recurrence, which gives their predictions.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import batches
from ...data.sample import Sample
from ...linalg.recurrences import arnoldi, coordinates_in
from ...models.by_group import TOO_FEW, ByGroup, fallen, for_level
from ...models.losses.loss import Loss
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...models.steps import transformed
from ..folds import Folds
from ..refits import MOST_REFITS, Accelerator, Misses
from .complete import is_complete

MANY_GROUPS = 4  # with fewer, the plot draws each fold's curves, so those must be fitted anyway


class _Entries(Struct, frozen=True, eq=False):
    """Each group's distinct values of x, ascending, one group after another."""

    of_row: Ints
    codes: Ints
    u: Floats  # x, within ±1 of its group's median

    @classmethod
    def of(cls, codes: Floats, x: Floats) -> "_Entries":
        values, places = np.unique(x, return_inverse=True)
        keys, of_row = np.unique(codes.astype(np.int64) * len(values) + places, return_inverse=True)
        own, x = keys // len(values), values[keys % len(values)]
        first, last = own.searchsorted(own), own.searchsorted(own, "right") - 1
        centre = x[(first + last) // 2]
        reach = np.maximum(x[last] - centre, centre - x[first])
        return cls(of_row, own, np.ldexp(x - centre, -np.frexp(reach)[1]))


class _Padded(Struct, frozen=True, eq=False):
    """Several groups' entries, shaped (groups, entries)."""

    u: Floats
    ones: Floats

    def times_x(self, vectors: Floats) -> Floats:
        return vectors * self.u.reshape(vectors.shape)

    def even_out_ties(self, vectors: Floats) -> None:
        """They are merged already."""


class ManyGroups(Accelerator):
    is_for_groups = True

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        is_curve = type(recipe.family) is Polynomial and recipe.family.intercept and not recipe.products
        is_plain = recipe.grouping == "separate" and recipe.loss == Loss.tag and not recipe.scale
        counts = sorted(len(variable.levels) for variable in sample.variables)
        has_many = len(counts) == 2 and counts[0] == 0 and counts[1] >= MANY_GROUPS and folds.count <= MOST_REFITS
        return is_curve and is_plain and has_many and is_complete(recipe, sample)

    @cached_property
    def _family(self) -> ByGroup:
        family = self.recipe.fitted_family
        assert isinstance(family, ByGroup)
        return family

    @cached_property
    def _rest(self) -> Sample:
        return transformed(self.sample, self._family.others(self.sample.variables))

    @cached_property
    def _entries(self) -> _Entries:
        return _Entries.of(self.sample.x[:, self._family.place(self.sample.variables)], self._rest.x[:, 0])

    def predicted_misses(self, fold: int, complexity: int | None) -> Iterator[Misses]:
        fitting, rows = self.folds.fitting(fold), np.flatnonzero(self.folds.held_out(fold))
        rest, entries, held = self._rest.take(fitting), self._entries, self._entries.of_row[rows]
        weights, sums = (
            np.bincount(entries.of_row[fitting], rest.row_weights * each, len(entries.u)).astype(float)
            for each in (1.0, rest.y)
        )
        curves, ranks = _fit_groups(entries, weights, sums, len(self.axis), np.unique(entries.codes[held]))
        failing, predicted = np.arange(len(self.axis)) >= ranks[:, None], curves[:, held]
        if failing.any():
            pooled, fitted = self._family.inner.fit_path(rest), np.flatnonzero(ranks)
            np.copyto(predicted, pooled.predict_all(self._rest.x[rows]), where=failing[entries.codes[held]].T)
            names = self.sample.variables[self._family.place(self.sample.variables)].levels
            for at in np.flatnonzero(fallen(failing[fitted], pooled)).tolist():
                predicted[at] = np.nan
                self.note([for_level(names[fitted[failing[fitted, at].argmax()]], TOO_FEW)], at)
        yield Misses(rows, self.sample.y[rows] - predicted)


def _fit_groups(entries: _Entries, weights: Floats, sums: Floats, size: int, wanted: Ints) -> tuple[Floats, Ints]:
    """The wanted groups' polynomials, shaped (degrees, entries), and how many coefficients every group determines."""
    widths, ranks = np.bincount(entries.codes), np.bincount(entries.codes, weights > 0).astype(int)
    starts, wanted = widths.cumsum() - widths, wanted[ranks[wanted] > 0]
    roots, curves = np.sqrt(np.where(weights > 0, weights, 1)), np.full((size, len(weights)), np.nan)
    octaves = np.frexp(widths[wanted])[1]
    for octave in np.unique(octaves):
        alike = wanted[octaves == octave]
        across = np.arange(widths[alike].max())
        for batch in batches(len(alike), size * len(across)):
            groups = alike[batch]
            is_real, built = across < widths[groups, None], min(size, int(ranks[groups].max()))
            places = starts[groups, None] + across * is_real
            inside, ones = is_real & (weights[places] > 0), roots[places]
            with np.errstate(over="ignore", invalid="ignore"):
                basis, _, sound = arnoldi(_Padded(entries.u[places], ones), inside, built)
                ranks[groups] = np.minimum(ranks[groups], sound)
                along = coordinates_in(basis, sums[places] / ones, inside, np.arange(built) < ranks[groups, None])
                fitted = (along[:, :, None] * basis).cumsum(axis=1) / ones[:, None]
            curves[:built, places[is_real]] = fitted.swapaxes(0, 1)[:, is_real]
    return curves, ranks
