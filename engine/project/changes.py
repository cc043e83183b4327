"""What has been done to the rows since they were read, so that none of it goes unsaid."""

from functools import cached_property

from msgspec import Struct

from ..data.row_set import RowSet

NO_ROWS = RowSet()


class CellEdit(Struct, frozen=True):
    """A retyped or dragged cell. The table holds its new value."""

    row: int
    column: str
    was: str  # as text, which outlives a change of kind


class Exclusion(Struct, frozen=True):
    reason: str
    rows: RowSet


class Stacking(Struct, frozen=True):
    """Columns side by side in the file became one, under the name `values`, beside a category named `label`."""

    headings: tuple[str, ...]
    levels: tuple[str, ...]  # the label of each
    label: str
    values: str


class Changes(Struct, frozen=True, dict=True):
    cells: tuple[CellEdit, ...] = ()
    added: RowSet = NO_ROWS  # by hand
    exclusions: tuple[Exclusion, ...] = ()  # of the excluded rows, those with a reason
    stacking: Stacking | None = None
    tally: str | None = None  # the file's column that said how many rows to make of each
    records: tuple[str, ...] = ()  # a sentence for each thing that leaves no other trace, such as appending a file

    def reason_for(self, row: int) -> str:
        return next((exclusion.reason for exclusion in self.exclusions if row in exclusion.rows), "")

    def edit_of(self, row: int, column: str) -> CellEdit | None:
        return self._by_cell.get((row, column))

    @cached_property
    def _by_cell(self) -> dict[tuple[int, str], CellEdit]:
        return {(cell.row, cell.column): cell for cell in self.cells}
