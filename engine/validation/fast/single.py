"""The sweep over degrees of one numeric input: every degree and fold from one pass over the rows."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, portion, pulsing, unreported
from ...data.sample import Sample
from ...models.family import Family
from ...models.fit import Solution
from ..folds import NEVER_HELD_OUT, Folds
from ..refits import Sweeper
from ..sweep import Scores, fold_scores
from .compression import blocks_by_label, plain_block
from .leverages import RowPass
from .pairs import Pairs
from .stack import Stack
from .subsets import fit_subsets

_PLAIN_ROWS_A_FOLD = 50  # with about ten folds or more, fewer rows than this are quicker uncompressed


class SingleSweeper(Sweeper):
    """Gives the same numbers as `Sweeper`, without a refit for each fold."""

    def residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        residuals = np.empty(len(self.sample))
        with pulsing(progress) as report:
            for rows, errors, _ in RowPass(self._pairs, portion(report, 0, 0.3)).in_sample(portion(report, 0.3, 1)):
                residuals[rows] = errors[complexity]
        return residuals

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self.sample, self.family.candidates)

    def _validate(self, progress: Progress) -> Scores:
        if self.folds.is_leave_one_out:
            self._pass = RowPass(self._pairs, portion(progress, 0, 0.3))
            self._solutions[None, 0] = self._pairs.solution(self._pass.whole, 0, self._pass.leftover, len(self.sample))
            return self._score_rows(0, portion(progress, 0.3, 1))[0]
        self._fold_sse = self._fit_folds(progress)
        if self.folds.count > 1:
            return fold_scores(self._fold_sse, self.folds.sizes)
        (sse,), (_, se, _) = self._fold_sse, self._score_rows(0, unreported)[0]
        return sse / self.folds.sizes[0], se, sse

    def _fit_folds(self, progress: Progress) -> Floats:
        """Solve every fold and the whole. Returns the held-out SSE, shaped (folds, degrees)."""
        folds, pairs = self.folds, self._pairs
        leftovers = np.zeros(folds.count + 1)  # by label, from NEVER_HELD_OUT up
        if len(pairs) <= _PLAIN_ROWS_A_FOLD * max(folds.count, 10):
            blocks, share = [plain_block(*pairs.scaled(slice(None)))], 0.0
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
        sizes = np.concatenate([[len(pairs) - folds.sizes.sum()], folds.sizes])
        for fold, (leftover, rows) in enumerate(zip(parts @ leftovers, (parts @ sizes).tolist(), strict=True)):
            self._solutions[fold if fold < folds.count else None, 0] = pairs.solution(fitted, fold, leftover, rows)
        return fitted.held_out_sse[:-1] + leftovers[1:, None]

    def _left_out(self, stage: int, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        return self._pass.left_out(progress)

    def _solve(self, folds: Sequence[int | None], stage: int) -> Iterator[Solution]:
        """Only leave-one-out folds are not known already."""
        rows = np.array(folds)
        row_pass = self._pass.keeping(rows)
        fitted = row_pass.without_each(rows)
        return (self._pairs.solution(fitted, at, row_pass.leftover, len(self.sample) - 1) for at in range(len(rows)))


def _distinct_counts(values: Floats, labels: Ints, folds: Folds) -> Ints:
    """How many distinct values each fold fits, and last how many there are in all."""
    order = np.lexsort([labels, values])
    values, labels = values[order], labels[order]
    changes = values[1:] != values[:-1]
    lowest, highest = labels[np.concatenate([[True], changes])], labels[np.concatenate([changes, [True]])]
    if folds.forward:
        return np.bincount(lowest + 1, minlength=folds.count + 1).cumsum()
    return len(lowest) - np.bincount(lowest[lowest == highest] + 1, minlength=folds.count + 2)[1:]


def sweeper_for(family: Family, sample: Sample, folds: Folds, progress: Progress = unreported) -> Sweeper:
    return (SingleSweeper if family.single_polynomial else Sweeper)(family, sample, folds, progress)
