"""The whole search as a family, so the plain loop gives its nested error. No project holds it, so it is not listed."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ...base.problems import InputError
from ...base.settings import Settings
from ...data.sample import Sample, Variable
from ...models.family import Axis, Family, Path
from ...models.recipe import Recipe
from ..folds import Folds
from ..grouped import grouped_folds
from ..shuffled import shuffled_folds
from ..timed import forward_folds
from .contest import Contest
from .lineup import MEAN

_FEW_ROWS = 200


class Search(Family, Settings, frozen=True, tag="search"):
    """It takes rows with their gaps, since each of its own folds must fill them afresh."""

    fill_gaps: bool = True
    seed: int = 0

    title: ClassVar[str] = "Search"

    def axis(self, variables: Sequence[Variable]) -> Axis:
        return Axis.counting("Search", ["the search"])

    def fit_path(self, sample: Sample) -> Path:
        if not (folds := self._inner_folds(sample)):
            return Path([Recipe(MEAN.family, fill_gaps=self.fill_gaps).fit(sample).predictor(0)])
        contest = Contest(sample, folds, self.fill_gaps, in_brief=True)
        list(contest)
        return Path([contest.chosen.fit])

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
