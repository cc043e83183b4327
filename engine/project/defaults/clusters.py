"""Finding rows that belong together: an unused label within which the residuals of a pilot fit are alike."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import pulse
from ...data.table import Column
from ...linalg.residual_tests import clustering_p
from ..column_names import MEASURE_NAME, names_a_unit
from ..project import Project
from ..weights import weight_columns

FEWEST_CLUSTERS = 5
_FEWEST_UNNAMED = 8  # where only the values suggest it
_MOST_COLUMNS, _MOST_CANDIDATES, _FIRST_ROWS = 100, 5, 2_000
_MOST_PILOT_ROWS, _MOST_PILOT_INPUTS, _MOST_PILOT_LEVELS = 5_000, 30, 30
_ROWS_A_PILOT_TERM = 6


def label_columns(project: Project, rows: Ints) -> list[Column]:
    """Unused columns that could name what was sampled. This reads no y."""
    taken = {project.target, *project.inputs, *weight_columns(project), project.validation.fold_column}
    unused = [column for column in project.table.columns if column.name not in taken and not column.formula]
    unused.sort(key=lambda column: not names_a_unit(column.name))
    found = (column for column in unused[:_MOST_COLUMNS] if is_label(column, rows))
    return [column for _, column in zip(range(_MOST_CANDIDATES), found, strict=False)]


def is_label(column: Column, rows: Ints) -> bool:
    """Sampled units are many and of like size. An attribute, such as a colour or a count of rooms, is neither."""
    pulse()
    is_named, first = names_a_unit(column.name), column.values[rows[:_FIRST_ROWS]]
    if column.kind == "date" or np.any(first % 1 != 0) or (not is_named and MEASURE_NAME.fullmatch(column.name)):
        return False
    values = column.values[rows]
    sizes = np.unique(values, return_counts=True)[1]
    if np.isnan(values).any() or len(sizes) < FEWEST_CLUSTERS or sizes.mean() < 1.5:
        return False
    if is_named:
        return bool(sizes.max() <= len(rows) / 2)
    is_even = sizes.std() < (0.8 if column.kind == "category" else 0.5) * sizes.mean()
    return bool(is_even and len(sizes) >= _FEWEST_UNNAMED and sizes.mean() <= max(30, 3 * len(sizes)))


def design_effect(project: Project, keys: Floats, readable: Bools, level: float, is_measure: bool = False) -> float:
    """How many times too small a mean's variance is, if these clusters are ignored.

    It is 1 unless the F-test rejects at `level`. Keys that may be a measure first get a smooth effect of their own.
    """
    rows = np.flatnonzero(readable)
    clusters = np.unique(keys[rows], return_inverse=True)[1]
    kept = clusters % (len(rows) // _MOST_PILOT_ROWS + 1) == 0
    rows, clusters = rows[kept], np.unique(clusters[kept], return_inverse=True)[1]
    count = int(clusters.max(initial=0)) + 1
    if count < 3 or count == len(rows):
        return 1.0
    columns = [np.ones(len(rows)), *_pilot_columns(project, rows, count)]
    columns += _powers(keys[rows], 2) if is_measure else []
    design, y = np.column_stack(columns), project.table.column(project.target).values[rows]
    if (scale := project.recipe.y_scale) and scale.allows(y).all():
        y = scale.forward(y)
    y = (y - y.mean()) / (np.ptp(y) or 1)
    residuals = y - design @ np.linalg.lstsq(design, y)[0]
    if np.abs(residuals).max() < 1e-9 or clustering_p(residuals, clusters) > level:
        return 1.0
    return max(float(np.sum(np.bincount(clusters, residuals) ** 2) / (residuals @ residuals)), 1.01)


def _pilot_columns(project: Project, rows: Ints, clusters: int) -> Iterator[Floats]:
    """Up to cubics and indicators, but never so many that they could soak up the clusters."""
    inputs = [project.table.column(name) for name in project.inputs[:_MOST_PILOT_INPUTS]][: max(clusters // 2, 1)]
    degree = int(np.clip(min(len(rows) // _ROWS_A_PILOT_TERM, clusters // 2) // len(inputs), 1, 3))
    for column in inputs:
        values = column.values[rows]
        if column.kind == "category":
            counts = np.bincount(np.nan_to_num(values).astype(int))
            yield from (1.0 * (values == code) for code in np.argsort(-counts)[1:_MOST_PILOT_LEVELS] if counts[code])
        else:
            yield from _powers(values, degree)


def _powers(values: Floats, degree: int) -> list[Floats]:
    present = values[~np.isnan(values)]
    if not len(present):
        return []
    scaled = np.nan_to_num((values - present.mean()) / (np.ptp(present) or 1))
    return [scaled**power for power in range(1, degree + 1)]
