"""The choices made while reading a table. Each is automatic unless it is set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .table import Kind

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]

NO_HEADER = 0
SPACES = " "
ALIGNED = "aligned"
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": SPACES, "aligned": ALIGNED}


@dataclass(frozen=True)
class ReadOptions:
    """`None` means automatic.

    `separator` is one character, SPACES (any run of spaces and tabs) or ALIGNED (columns at fixed positions).
    `header_row` counts the file's rows from 1, as a spreadsheet does; NO_HEADER says that there is none.
    """

    sheet: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = None
    date_order: DateOrder | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    missing_marks: tuple[str, ...] = ()


AUTOMATIC = ReadOptions()


def separator_name(separator: str) -> str:
    return next((name for name, mark in SEPARATORS.items() if mark == separator), separator)
