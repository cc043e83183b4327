"""The x of each named sample: the mean of its replicates, their CV, and limits, all times its dilution."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...project.project import Unknown
from ...project.unknowns import unknowns_in_table
from ..analysis import Analysis
from .inverse import Solution, can_solve, solutions_by_reading


class Measured(Struct, frozen=True):
    """NaN for what cannot be told. The limits are where the band for a mean of so many readings meets their mean."""

    name: str
    readings: tuple[float, ...]
    dilution: float
    value: float
    cv: float  # of the replicates' own values, in percent
    low: float
    high: float
    group: str | None
    remark: str

    @property
    def mean_reading(self) -> float:
        return math.fsum(self.readings) / len(self.readings)

    @property
    def on_the_curve(self) -> tuple[float, float, float, float]:
        """Its y, and its x with the limits, as it was read: before the dilution."""
        return self.mean_reading, self.value / self.dilution, self.low / self.dilution, self.high / self.dilution


def unknowns_of(analysis: Analysis) -> list[Unknown]:
    """Those in the table, then those that were typed."""
    project = analysis.project
    return [*unknowns_in_table(project, analysis.study.usable), *project.unknowns] if can_solve(analysis) else []


def measured(analysis: Analysis, unknowns: Sequence[Unknown]) -> list[Measured]:
    """Where there is a curve for each group, or several crossings, each gives a row."""
    alone = iter(solutions_by_reading(analysis, [y for each in unknowns for y in each.readings]) if unknowns else ())
    means: dict[int, list[Solution]] = {}
    for count in {len(each.readings) for each in unknowns}:
        these = [at for at, each in enumerate(unknowns) if len(each.readings) == count]
        found = solutions_by_reading(analysis, [float(np.mean(unknowns[at].readings)) for at in these], count)
        means |= dict(zip(these, found, strict=True))
    rows, lowest = [], _lowest_standard(analysis)
    for at, unknown in enumerate(unknowns):
        replicates = [next(alone) for _ in unknown.readings]
        rows += [_measured(unknown, mean, replicates, lowest) for mean in means[at]]
    return rows


def _lowest_standard(analysis: Analysis) -> float:
    """Above a blank, which is no standard: between the two, the curve rests on no rows. Without a blank, 0."""
    project = analysis.project
    x = analysis.model.sample.present(project.inputs.index(project.ungrouped_inputs[0]))
    return float(x[x > 0].min()) if x.min() == 0 < x.max() else 0.0


def _measured(unknown: Unknown, mean: Solution, replicates: list[list[Solution]], lowest: float) -> Measured:
    own = [[each.value for each in found if each.group == mean.group] for found in replicates]
    values = np.array([min(found, key=lambda value: abs(value - mean.value)) for found in own])
    value, cv, remarks = mean.value, math.nan, [mean.remark]
    if math.isfinite(value) and (outside := int(np.isnan(values).sum())):
        remarks.append(f"{outside} of {len(values)} readings outside the fitted range")
    elif math.isfinite(value) and len(values) > 1:
        value = float(values.mean())
        cv = float(100 * values.std(ddof=1) / abs(value)) if value else math.nan
    if 0 < value < lowest:
        remarks.append("below the lowest standard")
    value, low, high = (each * unknown.dilution for each in (value, mean.low, mean.high))
    remark = "; ".join(filter(None, remarks))
    return Measured(unknown.name, unknown.readings, unknown.dilution, value, cv, low, high, mean.group, remark)
