"""A named curve's folds, fitted together: one at a time, the calls cost far more than the arithmetic.

No fold starts from another's answer. Each takes its starts from its own rows and makes the steps that it would make
alone, so it reaches the same optimum even where there are several.
"""

from collections.abc import Iterator, Sequence

from ...base.progress import Progress, batches
from ...data.sample import Sample
from ...models.curves.family import Curve
from ...models.curves.fitting import SEARCHED_ROWS
from ...models.fit import Fits
from ...models.recipe import Recipe
from ..folds import Folds
from ..refits import Accelerator, Fold


class CurvesTogether(Accelerator):
    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        named = type(recipe.family) is Curve and recipe.family.shape is not None
        return named and len(sample) <= SEARCHED_ROWS and not sample.gappy

    def start(self, progress: Progress) -> Progress:
        folds: list[Fold] = [None, *range(self.folds.count)]
        for fold, fits in zip(folds, self.fit_each(folds), strict=True):
            self.keep(fold, fits)
        return super().start(progress)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        family = self.recipe.family
        assert isinstance(family, Curve)
        for some in batches(len(folds), 10 * len(self.sample)):
            prepared = [self.recipe.prepare(self.fitting(fold)) for fold in folds[some]]
            paths = family.fit_paths([rows for _, rows in prepared])
            for (preparation, rows), path in zip(prepared, paths, strict=True):
                yield Fits(preparation, path, rows)
