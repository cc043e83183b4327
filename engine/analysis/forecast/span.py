"""All the steps to come, added up: the figure that a budget needs."""

import numpy as np

from .projection import Projection, added_margins
from .record import Record

_PRIOR_CORRELATION, _PRIOR_ORIGINS = 0.7, 2  # about that of a random walk's errors at different leads


def span_of(projection: Projection, record: Record) -> tuple[float, float, float]:
    """The sum and its 95% limits. The steps' margins are joined at the correlation that their past errors show."""
    margins = np.abs([projection.low - projection.values, projection.high - projection.values]).T
    below, above = added_margins(margins, _correlation(record))
    total = float(projection.values.sum())
    return total, total - float(below), total + float(above)


def _correlation(record: Record) -> float:
    """Between two errors from one origin, about 0 and not their mean, since a bias adds up too."""
    errors, folds = record.errors, record.folds
    counts, squares = np.bincount(folds), np.bincount(folds, errors**2)
    products = np.bincount(folds, errors) ** 2 - squares
    most = float((counts - 1) @ squares)
    if not most > 0:
        return _PRIOR_CORRELATION
    found = max(float(products.sum()) / most, 0)
    return (record.origins * found + _PRIOR_ORIGINS * _PRIOR_CORRELATION) / (record.origins + _PRIOR_ORIGINS)
