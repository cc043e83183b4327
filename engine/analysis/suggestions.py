"""Changes worth making, each as one sentence and one action. They may refit, so the window asks off its own thread."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from ..base.problems import InputError
from ..base.progress import Progress, pulse, pulsing, unreported
from ..base.settings import MAX_DEGREE
from ..models.polynomial import Polynomial
from ..models.recipe import Recipe
from ..models.scales import SCALES
from ..project.edits import model_settings, with_model
from ..project.project import Project, Rule
from ..validation.evaluate import evaluate
from ..validation.sweep import Sweep
from .analysis import Analysis
from .checks.replicates import replicate_notes
from .forecast_offer import forecast_offer
from .notes import Note
from .scatter_notes import scatter_note
from .study import Study
from .verdict import typical_error

_LEAST_GAIN = 0.05  # in RMSE
_MOST_CELLS, _MOST_FOLDS = 5_000_000, 100  # inputs' cells times folds; nobody asked for a trial, so it must be quick
_FEW_ROWS_A_TERM = 10
_tried: WeakKeyDictionary[Study, dict[Recipe, Sweep | None]] = WeakKeyDictionary()


def lower_error(analysis: Analysis) -> Iterator[Note]:
    """Of a few neighbouring models, tried on the same folds, the one that lowers the error most."""
    study, project = analysis.study, analysis.project
    folds = study.split.folds.count
    if study.sample.x.size * folds > _MOST_CELLS or folds > _MOST_FOLDS or project.recipe.robust:
        return
    now = _chosen_mse(study.sweep, project.rule)
    offers = []
    for change, action, remedy in _neighbours(analysis) if now > study.sweep.rounding else ():
        if sweep := _sweep_of(study, remedy.recipe):
            offers.append((_chosen_mse(sweep, project.rule), change, action, replace(remedy, complexity=None)))
    if not offers:
        return
    mse, change, action, remedy = min(offers, key=lambda offer: offer[0])
    before, after = typical_error(project, now), typical_error(project, mse)
    # A gain must also be one on the best candidate, or it is only the rule stopping elsewhere.
    least = min(now, study.baseline_mse) * (1 - _LEAST_GAIN) ** 2
    if mse <= least and mse < study.sweep.cv_mse[study.sweep.best] and before != after:
        sentence = f"{change} would cut the error from {before} to {after}."
        how = "It was tried on the same rows and folds, with the complexity left to validation."
        yield Note("lower-error", sentence, (f"{sentence} {how}",), action, remedy)


SUGGESTERS: list[Callable[[Analysis], Iterable[Note]]] = [
    scatter_note,
    lower_error,
    replicate_notes,
    forecast_offer,
]


def suggestions_for(analysis: Analysis, progress: Progress = unreported) -> list[Note]:
    with pulsing(progress):
        return [note for suggest in SUGGESTERS for note in suggest(analysis)]


def _neighbours(analysis: Analysis) -> Iterator[tuple[str, str, Project]]:
    """Each as the subject of a sentence, a button's text, and the project."""
    project, study = analysis.project, analysis.study
    family, sweep, y = project.recipe.family, study.sweep, study.sample.y
    if project.recipe.scale:
        yield "Fitting y as it is", "Fit y as it is", with_model(project, scale=None)
    elif analysis.model.has_terms:
        if SCALES["log"].allows(y).all():
            yield "Fitting the logarithm of y", "Use log y", with_model(project, scale="log")
        elif SCALES["sqrt"].allows(y).all():
            yield "Fitting the square root of y", "Use root y", with_model(project, scale="sqrt")
    highest = model_settings(project)["max_complexity"]
    if hasattr(family, "max_complexity") and sweep.best == highest < MAX_DEGREE:
        higher = min(max(2 * highest, 4), MAX_DEGREE)
        yield "A more complex model", f"Try up to {higher}", with_model(project, max_complexity=higher)
    crowded = all(sweep.unavailable[1:]) or analysis.model.term_count * _FEW_ROWS_A_TERM > len(y)
    if isinstance(family, Polynomial) and len(project.inputs) > 1 and crowded and project.recipe.is_direct:
        yield "Ridge, which suits many inputs,", "Use ridge", with_model(project, family="ridge", ridge_degree=1)


def _sweep_of(study: Study, recipe: Recipe) -> Sweep | None:
    """None if it cannot be fitted. Remembered, since moving the slider asks again."""
    tried = _tried.setdefault(study, {})
    if recipe not in tried:
        outer = copy_context()  # whose pulse can cancel the trial
        try:
            tried[recipe] = evaluate(recipe, study.sample, study.split.folds, lambda _: outer.run(pulse)).sweep
        except InputError:
            tried[recipe] = None
    return tried[recipe]


def _chosen_mse(sweep: Sweep, rule: Rule) -> float:
    return float(sweep.cv_mse[sweep.best if rule == "best" else sweep.one_se])
