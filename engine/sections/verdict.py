"""What the sweep says about the shown model, in plain sentences."""

import math
from typing import Literal

import numpy as np
from msgspec import Struct

from ..analysis.analysis import Analysis
from ..analysis.inference.model import FittedModel
from ..analysis.study import Study
from ..base.wording import capitalised, counted, isolated, listed, quoted, rounded
from ..data.phrases import size_text
from ..data.table import date_text
from ..models.recipe import flat_settings
from ..models.terms import Level, Power
from ..project.board import Showing
from ..project.outcomes import Response
from ..validation.misses import Miss
from ..validation.stray import Stray, stray_of
from .outcome_words import (
    calls_sentence,
    is_rare,
    miss_sentence,
    percent,
    performance,
    ranking_headline,
    ranking_sentence,
)

Standing = Literal["best", "good", "underfits", "overfits", "unscored"]
_LEAST_GAIN = 0.005  # in RMSE; less would be shown as 0%
_MOST_READ = 60  # terms
ERROR_TERMS = {
    "rmse": "validation RMSE",
    "unweighted": "validation RMSE, without the weights",
    "relative": "relative validation RMSE",
    "median": "median absolute validation error",
}


class Verdict(Struct, frozen=True):
    standing: Standing
    headline: str
    details: tuple[str, ...]
    term: str = ""  # what a statistician calls the headline's figure

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.details, self.term]).strip()


def prediction_verdict(analysis: Analysis) -> Verdict:
    """The headline needs no statistics course. The proper term comes last."""
    study, complexity = analysis.study, analysis.complexity
    sweep, target = study.sweep, study.project.target
    target = quoted(target) if "?" in target else isolated(target)  # a survey's question would end the sentence
    name = capitalised(study.axis.names[complexity])
    if reason := sweep.unavailable[complexity]:
        picks = f"Validation picks {study.axis.names[_rival(analysis)]}."
        return Verdict("unscored", f"{name} cannot be scored.", (reason, picks))
    exact, miss = sweep.cv_mse[complexity] <= sweep.rounding, study.miss(complexity)
    standing, sentence = _standing(analysis)
    if analysis.response:
        return outcome_verdict(analysis, standing, sentence, miss)
    is_mean = complexity == 0 and study.project.recipe.starts_at_mean and not exact
    comparison = "It ignores the inputs, and always guesses the mean." if is_mean else against_the_mean(study, miss)
    if exact:
        return Verdict(standing, f"{name} predicts {target} exactly.", (comparison, sentence))
    size, term = miss_text(study, miss), f"The proper term is {ERROR_TERMS[miss.kind]}."
    if is_mean and standing == "best" and not all(sweep.unavailable[1:]) and predicts_nothing(analysis):
        inputs = study.project.ungrouped_inputs
        subject = "Nothing here predicts" if len(inputs) > 1 else f"{quoted(inputs[0])} does not clearly predict"
        return Verdict(
            standing, f"{subject} {target}.", (f"Guessing the mean is typically off by {size}.", sentence), term
        )
    if miss.kind == "median":  # it is about half the RMSE, so the same words would pass for a gain
        return Verdict(
            standing, f"Half of the predictions of {target} are within {size}.", (comparison, sentence), term
        )
    return Verdict(standing, f"Predictions of {target} are typically off by {size}.", (comparison, sentence), term)


def outcome_verdict(analysis: Analysis, standing: Standing, sentence: str, miss: Miss) -> Verdict:
    study, response, chances = analysis.study, analysis.response, analysis.chances
    assert response is not None
    headline, details = held_out_sentence(analysis), [sentence]
    if analysis.complexity == 0 and study.project.recipe.starts_at_mean:
        details.insert(0, _without_inputs(analysis, response))
    elif response.yes and chances:
        auc = _nested_showing(analysis).auc or chances.auc
        if is_rare(chances):  # calling every row the commoner value would be right nearly as often
            details.insert(0, headline)
            headline = ranking_headline(response, auc)
        else:
            details.insert(0, ranking_sentence(response, auc))
    proper = f"Its validation {analysis.model.loss.error_name} is {miss_text(study, miss)}"
    term = f"{proper}, against {miss_text(study, study.miss(None))} with no inputs."
    if analysis.project.goal == "predict" and standing == "best" and len(study.axis) > 1 and predicts_nothing(analysis):
        # An exposure or a total does predict the count.
        subject = f"the {response.subject}" if response.totals else isolated(response.name)
        headline, details = f"Nothing here clearly predicts {subject}.", [headline, *details]
    return Verdict(standing, headline, tuple(details), term)


def _without_inputs(analysis: Analysis, response: Response) -> str:
    rows = analysis.model.sample
    level = rows.mean(rows.y)
    said = percent(level) if response.outcome == "yes-no" else rounded(level)
    return f"It ignores the inputs: the {response.subject} is {said} for every row."


def held_out_sentence(analysis: Analysis) -> str:
    """For a yes or no, or a count."""
    response, threshold, which = analysis.response, analysis.project.threshold, "held-out rows"
    assert response is not None
    nested = _nested_showing(analysis)
    if response.yes and analysis.chances:
        return calls_sentence(
            response, analysis.chances, threshold, which, nested.accuracy if threshold == 0.5 else None
        )
    if nested.miss is not None:
        return miss_sentence(response, nested.miss, which)
    return performance(response, analysis.study.sample, analysis.held_out_predictions, threshold, which)


def _nested_showing(analysis: Analysis) -> Showing:
    """Of the whole search, where the shown model is one of its winners. Otherwise it has no figures."""
    if analysis.board and analysis.entry is not None:
        return analysis.board.entries[analysis.entry].nested or Showing()
    return Showing()


def miss_text(study: Study, miss: Miss, unit: str = "", digits: int = 2) -> str:
    """To two significant digits, also for prices. `unit` serves where y has been given none."""
    if miss.kind == "loss":
        return size_text(miss.size, "", 3)
    if miss.kind == "relative":
        return size_text(100 * miss.size, "%", digits)
    return size_text(miss.size, study.project.table.column(study.project.target).unit or unit, digits)


def _told_from(study: Study, miss: Miss, other: Miss) -> str:
    """With a third digit where two would hide a difference that counts."""
    text, differs = miss_text(study, miss), abs(miss.size - other.size) >= _LEAST_GAIN * max(miss.size, other.size)
    return miss_text(study, miss, digits=3) if differs and text == miss_text(study, other) else text


def headline_miss(analysis: Analysis) -> Miss:
    """A search's choice is flattered by its own error, so it is given that of the whole search."""
    miss, board = analysis.study.miss(analysis.complexity), analysis.board
    if not (board and analysis.is_search_winner and analysis.entry is not None):
        return miss
    entry = board.entries[analysis.entry]
    if miss.kind == "rmse" and (nested := board.nested_mse_of(entry)) is not None:
        return Miss(math.sqrt(nested))
    return Miss(miss.size * (entry.optimism or 1), miss.kind)


def change_since(before: Analysis, after: Analysis) -> str:
    """How the error moved with a change of model. Errors on other rows or folds do not compare, and get no words."""
    old, new = headline_miss(before), headline_miss(after)
    models = [(each.project.inputs, each.project.recipe.up_to(0)) for each in (before, after)]
    samples = before.study.sample, after.study.sample
    comparable = (
        models[0] != models[1]
        and all(np.array_equal(*(getattr(sample, part) for sample in samples)) for part in ("y", "weights"))
        and np.array_equal(before.study.split.folds.labels, after.study.split.folds.labels)
    )
    if not (comparable and old.kind == new.kind and old.size > 0 and new.size > 0):
        return ""
    earlier = _told_from(after.study, old, new)
    if earlier == _told_from(after.study, new, old):
        return "About the same as before the last change."
    if new.kind == "loss":
        way = "down" if new.size < old.size else "up"
        return f"The {after.model.loss.error_name} is {way} from {earlier} before the last change."
    return f"{'Down' if new.size < old.size else 'Up'} from {earlier} before the last change."


def against_the_mean(study: Study, miss: Miss) -> str:
    if study.baseline_mse <= study.sweep.rounding:
        return f"{quoted(study.project.target)} is the same in every row, so there is nothing to explain."
    baseline = Miss(math.sqrt(study.baseline_mse)) if miss.kind == "rmse" else study.miss(None)
    gain = 1 - miss.size / baseline.size if baseline.size else 0
    guessing = f"guessing the mean ({_told_from(study, baseline, miss)})"
    if gain >= _LEAST_GAIN:
        share = f"{gain:.0%}" if gain < 0.995 else "over 99%"
        return f"That is {share} less error than {guessing}."
    return f"That is {'worse' if gain <= -_LEAST_GAIN else 'no better'} than {guessing}."


def predicts_nothing(analysis: Analysis) -> bool:
    """Whether even the best of the models tried does no better than the mean."""
    study = analysis.study
    if analysis.board and analysis.is_search_winner:
        return analysis.board.finds_nothing
    if study.baseline_mse <= study.sweep.rounding:
        return False
    misses = (study.miss(at).size for at in {_rival(analysis), analysis.complexity})
    return min(misses) > study.miss(None).size * (1 - _LEAST_GAIN)


def _rival(analysis: Analysis) -> int:
    """The one model that the shown one is measured against."""
    return analysis.chosen if analysis.project.rule == "auto" else analysis.study.sweep.best


def _nothing_gained(study: Study) -> str:
    sweep, usable = study.sweep, study.usable
    if sweep.best == 0 and all(sweep.unavailable[1:]):
        sentence = f"{capitalised(study.axis.names[1])} cannot be scored. {sweep.unavailable[1]}"
    else:
        has_intercept = flat_settings(study.project.recipe).get("intercept", True)
        remedy = "other inputs, another family or more rows" if has_intercept else "an intercept"
        sentence = f"No model tried predicts clearly better than the mean. Try {remedy}."
    if usable.dropped > usable.used_count:
        sentence += f" Only {counted(usable.used_count, 'row')} can be used. Left out: {listed(usable.reasons, 3)}."
    return sentence


def _standing(analysis: Analysis) -> tuple[Standing, str]:
    study, complexity, rival = analysis.study, analysis.complexity, _rival(analysis)
    sweep, names, is_auto = study.sweep, study.axis.names, analysis.project.rule == "auto"
    name, is_exact = capitalised(names[complexity]), sweep.cv_mse[rival] <= sweep.rounding
    margin = np.nan_to_num(sweep.cv_se[rival]) + sweep.rounding
    is_beaten = sweep.cv_mse[complexity] > sweep.cv_mse[rival] + margin
    if is_auto and not is_exact:
        is_beaten = complexity != rival and study.comparison.beats(rival, complexity)
    if is_beaten:
        has = f"has a {analysis.model.loss.error_name} of" if analysis.response else "is off by"
        better = capitalised(names[rival]) + (
            " is exact." if is_exact else f" {has} {miss_text(study, study.miss(rival))}."
        )
        if complexity < rival:
            return "underfits", f"{name} underfits: it is too simple to follow the pattern. {better}"
        return "overfits", f"{name} overfits: it follows noise in the training rows. {better}"
    standing: Standing = "best" if complexity == rival else "good"
    if complexity <= rival and len(names) > 1 and predicts_nothing(analysis):
        return standing, _nothing_gained(study)
    expression = analysis.model.predictor.expression
    is_tame = is_exact or (expression and expression.template) or _is_straight(analysis.model)
    if not is_tame and (stray := stray_of(analysis.model.fit, study.sample)):
        return standing, f"{name} validates {'best' if complexity == sweep.best else 'well'}, but {_straying(stray)}"
    other = f"{names[rival]}, which validation picks" if is_auto else f"the best, {names[rival]}"
    if complexity < rival:
        return standing, f"{name} is simpler than {other}, and about as good."
    if complexity > rival:
        gain = "little" if sweep.cv_mse[complexity] < sweep.cv_mse[rival] else "nothing"
        return standing, f"{name} is more complex than {other}, and gains {gain} by it."
    if len(names) == 1:
        return standing, ""
    if 0 < rival == len(names) - 1 and not is_exact:
        return standing, f"{name} validates best, but is the most complex one tried: a more complex one may do better."
    if is_auto and rival != sweep.best:
        return standing, f"{name} is the simplest model that no other clearly beats."
    if not is_auto and sweep.one_se < rival:
        return standing, f"{name} validates best, though {names[sweep.one_se]} is simpler and about as good."
    return standing, f"{name} validates best of those tried."


def _is_straight(model: FittedModel) -> bool:
    """A line in each input can neither turn nor run wild."""
    if not 0 < model.term_count <= _MOST_READ or model.fit.preparation.scale:
        return False
    factors = (factor for term in model.coefficients.terms for factor in term)
    return all(isinstance(own, Level) or (isinstance(own, Power) and own == Power(own.input, 1)) for own in factors)


def _straying(stray: Stray) -> str:
    variable = stray.variable
    place = date_text(round(stray.at)) if variable.kind == "date" else rounded(stray.at).replace(",", "")
    does = "runs wild" if stray.wild else "turns"
    return f"it {does} near {isolated(variable.name)} = {place}, where few or no rows can check it."
