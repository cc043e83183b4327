"""The ground that shortcuts share when they reduce each fold's rows to R factors, and score the folds on those."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Bools, Floats
from ..folds import NEVER_HELD_OUT
from ..refits import Fold
from .complete import OnCompleteRows


class OnRFactors(OnCompleteRows):
    @cached_property
    def sums(self) -> dict[int, Floats]:
        """The held-out SSE on the fitted scale, for the folds that were scored without their rows."""
        return {}

    def sse_in(self, fold: int) -> Floats:
        return self.sums[fold] if fold in self.sums and not self.recipe.scale else super().sse_in(fold)

    def fitted_labels(self, fold: Fold) -> Bools:
        one_of_each = replace(self.folds, labels=np.arange(NEVER_HELD_OUT, self.folds.count))
        return np.ones(self.folds.count + 1, bool) if fold is None else one_of_each.fitting(fold)

    def count(self, fold: Fold) -> int:
        return int(self.label_sizes[self.fitted_labels(fold)].sum())

    def total_weight(self, fold: Fold) -> float:
        return float(self.label_weights[self.fitted_labels(fold)].sum())
