"""The ways that a y could be read, for the user to choose among, and the one that its table suggests."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..data.level_order import rating_scores
from ..data.table import Column, Table
from ..models.losses.poisson import Poisson
from .edits import with_chosen_y, with_same_y_as
from .outcomes import class_names, response_of, with_outcome, with_outcome_settled
from .project import Project
from .ratings import rating_behind

Reading = Literal["number", "yes-no", "count", "share"]
READINGS: dict[Reading, str] = {
    "number": "Number",
    "yes-no": "Yes or no (logistic)",
    "count": "Count (Poisson)",
    "share": "Part of a total",
}
_ROWS_READ, _MOST_COLUMNS = 2_000, 200
_LEAST_EXPLAINED = 0.7  # of the counts' deviance, by being in proportion to a column


class Choices(Struct, frozen=True):
    reading: Reading  # the one in force
    readings: list[Reading]
    detail: str | None = None  # its class that counts as yes, its exposure or its total
    details: list[str | None] = []


def choices_for(project: Project) -> Choices:
    """A large table is judged by its first rows. The analysis checks them all."""
    column = project.table.column(project.target)
    if project.invented or project.recipe.family.horizon or column.kind == "date":
        return Choices("number", ["number"])
    classes, yes = list[str](), project.yes
    with suppress(InputError):
        response = response_of(with_outcome_settled(project))
        classes, yes = (list(response.classes), response.yes) if response else ([], None)
    with suppress(InputError):
        classes = classes or class_names(project)
    y, is_number = column.values[:_ROWS_READ], column.kind == "number"
    is_scored = rating_behind(project.table, project.target) is not None
    is_counted = is_number and not is_scored and could_be_counts(y[~np.isnan(y)])
    totals = _totals(project) if is_counted else []
    possible: dict[Reading, object] = {
        "number": is_number or rating_scores(column.levels),
        "yes-no": len(classes) > 1 or is_scored,
        "count": is_counted,
        "share": totals,
    }
    reading: Reading = "yes-no" if yes or not is_number else "number"
    if project.out_of:
        reading = "share"
    elif project.exposure or project.outcome in ("count", "yes-no"):
        reading = "yes-no" if project.outcome == "yes-no" else "count"
    readings = [own for own, found in possible.items() if found or own == reading]
    if reading == "count":
        return Choices(reading, readings, project.exposure, [None, *(own.name for own in _exposures(project))])
    if reading == "share":
        return Choices(reading, readings, project.out_of, list(dict.fromkeys([*totals, project.out_of])))
    return Choices(reading, readings, yes, list(classes))


def with_reading(project: Project, reading: Reading, detail: str | None = None) -> Project:
    """A part of a total starts on the first column that could be one, and a rating's yes on its highest answer."""
    if reading == "number" and rating_scores(project.table.column(project.target).levels):
        project = with_chosen_y(project, project.target)
    if reading == "yes-no" and (rating := rating_behind(project.table, project.target)):
        project, detail = with_same_y_as(project, rating.name), [*rating_scores(rating.levels)][-1]
    if reading == "share":
        return with_outcome(project, "yes-no", detail or next(iter(_totals(project)), None))
    return with_outcome(project, reading, yes=detail) if reading == "yes-no" else with_outcome(project, reading, detail)


def likely_outcome(table: Table, names: Sequence[str]) -> str:
    """Of columns with two values. An outcome tends to stand last or first, and is seldom sex."""
    last, first = table.columns[-1].name, table.columns[0].name
    return min(reversed(names), key=lambda name: (name.casefold() in ("sex", "gender"), name != last, name != first))


def could_be_counts(y: Floats) -> bool:
    return bool(len(y) and y.min() >= 0 and not np.any(y % 1))


def likely_exposure(project: Project, rows: Ints) -> str | None:
    """The column that the counts in these rows are nearly in proportion to."""
    rows, loss = rows[:_ROWS_READ], Poisson()
    y, left = project.table.column(project.target).values[rows], {}

    def deviance(sizes: Floats) -> float:
        return float(loss.squares(y, y - sizes * y.sum() / sizes.sum()).sum())

    for column in _exposures(project):
        if (sizes := column.values[rows]).min() >= 0 and sizes.any():
            left[column.name] = deviance(sizes)
    best = min(left, key=left.__getitem__, default=None)
    return best if best and 0 < left[best] < (1 - _LEAST_EXPLAINED) * deviance(np.ones(len(y))) else None


def _exposures(project: Project) -> list[Column]:
    y = project.table.column(project.target).values[:_ROWS_READ]
    others = (
        own for own in project.table.columns[:_MOST_COLUMNS] if own.kind == "number" and own.name != project.target
    )
    return [
        own for own in others if own.name == project.exposure or not np.any((own.values[:_ROWS_READ] <= 0) & (y > 0))
    ]


def _totals(project: Project) -> list[str]:
    """Whole numbers that y never exceeds. Those that are not inputs come first."""
    y, found = project.table.column(project.target).values[:_ROWS_READ], []
    for column in _exposures(project):
        values = column.values[:_ROWS_READ]
        if not np.any(values < y) and could_be_counts(values[~np.isnan(values)]):
            found.append(column.name)
    return sorted(found, key=lambda name: name in project.inputs)
