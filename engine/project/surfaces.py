"""Edits that treat y as a surface over the inputs: opening a designed experiment, and seeking its best settings."""

import re
from itertools import compress

import numpy as np
from msgspec.structs import replace

from ..data.designs import MOST_RUNS, is_design, is_factor
from ..data.table import Column
from ..data.tallies import names_a_tally
from .column_names import names_a_unit
from .edits import with_groups
from .project import Project
from .seek import Aim

# These are as evenly crossed as factors are, but nobody sets them.
_NOT_A_SETTING = re.compile(
    r"(?:rep(?:licat\w+|eat|etition)?|run|order|std|trial|exp(?:er(?:iment)?)?|fold|wave|visit|row|col(?:umn)?|year|yr|quarter|month|week)s?"
    r"(?:[\W_]?(?:order|no\.?|num|number))?|p(?:oin)?t[\W_]?type|cent(?:er|re)[\W_]?p(?:oin)?t",
    re.IGNORECASE,
)
_BLOCK = re.compile(r"blo?c?ks?", re.IGNORECASE)
_MOST_COLUMNS, _MOST_LEVELS = 40, 4


def as_designed(project: Project) -> Project:
    """The same project, unless its table is an experiment on two or more numbers. Then each factor is an input."""
    table = project.table
    if table.row_count > MOST_RUNS or len(table.columns) > _MOST_COLUMNS:
        return project
    columns = [column for column in table.columns if not _is_label(column)]
    numbers = [column for column in columns if column.kind == "number"]
    is_set = [is_factor(column.values) and column.name.casefold() != "y" for column in numbers]
    factors = list(compress(numbers, is_set))
    responses = [column.name for column in numbers if column not in factors]
    # The factors stand together, before the responses or after them.
    if np.count_nonzero(np.diff(is_set)) != 1 or not is_design([column.values for column in factors]):
        return project
    if sum(not _may_be_codes(column) for column in factors) < 2:
        return project
    if names_a_tally(target := project.target if project.target in responses else responses[-1]):
        return project
    for column in columns:
        is_small = 0 < len(column.levels) <= _MOST_LEVELS and column.name != target
        if is_small and is_design([own.values for own in (*factors, column)]):
            factors.append(column)
    inputs = tuple(column.name for column in factors)
    project = replace(project, target=target, inputs=inputs, goal="estimate", surface=True)
    blocks = (column for column in table.columns if _BLOCK.fullmatch(column.name) and column.name != project.target)
    block = next((own.as_category() for own in blocks if not np.isnan(own.values).any()), None)
    if block is None or not 2 <= len(block.levels) <= table.row_count / 4:
        return project
    # A block shifts the whole surface, and is nothing to choose.
    return with_held(with_groups(project, block.name, "shifted"), block.name, 0)


def _may_be_codes(column: Column) -> bool:
    """0 and 1, or 1 to 5, more often name things than measure them. 1, 2 and 3 are low, middle and high."""
    values = np.unique(column.values)
    return len(values) != 3 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _is_label(column: Column) -> bool:
    """It says which run a row is, by its name or by numbering the rows in some order."""
    if _NOT_A_SETTING.fullmatch(column.name) or names_a_unit(column.name) or _BLOCK.fullmatch(column.name):
        return True
    return np.array_equal(np.sort(column.values), np.arange(len(column.values)) + 1)


def with_aim(project: Project, aim: Aim | None) -> Project:
    """One input's best setting often depends on another, so a model that nobody chose may now have interactions."""
    is_open = aim is not None and project.auto_family and project.complexity is None
    return replace(project, seek=replace(project.seek, aim=aim), surface=project.surface or is_open)


def with_held(project: Project, name: str, value: float) -> Project:
    """NaN frees the input."""
    held = {other: text for other, text in project.seek.held if other != name}
    if not np.isnan(value):
        held[name] = project.table.column(name).text(value)
    return replace(project, seek=replace(project.seek, held=tuple(held.items())))


def with_map_axes(project: Project, across: str, up: str) -> Project:
    return replace(project, seek=replace(project.seek, axes=(across, up)))
