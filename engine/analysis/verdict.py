"""What the sweep says about the shown model, in plain sentences."""

import math
from dataclasses import dataclass
from typing import Literal

from ..base.wording import capitalised, counted, listed, rounded
from .study import Study

Standing = Literal["best", "good", "underfits", "overfits", "unscored"]
_LEAST_GAIN = 0.005  # in RMSE; less would be shown as 0%


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    headline: str
    details: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.details])


def verdict_on(study: Study, complexity: int) -> Verdict:
    sweep, target = study.sweep, study.project.target
    name, best = capitalised(study.axis.names[complexity]), study.axis.names[sweep.best]
    if reason := sweep.unavailable[complexity]:
        return Verdict("unscored", f"{name} cannot be scored.", (reason, f"Validation picks {best}."))
    mse = float(sweep.cv_mse[complexity])
    exact = mse <= sweep.rounding
    accuracy = "exactly" if exact else f"to about ±{_typical(mse)}"
    standing, sentence = _standing(study, complexity)
    is_mean = complexity == 0 and study.project.recipe.family.starts_at_mean and not exact
    comparison = "It ignores the inputs, and always predicts the mean." if is_mean else _against_the_mean(study, mse)
    return Verdict(standing, f"{name} predicts {target} {accuracy}.", (comparison, sentence))


def _typical(mse: float) -> str:
    """Two significant digits, also for prices."""
    return rounded(float(f"{math.sqrt(mse):.2g}"), 2)


def _against_the_mean(study: Study, mse: float) -> str:
    baseline = study.baseline_mse
    if baseline <= study.sweep.rounding:
        return f"“{study.project.target}” is the same in every row, so there is nothing to explain."
    gain = 1 - math.sqrt(mse / baseline)
    if gain >= _LEAST_GAIN:
        share = f"{gain:.0%}" if gain < 0.995 else "over 99%"
        return f"That is {share} less error than always predicting the mean (±{_typical(baseline)})."
    return (
        f"That is {'worse' if gain <= -_LEAST_GAIN else 'no better'} than predicting the mean (±{_typical(baseline)})."
    )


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


def _standing(study: Study, complexity: int) -> tuple[Standing, str]:
    sweep, names = study.sweep, study.axis.names
    best, best_mse = sweep.best, float(sweep.cv_mse[sweep.best])
    if complexity == best:
        if len(names) > 1 and (sentence := _nothing_gained(study)):
            return "best", sentence
        if sweep.one_se < best:
            return "best", f"It validates best, though {names[sweep.one_se]} is simpler and about as good."
        if 0 < best == len(names) - 1 and best_mse > sweep.rounding:
            return "best", "It validates best, but is the most complex one tried: a more complex one may do better."
        if len(names) == 1:
            return "best", "Only it was tried."
        return "best", "It validates best: it neither underfits nor overfits."
    margin = 0.0 if math.isnan(sweep.cv_se[best]) else sweep.cv_se[best]
    if sweep.cv_mse[complexity] <= best_mse + margin + sweep.rounding:
        simpler = "simpler than" if complexity < best else "more complex than it need be, compared with"
        return "good", f"It is {simpler} the best, {names[best]}, and about as good."
    better = f"{capitalised(names[best])} " + (
        "is exact." if best_mse <= sweep.rounding else f"gets ±{_typical(best_mse)}."
    )
    if complexity < best:
        return "underfits", f"It underfits: it is too simple to follow the pattern. {better}"
    return "overfits", f"It overfits: it follows noise in the training rows. {better}"
