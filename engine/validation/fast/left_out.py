"""Exact leave-one-out. While the design stays the same, leaving out a row turns its residual r into r / (1 - h),
the PRESS residual, where h is its leverage.

Steps and families learn little from any one row: a median, a range, a knot. So the rows fall into a few sets, within
which leaving out any row learns the same design. Each set needs one fit, and a row that is in none is refitted.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import Progress, batches, portion, pulse
from ...data.sample import Sample
from ...linalg.nested import NestedSolution
from ...linalg.ridge import RidgeSolution
from ...models.design import Design
from ...models.features import Features
from ...models.fourier import Fourier
from ...models.linear import LinearFamily, LinearPath
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...models.ridge import Ridge
from ...models.splines import Spline
from ...models.steps import FillGaps, Screen, Step, centred_sums, strongest, transformed
from ..folds import Folds
from ..refits import Accelerator, Misses

# The shortcut r / (1 - h) loses too many digits below this, so such rows are really refitted.
SHORTCUT_FLOOR = 1e-4


class LeftOut(Accelerator):
    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        known = type(recipe.family) in _FAMILY_LABELS and all(type(step) in _STEP_LABELS for step in recipe.steps)
        return folds.is_leave_one_out and known and recipe.scale is None

    def misses(self, progress: Progress, complexity: int | None = None) -> Iterator[Misses]:
        """A spline has a design for each complexity, which is a stage of its own."""
        staged = isinstance(self.recipe.family, Spline)
        stages = [0] if not staged else range(len(self.axis)) if complexity is None else [complexity]
        for done, stage in enumerate(stages):
            yield from self._stage_misses(stage, portion(progress, done / len(stages), (done + 1) / len(stages)))

    def _stage_misses(self, stage: int, progress: Progress) -> Iterator[Misses]:
        sample, done = self.sample, 0
        refit = np.ones(len(sample), bool)
        for rows, prepared, design in self._shared_designs(stage):
            matrix = design.matrix(prepared.x)
            solution = self._solve(stage, design, matrix, prepared).solution
            assert isinstance(solution, NestedSolution | RidgeSolution)
            floor, too_large = SHORTCUT_FLOOR, len(self.axis)
            if isinstance(solution, NestedSolution):
                # A leverage is only as good as the design's condition. At most two rows a term are past a half.
                floor = min(max(floor, 1e-8 * solution.condition), 0.5)
                too_large = sum(size < len(sample) for size in solution.sizes)
            for batch in batches(len(rows), matrix.shape[1]):
                progress(0.9 * done / len(sample))
                some = rows[batch]
                weights = None if sample.weights is None else sample.weights[some]
                residuals, leverages = solution.in_sample(matrix[some], sample.y[some], weights)
                residuals[too_large:] = leverages[too_large:] = np.nan
                safe = ~(1 - leverages < floor).any(axis=0)
                refit[some[safe]] = False
                done += int(safe.sum())
                yield Misses(some[safe], residuals[:, safe] / (1 - leverages[:, safe]), stage)
        for row in np.flatnonzero(refit):
            progress((done := done + 1) / len(sample))
            preparation, others = self.recipe.prepare(sample.without(int(row)))
            design = self._design(stage, others)
            path = self._solve(stage, design, design.matrix(others.x), others)
            yield Misses(np.array([row]), sample.y[row] - path.predict_all(preparation.inputs(sample.x[[row]])), stage)

    def _shared_designs(self, stage: int) -> Iterator[tuple[Ints, Sample, Design]]:
        """Each set of rows, with all rows as its steps prepare them, and the design that is learned without one."""
        for rows, prepared in _prepared_alike(self.recipe.steps, self.sample, np.arange(len(self.sample))):
            rows, whole = rows[~_alone_in_category(prepared)[rows]], self._design(stage, prepared)
            if (labels := _FAMILY_LABELS[type(self.recipe.family)](prepared, stage)) is None:
                yield rows, prepared, whole
                continue
            for alike in _sets(rows, labels):
                # A row that takes a column with it, as the only 1 among 0s does, cannot stand for the others.
                for first, row in enumerate(alike[:-1]):
                    if len((design := self._design(stage, prepared.without(row))).products) == len(whole.products):
                        yield alike[first:], prepared, design
                        break

    def _design(self, stage: int, sample: Sample) -> Design:
        family = self.recipe.family
        assert isinstance(family, Spline | LinearFamily)
        return family.designs(sample, [stage])[0] if isinstance(family, Spline) else family.design(sample)

    def _solve(self, stage: int, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        assert isinstance(self.recipe.family, Spline | LinearFamily)
        path = self.recipe.family.solve(design, matrix, sample)
        self.note(path.reasons, stage)
        return path


def _prepared_alike(steps: Sequence[Step], sample: Sample, rows: Ints) -> Iterator[tuple[Ints, Sample]]:
    if not steps:
        yield rows, sample
    elif steps[0].is_idle(sample):
        yield from _prepared_alike(steps[1:], sample, rows)
    else:
        for alike in _sets(rows, _STEP_LABELS[type(steps[0])](steps[0], sample)):
            yield from _prepared_alike(steps[1:], transformed(sample, steps[0].learn(sample.without(alike[0]))), alike)


def _sets(rows: Ints, labels: Ints) -> Iterator[Ints]:
    """Those of the rows that share a label with another."""
    pulse()
    found, counts = np.unique(labels[rows], return_counts=True)
    return (rows[labels[rows] == label] for label in found[counts > 1])


def _alone_in_category(sample: Sample) -> Bools:
    alone = np.zeros(len(sample), bool)
    for index in sample.categorical():
        codes = sample.x[:, index].astype(int)
        alone |= np.bincount(codes)[codes] == 1
    return alone


def _by_medians(_step: FillGaps, sample: Sample) -> Ints:
    """A median without a row depends only on where the row's value stands against the middle two or three."""
    labels = np.zeros(len(sample), int)
    for index in sample.gappy:
        values, present = sample.x[:, index], np.sort(sample.present(index))
        gaps, sides = np.isnan(values), np.zeros(len(sample), int)
        if sample.variables[index].kind != "category" and len(present):
            middle = np.unique(present[[(len(present) - 1) // 2, len(present) // 2]])
            sides = middle.searchsorted(values, "left") + middle.searchsorted(values, "right")
            sides[gaps] = 5
        sides[gaps & (gaps.sum() == 1)] = 6
        labels = np.unique(7 * labels + sides, return_inverse=True)[1]
    return labels


def _by_inputs_kept(step: Screen, sample: Sample) -> Ints:
    """Without row i, a centred sum of products falls by wᵢ·W / (W - wᵢ) · dxᵢ · dyᵢ, where W = Σw."""
    numeric, count = sample.numeric(), len(sample)
    means, products, squares = centred_sums(sample, numeric)
    y, own = sample.y - sample.mean(sample.y), sample.weighed(np.ones(count))
    weight = own / np.maximum(1 - own / sample.total_weight, 1e-300)
    # Subtraction leaves no digits when one row holds nearly all of a column's spread. Such a row stands alone.
    alone = weight * y**2 > (1 - 1e-6) * (own @ y**2)
    labels = np.empty(count, int)
    label_of: dict[tuple[int, ...], int] = defaultdict(lambda: len(label_of))
    for batch in batches(count, len(numeric) + 20):
        x = sample.x[batch, numeric] - sample.x[0, numeric] - means
        remaining = squares - weight[batch, None] * x**2
        alone[batch] |= (remaining < 1e-6 * squares).any(axis=1)
        kept = strongest(products - x * (weight[batch] * y[batch])[:, None], remaining, step.keep)
        choices, choice_of_row = np.unique(kept, axis=0, return_inverse=True)
        labels[batch] = np.array([label_of[tuple(choice)] for choice in choices.tolist()])[choice_of_row.ravel()]
    return np.where(alone, -1 - np.arange(count), labels)


def _by_ranges(values: Floats) -> Ints:
    """A row that alone holds a column's extreme has its own label."""
    holders = np.zeros(len(values), bool)
    for columns in batches(values.shape[1], len(values)):
        some = values[:, columns]
        for extreme in (some == some.min(axis=0), some == some.max(axis=0)):
            holders |= extreme[:, extreme.sum(axis=0) == 1].any(axis=1)
    return np.where(holders, np.arange(len(values)), -1)


def _by_knots(sample: Sample, knots: int) -> Ints:
    """A knot lies between two order statistics, so it depends only on which side of each the missing value was.

    Each end has a label of its own: B-splines learned without a far end are useless as a basis on all rows.
    """
    _, positions, counts = np.unique(sample.x[:, sample.numeric()[0]], return_inverse=True, return_counts=True)
    below = (len(counts) - 2) * np.arange(1, knots + 1) // (knots + 1)
    sides = np.searchsorted(np.unique([below, below + 1]), np.arange(len(counts)))
    sides[[0, -1]] = -2, -3
    return np.where(counts > 1, -1, sides)[positions]


# Each labels the rows, alike where leaving either out would learn the same. None is where no row changes the span.
_STEP_LABELS: dict[type, Callable[[Any, Sample], Ints]] = {FillGaps: _by_medians, Screen: _by_inputs_kept}
_FAMILY_LABELS: dict[type, Callable[[Sample, int], Ints | None]] = {
    Polynomial: lambda sample, _: None,
    Features: lambda sample, _: None,
    Spline: _by_knots,
    Fourier: lambda sample, _: _by_ranges(sample.x[:, sample.numeric()[:1]]),
    Ridge: lambda sample, _: _by_ranges(sample.x[:, sample.numeric()]),
}
