"""Settings that are left to the rows: a family's own, a shape, a surface, a top degree, and weights that follow y."""

import re
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
from ...base.progress import pulse, pulsed
from ...base.settings import changed, check
from ...data.sample import Sample, check_sample
from ...models.curves.family import Curve
from ...models.family import Family
from ...models.layout import count_terms
from ...models.linear import MAX_CELLS, MAX_TERMS, line_terms
from ...models.orthogonal import possible_degree
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...validation.evaluate import Evaluation, evaluate, fit_once
from ...validation.fast.many_levels import MANY_LEVELS
from ...validation.folds import Folds, Split
from ...validation.rules import Comparison
from ..discovery import discoveries, discovery_of, seeks_a_formula, with_discovery
from ..project import Decided, Project
from ..split import sample_of
from ..weights import Weighting
from .shapes import ShapeContest, spacing_of

EVENTS_A_TERM = 10
_MOST_TRIED_ROWS, _MOST_TRIED_FOLDS = 5_000, 20
_LEAST_GAIN = 0.9  # a later variant's error, over the best so far
_MOST_SURFACE_TERMS = 200
_DESIGN_LEEWAY = 2.0  # in MSE
_PLATEAUS = ("bottom", "top", "plateau", "baseline", "vmax")
_MOST_ROUNDS, _SETTLED = 30, 1e-9


def with_model_decided(project: Project, split: Split) -> Project:
    """Each is tried on the training rows. Rows that cannot be fitted are left for the study to refuse."""
    project = _with_formulas(project, split)
    with suppress(InputError):
        check(project.recipe.family, "model")  # before anything is sized by a setting
        project = _with_variant(project, split)
        project = _with_shape(project, split)
        project = _with_surface(project, split)
        project = _with_plateaus_in_range(project)
        project = _with_supported_degree(project, split)
        project = _with_affordable_degree(project, split)
        project = _with_fitted_y(project, split)
    return project


def lowest_choice(project: Project, errors: Floats) -> int:
    """The simplest candidate that may be chosen for the user, given each one's error. An estimate drops no term."""
    family, is_design = project.recipe.family, project.decided and "design" in project.decided.codes
    if is_design and isinstance(family, Polynomial) and len(errors) > 2 and errors[2] < errors[:2].min():
        return 2  # the runs were laid out to measure curvature, and are too few for it to win by a margin
    return int(project.goal == "estimate" and family.starts_at_mean)


def reweighted(recipe: Recipe, complexity: int, sample: Sample, weighting: Weighting, rows: Ints) -> Sample:
    """With the weights that its own fitted y gives, by iteration. The observed y would favour rows that fell low."""
    for _ in range(_MOST_ROUNDS):
        pulse()
        fits = fit_once(recipe.up_to(complexity), sample)
        if fits.reasons[complexity]:
            break
        before, weights = sample.row_weights, weighting.of_rows(rows, fits.predictor(complexity).predict(sample.x))
        sample = replace(sample, weights=weights)
        if np.abs(weights / before - 1).max() < _SETTLED:
            break
    return sample


def _with_formulas(project: Project, split: Split) -> Project:
    """A search that is under way is left to whoever runs it."""
    if seeks_a_formula(project) and not ((record := discovery_of(project)) and record.is_running):
        for record in discoveries(project, split, pulsed()):
            project = with_discovery(project, record)
    return project


def _with_variant(project: Project, split: Split) -> Project:
    family = project.recipe.family
    if type(family).variants is Family.variants:
        return project
    sample, folds = _trial_rows(project, split)
    chosen, *others = family.variants(project.recipe.prepare(sample)[1])
    least = _least_error(changed(project.recipe, family=chosen), sample, folds) if others else 0.0
    for variant in others:
        if (error := _least_error(changed(project.recipe, family=variant), sample, folds)) < _LEAST_GAIN * least:
            chosen, least = variant, error
    return project if chosen == family else _decided(project, chosen, "settings")


def _with_shape(project: Project, split: Split) -> Project:
    is_open = project.auto_family and project.recipe.family == Polynomial() and len(project.ungrouped_inputs) == 1
    if not is_open or project.invented or len(split.training_rows) > _MOST_TRIED_ROWS:
        return project
    column = project.table.column(project.ungrouped_inputs[0])
    if column.kind != "number":
        return project
    spacing = spacing_of(np.unique(column.values[split.training_rows]))
    is_number = project.recipe.objective.outcome == "number"  # any other y has a link to hold it, but for a dose
    is_measured = project.goal == "estimate" and is_number and not project.surface
    if not (spacing == "series" or (spacing and is_number) or is_measured):
        return project
    sample, folds = _trial_rows(project, split)

    def evaluated(family: Family) -> Evaluation | None:
        if is_number or family == Curve("dose-response"):
            with suppress(InputError):
                return _evaluated(_in_range(changed(project.recipe, family=family)), sample, folds)
        return None

    contest = ShapeContest(_evaluated(project.recipe, sample, folds), column, evaluated)
    if spacing:
        contest.over_decades(spacing)
    if is_measured and not folds.forward:
        contest.for_measuring()
    if contest.winner is None:
        return project
    project = _decided(project, contest.winner, "shape")
    return _decided(project, project.recipe.family, "decades") if contest.by_decades else project


def _with_surface(project: Project, split: Split) -> Project:
    """Interactions must clearly help, except in an experiment, which was planned for them: there they must not hurt."""
    is_open = project.surface and project.auto_family and project.recipe.family == Polynomial()
    if not is_open or len(project.ungrouped_inputs) < 2:
        return project
    columns = map(project.table.column, project.ungrouped_inputs)
    terms = count_terms([[len(own.levels) - 1] if own.levels else [1, 1, 1] for own in columns], 3, True)
    if terms[2] > _MOST_SURFACE_TERMS:
        return project
    sample, folds = _trial_rows(project, split)
    # With fewer distinct settings, a cubic's terms stand in for each other, and its peak is anywhere.
    degree = 3 if terms[3] <= min(_MOST_SURFACE_TERMS, len(np.unique(sample.x, axis=0)) / 2) else 2
    crossed, is_design = (
        Polynomial(degree, interactions=True),
        bool(project.decided and "design" in project.decided.codes),
    )

    def error(family: Polynomial) -> float:
        return _least_error(changed(project.recipe, family=family), sample, split.folds if is_design else folds)

    if is_design:
        plain = Polynomial(degree)
        is_better = error(crossed) < min(_DESIGN_LEEWAY * error(plain), 0.999 * error(Polynomial(1)))
        return _decided(project, crossed if is_better else plain, "surface")
    return _decided(project, crossed, "surface") if error(crossed) < _LEAST_GAIN * error(Polynomial()) else project


def _with_plateaus_in_range(project: Project) -> Project:
    recipe = _in_range(project.recipe)
    return project if recipe == project.recipe else _decided(project, recipe.family, "range")


def _in_range(recipe: Recipe) -> Recipe:
    """A named curve has no link to keep a chance or a rate in its range. The user's own constraints come first."""
    family, outcome = recipe.family, recipe.objective.outcome
    if outcome == "number" or not (isinstance(family, Curve) and family.shape) or family.is_peaks:
        return recipe
    free = set(re.findall(r"\w+", family.shape.formula)) - set(re.findall(r"\w+", family.constraints.lower()))
    limits = [f"0<{name}<1" if outcome == "yes-no" else f"{name}>0" for name in _PLATEAUS if name in free]
    return changed(recipe, family=changed(family, constraints=", ".join(filter(None, [family.constraints, *limits]))))


def _with_supported_degree(project: Project, split: Split) -> Project:
    """Rows of a yes or no, or a count, say only as much as their events do. The sweep stops one degree past that."""
    outcome = project.recipe.objective.outcome
    if outcome == "number" or not project.auto_family or project.recipe.family != Polynomial():
        return project
    sample = sample_of(project, split.training_rows)
    totals = np.ones(len(sample)) if project.is_weighted else sample.row_weights  # the user's weights count no events
    events = min(totals @ sample.y, totals @ (1 - sample.y)) if outcome == "yes-no" else totals @ sample.y
    curved = sum(possible_degree(sample.present(index), 2, True) == 2 for index in sample.numeric())
    spare = events / EVENTS_A_TERM - line_terms(sample)
    highest = 2 + int(spare // max(curved, 1)) if spare >= 0 else 1
    return _decided(project, Polynomial(highest), "degree") if highest < Polynomial().max_complexity else project


def _with_affordable_degree(project: Project, split: Split) -> Project:
    """A sweep that would be refused for its size stops at half the limit, so that it is quick too."""
    family, rows = project.recipe.family, len(split.training_rows)
    if not (project.auto_family and isinstance(family, Polynomial)) or family.interactions or project.recipe.keep_top:
        return project
    room, top = min(MAX_TERMS, MAX_CELLS // max(rows, 1)), family.max_complexity
    levels = [len(project.table.column(name).levels) for name in project.ungrouped_inputs]
    indicators = sum(count - 1 for count in levels if 0 < count < MANY_LEVELS)  # more are absorbed
    if indicators + top * levels.count(0) < room:
        return project
    sample = sample_of(project, split.training_rows)
    widths = [[1] * possible_degree(sample.present(index), top, True) for index in sample.numeric()]
    terms = np.array(count_terms(widths, top, False)) + indicators
    if not ((room <= terms) & (terms < rows))[2:].any():
        return project
    return _decided(project, Polynomial(max(1, int(np.count_nonzero(terms[1:] <= room / 2)))), "size")


def _with_fitted_y(project: Project, split: Split) -> Project:
    if not ((weighting := Weighting.of(project)) and weighting.reads_y):
        return project
    sample = sample_of(project, split.training_rows)
    evaluation = _evaluated(project.recipe, sample, split.folds)
    at = Comparison(evaluation).choice(int(project.recipe.family.starts_at_mean))
    fits = fit_once(project.recipe.up_to(at), reweighted(project.recipe, at, sample, weighting, split.training_rows))
    if fits.reasons[at]:
        return project
    rows, fitted = np.union1d(split.training_rows, split.test_rows), np.full(project.table.row_count, np.nan)
    fitted[rows] = fits.predictor(at).predict(Sample.of_table(project.table, project.inputs, project.target, rows).x)
    return replace(project, decided=replace(project.decided or Decided(), fitted_y=fitted))


def _trial_rows(project: Project, split: Split) -> tuple[Sample, Folds]:
    """Nobody asked for a trial, so it is kept quick. No fold is parted."""
    some = slice(None, None, len(split.training_rows) // _MOST_TRIED_ROWS + 1)
    labels, folds = split.folds.labels[some].astype(int), split.folds
    if folds.count > _MOST_TRIED_FOLDS:
        labels = labels * 10 // folds.count if folds.forward else labels % 10
    held = np.unique(labels[labels >= 0])
    labels = np.where(labels >= 0, held.searchsorted(labels), -1)
    sample = sample_of(project, split.training_rows[some])
    check_sample(sample, project.target)
    project.recipe.check(sample, project.target, split.training_rows[some])
    return sample, Folds(labels, len(held), folds.forward)


def _evaluated(recipe: Recipe, sample: Sample, folds: Folds) -> Evaluation:
    recipe.check(sample, "", np.arange(len(sample)))
    return evaluate(recipe, sample, folds, lambda _: pulse())


def _least_error(recipe: Recipe, sample: Sample, folds: Folds) -> float:
    try:
        return float(np.nanmin(_evaluated(recipe, sample, folds).sweep.cv_mse))
    except InputError:
        return np.inf


def _decided(project: Project, family: Family, code: str) -> Project:
    decided = project.decided or Decided()
    codes = decided.codes | {code}
    return replace(project, recipe=changed(project.recipe, family=family), decided=replace(decided, codes=codes))
