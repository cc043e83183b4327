"""Suggestions from the residuals: weights where they fan out, and a robust fit where one row pulls the curve."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...analysis.checks.influence import STRONG_PULL, has_influence, most_influential
from ...analysis.checks.replicates import replicates_of
from ...base.wording import quoted
from ...data.sample import Sample
from ...project.edits import with_model
from ...project.weights import with_weights
from ...validation.evaluate import fit_once
from ..check_words import lack_of_fit_sentence, without_row_sentence
from .note import Note

_MOST_ROWS, _FEWEST_ROWS = 20_000, 10
_CLEAR_GAIN = 6.0  # in log-likelihood; chance gives this under one time in a thousand
_POWERS = {1: ("1/x", "1/x"), 2: ("1/x^2", "1/x²")}
_LARGE_MISS = 2.5  # standard errors


def lack_of_fit_note(analysis: Analysis) -> Iterator[Note]:
    if not analysis.project.invented and (found := replicates_of(analysis)) and found.misfits:
        sentence = "The curve misses the means by more than the replicates scatter."
        yield Note("lack-of-fit", sentence, (lack_of_fit_sentence(found),))


def scatter_note(analysis: Analysis) -> Iterator[Note]:
    """At most one, since a row only seems far out where the scatter is widest."""
    return islice(chain(_fanning(analysis), _pulling(analysis)), 1)


def _fanning(analysis: Analysis) -> Iterator[Note]:
    """Of the noise's variance staying level, or growing as x or as x², the likeliest."""
    project, model, sample = analysis.project, analysis.model, analysis.study.sample
    plain = has_influence(model) and not (project.is_weighted or project.recipe.scale or project.invented)
    if not (plain and len(project.ungrouped_inputs) == 1 and _FEWEST_ROWS <= len(sample) <= _MOST_ROWS):
        return
    x, rival = sample.x[:, 0], project.table.find("x")
    if sample.variables[0].kind != "number" or not x.min() > 0 or x.max() < 2 * x.min() or not model.sse:
        return
    likelihoods = {power: _log_likelihood(analysis, replace(sample, weights=x**-power)) for power in (0, *_POWERS)}
    best = max(likelihoods, key=likelihoods.__getitem__)
    if likelihoods[best] - likelihoods[0] > _CLEAR_GAIN and (rival is None or rival.name == project.inputs[0]):
        formula, shown = _POWERS[best]
        sentence = f"The scatter grows with {quoted(project.inputs[0])}, so the noisiest rows count for too much."
        gain = "Weights give surer coefficients, and intervals that are narrow where the rows are precise."
        yield Note(
            "fanning", sentence, (f"{sentence} {gain}",), f"Weight by {shown}", with_weights(analysis.asked, formula)
        )


def _log_likelihood(analysis: Analysis, sample: Sample) -> float:
    at = analysis.complexity
    fits = fit_once(analysis.project.recipe.up_to(at), sample)
    if fits.reasons[at] or not (sse := float(fits.sse(sample)[at])) > 0:
        return -np.inf
    return float(np.log(sample.weighed(np.ones(len(sample)))).sum() - len(sample) * np.log(sse)) / 2


def _pulling(analysis: Analysis) -> Iterator[Note]:
    project = analysis.project
    if project.invented or analysis.study.sample.x.size > _MOST_ROWS:
        return
    for found in most_influential(analysis, 1):
        if found.cooks_distance > STRONG_PULL and abs(found.residual) > _LARGE_MISS:
            sentence = f"Row {found.row + 1:,} is far from the rest, and pulls the fit."
            more = f"{without_row_sentence(analysis, found.row)} A robust fit keeps it, and lets it count for less."
            yield Note(
                "unusual-row",
                sentence,
                (f"{sentence} {more}",),
                "Fit robustly",
                with_model(analysis.asked, loss="huber"),
            )
