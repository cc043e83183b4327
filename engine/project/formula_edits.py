"""Into Find the formula, through its search, and out of it with a formula to measure."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
from msgspec.structs import replace

from ..base.progress import Progress
from ..data.formulas.calculus import inputs_in
from ..data.formulas.parser import spelled
from ..data.layouts import error_bars_in
from ..data.table import Column
from ..models.discover.family import MOST_INPUTS, Discover, Effort
from ..models.discover.fit import stray_rows
from ..models.discover.record import Record
from .defaults.settling import settled
from .discovery import discoveries, discovery_of
from .edits import for_search, with_excluded, with_family, with_inputs, with_model
from .misleading import safe_inputs
from .project import Project
from .sealed import sealed_rows_of
from .shape_trials import with_curve
from .split import sample_of

_FEW_INPUTS = 6
_MOST_GAPS = 0.2  # of the rows
_CROWDED = 0.15  # the median over the largest value
_STRAY = "far from the formula that was found"


def with_formula_sought(project: Project) -> Project:
    """Among the chosen inputs that are numbers or, if none was chosen, among all that would not mislead.

    A law cannot be read off filled-in values, so rows with gaps are left out. A column that the user did not choose is
    passed over if it would cost many rows, or if it holds another's error bars.
    """
    project = with_model(with_family(project, Discover.tag()), fill_gaps=None)
    table, bars = project.table, set(error_bars_in(project.table).values())
    has_y = ~np.isnan(table.column(project.target).values)

    def suits(name: str) -> bool:
        column = table.column(name)
        is_full = np.isnan(column.values[has_y]).sum() <= _MOST_GAPS * has_y.sum()
        return column.kind != "category" and (name in project.inputs or (is_full and name not in bars))

    names = list(filter(suits, for_search(project).inputs))
    if len(names) > MOST_INPUTS:
        names = list(filter(suits, project.inputs))
    names = names or list(filter(suits, safe_inputs(project, sealed_rows_of(project))))[:MOST_INPUTS]
    project = replace(with_inputs(project, names) if names else project, complexity=None)
    if len(names) == 1 and all(_crowds_near_zero(table.column(name)) for name in (*names, project.target)):
        return replace(project, log_x=True, log_y=True)
    return project


def _crowds_near_zero(column: Column) -> bool:
    """On an even axis most of its rows would hide each other."""
    values = column.values[~np.isnan(column.values)]
    return bool(len(values) and values.min() > 0 and np.median(values) < _CROWDED * values.max())


def suits_a_formula(project: Project) -> bool:
    """With a few inputs, all numbers, a short law is worth looking for."""
    kinds = [project.table.column(name).kind for name in project.inputs]
    return len(kinds) <= _FEW_INPUTS and set(kinds) == {"number"} and set(project.recipe.options) <= {"scale"}


def watched_discoveries(project: Project, progress: Progress) -> Iterator[Record]:
    found = settled(project, with_model=False)
    return discoveries(found.project, found.split, progress, is_watched=True)


def with_longer_look(project: Project) -> Project | None:
    """None if it looks as long as it can."""
    efforts, family = get_args(Effort), project.recipe.family
    if not isinstance(family, Discover) or family.effort == efforts[-1]:
        return None
    return replace(with_model(project, effort=efforts[efforts.index(family.effort) + 1]), complexity=None)


def stray_table_rows(project: Project) -> list[int]:
    """Of a project that holds a record."""
    record = discovery_of(project)
    if not (record and record.outcome.strays and record.inputs == project.inputs):
        return []
    rows = settled(project, with_model=False).split.training_rows
    return list(rows[stray_rows(record.outcome, sample_of(project, rows))].tolist())


def with_formula_as_curve(project: Project, at: int) -> Project:
    """One of its record's formulas in Curve or formula, on the rows and with the weights that the search took."""
    record = discovery_of(project)
    assert record is not None
    formula, strays = record.outcome.front[at], stray_table_rows(project)
    read = inputs_in(record.tree_of(formula))
    weights = project.weights
    if formula.knee and not weights:
        y, values = spelled(project.target), project.table.column(project.target).values
        is_relative = formula.noise == "relative" and not ((values <= 0).any() and (values >= 0).any())
        weights = f"1/{y}^2" if is_relative else f"1/({y}^2 + {formula.knee**2:.2g})"
    # A formula with no constant of its own gets one, to show how near 1 it is.
    template = formula.template if formula.constants else f"scale*({formula.text})"
    start = ", ".join(f"{name}={value}" for name, value in formula.constants)
    project = with_inputs(project, [name for index, name in enumerate(record.inputs) if index in read])
    project = with_model(with_curve(project, template), constraints="", start=start)
    return replace(with_excluded(project, strays, reason=_STRAY) if strays else project, weights=weights, set_aside=())
