"""Each term's coefficient as the penalty of ridge or the lasso is relaxed."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import batches, pulse
from ..inference.model import FittedModel


class PenaltyPath(Struct, frozen=True, eq=False):
    """Terms come largest first, by their size at the penalty that validates best."""

    terms: list[str]
    sizes: Floats  # (terms, penalties): each coefficient times its term's SD, so that terms compare
    places: Ints  # each term's place in the model, which ridge and the lasso agree on


def has_penalty_path(model: FittedModel) -> bool:
    return model.has_terms and bool(model.evaluation.recipe.family.penalties)


def penalty_path(model: FittedModel) -> PenaltyPath:
    evaluation, rows, design = model.evaluation, model.evaluation.prepared, model.linear.design
    sizes = np.full((model.term_count, len(evaluation.axis)), np.nan)
    for at in range(len(evaluation.axis)):
        pulse()
        if (fit := evaluation.fit(at)) and fit.linear:
            sizes[:, at] = fit.linear.estimate.coefficients
    moments = np.zeros((2, len(sizes)))
    for some in batches(len(rows), len(sizes)):
        columns = design.matrix(rows.x[some])
        moments += columns.sum(axis=0), (columns**2).sum(axis=0)
    sizes *= np.sqrt(np.maximum(moments[1] / len(rows) - (moments[0] / len(rows)) ** 2, 0))[:, None]
    reach = np.nanmax(np.abs(sizes), axis=1)
    order = np.lexsort((-reach, -np.abs(sizes[:, evaluation.sweep.best])))
    labels = model.term_labels
    order = order[[labels[term] != "1" for term in order]]
    return PenaltyPath([labels[term] for term in order], sizes[order], order)
