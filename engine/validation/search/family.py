"""The search among readable models as a family, so the plain loop gives its nested error. No project holds it."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ...base.problems import InputError
from ...base.settings import Settings
from ...data.sample import Sample, Variable
from ...models.family import Axis, Family, Path
from ...models.mean import mean_of
from ...models.recipe import Recipe
from ..folds import Folds
from ..grouped import grouped_folds
from ..shuffled import shuffled_folds
from ..timed import forward_folds
from .contest import Contest, Entrant, a_third
from .lineup import MEAN

_FEW_ROWS = 200


class Search(Family, Settings, frozen=True, tag="search"):
    """It takes rows with their gaps, since each of its own folds must fill them afresh."""

    base: Recipe = Recipe(fill_gaps=True)
    seed: int = 0
    entrants: tuple[Entrant, ...] | None = None  # in place of the lineup, on a third of the rows

    title: ClassVar[str] = "Search"

    def axis(self, variables: Sequence[Variable]) -> Axis:
        return Axis.counting("Search", ["the search"])

    def fit_path(self, sample: Sample) -> Path:
        if not (folds := self._inner_folds(sample)):
            return Path([mean_of(sample)])
        if self.entrants is None:
            contest = Contest(sample, folds, self.base)
            list(contest.run())
        else:
            contest = Contest(sample, a_third(folds), self.base)
            for kind, scale in ((MEAN, self.base.scale), *self.entrants):
                list(contest.enter(kind, scale))
        return Path([contest.readable.fit])

    def _inner_folds(self, sample: Sample) -> Folds | None:
        """None where the rows are too few to divide."""
        count = 5 if len(sample) < _FEW_ROWS else 3
        try:
            if sample.times is not None:
                return forward_folds(sample.times, min(3, len(np.unique(sample.times)) - 1))
            if sample.groups is not None:
                return grouped_folds(sample.groups, min(count, len(np.unique(sample.groups))), self.seed)
        except InputError:
            return None
        return shuffled_folds(len(sample), min(count, len(sample)), self.seed) if len(sample) > 1 else None
