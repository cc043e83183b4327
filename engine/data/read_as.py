"""How a table's file was read, kept with the project so that a later file is read the same way."""

from typing import Literal

from msgspec import Struct

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Offsets = tuple[tuple[float, float], ...]  # each time in UTC from which a local clock is so many hours ahead


class ReadAs(Struct, frozen=True):
    # As the user chose them.
    sheet: str | None = None
    separator: str | None = None
    header_row: int | None = None
    cell_range: str | None = None
    encoding: str | None = None
    missing_marks: tuple[str, ...] = ()
    # As they turned out. They settle what a later file leaves in doubt.
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    minutes_first: tuple[str, ...] = ()  # the columns in which 48:49 is minutes and seconds
    middle_years: tuple[tuple[str, int], ...] = ()  # by column, for dates that do not give their year in full
    offsets: tuple[tuple[str, Offsets], ...] = ()  # by column, for times that were converted to UTC


NOT_READ = ReadAs()
