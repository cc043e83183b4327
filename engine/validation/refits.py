"""The plain loop: learn everything again from each fold's fitting rows, and predict the rows that it holds out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.progress import Progress, batches
from ..data.sample import Sample
from ..models.family import UNDETERMINED
from ..models.fit import Fits
from ..models.recipe import Recipe
from .folds import Folds

MOST_REFITS = 10_000
MOST_RESTARTS = 20  # folds from whose optima the fit to all rows is restarted
_KEPT_CELLS, _KEPT_MISSES = 20_000_000, 1_000_000

Fold = int | None  # None is the fit to all rows


class Misses(NamedTuple):
    """y less its held-out prediction."""

    rows: Ints
    errors: Floats  # (candidates, rows)
    first: int = 0  # the complexity that they start at


class Refits:
    """It defines every number. An `Accelerator` overrides those parts that it can do faster."""

    def __init__(self, recipe: Recipe, sample: Sample, folds: Folds) -> None:
        self.recipe, self.sample, self.folds = recipe, sample, folds
        self.axis, self.loss = recipe.axis(sample.variables), recipe.objective
        self.kept: dict[Fold, Fits] = {}
        self.reasons: dict[int, str] = {}  # by complexity, where some fit gave a reason of its own
        self._kept_cells = 0
        self._misses: dict[int, list[Misses]] = {}

    def start(self, progress: Progress) -> Progress:
        """The work that comes before any fold is scored. Returns the progress that is left."""
        whole = self.fits(None)  # first, because it is the one most likely to be refused
        if self.recipe.family.has_local_optima and not all(whole.reasons):
            count = self.folds.count
            some = np.linspace(0, count - 1, min(count, MOST_RESTARTS)).round().astype(int).tolist()
            whole = self.keep(None, whole.restarted([self.fits(fold) for fold in some]))
        if objection := whole.objection:
            raise InputError(objection, "model")
        return progress

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        return (self.recipe.fit(self.fitting(fold)) for fold in folds)

    def misses(self, progress: Progress, complexity: int | None = None) -> Iterator[Misses]:
        """Every held-out row once for each candidate. Given a complexity, the other candidates may be missing."""
        for fold in range(self.folds.count):
            progress(fold / self.folds.count)
            yield from self.misses_in(fold, complexity)

    def fold_sse(self, progress: Progress) -> Floats:
        """(folds, candidates): the weighted sums of squares of the misses."""
        sums = np.zeros((self.folds.count, len(self.axis)))
        for fold in range(self.folds.count):
            progress(fold / self.folds.count)
            sums[fold] = self.sse_in(fold)
        return sums

    def sse_in(self, fold: int) -> Floats:
        return np.asarray(sum(self.squares(each).sum(axis=1) for each in self.misses_in(fold)))

    def squares(self, misses: Misses) -> Floats:
        """Weighted, and in place of the errors. For a yes or no, or a count, they are the deviance's."""
        return self.sample.weighed(self.loss.squares(self.sample.y[misses.rows], misses.errors), misses.rows)

    def residuals(self, complexity: int, progress: Progress) -> Floats:
        """Of the fit to all rows."""
        return self.sample.y - self.fits(None).predictor(complexity).predict(self.sample.x)

    def misses_in(self, fold: int, complexity: int | None = None) -> Iterator[Misses]:
        """An analysis asks for them several times, so those of all candidates are kept unless they are many."""
        if fold not in self._misses:
            if complexity is not None or len(self.sample) * len(self.axis) > _KEPT_MISSES:
                return self.predicted_misses(fold, complexity)
            self._misses[fold] = list(self.predicted_misses(fold, None))
        return (Misses(rows, errors.copy()) for rows, errors, _ in self._misses[fold])

    def predicted_misses(self, fold: int, complexity: int | None) -> Iterator[Misses]:
        rows, fits = np.flatnonzero(self.folds.held_out(fold)), self.fits(fold)
        for batch in batches(len(rows), len(self.axis)):
            x, y = self.sample.x[rows[batch]], self.sample.y[rows[batch]]
            if complexity is None or fits.reasons[complexity]:
                yield Misses(rows[batch], y - fits.predict_all(x))
            else:
                yield Misses(rows[batch], (y - fits.predictor(complexity).predict(x))[None], complexity)

    def fitting(self, fold: Fold) -> Sample:
        return self.sample if fold is None else self.sample.take(self.folds.fitting(fold))

    def is_at_hand(self, fold: Fold) -> bool:
        """Whether its fits are worth showing unasked."""
        return fold in self.kept

    def fits(self, fold: Fold) -> Fits:
        return self.kept.get(fold) or self.keep(fold, next(self.fit_each([fold])))

    def keep(self, fold: Fold, fits: Fits) -> Fits:
        """Hundreds of folds of a wide model would fill memory, so those are fitted again when asked for."""
        self.note(fits.reasons)
        if fold is None or self._kept_cells + fits.cells < _KEPT_CELLS:
            self.kept[fold] = fits
            self._kept_cells += fits.cells * (fold is not None)
        return fits

    def note(self, reasons: Sequence[str | None], first: int = 0) -> None:
        if any(reasons):
            self.reasons |= {
                at: reason for at, reason in enumerate(reasons, first) if reason and reason != UNDETERMINED
            }


class Accelerator(Refits):
    """An exact shortcut. The contract test holds each one that is registered equal to the plain loop."""

    is_for_groups = False  # no other is offered a recipe that is robust, or fitted by group

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        """Name the exact families and steps that it is proved for, so that a new one never falls in unasked."""
        raise NotImplementedError
