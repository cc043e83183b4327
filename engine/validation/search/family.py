"""The whole search as a family, so the plain loop gives its nested error. No project holds it, so it is not listed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...base.problems import InputError
from ...base.settings import Settings
from ...data.sample import Sample, Variable
from ...models.family import Axis, Family, Path
from ...models.fit import Fits, Preparation
from ...models.recipe import Recipe
from ..evaluate import Evaluation
from ..folds import Folds
from ..grouped import grouped_folds
from ..refits import Fold, Refits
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
        return _fitted(*self.choice(sample), sample)

    def choice(self, sample: Sample) -> tuple[Recipe, int]:
        if not (folds := self._inner_folds(sample)):
            return Recipe(MEAN.family, fill_gaps=self.fill_gaps), 0
        contest = Contest(sample, folds, self.fill_gaps)
        list(contest)
        return contest.chosen.recipe, contest.chosen.complexity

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


class Repeated(Refits):
    """The plain loop over the search, less the work that a finished contest on the same folds has done.

    That contest is the search on all rows, and a fold that chooses a `listed` recipe finds it fitted already.
    """

    def __init__(self, contest: Contest, seed: int, listed: Mapping[Recipe, Evaluation]) -> None:
        self._search, self._chosen, self._listed = Search(contest.fill_gaps, seed), contest.chosen, listed
        super().__init__(Recipe(self._search), contest.sample, contest.folds)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        for fold in folds:
            rows, chosen = self.fitting(fold), self._chosen
            recipe, complexity = (chosen.recipe, chosen.complexity) if fold is None else self._search.choice(rows)
            fit = self._listed[recipe].fit(complexity, fold) if recipe in self._listed else None
            yield Fits(Preparation(), Path([fit]) if fit else _fitted(recipe, complexity, rows))


def _fitted(recipe: Recipe, complexity: int, sample: Sample) -> Path:
    fits = recipe.up_to(complexity).fit(sample)
    return Path([fits.reasons[complexity] or fits.predictor(complexity)])
