"""Questions answered by validating again: other shuffles, and fewer rows."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
from ...base.progress import Progress, portion, pulsed, pulsing, unreported
from ...base.seeds import Stream, generator
from ...data.sample import Sample
from ...models.recipe import Recipe
from ...project.split import split_of
from ...validation.evaluate import evaluate, fit_once
from ...validation.folds import NEVER_HELD_OUT, Folds
from ...validation.rolling import FEWEST_STEPS
from ...validation.rules import Comparison
from ...validation.shuffled import shuffled_folds
from ..inference.model import FittedModel
from ..study import Study

SHUFFLES = 100
_CURVE_POINTS = 12
_CURVE_FOLDS, _CURVE_ORIGINS = 10, 3


class Wins(Struct, frozen=True, eq=False):
    """How often each complexity was chosen."""

    best: Ints
    one_se: Ints
    auto: Ints
    shuffles: int


def wins_over_shuffles(study: Study, shuffles: int = SHUFFLES, progress: Progress = unreported) -> Iterator[Wins]:
    """The tally after each shuffle, the project's own first. The test rows stay where they are."""
    project, folds = study.project, study.split.folds
    if folds.is_leave_one_out or folds.forward or (project.validation.method == "kfold" and project.validation.column):
        cause = "These folds are not random, so every shuffle gives the same answer."
        raise InputError(f"{cause} Choose shuffled k-fold or hold-out to see it vary.", "validation")
    wins = np.zeros((3, len(study.axis)), int)
    for index in range(shuffles):
        with pulsing(portion(progress, index / shuffles, (index + 1) / shuffles)) as report:
            folds = split_of(project, study.usable, project.validation.seed + index).folds
            evaluation = evaluate(project.recipe, study.sample, folds, report)
            auto = Comparison(evaluation, study.dependence.take(study.split.training_rows)).choice(study.lowest)
        wins[[0, 1, 2], [evaluation.sweep.best, evaluation.sweep.one_se, auto]] += 1
        yield Wins(wins[0].copy(), wins[1].copy(), wins[2].copy(), index + 1)


class LearningCurve(Struct, frozen=True, eq=False):
    rows: Ints
    train_mse: Floats
    cv_mse: Floats  # NaN where some fold cannot determine the model


def learning_curve(study: Study, complexity: int, progress: Progress = unreported) -> LearningCurve:
    """The shown model fitted to growing random subsets of each fold's fitting rows, and scored on that fold.

    More than ten folds are merged into ten, which scores every row and parts no group. A time split uses its last fold.
    """
    if study.project.recipe.family.horizon:
        return history_curve(study, complexity, progress)
    sample, folds, seed = study.sample, study.split.folds, study.project.validation.seed
    if folds.is_leave_one_out and folds.count > _CURVE_FOLDS:
        folds = shuffled_folds(len(sample), _CURVE_FOLDS, seed)
    elif folds.count > _CURVE_FOLDS and not folds.forward:
        folds = Folds(folds.labels % _CURVE_FOLDS, _CURVE_FOLDS)
    chosen = range(folds.count)[-1 if folds.forward else 0 :]
    recipe = study.project.recipe.up_to(complexity)
    random = generator(seed, Stream.LEARNING_CURVE)
    most = min(int(np.count_nonzero(folds.fitting(fold))) for fold in chosen)
    model = FittedModel.of(study.evaluation, complexity, study.project.target)
    fewest = min(most, 2 + (int(model.parameters) if model and model.is_least_squares else 2))
    sizes = np.unique(np.geomspace(fewest, most, _CURVE_POINTS).round().astype(int))
    errors = np.empty((len(chosen), len(sizes), 2))
    with pulsing(progress) as report, np.errstate(over="ignore"):
        for position, fold in enumerate(chosen):
            order, held = random.permutation(np.flatnonzero(folds.fitting(fold))), np.flatnonzero(folds.held_out(fold))
            for index, size in enumerate(sizes):
                report((position + size / most) / len(chosen))
                errors[position, index] = _scored(recipe, complexity, sample, order[:size], held)
        return LearningCurve(sizes, *errors.mean(axis=0).T)


def history_curve(study: Study, complexity: int, progress: Progress = unreported) -> LearningCurve:
    """A forecast's: from each of the latest origins, it is fitted to a growing run of the steps just before."""
    sample, folds, times = study.sample, study.split.folds, study.sample.x[:, 0]
    chosen = range(folds.count)[-min(_CURVE_ORIGINS, (folds.count + 1) // 2) :]
    pasts = [np.unique(times[folds.fitting(fold)]) for fold in chosen]
    lengths = np.unique(np.geomspace(FEWEST_STEPS, len(pasts[0]), _CURVE_POINTS).round().astype(int))
    found = np.empty((len(chosen), len(lengths), 3))
    with pulsing(progress) as report:
        for position, (fold, past) in enumerate(zip(chosen, pasts, strict=True)):
            held = sample.take(folds.held_out(fold))
            for index, length in enumerate(lengths):
                report((position + index / len(lengths)) / len(chosen))
                fitting = sample.take(folds.fitting(fold) & (times >= past[-min(length, len(past))]))
                fits = fit_once(study.project.recipe, fitting)
                errors = held.y - fits.predict_all(held.x)[complexity]
                training = fits.sse(fitting)[complexity] / fitting.total_weight
                found[position, index] = len(fitting), training, held.mean(errors**2)
    rows, training, validation = found.mean(axis=0).T
    return LearningCurve(rows.round().astype(int), training, validation)


def _scored(recipe: Recipe, complexity: int, sample: Sample, fitted: Ints, held: Ints) -> tuple[float, float]:
    """The training and validation errors of a hold-out split of just these rows."""
    labels = np.repeat([NEVER_HELD_OUT, 0], [len(fitted), len(held)])
    try:
        evaluation = evaluate(recipe, sample.take(np.append(fitted, held)), Folds(labels, 1), pulsed(), ())
    except InputError:
        return np.nan, np.nan
    if (fit := evaluation.fit(complexity, 0)) is None:
        return np.nan, np.nan
    own = sample.take(fitted)
    training = recipe.objective.average(own, recipe.objective.squares(own.y, own.y - fit.predict(own.x)))
    return float(training), float(evaluation.sweep.cv_mse[complexity])
