"""The ground for shortcuts that give errors alone. A model is fitted, plainly, only if it is asked for."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from ...base.arrays import Floats
from ...base.progress import Progress
from ...data.sample import Sample
from ...models.family import Path, Predictor
from ...models.fit import Fits, Preparation
from ..refits import Accelerator, Fold, Misses

MOST_CELLS = 5_000_000


class ErrorsFirst(Accelerator):
    """For unweighted rows, with y on its own scale."""

    preparation = Preparation()  # of all rows. `errors` sets it, if the recipe has steps
    _held_out: Floats | None = None

    def errors(self) -> tuple[Floats, Floats] | None:
        """Each row's held-out error (candidates, rows), and the SSE of the fits to all rows.

        None leaves it to the plain loop, as it must unless every fold determines every candidate.
        """
        raise NotImplementedError

    def start(self, progress: Progress) -> Progress:
        if not (found := self.errors()):
            return super().start(progress)
        self._held_out, sse = found
        self.keep(None, Fits(self.preparation, _Later(sse, partial(self.recipe.fit, self.sample))))
        return progress

    def is_at_hand(self, fold: Fold) -> bool:
        return True

    def misses(self, progress: Progress, complexity: int | None = None) -> Iterator[Misses]:
        if self._held_out is None:
            return super().misses(progress, complexity)
        rows, wanted = np.flatnonzero(self.folds.labels >= 0), slice(None) if complexity is None else [complexity]
        return iter([Misses(rows, self._held_out[wanted].take(rows, axis=1), complexity or 0)])

    def fold_sse(self, progress: Progress) -> Floats:
        if self._held_out is None:
            return super().fold_sse(progress)
        labels = self.folds.labels + 1
        return np.array([np.bincount(labels, each**2)[1:] for each in self._held_out], float).T


class _Later(Path):
    def __init__(self, sse: Floats, fit: Callable[[], Fits]) -> None:
        self.reasons = (None,) * len(sse)
        self._sse, self._fit = sse, fit

    @cached_property
    def _fitted(self) -> Path:
        return self._fit().path

    def predictor(self, complexity: int) -> Predictor:
        return self._fitted.predictor(complexity)

    def predict_all(self, x: Floats) -> Floats:
        return self._fitted.predict_all(x)

    def sse(self, fitted: Sample) -> Floats:
        return self._sse
