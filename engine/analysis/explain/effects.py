"""How the prediction follows one input, alone or at several values of another. It needs only predictions."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.wording import isolated, quoted
from ...data.phrases import size_text, value_text, with_unit
from ...data.table import Column
from ..profile import Profile
from .what_if import Input, WhatIf, varied

_CURVE_POINTS = 200
_MOST_LINES = 4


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
    sentence: str
    change: str  # the same in a few words, to follow the input's name


def effect_of(what_if: WhatIf, index: int, beside: int | None = None) -> Effect:
    """The other inputs are those of the typical case. A point is the curve at a row's value, plus the row's miss."""
    model, item, sample, target = what_if.model, what_if.inputs[index], what_if.model.sample, what_if.target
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
    words = _words(item, target, values[~np.isnan(values)], grid, strands)
    return Effect(item, target, grid, tuple(strands), len(what_if.inputs) == 1, *words)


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


def _words(item: Input, target: Column, values: Floats, grid: Floats, strands: Sequence[Strand]) -> tuple[str, str]:
    """What the curve does over most of the rows: as a sentence, and in brief."""
    name, curves = quoted(item.column.name), np.array([strand.curve for strand in strands])
    if not np.isfinite(curves).all():
        return "", ""
    if np.ptp(curves, axis=1).max() <= 1e-9 * np.abs(curves).max():
        return f"The prediction does not change with {name}.", "changes nothing"
    if item.levels:
        counts = np.bincount(values.astype(int))[list(item.levels)]
        common = np.flatnonzero(counts >= min(0.02 * len(values), np.sort(counts)[-2]))
        start, end = (grid[common[pick(curves[0, common])]] for pick in (np.argmin, np.argmax))
    else:
        start, end = map(item.tidy, np.quantile(values, [0.1, 0.9], method="nearest").tolist())
        start, end = (start, end) if start < end else (item.low, item.high)
    ends = [with_unit(value_text(item.column, value), item.column.unit * (not item.levels)) for value in (start, end)]
    changes = []
    for strand in strands:
        first, last = np.interp([start, end], grid, strand.curve).tolist()
        change = f"{'rises' if last >= first else 'falls'} by {size_text(last - first, target.unit, 2)}"
        changes.append(f"{change} ({strand.label})" if strand.label else change)
        between = strand.curve[(grid >= start) & (grid <= end)]
        if not item.levels and len(strands) == 1 and len(between) and np.ptp(between) > 1.5 * abs(last - first):
            changes[-1] += f", but swings by {size_text(float(np.ptp(between)), target.unit, 2)} on the way"
    span, change = f"from {ends[0]} to {ends[1]}", "; ".join(changes)
    brief = change.replace("rises by ", "+").replace("falls by ", "−")
    return f"As {name} goes {span}, the predicted {isolated(target.name)} {change}.", f"{span}: {brief}"
