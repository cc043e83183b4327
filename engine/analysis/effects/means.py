"""Adjusted means: the average prediction if every row had one level. Their differences are by Tukey and Kramer."""

from itertools import combinations

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.progress import pulse
from ...linalg.studentized_range import range_95, range_p
from ...models.predictor import intervals
from ..inference.contrasts import Averaged, Cases
from ..inference.model import FittedModel

MOST_LEVELS = 20


class Estimates(Struct, frozen=True, eq=False):
    values: Floats
    errors: Floats
    low: Floats
    high: Floats
    p_values: Floats


class AdjustedMeans(Struct, frozen=True, eq=False):
    levels: list[int]
    rows: list[int]  # that have each
    raw: Floats
    means: Estimates
    pairs: list[tuple[int, int]]  # of places among the levels: the second less the first
    differences: Estimates  # their intervals hold together, and their p-values allow for their number


def fitted_levels(model: FittedModel, index: int) -> list[int]:
    """Empty for a number."""
    is_category = model.sample.variables[index].kind == "category"
    return model.sample.levels_seen(index).tolist() if is_category else []


def adjusted_means(model: FittedModel, index: int) -> AdjustedMeans:
    levels, sample, cases = fitted_levels(model, index), model.sample, Cases.of(model, index)
    averages = [Averaged.of(model, cases.at(index, level)) for level in levels]
    pairs = list(combinations(range(len(levels)), 2))
    differences = [averages[second].less(averages[first]) for first, second in pairs]
    members = [sample.x[:, index] == level for level in levels]
    raw = np.array([np.average(sample.y[own], weights=sample.row_weights[own]) for own in members])
    sizes = [int(own.sum()) for own in members]
    return AdjustedMeans(
        levels, sizes, raw, estimated(model, averages), pairs, _together(model, differences, len(levels))
    )


def estimated(model: FittedModel, averages: list[Averaged]) -> Estimates:
    """A chance or a rate has its interval found on the link's scale, so that it stays in range."""
    values, loadings = np.array([each.value for each in averages]), np.array([each.loading for each in averages])
    errors, low, high, p_values = intervals(values, loadings, model.covariance).T
    if link := model.loss.link:
        with np.errstate(all="ignore"):
            step = 1e-6 * np.minimum(values, np.abs(1 - values) if link.name == "logit" else values)
            reach = (high - values) * (link.forward(values + step) - link.forward(values - step)) / (2 * step)
            low, high = (link.inverse(link.forward(values) + side * reach) for side in (-1, 1))
    return Estimates(values, errors, low, high, p_values)


def _together(model: FittedModel, differences: list[Averaged], count: int) -> Estimates:
    """Each pair has its own standard error and degrees of freedom, as in Games and Howell's test."""
    values = np.array([each.value for each in differences])
    with np.errstate(all="ignore"):
        errors, freedom = model.covariance.errors(np.array([each.loading for each in differences]))
        ranges = np.sqrt(2) * np.abs(values) / errors
        if model.loss.link:  # as for a single effect, the test is on the link's scale
            linked = model.covariance.errors(np.array([each.fitted_loading for each in differences]))[0]
            ranges = np.sqrt(2) * np.abs([each.fitted for each in differences]) / linked
    margins, p_values = np.full((2, len(values)), np.nan)
    freedom = np.where(freedom > 10, freedom.round(), freedom.round(1))  # so that pairs share their quantile
    for own in np.unique(freedom[freedom >= 1]).tolist():
        pulse()
        some = (freedom == own) & np.isfinite(ranges)
        margins[some], p_values[some] = (
            errors[some] * range_95(count, own) / np.sqrt(2),
            range_p(ranges[some], count, own),
        )
    return Estimates(values, errors, values - margins, values + margins, p_values)
