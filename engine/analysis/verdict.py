"""What the sweep says about the shown model, in plain sentences."""

import math
from typing import Literal

import numpy as np
from msgspec import Struct

from ..base.wording import capitalised, counted, isolated, listed, quoted, rounded
from ..data.phrases import size_text
from ..data.table import date_text
from ..project.project import Project
from .inference.model import FittedModel
from .inference.stray_curve import MOST_INPUTS, Stray, stray_of
from .study import Study

Standing = Literal["best", "good", "underfits", "overfits", "unscored"]
_LEAST_GAIN = 0.005  # in RMSE; less would be shown as 0%


class Verdict(Struct, frozen=True):
    standing: Standing
    headline: str
    details: tuple[str, ...]
    term: str = ""  # what a statistician calls the headline's figure

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.details, self.term]).strip()


def verdict_on(study: Study, complexity: int, model: FittedModel) -> Verdict:
    """The headline needs no statistics course. The proper term comes last."""
    sweep, target = study.sweep, isolated(study.project.target)
    name, best = capitalised(study.axis.names[complexity]), study.axis.names[sweep.best]
    if reason := sweep.unavailable[complexity]:
        return Verdict("unscored", f"{name} cannot be scored.", (reason, f"Validation picks {best}."))
    mse = float(sweep.cv_mse[complexity])
    exact = mse <= sweep.rounding
    standing, sentence = _standing(study, complexity, model)
    is_mean = complexity == 0 and study.project.recipe.starts_at_mean and not exact
    comparison = "It ignores the inputs, and always guesses the mean." if is_mean else against_the_mean(study, mse)
    if exact:
        return Verdict(standing, f"{name} predicts {target} exactly.", (comparison, sentence))
    weighted = "weighted " * bool(study.project.weights)
    headline = f"Predictions of {target} are typically off by {typical_error(study.project, mse)}."
    return Verdict(standing, headline, (comparison, sentence), f"The proper term is {weighted}validation RMSE.")


def change_since(before: Study, was: int, after: Study, now: int) -> str:
    """How the error moved with a change of model. Errors on other rows or folds do not compare, and get no words."""
    old, new = float(before.sweep.cv_mse[was]), float(after.sweep.cv_mse[now])
    comparable = (
        (before.project.inputs, before.project.recipe.up_to(0)) != (after.project.inputs, after.project.recipe.up_to(0))
        and all(np.array_equal(getattr(before.sample, part), getattr(after.sample, part)) for part in ("y", "weights"))
        and np.array_equal(before.split.folds.labels, after.split.folds.labels)
    )
    if not (comparable and old > before.sweep.rounding and new > after.sweep.rounding):
        return ""
    earlier = typical_error(after.project, old)
    if earlier == typical_error(after.project, new):
        return "About the same as before the last change."
    return f"{'Down' if new < old else 'Up'} from {earlier} before the last change."


def typical_error(project: Project, mse: float) -> str:
    """The RMSE in y's unit, to two significant digits, also for prices."""
    return size_text(math.sqrt(mse), project.table.column(project.target).unit, 2)


def against_the_mean(study: Study, mse: float) -> str:
    baseline = study.baseline_mse
    if baseline <= study.sweep.rounding:
        return f"{quoted(study.project.target)} is the same in every row, so there is nothing to explain."
    gain = 1 - math.sqrt(mse / baseline)
    guessing = f"guessing the mean ({typical_error(study.project, baseline)})"
    if gain >= _LEAST_GAIN:
        share = f"{gain:.0%}" if gain < 0.995 else "over 99%"
        return f"That is {share} less error than {guessing}."
    return f"That is {'worse' if gain <= -_LEAST_GAIN else 'no better'} than {guessing}."


def _nothing_gained(study: Study) -> str | None:
    """What to say when even the best candidate does no better than the mean."""
    sweep, usable = study.sweep, study.usable
    if study.baseline_mse <= sweep.rounding or sweep.cv_mse[sweep.best] <= study.baseline_mse * (1 - _LEAST_GAIN) ** 2:
        return None
    if sweep.best == 0 and all(sweep.unavailable[1:]):
        sentence = f"{capitalised(study.axis.names[1])} cannot be scored. {sweep.unavailable[1]}"
    else:
        helps = "The input does" if len(study.project.inputs) == 1 else "The inputs do"
        remedy = (
            "other inputs, another family or more rows"
            if getattr(study.project.recipe.family, "intercept", True)
            else "an intercept"
        )
        sentence = f"{helps} not help: no model tried does clearly better than the mean. Try {remedy}."
    if usable.dropped > usable.used_count:
        sentence += f" Only {counted(usable.used_count, 'row')} can be used. Left out: {listed(usable.reasons, 3)}."
    return sentence


def _standing(study: Study, complexity: int, model: FittedModel) -> tuple[Standing, str]:
    sweep, names = study.sweep, study.axis.names
    best, best_mse, name = sweep.best, float(sweep.cv_mse[sweep.best]), capitalised(names[complexity])
    margin = 0.0 if math.isnan(sweep.cv_se[best]) else sweep.cv_se[best]
    if sweep.cv_mse[complexity] > best_mse + margin + sweep.rounding:
        better = capitalised(names[best]) + (
            " is exact." if best_mse <= sweep.rounding else f" is off by {typical_error(study.project, best_mse)}."
        )
        if complexity < best:
            return "underfits", f"{name} underfits: it is too simple to follow the pattern. {better}"
        return "overfits", f"{name} overfits: it follows noise in the training rows. {better}"
    standing: Standing = "best" if complexity == best else "good"
    if complexity <= best and len(names) > 1 and (sentence := _nothing_gained(study)):
        return standing, sentence
    if (
        best_mse > sweep.rounding
        and not getattr(study.project.recipe.family, "shape", None)
        and (stray := stray_of(model))
    ):
        return standing, f"{name} validates {'best' if complexity == best else 'well'}, but {_straying(stray)}"
    if complexity < best:
        return standing, f"{name} is simpler than the best, {names[best]}, and about as good."
    if complexity > best:
        return standing, f"{name} is more complex than the best, {names[best]}, and gains nothing by it."
    return standing, _about_the_best(study, name)


def _about_the_best(study: Study, name: str) -> str:
    sweep, names = study.sweep, study.axis.names
    if sweep.one_se < sweep.best:
        return f"{name} validates best, though {names[sweep.one_se]} is simpler and about as good."
    if 0 < sweep.best == len(names) - 1 and sweep.cv_mse[sweep.best] > sweep.rounding:
        return f"{name} validates best, but is the most complex one tried: a more complex one may do better."
    if len(names) == 1:
        return f"Only {names[0]} was tried."
    curves_checked = len(study.sample.variables) <= MOST_INPUTS
    return f"{name} validates best" + (": it neither underfits nor overfits." if curves_checked else ".")


def _straying(stray: Stray) -> str:
    variable = stray.variable
    place = date_text(round(stray.at)) if variable.kind == "date" else rounded(stray.at).replace(",", "")
    does = "runs wild" if stray.wild else "turns"
    return f"it {does} near {isolated(variable.name)} = {place}, where few or no rows can check it."
