"""Samples whose x is wanted, each with a name, its replicate readings and its dilution."""

import numpy as np

from ..data.layouts import dilution_column
from .project import Project, Unknown
from .usable import UsableRows


def unknowns_in_table(project: Project, usable: UsableRows) -> list[Unknown]:
    """Rows with a y but no x, under names that no fitted row has: a plate holds its unknowns beside its standards."""
    table, own = project.table, project.ungrouped_inputs
    if project.goal != "estimate" or len(own) != 1 or project.group:
        return []
    y = table.column(project.target).values
    wanted = usable.inside & np.isnan(table.column(own[0]).values) & ~np.isnan(y)
    wanted[project.deleted.array] = wanted[project.excluded.array] = False
    if not wanted.any():
        return []
    labels = [
        column
        for column in table.columns
        if column.kind == "category"
        and not np.isnan(column.values[wanted]).any()
        and not np.isin(column.values[wanted], column.values[usable.used]).any()
    ]
    if not labels:
        return []
    # Wells name every row apart, and a column of kinds names them all alike.
    counts = {column: len(np.unique(column.values[wanted])) for column in labels}
    names = max(labels, key=lambda column: (1 < counts[column] < wanted.sum(), counts[column]))
    diluted = dilution_column(table)
    dilutions = diluted.values if diluted and diluted.name != own[0] else np.ones(len(y))
    found: dict[tuple[str, float], list[float]] = {}
    for row in np.flatnonzero(wanted).tolist():
        key = names.text(names.values[row]), float(dilutions[row]) if dilutions[row] > 0 else 1.0
        found.setdefault(key, []).append(float(y[row]))
    return [Unknown(name, tuple(readings), dilution) for (name, dilution), readings in found.items()]
