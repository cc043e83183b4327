"""What a section is made of: plain values, which know nothing of where they will be shown."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from msgspec import Struct

from ..analysis.explain.effects import Effect
from ..analysis.optimum.surface import Surface
from ..base.arrays import Floats
from ..base.wording import rounded
from ..data.phrases import cell_text, number_text, p_text
from ..data.table import Column, Kind, text_column

PlotName = Literal["fit", "error", "residuals", "qq", "actual", "learning"]


class Words(Struct, frozen=True):
    text: str
    tone: Literal["lead", "plain", "note"] = "plain"


class Bullets(Struct, frozen=True):
    items: Sequence[str]


class Field(Struct, frozen=True, eq=False, dict=True):
    """A column as it is shown. A copy or an export has every digit."""

    column: Column
    tip: str = ""
    digits: int | None = None  # None shows a number as the user wrote it
    decimals: int | None = None  # in place of significant digits, so that a column lines up
    bars: bool = False  # draw each positive number as a bar, and not in digits
    shown_as: Sequence[str] = ()  # in place of either, for each row
    centred: bool = False  # on a page

    @cached_property
    def largest(self) -> float:
        return float(np.fmax.reduce(self.column.values, initial=0))

    @cached_property
    def is_grouped(self) -> bool:
        """Once one number has a thousands mark, all have."""
        return bool(np.fmax.reduce(np.abs(self.column.values), initial=0) >= 9999.5)

    def shown(self, row: int) -> str:
        value = float(self.column.values[row])
        if self.shown_as:
            return self.shown_as[row]
        if self.decimals is not None and abs(value) < 1e12:
            return f"{value:z,.{self.decimals}f}".replace("-", "−")
        if self.digits is not None and self.is_grouped:
            return rounded(value, self.digits)
        return cell_text(self.column, value) if self.digits is None else number_text(value, self.digits)


class Grid(Struct, frozen=True, eq=False, dict=True):
    """A table whose numbers stay numbers, one to a cell."""

    name: str
    fields: Sequence[Field]
    marked: int | None = None  # the row to stand out
    footer: int = 0  # how many rows sum up the others. They stand under a rule, and no other rows are parted

    def __len__(self) -> int:
        return len(self.fields[0].column.values)

    @cached_property
    def after_numbers(self) -> list[Field]:
        """Text that is set to the left would run into the number that is set to the right before it."""
        pairs = pairwise(self.fields)
        return [own for before, own in pairs if before.column.kind == "number" != own.column.kind and not own.centred]

    def shown(self, most: int | None = None) -> list[list[str]]:
        """The header, then each row as it reads."""
        rows = ([field.shown(row) for field in self.fields] for row in range(len(self))[:most])
        return [[field.column.name for field in self.fields], *rows]


class Forest(Struct, frozen=True, eq=False):
    """Estimates with their intervals, one to a line, from the top down."""

    title: str  # of the values
    names: Sequence[str]
    values: Sequence[float]
    low: Sequence[float]
    high: Sequence[float]
    null: float | None = 0.0  # what no effect would be. If 1, the values are ratios
    faint: Sequence[bool] = ()  # those that are only there for comparison


class Trace(Struct, frozen=True, eq=False):
    name: str
    x: Floats
    y: Floats
    low: Floats | None = None
    high: Floats | None = None
    look: Literal["line", "points", "guide", "mark"] = "line"


class Graph(Struct, frozen=True, eq=False):
    x_title: str
    y_title: str
    traces: Sequence[Trace]
    x_kind: Kind = "number"
    x_names: tuple[str, ...] = ()  # of a category's places


Drawing = Effect | Forest | Graph | Surface  # plain values, from which a surface can draw


class Picture(Struct, frozen=True, eq=False):
    """The engine cannot draw, so a surface that shows pictures has them pressed into `png`."""

    subject: PlotName | Drawing
    caption: str
    png: bytes = b""


class Maths(Struct, frozen=True):
    text: str
    html: str  # users' names are escaped in it


class Code(Struct, frozen=True):
    title: str
    source: str
    notes: Sequence[str] = ()


Part = Words | Bullets | Grid | Picture | Maths | Code


class Section(Struct, frozen=True, eq=False):
    key: str
    title: str
    parts: Sequence[Part]

    @property
    def grids(self) -> list[Grid]:
        return [part for part in self.parts if isinstance(part, Grid)]


def texts(name: str, cells: Iterable[str], tip: str = "") -> Field:
    return Field(text_column(name, list(cells)), tip)


def numbers(
    name: str, values: Iterable[float], tip: str = "", digits: int | None = 3, decimals: int | None = None
) -> Field:
    found = np.fromiter(values, float)
    return Field(Column(name, "number", np.where(np.isfinite(found), found, np.nan)), tip, digits, decimals)


def estimate_fields(name: str, rows: Iterable[Sequence[float]], tip: str = "") -> list[Field]:
    """From rows of a value, its standard error and its 95% limits. All get the decimals that the least error needs."""
    columns = np.array(list(rows), float).reshape(-1, 4).T
    least = float(np.fmin.reduce(columns[1][columns[1] > 0], initial=np.inf))
    decimals = max(0, 2 - math.floor(math.log10(least))) if 1e-5 < least < np.inf else None
    titles = {name: tip, "SE": "The standard error.", "95% from": "", "95% to": ""}
    return [
        numbers(title, values, own, 4, decimals) for (title, own), values in zip(titles.items(), columns, strict=True)
    ]


def p_values(values: Iterable[float], tip: str = "") -> Field:
    column = numbers("p-value", values).column
    return Field(column, tip, 2, shown_as=["–" if math.isnan(p) else p_text(p) for p in column.values.tolist()])


def filled(fields: Iterable[Field]) -> list[Field]:
    """Less the columns with nothing in them."""
    return [field for field in fields if not np.isnan(field.column.values).all()]
