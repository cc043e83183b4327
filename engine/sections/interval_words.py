"""Which kind of standard error and interval a model has, and how well they have held."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..analysis.inference.model import FittedModel
from ..base.wording import counted, listed, quoted
from ..project.usable import UsableRows


def errors_sentence(model: FittedModel) -> str:
    """Empty for classical standard errors."""
    dependence = model.dependence
    clusters = f"share a {quoted(dependence.cluster_column)}" if dependence.cluster_column else "repeat each other"
    order = f"along {quoted(dependence.step_column)}" if dependence.step_column else "from row to row"
    widened = f"so every interval is {model.covariance.sigma:.2g} times as wide"
    if model.covariance.growth:
        law = "negative binomial" if model.loss.outcome == "count" else "beta-binomial"
        widened = f"large ones most of all, and every interval allows for it ({law} variance)"
    sandwich = "the weights, which are taken as a survey's" if dependence.is_surveyed else "uneven scatter"
    return {
        "classical": "",
        "overdispersed": f"The rows scatter more than chance alone would, {widened}.",
        "unequal": f"The standard errors allow for {sandwich} (HC2).",
        "clustered": f"The standard errors allow for rows that {clusters} being alike (CR2).",
        "serial": f"The standard errors allow for noise that wanders {order} (AR(1)).",
    }[model.error_kind]


def errors_sentences(models: Mapping[str, FittedModel]) -> Iterator[str]:
    """Of several models, by their names. Where they differ, each sentence says which it is about."""
    kinds: dict[str, list[str]] = {}
    for name, model in models.items():
        kinds.setdefault(errors_sentence(model), []).append(name)
    for sentence, names in kinds.items():
        if sentence:
            yield sentence if len(kinds) == 1 else f"{listed(names)}: {sentence[0].lower()}{sentence[1:]}"


def interval_basis(model: FittedModel) -> str:
    if model.evaluation.recipe.family.horizon:
        return "The 95% interval comes from this method's misses from earlier origins."
    if model.loss.outcome == "count" and model.sample.weights is None:
        return "The 95% interval is for one new count. It allows for chance, and for the doubt in the fit."
    if model.loss.outcome != "number":
        truth = "rate" if model.loss.outcome == "count" else "chance"
        if np.isnan(model.parameters):
            return f"This kind of model cannot tell how sure it is of the {truth}. For an interval, choose another."
        return f"The 95% interval is for the true {truth}."
    if model.weighting and not model.weighting.follows_the_model:
        return f"{_basis(model)} A new row is given the weight of fitted rows like it."
    return _basis(model)


def _basis(model: FittedModel) -> str:
    if model.growing_scatter:
        return "The scatter grows with the signal, so the interval does too: its variance is a + b·y²."
    misses = model.held_out
    if misses is None:
        few = " There are too few held-out rows to calibrate it." if model.wants_calibration else ""
        return f"A classical interval: it assumes that the model is right, and its noise normal and even.{few}"
    if model.calibration:
        kind, covered = "A calibrated interval, sized by the model's own misses.", misses.calibrated_coverage
    else:
        kind = "A classical interval, which assumes normal, even noise."
        covered = float(np.mean(misses.sizes <= model.t_95 * model.noise_sd))
    return f"{kind} Such intervals covered {covered:.0%} of {counted(len(misses), 'held-out row')}."


def left_out_sentence(usable: UsableRows) -> str:
    return f"Left out: {listed(usable.reasons, 4)}." if usable.dropped else ""


def rows_sentence(model: FittedModel, usable: UsableRows) -> str:
    """How many rows a result comes from."""
    if model.rows == (used := usable.used_count):
        return (
            f"From {used:,} of {counted(used + usable.dropped, 'row')}."
            if usable.dropped
            else f"From all {counted(used, 'row')}."
        )
    return f"From {counted(model.rows, 'training row')}, with {used - model.rows:,} more sealed for testing."
