"""Common support: where every group of a separate fit has rows, so that no group's curve is followed past its own."""

import numpy as np

from ...base.arrays import Bools, Floats
from .model import FittedModel


def within_every_group(model: FittedModel, index: int, span: tuple[float, float]) -> tuple[float, float]:
    """The part of an input's span that all groups cover, or the whole of it if they share none."""
    low, high = _shared(model)[:, index].tolist()
    start, end = max(span[0], low), min(span[1], high)
    return (start, end) if start < end else span


def rows_within_every_group(model: FittedModel, x: Floats) -> Bools:
    """All of them, if none is."""
    numeric = model.sample.numeric()
    low, high = _shared(model)[:, numeric]
    is_within = ~((x[:, numeric] < low) | (x[:, numeric] > high)).any(axis=1)
    return np.asarray(is_within | ~is_within.any())


def _shared(model: FittedModel) -> Floats:
    """(2, inputs): the lowest and highest."""
    extremes = np.array([own.sample.extremes for own in model.separate_levels.values() or [model]])
    return np.array([extremes[:, 0].max(axis=0), extremes[:, 1].min(axis=0)])
