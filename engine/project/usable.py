"""Which rows of a project can be used, and why the others cannot."""

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools
from ..base.problems import InputError
from ..base.progress import pulse
from ..base.wording import counted, listed
from ..data.computed import computed_from
from ..data.formulas.rows import rows_meeting
from .outcomes import total_columns
from .project import Project
from .series import time_column
from .weights import weight_columns


class UsableRows(Struct, frozen=True, eq=False):
    complete: Bools  # per table row: it has every value that is needed
    inside: Bools  # it meets the filter
    used: Bools  # complete and inside, and neither excluded nor deleted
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
    excluded = table.row_count - len(project.deleted) - int(np.count_nonzero(listed_rows))
    inside = rows_meeting(project.filter, table) if project.filter else np.ones(table.row_count, bool)
    left_out = {"excluded by you": excluded, "outside the filter": np.count_nonzero(listed_rows & ~inside)}
    listed_rows &= inside
    complete = np.ones(table.row_count, bool)
    reasons = [f"{count:,} {why}" for why, count in left_out.items() if count]
    for name in total_columns(project):
        is_zero = table.column(name).values == 0
        if newly := np.count_nonzero(is_zero & listed_rows):
            reasons.append(f"{newly:,} where “{name}” is 0")
        complete &= ~is_zero
    for name in _required_columns(project):
        pulse()
        missing = np.isnan(table.column(name).values)
        newly = np.count_nonzero(missing & complete & listed_rows)
        if newly:
            reasons.append(f"{newly:,} with no value for “{name}”")
        complete &= ~missing
    used = complete & listed_rows
    count = int(np.count_nonzero(used))
    usable = UsableRows(complete, inside, used, table.row_count - len(project.deleted) - count, tuple(reasons))
    if count < 2:
        why = f" ({listed(reasons)})" if reasons else ""
        remedy = (
            f"A fit needs at least 2: {'add rows' if inside.all() else 'widen the filter'}, or choose other columns."
        )
        raise InputError(f"There {'is only 1 usable row' if count else 'are no usable rows'}{why}. {remedy}")
    return usable


def _required_columns(project: Project) -> list[str]:
    """Those in which a row must have a value. Pinned models are compared on the same rows, so their inputs count."""
    names, validation = [*total_columns(project), project.target], project.validation
    models = [(project.inputs, project.fills_gaps), *((pin.inputs, bool(pin.recipe.fill_gaps)) for pin in project.pins)]
    for inputs, fills_gaps in models:
        for name in inputs:
            project.table.column(name)  # refuses a name that the table lacks
        names += () if fills_gaps else inputs
    if validation.column is not None or validation.method == "time":
        names.append(validation.column or time_column(project).name)
    return list(dict.fromkeys([*names, *filter(None, [project.group]), *weight_columns(project)]))


def _check_roles(project: Project) -> None:
    if not project.inputs:
        raise InputError("No input is chosen. Choose at least one column as x.")
    if project.target in project.inputs:
        raise InputError(f"“{project.target}” is both x and y. Choose two different columns.")
    if repeats := len(project.inputs) - len(set(project.inputs)):
        raise InputError(f"The inputs repeat {counted(repeats, 'column')}. Name each column once.")
    inputs = {*project.inputs, *(name for pin in project.pins for name in pin.inputs)}
    for name in computed_from(project.table, project.target):
        if name in inputs:
            cause = f"“{name}” is computed from y, “{project.target}”, so as an input it would give the answer away."
            raise InputError(f"{cause} Leave it out of the inputs, or change its formula.")
