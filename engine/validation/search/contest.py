"""Trying the lineup on some folds, and choosing.

The lowest of many errors is often only the luckiest, and on real tables that choice predicts worse than the additive
model does alone. So the additive model holds the title, and a rival has to beat it by more than luck would.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.progress import pulse
from ...data.sample import Sample
from ...models.fit import Fit
from ...models.recipe import Recipe
from ...models.scales import ScaleName
from ..evaluate import Evaluation, evaluate
from ..folds import NEVER_HELD_OUT, Folds
from ..sweep import rounding_floor
from .lineup import ADDITIVE, MEAN, Kind, additive_work_a_row, line_work, rivals, scales_for

# In standard errors of the difference between two entries, row by row.
_FOR_ANOTHER_SCALE, _FOR_ANOTHER_KIND, _OVER_THE_MEAN = 1, 2, 1
_SHORT_FORMULA = 4  # terms. In one input, such a formula has too little freedom to be lucky, and needs no margin
_LARGE_WORK, _MOST_LINE_WORK = 2e8, 3e9
_ONE_SCALE = "The table is large, so a trial on some of the folds chose the scale of y for the costlier models."


class Result(Struct, frozen=True, eq=False):
    kind: Kind
    recipe: Recipe
    complexity: int
    mse: float
    se: float
    fit: Fit  # to all the rows
    squares: Floats  # of its held-out misses, weighted

    @property
    def terms(self) -> float:
        """How many numbers it takes to write down."""
        return _terms(self.fit)


class Contest:
    """Iterate over it for each result as it comes. `chosen` is the choice so far."""

    def __init__(self, sample: Sample, folds: Folds, fill_gaps: bool, in_brief: bool = False) -> None:
        """`in_brief`, a large table is scored on a third of the folds, which is enough to choose by."""
        self.sample, self.fill_gaps, self.rounding = sample, fill_gaps, rounding_floor(sample.y)
        self.results: list[Result] = []
        self.left_out: list[str] = []  # sentences
        self._trial_folds = _a_third(folds)
        self.folds = self._trial_folds if in_brief and self.is_large else folds
        # A line and a polynomial on one scale share a sweep.
        self._evaluate = lru_cache(3)(lambda recipe, folds: _evaluated(recipe, sample, folds))

    @cached_property
    def is_large(self) -> bool:
        return len(self.sample) * additive_work_a_row(self.sample) > _LARGE_WORK

    def __iter__(self) -> Iterator[Result]:
        yield from self._enter(MEAN, None)
        scales = allowed = scales_for(self.sample)
        if self.is_large and len(scales) > 1:
            trials = self._trials(scales)
            scales = [self._holder(trials).recipe.scale] if trials else scales[:1]
            self.left_out.append(_ONE_SCALE)
        for scale in scales:
            yield from self._enter(ADDITIVE, scale)
        additive = [result for result in self.results if result.kind is ADDITIVE]
        leading = self._holder(additive).recipe.scale if additive else None
        if line_work(self.sample) > _MOST_LINE_WORK:
            self.left_out.append("Lines, ridge and the lasso were left out: with so many terms they take minutes.")
            return
        for kind in rivals(self.sample):
            # The plain line is what people compare with, so it is the one to keep where only one can be afforded.
            for scale in allowed if kind.any_scale else [None if kind.highest == 1 or kind.is_shape else leading]:
                yield from self._enter(kind, scale)

    @property
    def chosen(self) -> Result:
        mean, *others = self.results
        if exact := [result for result in self.results if result.mse <= self.rounding]:
            return min(exact, key=simplicity)
        if not others:
            return mean
        additive = [result for result in others if result.kind is ADDITIVE]
        holder = self._holder(additive) if additive else min(others, key=lambda result: result.mse)
        short = _SHORT_FORMULA * (len(self.sample.variables) == 1)
        winner = min(
            [holder, *(result for result in others if result.kind is not ADDITIVE)],
            key=lambda rival: _behind(rival, holder, _FOR_ANOTHER_KIND * (rival.terms > short)),
        )
        return winner if _behind(winner, mean, _OVER_THE_MEAN) < 0 else mean

    def _trials(self, scales: Sequence[ScaleName | None]) -> list[Result]:
        """The root lies between the other two scales. Where one of them beats it, the other is not tried."""
        trials: dict[ScaleName | None, Result] = {}
        for scale in scales:
            if "sqrt" in trials and any(each.mse < trials["sqrt"].mse for each in trials.values()):
                break
            if result := self._result(ADDITIVE, scale, self._trial_folds):
                trials[scale] = result
        return list(trials.values())

    @staticmethod
    def _holder(additive: Sequence[Result]) -> Result:
        return min(additive, key=lambda rival: _behind(rival, additive[0], _FOR_ANOTHER_SCALE))

    def _enter(self, kind: Kind, scale: ScaleName | None) -> Iterator[Result]:
        if result := self._result(kind, scale, self.folds):
            self.results.append(result)
            yield result
        elif kind is MEAN:
            raise InputError("These folds leave too few rows to fit even a mean. Use other folds.", "validation")
        elif not kind.is_shape:
            self.left_out.append(f"{kind.name} could not be fitted to these rows.")

    def _result(self, kind: Kind, scale: ScaleName | None, folds: Folds) -> Result | None:
        recipe = Recipe(kind.family, scale, self.fill_gaps)
        try:
            evaluation = self._evaluate(recipe, folds)
        except InputError:
            return None
        sweep = evaluation.sweep
        scored = np.flatnonzero(np.isfinite(sweep.cv_mse))
        scored = scored[(scored >= kind.lowest) & (scored <= (kind.highest or len(sweep.cv_mse)))]
        if not len(scored):
            return None
        errors = np.maximum(sweep.cv_mse[scored], self.rounding)
        at = int(scored[-1] if kind is ADDITIVE else scored[np.argmin(errors)])
        squares = self.sample.weighed(evaluation.held_out_residuals(at) ** 2)
        mse, se = float(sweep.cv_mse[at]), float(sweep.cv_se[at])
        fit = evaluation.fit(at)
        return Result(kind, recipe, at, mse, se, fit, squares[~np.isnan(squares)]) if fit else None


def simplicity(result: Result) -> tuple[float, bool]:
    """A sort key."""
    return result.terms, result.recipe.scale is not None


def _terms(fit: Fit) -> float:
    """Endless for a model with no equation."""
    if fit.linear:
        return fit.linear.size - len(fit.linear.estimate.left_out)
    return np.inf if fit.predictor.is_penalised else fit.predictor.parameters


def _evaluated(recipe: Recipe, sample: Sample, folds: Folds) -> Evaluation:
    return evaluate(recipe, sample, folds, _pulsed)


def _pulsed(_share: float) -> None:
    pulse()


def _behind(rival: Result, holder: Result, margin: float) -> float:
    """How much more error the rival has, plus the margin. Below zero, it wins."""
    unit = max(rival.squares.max(), holder.squares.max()) or 1.0  # or the squares of squares could overflow
    excess = (rival.squares - holder.squares) / unit
    return float(unit * (excess.mean() + margin * excess.std() / np.sqrt(len(excess))))


def _a_third(folds: Folds) -> Folds:
    """One hold-out, made of whole folds. In time order it is the latest of them."""
    held = folds.labels >= folds.count - max(folds.count // 3, 1)
    return Folds(np.where(held, 0, NEVER_HELD_OUT), 1)
