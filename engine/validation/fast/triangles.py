"""The ground that shortcuts share when they reduce each fold's rows to triangles, and score the folds on those."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Bools, Floats, Ints
from ..folds import NEVER_HELD_OUT
from ..refits import Fold
from .complete import OnCompleteRows


class OnTriangles(OnCompleteRows):
    """Labels run from NEVER_HELD_OUT up, so a fold's own is at `fold + 1`."""

    @cached_property
    def sums(self) -> dict[int, Floats]:
        """The held-out SSE on the fitted scale, for the folds that were scored without their rows."""
        return {}

    def sse_in(self, fold: int) -> Floats:
        return self.sums[fold] if fold in self.sums and not self.recipe.scale else super().sse_in(fold)

    @cached_property
    def label_sizes(self) -> Ints:
        return np.append(len(self.sample) - self.folds.sizes.sum(), self.folds.sizes)

    def fitted_labels(self, fold: Fold) -> Bools:
        one_of_each = replace(self.folds, labels=np.arange(NEVER_HELD_OUT, self.folds.count))
        return np.ones(self.folds.count + 1, bool) if fold is None else one_of_each.fitting(fold)

    def count(self, fold: Fold) -> int:
        return int(self.label_sizes[self.fitted_labels(fold)].sum())
