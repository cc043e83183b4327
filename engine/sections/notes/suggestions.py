"""Changes worth making, each as one sentence and one action. They may refit, so the window asks off its own thread."""

from collections.abc import Callable, Iterable, Iterator
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...analysis.study import Study
from ...base.problems import InputError
from ...base.progress import Progress, pulsed, pulsing, unreported
from ...base.settings import MAX_DEGREE, changed
from ...models.recipe import Recipe, flat_settings
from ...models.scales import SCALES
from ...project.edits import with_model
from ...project.error_words import typical_error
from ...project.project import Project, Rule
from ...validation.evaluate import evaluate
from ...validation.rules import Comparison
from .count_offer import count_offer
from .forecast_offer import forecast_offer
from .formula_offer import formula_offer
from .input_offers import effect_offer, unsearched_offer
from .note import Note
from .scatter import lack_of_fit_note, scatter_note
from .tally_offer import tally_offer

_LEAST_GAIN = 0.05  # in RMSE
_MOST_CELLS, _MOST_FOLDS = 5_000_000, 100  # inputs' cells times folds; nobody asked for a trial, so it must be quick
_MOST_RIDGE_RANK = 400  # each fold takes an SVD, whose time grows as its cube
_FEW_ROWS_A_TERM = 10
_tried: WeakKeyDictionary[Study, dict[tuple[Recipe, Rule], float]] = WeakKeyDictionary()


def lower_error(analysis: Analysis) -> Iterator[Note]:
    """Of a few neighbouring models, tried on the same folds, the one that lowers the error most."""
    study, project = analysis.study, analysis.project
    folds = study.split.folds.count
    if study.sample.x.size * folds > _MOST_CELLS or folds > _MOST_FOLDS or study.miss(analysis.chosen).kind != "rmse":
        return
    now = float(study.sweep.cv_mse[analysis.chosen])
    offers = [
        (_chosen_mse(study, changed(remedy.recipe, fill_gaps=project.fills_gaps), project.rule), change, action, remedy)
        for change, action, remedy in (_neighbours(analysis) if now > study.sweep.rounding else ())
    ]
    if not offers:
        return
    mse, change, action, remedy = min(offers, key=lambda offer: offer[0])
    before, after = typical_error(project, now), typical_error(project, mse)
    # A gain must also be one on the best candidate, or it is only the rule stopping elsewhere.
    least = min(now, study.baseline_mse) * (1 - _LEAST_GAIN) ** 2
    if mse <= least and mse < study.sweep.cv_mse[study.sweep.best] and before != after:
        sentence = f"{change} would cut the error from {before} to {after}."
        how = "It was tried on the same rows and folds, with the complexity left to validation."
        yield Note("lower-error", sentence, (f"{sentence} {how}",), action, replace(remedy, complexity=None))


SUGGESTERS: list[Callable[[Analysis], Iterable[Note]]] = [
    unsearched_offer,
    formula_offer,
    tally_offer,
    count_offer,
    effect_offer,
    scatter_note,
    lower_error,
    lack_of_fit_note,
    forecast_offer,
]


def suggestions_for(analysis: Analysis, progress: Progress = unreported) -> list[Note]:
    with pulsing(progress):
        return [note for suggest in SUGGESTERS for note in suggest(analysis)]


def _neighbours(analysis: Analysis) -> Iterator[tuple[str, str, Project]]:
    """Each as the subject of a sentence, a button's text, and the project."""
    study, recipe = analysis.study, analysis.project.recipe
    asked = changed(analysis.asked.recipe, family=recipe.family).for_outcome(recipe.objective.outcome)
    project, settings = replace(analysis.asked, recipe=asked), flat_settings(recipe)
    sweep, y = study.sweep, study.sample.y
    if project.effect:  # its numbers are lines on purpose
        return
    if recipe.scale:
        yield "Fitting y as it is", "Fit y as it is", with_model(project, scale=None)
    elif analysis.model.has_terms:
        if SCALES["log"].allows(y).all():
            yield "Fitting the logarithm of y", "Use log y", with_model(project, scale="log")
        elif SCALES["sqrt"].allows(y).all():
            yield "Fitting the square root of y", "Use root y", with_model(project, scale="sqrt")
    if sweep.best == settings.get("max_complexity") and sweep.best < MAX_DEGREE:
        higher = min(max(2 * sweep.best, 4), MAX_DEGREE)
        yield "A more complex model", f"Try up to {higher}", with_model(project, max_complexity=higher)
    crowded = all(sweep.unavailable[1:]) or analysis.model.term_count * _FEW_ROWS_A_TERM > len(y)
    if (
        analysis.model.has_terms
        and analysis.model.is_least_squares
        and len(project.inputs) > 1
        and crowded
        and min(analysis.model.term_count, len(y)) <= _MOST_RIDGE_RANK
        and recipe.is_direct
    ):
        yield "Ridge, which suits many inputs,", "Use ridge", with_model(project, family="ridge", ridge_degree=1)


def _chosen_mse(study: Study, recipe: Recipe, rule: Rule) -> float:
    """Endless if it cannot be fitted. Remembered, since moving the slider asks again."""
    tried = _tried.setdefault(study, {})
    if (recipe, rule) not in tried:
        try:
            evaluation = evaluate(recipe, study.sample, study.split.folds, pulsed())
        except InputError:
            tried[recipe, rule] = np.inf
        else:
            sweep = evaluation.sweep
            at = Comparison(evaluation).choice() if rule == "auto" else sweep.best if rule == "best" else sweep.one_se
            tried[recipe, rule] = float(sweep.cv_mse[at])
    return tried[recipe, rule]
