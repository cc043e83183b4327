"""What kind of y it is: a number, a yes or no, or a count. The fitted y is then 1 or 0, a share, or a rate."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Bools, Floats
from ..base.problems import InputError
from ..base.wording import capitalised, listed, numbered_rows, quoted
from ..data.formulas.rows import rows_meeting
from ..data.levels import respelled
from ..data.table import Column, Table
from ..data.yes_no import class_key, classes_of, meant_as_yes
from ..models.losses.loss import Loss, Outcome
from .project import AskedOutcome, Project

MOST_CLASSES = 50  # that one may be picked from
_FEWEST_ROWS = 6  # with fewer, two values of a number are chance
_FIRST_ROWS = 1_000


class Response(Column, frozen=True, eq=False, kw_only=True):
    """y as it is fitted. It stands in the target's place in the table of a project whose defaults are settled."""

    source: Column
    outcome: Outcome
    yes: str = ""  # with `no`, the names of the two classes
    no: str = ""
    classes: tuple[str, ...] = ()  # all that y has
    totals: Column | None = None  # the exposure, or the total that y is a part of
    is_share: bool = False  # the table has y already divided by that total

    @property
    def subject(self) -> str:
        """What is predicted, to follow "the"."""
        if self.totals is None:
            return f"chance that {self.name} is {self.yes}" if self.yes else f"expected {self.name}"
        if self.outcome == "count":
            return f"rate of {self.name} per {self.totals.unit or self.totals.name}"
        return f"share of {self.totals.name} that is {self.name}"

    @property
    def title(self) -> str:
        return capitalised(self.subject) if self.yes or self.totals else self.source.title

    def totals_in(self, table: Table) -> Floats | None:
        """Those of another table's rows, with NaN where one cannot be used. None if it has no such column."""
        column = self.totals and table.find(self.totals.name)
        if column is None or column.kind != "number":
            return None
        return np.where(column.values >= 0, column.values, np.nan)

    def values_in(self, table: Table) -> Floats:
        """This response in another table, with NaN where a row's value cannot be one."""
        column, totals = table.find(self.name), self.totals_in(table)
        if column is None or (column.kind != "number" and not self.yes):
            raise InputError(f"To score this table, give it a column named {quoted(self.name)}, like the fitted one.")
        if self.yes:
            return self._classes_in(column)
        if self.totals and totals is None:
            raise InputError(f"To score this table, give it a column of numbers named {quoted(self.totals.name)}.")
        values = column.values
        if totals is not None:
            values = _per_total(values, totals, self.is_share)
        return np.where((values >= 0) & ((values <= 1) | (self.outcome == "count")), values, np.nan)

    def _classes_in(self, column: Column) -> Floats:
        """A value that the fitted table never has is no, only where no is every other class."""
        known = ~np.isnan(self.values)
        codes, firsts = np.unique(self.source.values[known], return_index=True)
        texts = [self.source.text(code) for code in codes.tolist()]
        meanings = dict(zip(map(class_key, texts), self.values[known][firsts].tolist(), strict=True))
        other, found = 0.0 if self.no not in texts else np.nan, np.full(len(column.values), np.nan)
        present = ~np.isnan(column.values)
        theirs, places = np.unique(column.values[present], return_inverse=True)
        spelled = respelled([column.text(code) for code in theirs.tolist()], texts)
        found[present] = np.array([meanings.get(class_key(text), other) for text in spelled])[places]
        return found

    def cell(self, value: float, row: int | None) -> float:
        """What the table must hold, for this row or a new one to be as near this response as it can."""
        if self.yes:
            alike = self.values == (value >= 0.5)
            return float(self.source.values[row if row is not None and alike[row] else alike.argmax()])
        if self.is_share:
            return float(np.clip(value, 0, 1))
        total = 1.0
        if self.totals is not None:
            total = float(np.nanmedian(self.totals.values) if row is None else self.totals.values[row])
        return float(np.clip(round(value * total), 0, np.inf if self.outcome == "count" else total))


def response_of(project: Project) -> Response | None:
    """Of a settled project. None where y is a number."""
    column = project.table.column(project.target)
    return column if isinstance(column, Response) else None


def entered_table(project: Project) -> Table:
    """With y as the user has it, even where the project is settled."""
    response = response_of(project)
    return project.table.with_column(response.source) if response else project.table


def with_outcome_settled(project: Project) -> Project:
    column = project.table.column(project.target)
    if not isinstance(column, Response):
        if (response := _response(project, column)) is None:
            return replace(project, outcome="number", recipe=project.recipe.for_outcome("number"))
        column, project = response, replace(project, table=project.table.with_column(response))
    return replace(project, outcome=column.outcome, recipe=project.recipe.for_outcome(column.outcome))


def total_columns(project: Project) -> list[str]:
    return [name for name in (project.exposure, project.out_of) if name]


def class_names(project: Project) -> list[str]:
    """Those that y could be split by. Empty for a number with many values."""
    column = project.table.column(project.target)
    return list(_classes(column, listed_rows(project), MOST_CLASSES if column.kind == "category" else 2) or ())


def with_outcome(project: Project, outcome: AskedOutcome, total: str | None = None, yes: str | None = None) -> Project:
    """`total` is a count's exposure, or what a yes or no is out of."""
    exposure, out_of = (total if outcome == own else None for own in ("count", "yes-no"))
    inputs = tuple(name for name in project.inputs if name != exposure) or project.inputs
    return replace(project, outcome=outcome, exposure=exposure, out_of=out_of, yes=yes, inputs=inputs)


def _response(project: Project, column: Column) -> Response | None:
    if column.kind == "date":
        raise InputError(f"{quoted(column.name)} holds dates, so it cannot be predicted. Choose another column as y.")
    if project.exposure and project.out_of:
        raise InputError("y cannot have both an exposure and a total that it is out of. Leave one out.", "model")
    implied = "count" if project.exposure else "yes-no" if project.out_of or project.yes else project.outcome
    if project.outcome not in ("auto", implied):
        role = "An exposure is for a count" if project.exposure else "That is for a yes or no"
        raise InputError(f"{role}, and y is set to be a {project.outcome}. Change one of them.", "model")
    if column.kind == "category" and (implied in ("number", "count") or project.out_of):
        raise InputError(f"{quoted(column.name)} holds text, so it is not a number. Predict it as a yes or no.")
    if implied == "number":
        return None
    rows = listed_rows(project)
    if implied == "count" or project.out_of:
        return _rate(project, column, rows)
    if column.kind == "number" and implied == "auto" and not _may_be_yes_no(project, rows):
        return None
    classes = _classes(column, rows, MOST_CLASSES if column.kind == "category" or project.yes else 2)
    if column.kind == "number" and implied == "auto" and len(classes or ()) != 2:
        return None
    return _yes_no(project, column, classes, rows)


def _may_be_yes_no(project: Project, rows: Bools) -> bool:
    """A setting that only a number can have says that y is one."""
    recipe = project.recipe
    is_free = "loss" not in recipe.family.refuses and recipe.scale is None and not recipe.family.horizon
    is_free = is_free and (recipe.loss == Loss.tag or recipe.objective.outcome != "number")
    return is_free and not project.invented and int(rows.sum()) >= _FEWEST_ROWS


def listed_rows(project: Project) -> Bools:
    """Those that have a y, and that the user has not left out."""
    rows = ~np.isnan(project.table.column(project.target).values)
    rows[project.deleted.array] = rows[project.excluded.array] = False
    return rows & rows_meeting(project.filter, project.table) if project.filter else rows


def _classes(column: Column, rows: Bools, most: int) -> dict[str, list[float]] | None:
    """The values in each class. None where there are more than `most` values."""
    room = 4 * most if column.kind == "category" else most  # a class may have several spellings
    if len(np.unique(column.values[:_FIRST_ROWS][rows[:_FIRST_ROWS]])) > room:
        return None
    values, counts = np.unique(column.values[rows], return_counts=True)
    if len(values) > room:
        return None
    by_text = {column.text(value): value for value in values.tolist()}
    classes = classes_of(dict(zip(by_text, counts.tolist(), strict=True)))
    return {name: [by_text[text] for text in texts] for name, texts in classes.items()}


def _yes_no(project: Project, column: Column, classes: dict[str, list[float]] | None, rows: Bools) -> Response:
    name = quoted(column.name)
    if classes is None:
        remedy = "Choose another y" if column.kind == "category" else "Predict it as a number, or name its total"
        raise InputError(f"{name} has too many different values to be a yes or no. {remedy}.", "model")
    if len(classes) < 2:
        cause = f"{name} is {_named(classes)} in every row" if classes else f"{name} is empty"
        raise InputError(f"{cause}, so there is nothing to predict. Choose another y, or widen the filter.")
    if project.yes is not None:
        wanted = class_key(respelled([project.yes], list(classes))[0])
        found = (own for own, values in classes.items() if wanted in (class_key(column.text(at)) for at in values))
        if (yes := next(found, None)) is None:
            raise InputError(f"{name} is never {quoted(project.yes)}. Count one of {_named(classes)} as yes.", "model")
    elif len(classes) > 2:
        cause = f"{name} has {len(classes)} classes: {_named(classes)}. Foldlab predicts one class against the rest."
        raise InputError(f"{cause} Choose the one that counts as yes (--yes).", "model")
    else:
        sizes = {own: np.count_nonzero(np.isin(column.values[rows], values)) for own, values in classes.items()}
        yes = meant_as_yes(*classes) or min(reversed(classes), key=sizes.__getitem__)
    no = next(own for own in classes if own != yes) if len(classes) == 2 else f"not {yes}"
    values = np.where(np.isnan(column.values), np.nan, np.isin(column.values, classes[yes]))
    return Response(column.name, "number", values, source=column, outcome="yes-no", yes=yes, no=no, classes=(*classes,))


def _rate(project: Project, column: Column, rows: Bools) -> Response:
    """A row with a total of 0 says nothing, so it gets no value."""
    name, y = quoted(column.name), column.values
    _refuse(rows & (y < 0), f"{name} is a count, and is below 0")
    if not (project.exposure or project.out_of):
        return Response(column.name, "number", y, unit=column.unit, source=column, outcome="count")
    totals = project.table.column(project.exposure or project.out_of or "")
    if totals.kind != "number" or totals.name == column.name:
        raise InputError(f"{quoted(totals.name)} cannot be what {name} is counted in. Choose another number column.")
    _refuse(rows & (totals.values < 0), f"{quoted(totals.name)} is below 0")
    _refuse(rows & (totals.values == 0) & (y > 0), f"{name} is above 0 while {quoted(totals.name)} is 0")
    is_share = bool(project.out_of and y[rows].max(initial=0) <= 1 and np.any(y[rows] % 1))
    if project.out_of and not is_share:
        _refuse(rows & (y > totals.values), f"{name} is more than its total, {quoted(totals.name)},")
    values = _per_total(y, totals.values, is_share)
    outcome: Outcome = "count" if project.exposure else "yes-no"
    return Response(column.name, "number", values, source=column, outcome=outcome, totals=totals, is_share=is_share)


def _per_total(y: Floats, totals: Floats, is_share: bool) -> Floats:
    return np.asarray(np.divide(y, 1 if is_share else totals, np.full(len(y), np.nan), where=totals > 0))


def _refuse(failing: Bools, cause: str) -> None:
    if failing.any():
        remedy = "Correct those rows, or filter them out."
        raise InputError(f"{cause} in {numbered_rows(np.flatnonzero(failing))}. {remedy}", "model")


def _named(classes: Iterable[str]) -> str:
    return listed([quoted(name) for name in classes], 6)
