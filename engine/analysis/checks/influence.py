"""Unusual rows, by Cook's distance: how far all the fitted values would move if a row were left out."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.progress import pulse
from ...data.dependence import INDEPENDENT
from ...models.predictor import Coefficient
from ..analysis import Analysis
from ..inference.model import FittedModel

STRONG_PULL = 0.5  # as a Cook's distance
_MOST_COMPARED_TERMS = 100


class Influence(Struct, frozen=True):
    row: int  # of the table
    cooks_distance: float
    residual: float  # in standard errors
    leverage: float


def has_influence(model: FittedModel) -> bool:
    return model.is_least_squares and not model.loss.reweights


def most_influential(analysis: Analysis, most: int = 5) -> list[Influence]:
    """Largest first. A row that alone decides some term has no distance, and is passed over."""
    model = analysis.model
    if not (has_influence(model) and model.parameters and model.residual_sd > 0):
        return []
    rows = model.prepared
    with np.errstate(all="ignore"):
        leverages = rows.weighed(model.predictor.leverage(rows.x))
        misses = (rows.y - model.fit.predictor.predict(rows.x)) * np.sqrt(rows.weighed(1 / (1 - leverages)))
        misses /= model.residual_sd
        distances = np.where(leverages < 1 - 1e-9, misses**2 * leverages / (1 - leverages) / model.parameters, np.nan)
    known = np.flatnonzero(np.isfinite(distances))
    if len(known) > most:
        known = np.sort(known[np.argpartition(-distances[known], most)[:most]])
    table_rows = analysis.fitted_rows
    return [
        Influence(int(table_rows[at]), float(distances[at]), float(misses[at]), float(leverages[at]))
        for at in known[np.argsort(-distances[known], kind="stable")]
    ]


class Change(Struct, frozen=True):
    of: Coefficient | None  # None is the row's own prediction
    before: float
    after: float  # NaN if the other rows cannot determine it


def change_without(analysis: Analysis, row: int) -> Change | None:
    """What really refitting without it would move most, in standard errors. None if there is then no model."""
    pulse()
    model, at = replace(analysis.model, errors="classical"), int(np.searchsorted(analysis.fitted_rows, row))
    other = replace(model, dependence=INDEPENDENT).refitted(model.sample.without(at))
    if other is None or other.predictor.objection:
        return None
    if model.term_count <= _MOST_COMPARED_TERMS:
        after = {(each.level, each.name): each.value for each in other.terms}
        known = [each for each in model.terms if (each.level, each.name) in after and each.standard_error > 0]
        if quoted := [each for each in known if not each.derived]:
            moves = [abs(after[own.level, own.name] - own.value) / own.standard_error for own in quoted]
            most = quoted[int(np.argmax(moves))]  # a NaN comes first: that value rests on this row alone
            return Change(most, most.value, after[most.level, most.name])
    x = model.sample.x[at : at + 1]
    return Change(None, float(model.fit.predict(x)[0]), float(other.fit.predict(x)[0]))
