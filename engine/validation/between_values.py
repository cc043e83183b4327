"""How well each candidate predicts between the few values that a replicated x was set to.

Folds that keep subjects whole hold out no value of x, since every subject has them all, so they would reward a curve
that passes through every mean. Leaving out all the rows at one x is a rank-one update: their mean residual becomes
r / (1 − h), where h is the sum of their leverages.
"""

import numpy as np

from ..base.arrays import Floats
from .evaluate import Evaluation

FEWEST_VALUES, _MOST_VALUES, _FIRST_ROWS = 5, 30, 2_000


def replicated_values(x: Floats) -> int:
    """How many values x was set to, if each was run several times and x could lie between them. Otherwise 0."""
    if len(np.unique(x[:_FIRST_ROWS])) > _MOST_VALUES:
        return 0
    values, counts = np.unique(x, return_counts=True)
    if not (FEWEST_VALUES <= len(values) <= _MOST_VALUES and np.mean(counts > 1) >= 0.8):
        return 0
    is_count = np.all(values % 1 == 0) and np.median(np.diff(values)) == 1
    return 0 if is_count else len(values)


def best_between_values(evaluation: Evaluation) -> int | None:
    """The candidate with the least error at held-out inner values. None unless one replicated number is fitted."""
    rows, recipe = evaluation.prepared, evaluation.recipe
    if len(numeric := rows.numeric()) != 1 or recipe.objective.link or not replicated_values(rows.x[:, numeric[0]]):
        return None
    cells, cell_of_row = np.unique(rows.x, axis=0, return_inverse=True)
    weights, x = np.bincount(cell_of_row, rows.row_weights), cells[:, numeric[0]]
    means, inner = np.bincount(cell_of_row, rows.weighed(rows.y)) / weights, (x.min() < x) & (x < x.max())
    errors = np.full(len(evaluation.axis), np.inf)
    for at in np.flatnonzero(np.isfinite(evaluation.sweep.cv_mse)).tolist():
        if (fit := evaluation.fit(at)) is None or fit.predictor.is_penalised:
            return None
        spare = np.maximum(1 - weights[inner] * fit.predictor.leverage(cells[inner]), 0)
        if spare.min() > 1e-6:
            errors[at] = weights[inner] @ ((means[inner] - fit.predictor.predict(cells[inner])) / spare) ** 2
    return int(np.argmin(errors)) if np.isfinite(errors.min()) else None
