"""A file's cells as they lie, with the part that each plays: what the preview draws."""

from enum import IntEnum

from msgspec import Struct

from .ranges import CellRange


class Role(IntEnum):
    OUTSIDE = 0
    PREAMBLE = 1
    HEADER = 2
    DATA = 3
    SUMMARY = 4
    NOTE = 5


class SheetRow(Struct, frozen=True):
    index: int
    role: Role
    cells: tuple[str, ...]  # from column A


class SheetMap(Struct, frozen=True):
    """`rows` are the first and the last ones of a long sheet."""

    rows: tuple[SheetRow, ...] = ()
    chosen: CellRange | None = None
    others: tuple[CellRange, ...] = ()
