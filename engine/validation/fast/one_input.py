"""A polynomial in one numeric input: every degree and fold from one pass over the rows."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, portion
from ...data.sample import Sample
from ...models.fit import Fits
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ..folds import NEVER_HELD_OUT, Folds
from ..refits import Fold, Misses
from .complete import OnCompleteRows, is_complete
from .compression import Stack, blocks_by_label, plain_block
from .leverages import RowPass
from .pairs import Pairs
from .subsets import fit_subsets

_PLAIN_ROWS_A_FOLD = 50  # with about ten folds or more, fewer rows than this are quicker uncompressed


class OneInput(OnCompleteRows):
    """The pass gives the errors as well as the fits, unless y has a scale: errors then need the rows again."""

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        is_curve = type(recipe.family) is Polynomial and recipe.family.intercept
        lone_number = len(sample.variables) == 1 and sample.variables[0].kind != "category"
        return (
            is_curve and lone_number and not (recipe.scale and folds.is_leave_one_out) and is_complete(recipe, sample)
        )

    def start(self, progress: Progress) -> Progress:
        if self.folds.is_leave_one_out:
            self._pass = RowPass(self._pairs, portion(progress, 0, 0.3))
            whole = self._pairs.path(self._pass.whole, 0, self._pass.leftover, self.sample.total_weight)
            self.keep(None, self.fits_of(None, whole))
            return portion(progress, 0.3, 1)
        share = 0.8 if self.recipe.scale or self.folds.count == 1 else 1
        self._fold_sse = self._fit_folds(portion(progress, 0, share))
        return portion(progress, share, 1)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        if not self.folds.is_leave_one_out:
            return super().fit_each(folds)
        rows = np.array(folds)
        row_pass = self._pass.keeping(rows)
        fitted, totals = (
            row_pass.without_each(rows),
            self.sample.total_weight - self.sample.weighed(np.ones(len(rows)), rows),
        )
        paths = (self._pairs.path(fitted, at, row_pass.leftover, total) for at, total in enumerate(totals))
        return map(self.fits_of, folds, paths)

    def misses(self, progress: Progress, complexity: int | None = None) -> Iterator[Misses]:
        if not self.folds.is_leave_one_out:
            return super().misses(progress)
        return (Misses(rows, errors) for rows, errors in self._pass.left_out(progress))

    def fold_sse(self, progress: Progress) -> Floats:
        return super().fold_sse(progress) if self.recipe.scale else self._fold_sse

    def residuals(self, complexity: int, progress: Progress) -> Floats:
        if self.recipe.scale:
            return super().residuals(complexity, progress)
        residuals = np.empty(len(self.sample))
        for rows, errors, _ in RowPass(self._pairs, portion(progress, 0, 0.3)).in_sample(portion(progress, 0.3, 1)):
            residuals[rows] = self._pairs.unweighted(errors[complexity], rows)
        return residuals

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self.scaled, len(self.axis))

    def _fit_folds(self, progress: Progress) -> Floats:
        """Solve every fold and the whole. Returns the held-out SSE, shaped (folds, degrees)."""
        folds, pairs = self.folds, self._pairs
        leftovers = np.zeros(folds.count + 1)  # by label, from NEVER_HELD_OUT up
        if len(pairs) <= _PLAIN_ROWS_A_FOLD * max(folds.count, 10):
            blocks, share = [plain_block(pairs.scaled(slice(None)))], 0.0
            entry_labels = value_labels = folds.labels
        else:
            blocks, labels, done = [], [], 0
            share = len(pairs) / (len(pairs) + 2 * pairs.size * folds.count**2)  # roughly, of the time
            for label, members in blocks_by_label(folds.labels, folds.count):
                progress(share * done / len(pairs))
                for _, block in pairs.blocks(members):
                    blocks.append(block)
                    labels.append(label)
                    leftovers[label + 1] += block.leftover
                done += len(members)
            entry_labels = np.repeat(labels, [len(block.y) for block in blocks])
            value_labels = np.repeat(labels, [len(block.distinct) for block in blocks])
        # The last subset holds nothing out: it is the fit to all rows.
        subsets, fits = np.arange(folds.count + 1)[:, None], np.less if folds.forward else np.not_equal
        limits = _distinct_counts(np.concatenate([block.distinct for block in blocks]), value_labels, folds)
        masks = fits(entry_labels, subsets), entry_labels == subsets
        fitted = fit_subsets(Stack(blocks), *masks, limits, pairs.size, portion(progress, share, 1))
        parts = fits(np.arange(NEVER_HELD_OUT, folds.count), subsets)
        for at, (leftover, total) in enumerate(zip(parts @ leftovers, parts @ self.label_weights, strict=True)):
            fold = at if at < folds.count else None
            self.keep(fold, self.fits_of(fold, pairs.path(fitted, at, leftover, total)))
        return fitted.held_out_sse[:-1] + leftovers[1:, None]


def _distinct_counts(values: Floats, labels: Ints, folds: Folds) -> Ints:
    """How many distinct values each fold fits, and last how many there are in all."""
    order = np.lexsort([labels, values])
    values, labels = values[order], labels[order]
    changes = values[1:] != values[:-1]
    lowest, highest = labels[np.concatenate([[True], changes])], labels[np.concatenate([changes, [True]])]
    if folds.forward:
        return np.bincount(lowest + 1, minlength=folds.count + 1).cumsum()
    return len(lowest) - np.bincount(lowest[lowest == highest] + 1, minlength=folds.count + 2)[1:]
