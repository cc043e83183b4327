"""An immutable table of typed columns."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from .level_order import in_meaningful_order
from .levels import respelled

Kind = Literal["number", "date", "category"]
SECONDS_PER_DAY = 86_400
FURTHEST_DAY = 1e8  # about 270,000 years
MAX_CONVERTED_LEVELS = 100_000


class Column(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """Every kind is stored as float64, with NaN for a missing cell and no infinities.

    A date is a count of days since 1970-01-01, and a category an index into `levels`.
    """

    name: str
    kind: Kind
    values: Floats
    levels: tuple[str, ...] = ()
    unit: str = ""
    formula: str = ""  # of a computed column, in the names of the columns before it
    heading: str = ""  # its name in the file, if it has been renamed
    read_kind: Kind | None = None  # its kind in the file, if that has been changed
    label: str = ""  # what it holds, in the file's own words, such as a survey's question
    reference_from: int | None = None  # where the first level stood, if the user has made it the reference

    @property
    def title(self) -> str:
        return titled(self.name, self.unit)

    @property
    def described(self) -> str:
        """For a tooltip or an axis: "q7 (How long did you sleep?)"."""
        return titled(self.title, self.label)

    def text(self, value: float) -> str:
        """A value of this column as text that reads back as the same value."""
        if np.isnan(value):
            return ""
        if self.kind == "category":
            return self.levels[int(value)]
        if self.kind == "date":
            return date_text(value, self.has_times)
        return repr(float(value)).removesuffix(".0")

    def value(self, text: str) -> float:
        """The inverse of `text`."""
        if not text:
            return np.nan
        if self.kind == "date":
            return float(np.datetime64(text, "ms").astype(float) / (SECONDS_PER_DAY * 1000))
        return float(self.levels.index(text) if self.kind == "category" else text)

    def as_category(self) -> "Column":
        """A level for each different number or date."""
        if self.kind == "category":
            return self
        present = ~np.isnan(self.values)
        distinct, codes = np.unique(self.values[present] + 0.0, return_inverse=True)
        if len(distinct) > MAX_CONVERTED_LEVELS:
            cause = f"“{self.name}” has {len(distinct):,} different values, too many for a category."
            raise InputError(f"{cause} Keep it as a {self.kind}.")
        values = np.full(len(present), np.nan)
        values[present] = codes
        return replace(self, kind="category", values=values, levels=tuple(map(self.text, distinct)))

    def with_levels(self, first: tuple[str, ...]) -> "Column":
        """The same cells, coded so that these levels come first. 1.0 among the cells is their 1."""
        if self.kind != "category" or self.levels == first:
            return self
        return self.relabelled(respelled(self.levels, first), first)

    def with_cells_of(self, other: "Column") -> "Column":
        return replace(
            self, kind=other.kind, values=other.values, levels=other.levels, reference_from=other.reference_from
        )

    def in_order(self) -> "Column":
        """With its levels in the order of their meaning."""
        return self.with_levels(in_meaningful_order(self.levels))

    @property
    def own_order(self) -> tuple[str, ...]:
        """The levels as they stood before a reference was chosen."""
        place = (self.reference_from or 0) + 1
        return (*self.levels[1:place], *self.levels[:1], *self.levels[place:])

    def with_reference(self, level: str) -> "Column":
        """With this level first, and the others in their own order."""
        order = self.own_order
        first = (level, *(other for other in order if other != level))
        return replace(self.with_levels(first), reference_from=order.index(level))

    def with_reference_of(self, earlier: "Column") -> "Column":
        """With the reference that was chosen for an earlier version of this column, if it still has that level."""
        if earlier.reference_from is None:
            return self
        level = respelled(earlier.levels[:1], self.levels)[0]
        return self.with_reference(level) if level in self.levels else self

    def relabelled(self, labels: Sequence[str], first: Sequence[str] = ()) -> "Column":
        """With a label in place of each level. Levels that get the same label become one."""
        codes = {label: code for code, label in enumerate(dict.fromkeys([*first, *labels]))}
        recoded = np.array([*(codes[label] for label in labels), np.nan])
        return replace(self, values=recoded[np.nan_to_num(self.values, nan=-1).astype(int)], levels=tuple(codes))

    @cached_property
    def has_times(self) -> bool:
        return self.kind == "date" and bool(np.any(self.values > np.floor(self.values)))


def text_column(name: str, texts: Sequence[str]) -> Column:
    """An empty text is an empty cell."""
    return Column(name, "category", np.where([bool(text) for text in texts], range(len(texts)), np.nan), tuple(texts))


def titled(name: str, unit: str) -> str:
    """For an axis or a heading: "mass (g)"."""
    return f"{name} ({unit})" if unit else name


def date_text(days: float, with_time: bool = False) -> str:
    """An ISO date, with the time of day where asked for or where there is one."""
    milliseconds = round(days * SECONDS_PER_DAY * 1000)
    moment = np.datetime64(milliseconds, "ms")
    if milliseconds % 1000:
        return str(moment)
    if with_time or milliseconds % (SECONDS_PER_DAY * 1000):
        return str(moment.astype("datetime64[s]"))
    return str(moment.astype("datetime64[D]"))


class Table(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """Columns of equal length with distinct names. Edits return a new table that shares untouched columns."""

    columns: tuple[Column, ...]

    @classmethod
    def of_numbers(cls, columns: Mapping[str, Floats]) -> "Table":
        return cls(tuple(Column(name, "number", np.asarray(values, float)) for name, values in columns.items()))

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def computed(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.formula)

    def find(self, name: str) -> Column | None:
        """The column of that name or, failing that, the only one that differs from it in letter case alone."""
        alike = self._by_folded_name.get(name.casefold(), [])
        return alike[0] if len(alike) == 1 else self.by_name.get(name)

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        alike: dict[str, list[Column]] = {}
        for column in self.columns:
            alike.setdefault(column.name.casefold(), []).append(column)
        return alike

    def column(self, name: str) -> Column:
        if name in self.by_name:
            return self.by_name[name]
        names = list(self.by_name)
        close = [other for other in names if other.casefold() == name.casefold()] or get_close_matches(name, names, 1)
        listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
        remedy = f"Did you mean “{close[0]}”?" if close else f"Choose one of: {listed}."
        raise InputError(f"There is no column named “{name}”. {remedy}")

    def take(self, rows: Ints) -> "Table":
        return Table(tuple(replace(column, values=column.values[rows]) for column in self.columns))

    def with_column(self, column: Column) -> "Table":
        """Replace the column of the same name."""
        return Table(tuple(column if old.name == column.name else old for old in self.columns))

    def with_cell(self, row: int, name: str, value: float) -> "Table":
        values = self.column(name).values.copy()
        values[row] = value
        return self.with_column(replace(self.column(name), values=values))

    def with_row(self, cells: Mapping[str, float]) -> "Table":
        """Append a row; columns that `cells` leaves out are missing in it."""
        return Table(
            tuple(
                replace(column, values=np.append(column.values, cells.get(column.name, np.nan)))
                for column in self.columns
            )
        )
