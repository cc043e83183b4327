"""The ground that shortcuts share when every fold sees the same inputs: rows that no step would change."""

from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...models.family import Path
from ...models.fit import Fits, Preparation
from ...models.recipe import Recipe
from ...models.steps import FillGaps, Screen
from ..refits import Accelerator, Fold


def is_complete(recipe: Recipe, sample: Sample) -> bool:
    """Whether the rows reach the family as they are, whichever are held out."""
    return all(type(step) in (FillGaps, Screen) and step.is_idle(sample) for step in recipe.steps)


class OnCompleteRows(Accelerator):
    @cached_property
    def scaled(self) -> Sample:
        """With y on the scale that is fitted."""
        return Preparation(self.recipe.y_scale).sample(self.sample)

    @cached_property
    def label_sizes(self) -> Ints:
        """Labels run from NEVER_HELD_OUT up, so a fold's own is at `fold + 1`."""
        return np.append(len(self.sample) - self.folds.sizes.sum(), self.folds.sizes)

    @cached_property
    def label_weights(self) -> Floats:
        weights = self.sample.weights
        return np.asarray(self.label_sizes if weights is None else np.bincount(self.folds.labels + 1, weights), float)

    def fits_of(self, fold: Fold, path: Path) -> Fits:
        """Only the fit to all rows meets new rows, so it alone learns the steps."""
        if fold is None:
            preparation, prepared = self.recipe.prepare(self.sample)
            return Fits(preparation, path, prepared)
        scale = self.recipe.y_scale
        return Fits(Preparation(scale), path, self.scaled.take(self.folds.fitting(fold)) if scale else None)
