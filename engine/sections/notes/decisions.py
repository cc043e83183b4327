"""What the defaults decided, each in one line, with the way back."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...base.settings import declared
from ...base.wording import counted, listed, quoted, rounded
from ...models.recipe import flat_settings
from ...project.defaults.model import EVENTS_A_TERM
from ...project.edits import with_validation
from ...project.outcomes import with_outcome
from ...project.project import Project
from ...project.shape_trials import curve_of
from ..interval_words import errors_sentence
from .gathering import gathering_notes
from .note import Note

_SET_ASIDE = {
    "y_error": "the error bars",
    "by": "the split by group",
    "loss": "the robust fit",
    "scale": "the scale of y",
    "weights": "the weights",
}


def decisions_on(analysis: Analysis) -> list[Note]:
    return [
        *gathering_notes(analysis),
        *_outcome(analysis),
        *_products(analysis.project),
        *_folds(analysis),
        *_model(analysis),
        *_errors(analysis),
        *_set_aside(analysis.asked),
    ]


def _note(kind: str, sentence: str, why: str, action: str = "", remedy: Project | None = None) -> Note:
    return Note(f"decided-{kind}", sentence, (f"{sentence} {why}",), action, remedy)


def _outcome(analysis: Analysis) -> Iterator[Note]:
    if (response := analysis.response) is None:
        return
    asked, name = analysis.asked, quoted(response.name)
    if response.yes and asked.outcome == "auto" and asked.yes is None:
        sentence = f"{name} has two values, so the model gives the chance that it is {quoted(response.yes)}."
        why = "That is logistic regression. A straight line would give chances below 0 and above 1."
        if response.source.kind == "number":
            yield _note("outcome", sentence, why, "Fit it as a number", with_outcome(asked, "number"))
        else:
            other = with_outcome(asked, "yes-no", yes=response.no)
            yield _note("outcome", sentence, why, f"Predict {response.no} instead", other)
    held = {"loss": asked.recipe.objective.resists_outliers, "scale": asked.recipe.scale}
    if aside := [_SET_ASIDE[setting] for setting, in_force in held.items() if in_force]:
        yield _note("aside", f"Set aside while y is not a plain number: {listed(aside)}.", "Only a number can have it.")


def _products(project: Project) -> Iterator[Note]:
    if not project.recipe.takes_products and any(set(own) <= set(project.inputs) for own in project.recipe.products):
        why = "They need a polynomial, ridge or the lasso, with no split by group."
        yield _note("products", "Set aside until another kind of model is chosen: the chosen interactions.", why)


def _folds(analysis: Analysis) -> Iterator[Note]:
    project, settings, sample = analysis.project, analysis.project.validation, analysis.study.sample
    if not (project.decided and "folds" in project.decided.codes):
        return
    column, x = quoted(settings.column or ""), project.ungrouped_inputs
    why = "A held-out row with a fellow among the fitted ones would be too easy to predict."
    if settings.method == "group":
        sentence = f"Rows share a {column}, so each one is kept whole in the folds."
    elif settings.method == "time":
        sentence = f"{column} is a time, so only earlier rows predict later ones."
        why = "Shuffled folds would let the model see the rows just before and after each one that it predicts."
    elif settings.method == "duplicates":
        sentence = "Some rows are duplicates, so they are kept together in the folds."
    elif len(x) > 1:
        sentence = "Rows repeat the same inputs, so those are kept together in the folds."
    else:
        values = counted(len(np.unique(sample.x[:, project.inputs.index(x[0])])), "value")
        sentence = f"{quoted(x[0])} has replicates at {values}, so whole values are held out."
        why = "That tests the curve where no rows lie."
    yield _note("folds", sentence, why, "Shuffle the rows", with_validation(analysis.asked, method="kfold"))


def _model(analysis: Analysis) -> Iterator[Note]:
    project, asked = analysis.project, analysis.asked
    codes = project.decided.codes if project.decided else frozenset()
    if "shape" in codes:
        name = "a sum of peaks" if len(analysis.study.axis) > 1 else analysis.model.name
        sentence = f"Validation chose {name} over a polynomial."
        if "decades" in codes:
            sentence = f"{quoted(project.ungrouped_inputs[0])} spans decades, so {analysis.model.name} is fitted."
        why = "No polynomial follows such rows as well with as few parameters."
        if curve_of(project) is None:
            sentence = "No polynomial or named shape follows these rows well, so a spline is fitted."
            why = "The best of them misses part of the pattern, so its numbers would mislead."
        yield _note("shape", sentence, why, "Use a polynomial", replace(asked, auto_family=False))
    elif "size" in codes:
        sentence = f"No degree above {len(analysis.study.axis) - 1} is tried, since the table is so large."
        yield _note("size", sentence, "Higher degrees would take too much time and memory.")
    elif "degree" in codes and analysis.complexity == (highest := len(analysis.study.evaluation.axis) - 1) > 1:
        sentence = f"No degree above {highest} is tried, since the rows have too few events for more terms."
        why = f"A term needs about {EVENTS_A_TERM} events. For a yes or no, those are the rows of the rarer value."
        yield _note("degree", sentence, why, "Try them", replace(asked, auto_family=False))
    elif "surface" in codes:
        sentence = "The inputs act together, so a surface with their interactions is fitted."
        if "design" in codes:
            sentence = "The rows are a designed experiment, so a response surface is fitted."
        why = "It may curve along each input and, where that validates, let one input's effect depend on another."
        yield _note("surface", sentence, why, "Use a plain polynomial", replace(asked, auto_family=False))
    elif "settings" in codes:
        before, settings = flat_settings(asked.recipe), flat_settings(project.recipe)
        for name, setting in declared(type(project.recipe.family)).items():
            if settings[name] != before[name]:
                value = rounded(settings[name], 4) if setting.kind is float else settings[name]
                sentence = f"The {setting.label.lower()} is {value}, as found from the rows."
                yield _note(name, sentence, "Set it under the kind of model to use another.")


def _errors(analysis: Analysis) -> Iterator[Note]:
    """For a prediction they are not the point, so only the table of coefficients says it."""
    project = analysis.project
    if project.goal == "estimate" and project.errors == "auto" and (sentence := errors_sentence(analysis.model)):
        why = "The residuals reject what the textbook's standard errors assume. No estimate changes."
        if analysis.model.dependence.is_surveyed:
            why = "Each row counts as one case. If the weights count cases, name their column Freq and choose it again."
        yield _note("errors", sentence, why, "Use classical ones", replace(analysis.asked, errors="classical"))


def _set_aside(project: Project) -> Iterator[Note]:
    if aside := [_SET_ASIDE[name] for name, _ in project.set_aside if name in _SET_ASIDE]:
        reasons = " ".join(project.recipe.family.refuses.values())
        yield _note("aside", f"Set aside until another kind of model is chosen: {listed(aside)}.", reasons)
