"""Unusual rows, by Cook's distance: how far all the fitted values would move if a row were left out."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Ints
from ...base.progress import pulse
from ...base.wording import rounded
from ...data.phrases import number_text
from ..analysis import Analysis
from ..inference.model import FittedModel
from ..inference.parameters import parameters_of
from ..inference.summary import summary_of
from ..measure.groups import level_models

STRONG_PULL = 0.5  # as a Cook's distance
_MOST_COMPARED_TERMS = 100


class Influence(Struct, frozen=True):
    row: int  # of the table
    cooks_distance: float
    residual: float  # in standard errors
    leverage: float


def has_influence(model: FittedModel) -> bool:
    return model.is_least_squares and not model.evaluation.recipe.robust


def most_influential(analysis: Analysis, most: int = 5) -> list[Influence]:
    """Largest first. A row that alone decides some term has no distance, and is passed over."""
    model = analysis.model
    if not (has_influence(model) and model.fit.estimated and model.parameters and model.residual_sd > 0):
        return []
    rows = model.prepared
    with np.errstate(all="ignore"):
        leverages = rows.weighed(model.fit.estimated.leverage(rows.x))
        misses = (rows.y - model.fit.predictor.predict(rows.x)) * np.sqrt(rows.weighed(1 / (1 - leverages)))
        misses /= model.residual_sd
        distances = np.where(leverages < 1 - 1e-9, misses**2 * leverages / (1 - leverages) / model.parameters, np.nan)
    known = np.flatnonzero(np.isfinite(distances))
    if len(known) > most:
        known = np.sort(known[np.argpartition(-distances[known], most)[:most]])
    table_rows = _table_rows(analysis)
    return [
        Influence(int(table_rows[at]), float(distances[at]), float(misses[at]), float(leverages[at]))
        for at in known[np.argsort(-distances[known], kind="stable")]
    ]


def change_without(analysis: Analysis, row: int) -> str:
    """What really refitting without it would move most, in standard errors."""
    pulse()
    model, at = analysis.model, int(np.searchsorted(_table_rows(analysis), row))
    sample = model.sample.without(at)
    fits = analysis.project.recipe.up_to(model.complexity).fit(sample)
    if fits.reasons[model.complexity] or fits.objection:
        return "Without it, the model cannot be fitted."
    other = replace(
        model, fit=fits.predictor(model.complexity), sample=sample, prepared=fits.preparation.sample(sample)
    )
    before, after = _estimates(model), _estimates(other)
    moves = {
        name: abs(after[name][0] - value) / error
        for name, (value, error) in before.items()
        if name in after and error > 0
    }
    if moves:
        name = max(moves, key=moves.__getitem__)
        values = before[name][0], after[name][0]
    else:
        name, x = "its prediction", model.sample.x[at : at + 1]
        values = float(model.fit.predict(x)[0]), float(other.fit.predict(x)[0])
    digits = next((digits for digits in range(3, 8) if len({rounded(value, digits) for value in values}) > 1), 8)
    return f"Without it, {name} goes from {number_text(values[0], digits)} to {number_text(values[1], digits)}."


def _table_rows(analysis: Analysis) -> Ints:
    study = analysis.study
    return np.flatnonzero(study.usable.used) if analysis.refitted else study.split.training_rows


def _estimates(model: FittedModel) -> dict[str, tuple[float, float]]:
    """Those that a reader would quote, each with its standard error."""
    if levels := level_models(model):
        return {f"{name} for {level}": each for level, own in levels.items() for name, each in _estimates(own).items()}
    if parameters := parameters_of(model):
        own = (each for each in parameters if not each.is_derived)
        return {each.quantity.label or each.name: (each.value, each.standard_error) for each in own}
    if not 0 < model.term_count <= _MOST_COMPARED_TERMS:
        return {}
    summary = summary_of(model)
    terms = zip(summary.terms, summary.coefficients.tolist(), summary.standard_errors.tolist(), strict=True)
    return {"the intercept" if term == "1" else f"the coefficient of {term}": (b, error) for term, b, error in terms}
