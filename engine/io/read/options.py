"""The choices made while reading a table. Each is automatic unless it is set."""

from collections.abc import Iterator, Mapping

from msgspec import Struct, field

from ...data.read_as import NOT_READ, DateOrder, DecimalMark, ReadAs
from ...data.table import Kind
from .wording import quoted

NO_HEADER = 0
SPACES = " "
ALIGNED = "aligned"
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": SPACES, "aligned": ALIGNED}

ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
DECIMAL_WORDS = {".": "point", ",": "comma"}


class ReadOptions(Struct, frozen=True):
    """`None` means automatic.

    `separator` is one character, SPACES (any run of spaces and tabs) or ALIGNED (columns at fixed positions).
    `header_row` counts the file's rows from 1, as a spreadsheet does; NO_HEADER says that there is none.
    `keep_codes` reads values such as -999 as numbers, however far they lie from the rest.
    `like` is how an earlier file was read. It settles what this one leaves in doubt.
    """

    sheet: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = None
    date_order: DateOrder | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    missing_marks: tuple[str, ...] = ()
    cell_range: str | None = None
    encoding: str | None = None
    like: ReadAs = NOT_READ
    keep_codes: bool = False

    def in_words(self) -> Iterator[str]:
        """A phrase for each option that is set."""
        if self.sheet:
            yield f"sheet {quoted(self.sheet)}"
        if self.cell_range:
            yield f"range {self.cell_range}"
        if self.encoding:
            yield f"encoding {quoted(self.encoding)}"
        if self.separator:
            yield f"separator {quoted(separator_name(self.separator))}"
        if self.decimal:
            yield f"decimal {DECIMAL_WORDS[self.decimal]}"
        if self.header_row is not None:
            yield "no header" if self.header_row == NO_HEADER else f"header in row {self.header_row}"
        if self.date_order:
            yield f"dates {ORDER_WORDS[self.date_order]}"
        yield from (f"{quoted(name)} as a {kind}" for name, kind in self.kinds.items())
        yield from (f"{quoted(mark)} as missing" for mark in self.missing_marks)
        if self.keep_codes:
            yield "codes such as -999 kept as numbers"


AUTOMATIC = ReadOptions()


def separator_name(separator: str) -> str:
    return next((name for name, mark in SEPARATORS.items() if mark == separator), separator)
