"""How the prediction follows one input, alone or at several values of another. It needs only predictions."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
from ...data.table import Column
from ..inference.contrasts import Contrast, contrast_of
from ..inference.overlap import within_every_group
from ..profile import Profile
from .what_if import Input, WhatIf, varied

_CURVE_POINTS = 200
_MOST_LINES = 4
_MOST_AVERAGED = 500


class Strand(Struct, frozen=True, eq=False):
    """One curve, with the partial residuals of the rows that belong to it."""

    label: str
    curve: Floats
    rows: Ints  # of the table
    x: Floats
    y: Floats


class Effect(Struct, frozen=True, eq=False):
    input: Input
    target: Column
    grid: Floats
    strands: tuple[Strand, ...]
    alone: bool  # the model has no other input, so the points are the rows as they are
    span: tuple[float, float]  # of the input: what most of the rows lie within, or its lowest and highest level
    average: Contrast  # over that span


def effect_of(what_if: WhatIf, index: int, beside: int | None = None) -> Effect:
    """The other inputs are those of the typical case. A point is the curve at a row's value, plus the row's miss."""
    model, item, sample, target = what_if.model, what_if.inputs[index], what_if.model.sample, what_if.target
    for at in (index, beside):
        if at is not None and not len(sample.present(at)):
            raise InputError(f"“{sample.variables[at].name}” is empty in every fitted row. Choose another input.")
    grid = np.array(item.levels, float) if item.levels else np.linspace(item.low, item.high, _CURVE_POINTS)
    values, cases, strand_of = sample.x[:, index], {"": what_if.typical}, np.zeros(len(sample), int)
    if beside is not None:
        marks, strand_of = _marks(what_if.inputs[beside], sample.x[:, beside])
        cases = {what_if.label(case, beside): case for case in varied(what_if.typical, beside, marks)}
    strands = []
    for position, (label, case) in enumerate(cases.items()):
        curve = model.fit.predict(varied(case, index, grid))
        rows = np.flatnonzero((strand_of == position) & ~np.isnan(values))
        profile = Profile(sample.variables, index, case, values, item.low, item.high)
        y = profile.partial_residuals(model.fit, sample.take(rows))
        strands.append(Strand(label, curve, what_if.fitted_rows[rows], values[rows], y))
    span = usual_span(item, values[~np.isnan(values)], strands[0].curve)
    span = span if item.levels else within_every_group(model, index, span)
    average = contrast_of(model, index, *span, _MOST_AVERAGED)
    return Effect(item, target, grid, tuple(strands), len(what_if.inputs) == 1, span, average)


def _marks(item: Input, values: Floats) -> tuple[Floats, Ints]:
    """A few values of an input, and the one that each row goes with, or -1."""
    present = values[~np.isnan(values)]
    if item.levels:
        commonest = np.sort(
            np.argsort(-np.bincount(present.astype(int)), kind="stable")[: min(len(item.levels), _MOST_LINES)]
        )
        matches = values[:, None] == commonest
        return commonest.astype(float), np.where(matches.any(axis=1), matches.argmax(axis=1), -1)
    marks = np.unique([item.tidy(value) for value in np.quantile(present, [0.1, 0.5, 0.9], method="nearest").tolist()])
    marks = marks if len(marks) > 1 else np.array([item.low, item.high])
    return marks, np.where(np.isnan(values), -1, np.abs(values[:, None] - marks).argmin(axis=1))


def usual_span(item: Input, values: Floats, by_level: Floats) -> tuple[float, float]:
    """The tenth and ninetieth percentiles, or the common levels whose predictions are lowest and highest."""
    if item.levels:
        counts = np.bincount(values.astype(int))[list(item.levels)]
        common = np.flatnonzero(counts >= min(0.02 * len(values), np.sort(counts)[-2:][0]))
        return item.levels[common[np.argmin(by_level[common])]], item.levels[common[np.argmax(by_level[common])]]
    start, end = map(item.tidy, np.quantile(values, [0.1, 0.9], method="nearest").tolist())
    return (start, end) if start < end else (item.low, item.high)
