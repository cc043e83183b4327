"""Which rows of a project can be used, and why the others cannot."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools
from ..base.problems import InputError
from ..base.progress import pulse
from ..base.wording import counted, listed
from ..data.sample import Sample
from .project import Project

# Standard errors take fourth powers of y, which must stay inside double precision.
LARGEST_VALUE = 1e50


@dataclass(frozen=True, eq=False)
class UsableRows:
    complete: Bools  # per table row: it has every value that is needed
    used: Bools  # complete, and neither excluded nor deleted
    dropped: int
    reasons: tuple[str, ...]

    @property
    def used_count(self) -> int:
        return int(np.count_nonzero(self.used))


def usable_rows(project: Project) -> UsableRows:
    _check_roles(project)
    table = project.table
    listed_rows = np.ones(table.row_count, bool)
    listed_rows[project.deleted.array] = listed_rows[project.excluded.array] = False
    # Pinned models are compared on the same rows, so their inputs count too.
    pinned = [name for pin in project.pins for name in pin.inputs]
    splitting = [] if project.validation.column is None else [project.validation.column]
    complete = np.ones(table.row_count, bool)
    reasons = []
    for name in dict.fromkeys([project.target, *project.inputs, *pinned, *splitting]):
        pulse()
        missing = np.isnan(table.column(name).values)
        newly = np.count_nonzero(missing & complete & listed_rows)
        if newly:
            reasons.append(f"{newly:,} with no value for “{name}”")
        complete &= ~missing
    if excluded := table.row_count - len(project.deleted) - int(np.count_nonzero(listed_rows)):
        reasons.insert(0, f"{excluded:,} excluded by you")
    used = complete & listed_rows
    count = int(np.count_nonzero(used))
    usable = UsableRows(complete, used, table.row_count - len(project.deleted) - count, tuple(reasons))
    if count < 2:
        why = f" ({listed(reasons)})" if reasons else ""
        raise InputError(f"There {'is only 1 usable row' if count else 'are no usable rows'}{why}. {_MORE_ROWS}")
    return usable


_MORE_ROWS = "A fit needs at least 2: add rows, or choose other columns."


def _check_roles(project: Project) -> None:
    if project.table.column(project.target).kind != "number":
        holds = "text" if project.table.column(project.target).kind == "category" else "dates"
        raise InputError(f"“{project.target}” holds {holds}, so it cannot be predicted. Choose a number column as y.")
    if not project.inputs:
        raise InputError("No input is chosen. Choose at least one column as x.")
    if project.target in project.inputs:
        raise InputError(f"“{project.target}” is both x and y. Choose two different columns.")
    if repeats := len(project.inputs) - len(set(project.inputs)):
        raise InputError(f"The inputs repeat {counted(repeats, 'column')}. Name each column once.")


def check_sample(sample: Sample, target: str) -> list[str]:
    """Refuse values that cannot be fitted. Returns the names of the inputs that never vary."""
    names = [*(variable.name for variable in sample.variables), target]
    low, high = np.column_stack([sample.extremes, [sample.y.min(), sample.y.max()]])
    sizes = np.maximum(-low, high)
    for index in np.flatnonzero((sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE))):
        cause = f"“{names[index]}” has values of size {sizes[index]:.0e}, outside the 1e-50 to 1e50 that can be fitted."
        raise InputError(f"{cause} Change its units, or mark such values as missing.")
    constant = [names[index] for index in np.flatnonzero(low[:-1] == high[:-1])]
    if len(constant) == len(sample.variables):
        named = listed([f"“{name}”" for name in constant])
        cause = f"{named} {'is' if len(constant) == 1 else 'are'} constant: every row to be fitted has the same value."
        raise InputError(f"{cause} Choose an x that varies.")
    return constant
