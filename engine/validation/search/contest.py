"""Trying the lineup on some folds: the readable models, and the flexible ones with their blend."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ...base.problems import InputError
from ...base.progress import pulse
from ...base.settings import changed
from ...data.sample import Sample
from ...models.blend import Blend
from ...models.recipe import Recipe
from ...models.scales import ScaleName
from ...models.steps import Without, transformed
from ..evaluate import Evaluation, evaluate
from ..folds import NEVER_HELD_OUT, Folds
from ..rules import Comparison
from .judge import Judge, Result
from .lineup import ADDITIVE, KERNEL, MEAN, TREES, Kind, additive_work_a_row, line_work, rivals, scales_for

Entrant = tuple[Kind, ScaleName | None]

_LARGE_WORK, _MOST_LINE_WORK = 2e8, 3e9
_ROUNDS_OF_A_LIKELIHOOD = 5
_MOST_INPUTS_FOR_TREES = 30  # of a large table
_NO_TREES = "Boosted trees were left out: on a table this wide they add more time than accuracy."
_NO_PENALTIES = "Ridge and the lasso were left out: reweighting the rows at every penalty takes minutes."
_ONE_SCALE = "To save time, a trial on some of the folds chose the scale of y for each model."
_NO_LINES = "Lines, ridge and the lasso were left out: with so many terms they take minutes."


class Contest:
    """`base` holds what every entry keeps: the filling of gaps, the loss, any groups, and any scale for y."""

    def __init__(self, sample: Sample, folds: Folds, base: Recipe) -> None:
        self.sample, self.folds, self.base, self.judge = sample, folds, base, Judge.of(sample, folds, base)
        self.results: list[Result] = []  # the readable ones, with the mean first
        self.members: list[Result] = []  # of the blend, in its order
        self.has_an_answer = False  # the readable choice is made, or is unlikely to change
        self._blend: Result | None = None
        self._additive: list[Evaluation] = []  # held, so that the blend finds their fits
        self.left_out: list[str] = []  # sentences
        self._inputs = transformed(sample, Without(base.by).learn(sample)) if base.by else sample
        self._scales = [base.scale] if base.scale or base.objective.outcome != "number" else scales_for(sample)
        # A line and a polynomial on one scale share a sweep.
        self._evaluate = lru_cache(3)(lambda recipe: evaluate(recipe, sample, folds, lambda _: pulse()))

    @cached_property
    def is_large(self) -> bool:
        """For the work that it takes. A robust fit is dozens of plain ones, and a fit by likelihood is several."""
        most = _LARGE_WORK / (_ROUNDS_OF_A_LIKELIHOOD if self.base.objective.link else 1)
        return self.base.is_robust or len(self.sample) * additive_work_a_row(self.sample) > most

    @property
    def readable(self) -> Result:
        """The choice so far among the readable models."""
        return self.judge.readable(self.results)

    @property
    def blend(self) -> Result | None:
        """If it beats that choice. It is one of its members where that takes the whole share."""
        blend, others = self._blend, (self.readable.residuals, self.results[0].residuals)
        return blend if blend and self.judge.is_worth_blending(blend.residuals, *others) else None

    @property
    def listed(self) -> list[Result]:
        return list(dict.fromkeys(filter(None, [*self.results, *self.members, self.blend])))

    def run(self, with_flexible: bool = False) -> Iterator[None]:
        """It pauses whenever there is news. On a large table the rivals seldom win and are slow, so they come last."""
        yield from self.enter(MEAN, self.base.scale)
        for scale in self._scales_of(ADDITIVE):
            self.has_an_answer = self.is_large
            yield from self.enter(ADDITIVE, scale)
        if not self.is_large:
            yield from self._rivals()
            self.has_an_answer = True
            yield
        if with_flexible:
            yield from self._flexible()
        if self.is_large:
            yield from self._rivals()

    def _rivals(self) -> Iterator[None]:
        if line_work(self.sample) * (_ROUNDS_OF_A_LIKELIHOOD**2 if self.base.objective.link else 1) > _MOST_LINE_WORK:
            self.left_out.append(_NO_LINES)
            return
        for kind in rivals(self._inputs, self.base.objective):
            if kind.is_penalised and self.base.is_robust:
                self.left_out.append(_NO_PENALTIES)
                continue
            for scale in self._scales_of(kind):
                yield from self.enter(kind, scale)

    def _flexible(self) -> Iterator[None]:
        """On the readable winner's scale for y, or else on the additive model's."""
        readable, additive = self.readable, [result for result in self.results if result.kind is ADDITIVE]
        if not additive or readable.mse <= self.judge.rounding:
            return
        own = [result for result in additive if result.recipe.scale == readable.recipe.scale]
        self.members = [own[0] if own and readable.kind is not MEAN else self.judge.among_scales(additive)]
        scale, kinds = self.members[0].recipe.scale, [KERNEL, TREES]
        if self.is_large and len(self.sample.variables) > _MOST_INPUTS_FOR_TREES:
            self.left_out.append(_NO_TREES)
            kinds.remove(TREES)
        for kind in kinds:
            if not (result := self._result(kind, scale)):
                return
            self.members.append(result)
            yield
        residuals = np.array([member.residuals for member in self.members])
        shares = self.judge.shares(residuals)
        if max(shares) == sum(shares):
            self._blend = self.members[shares.index(max(shares))]
        else:
            self._blend = self._result(Kind("Blend", Blend(shares[0], shares[1], sum(shares[2:])), 1), scale)
        yield

    def enter(self, kind: Kind, scale: ScaleName | None) -> Iterator[None]:
        if result := self._result(kind, scale):
            self.results.append(result)
            yield
        elif kind is MEAN:
            raise InputError("These folds leave too few rows to fit even a mean. Use other folds.", "validation")
        elif not kind.is_shape:
            self.left_out.append(f"{kind.name} could not be fitted to these rows.")

    def _scales_of(self, kind: Kind) -> Sequence[ScaleName | None]:
        if kind.scales == "none":
            return [] if self.base.scale else [None]
        additive = [result for result in self.results if result.kind is ADDITIVE]
        leading = [self.judge.among_scales(additive).recipe.scale] if additive else self._scales[:1]
        if kind.scales == "leading":
            return leading
        if not self.is_large or len(self._scales) == 1:
            return self._scales
        if kind.is_line:  # the plain line is what people compare with
            return list(dict.fromkeys([None, *leading]))
        self.left_out.append(_ONE_SCALE)
        return [Contest(self.sample, a_third(self.folds), self.base).scale_for(kind)]

    def scale_for(self, kind: Kind) -> ScaleName | None:
        """The root lies between the other two scales. Where one of them beats it, the other is not tried."""
        trials: dict[ScaleName | None, Result] = {}
        for scale in self._scales:
            if "sqrt" in trials and any(each.mse < trials["sqrt"].mse for each in trials.values()):
                break
            if result := self._result(kind, scale):
                trials[scale] = result
        return self.judge.among_scales(list(trials.values())).recipe.scale if trials else self._scales[0]

    def _result(self, kind: Kind, scale: ScaleName | None) -> Result | None:
        recipe = changed(self.base, family=kind.family, scale=scale)
        if kind is MEAN and recipe.grouping:
            recipe = changed(recipe, grouping="common")
        try:
            evaluation = self._evaluate(recipe)
        except InputError:
            return None
        scored = np.flatnonzero(np.isfinite(evaluation.sweep.cv_mse))
        scored = scored[(scored >= kind.lowest) & (scored <= (kind.highest or len(evaluation.axis)))]
        if not len(scored):
            return None
        if kind is ADDITIVE:
            self._additive.append(evaluation)
            stages = scored if self.judge.has_few_rows else scored[-1:]
            results = [result for at in stages.tolist() if (result := self._candidate(kind, evaluation, at))]
            return self.judge.stage(results) if results else None
        if kind.detail:  # the number in its name is the one that the family would be given by itself
            at = Comparison(evaluation).choice(kind.lowest)
        elif kind is TREES:  # as it is in the blend
            at = scored[-1]
        else:
            at = scored[np.argmin(np.maximum(evaluation.cv_loss[scored], self.judge.rounding))]
        return self._candidate(kind, evaluation, int(at))

    def _candidate(self, kind: Kind, evaluation: Evaluation, at: int) -> Result | None:
        if not (fit := evaluation.fit(at)):
            return None
        mse, se = float(evaluation.sweep.cv_mse[at]), float(evaluation.sweep.cv_se[at])
        return Result(kind, evaluation.recipe, at, mse, se, fit, evaluation.held_out_residuals(at)[self.judge.rows])


def a_third(folds: Folds) -> Folds:
    """One hold-out, made of whole folds. In time order it is the latest of them."""
    held = folds.labels >= folds.count - max(folds.count // 3, 1)
    return Folds(np.where(held, 0, NEVER_HELD_OUT), 1)
