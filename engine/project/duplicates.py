"""Rows that were entered twice, as opposed to rows that tie by chance."""

import numpy as np

from ..base.arrays import Ints
from ..base.progress import pulse
from ..validation.grouped import row_keys
from .project import Project

_NOTABLE = 0.01  # of the rows; fewer cannot move an error
_OVER_CHANCE = 5


def duplicate_count(project: Project, rows: Ints) -> int:
    """Of these rows, those that repeat another in every column, row counters and fold labels aside."""
    table, used = project.table, sorted(project.inputs)
    y = table.column(project.target).values[rows]
    if _repeats(row_keys([y])) < _NOTABLE * len(rows):
        return 0
    inputs = row_keys(table.column(name).values[rows] for name in used)
    keys = inputs * np.uint64(3) + row_keys([y])
    if _repeats(keys) < _NOTABLE * len(rows):
        return 0
    # With few values, rows tie by chance: about as often as when each takes another row's y.
    chance = _repeats(inputs * np.uint64(3) + row_keys([np.random.default_rng(0).permutation(y)]))
    # That misses rows which tie because the inputs predict y well. They are as often one value of y apart.
    ranks = np.unique(y, return_inverse=True)[1].astype(np.uint64)
    ranked = np.unique(inputs * np.uint64(3) + ranks)
    chance = max(chance, _repeats(np.concatenate([ranked, ranked + np.uint64(1)])) // 2)
    others = (
        column.values[rows]
        for column in table.columns
        if column.name not in (*used, project.target, project.validation.column)
        and not np.all(np.diff(column.values[: project.dealt_rows]) == 1)
    )
    copies = _repeats(keys + row_keys(others))
    return copies if copies >= max(_NOTABLE * len(rows), _OVER_CHANCE * chance, 2) else 0


def _repeats(keys: Ints) -> int:
    pulse()
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
