"""A table that has been read, with what was decided and noticed on the way."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from ...base.problems import InputError, Notice
from ...base.wording import counted
from ...data.read_as import ReadAs
from ...data.table import Table
from .options import AUTOMATIC, ReadOptions
from .sheet_map import SheetMap

CHOSEN_OPTIONS = "chosen-options"  # a record, not a warning
MOST_NOTICES_OF_A_KIND = 20


class SheetError(InputError):
    """A sheet cannot be read. It lists the file's sheets, so that the user can be offered another."""

    def __init__(self, message: str, sheets: tuple[str, ...]) -> None:
        super().__init__(message)
        self.sheets = sheets


class Reading(Struct, frozen=True, eq=False):
    """`options` are those that were used, whether set or detected; one that played no part stays None.

    `chosen` are those that the user set.
    """

    table: Table
    notices: tuple[Notice, ...]
    sheets: tuple[str, ...]
    options: ReadOptions
    chosen: ReadOptions = AUTOMATIC
    sheet_map: SheetMap = field(default_factory=SheetMap)

    @property
    def read_as(self) -> ReadAs:
        names = ("sheet", "separator", "header_row", "cell_range", "encoding", "missing_marks")
        return replace(self.options.like, **{name: getattr(self.chosen, name) for name in names})

    @property
    def record(self) -> tuple[Notice, ...]:
        """What a project keeps about the reading: the user's choices, then the notices."""
        chosen = self.chosen if len(self.sheets) > 1 else replace(self.chosen, sheet=None)
        choices = "; ".join(chosen.in_words())
        stated = [Notice(CHOSEN_OPTIONS, f"The table was read with these choices: {choices}.")] if choices else []
        return (*stated, *self.notices)

    @property
    def has_layout(self) -> bool:
        """Whether the file is cells among which the table was found, and not a set of named columns."""
        return self.sheet_map.chosen is not None

    @property
    def needs_preview(self) -> bool:
        return bool(self.notices)


def abridged(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """A wide table can have the same fault in thousands of columns."""
    counts = Counter[str]()
    kept = []
    for notice in notices:
        counts[notice.code] += 1
        if counts[notice.code] <= MOST_NOTICES_OF_A_KIND:
            kept.append(notice)
    for code, count in counts.items():
        if count > MOST_NOTICES_OF_A_KIND:
            more = counted(count - MOST_NOTICES_OF_A_KIND, "more column")
            kept.append(Notice(code, f"The warning “{code}” also applies to {more}."))
    return tuple(kept)
