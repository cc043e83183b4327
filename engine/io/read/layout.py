"""Find the table within a grid, by giving each row a role: preamble, header, data, summary, note, or outside it."""

from functools import cached_property
from itertools import compress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Ints
from ...base.problems import InputError, Notice
from ...base.progress import Progress, unreported
from .blocks import next_table, passed_over, repeats, series_by_step, side_by_side
from .descriptions import key_column
from .footers import find_footer, unfilled_rows
from .grid import Grid
from .headers import Captions, Top, find_header, is_sentence
from .names import fitted_headings
from .options import NO_HEADER, ReadOptions
from .ranges import CellRange
from .sheet_map import Role
from .summaries import SUMMARY, find_summaries
from .survey import Survey
from .totals import find_totals
from .wording import quoted, row_list

COMMENT = r"^(?:#(?:[^A-Z]|[A-Z][a-z]|[A-Z]+(?:[ :=]|$)|$)|//|% )"
SUBTOTAL = r"^(?i:sub[- ]?total|grand total|zwischensumme)\b"
HEAD_ROWS = 300
HEAD_CELLS = 200_000


class Layout(Struct, frozen=True, eq=False, dict=True):
    """`headings` has one text per column of `grid`, blank where there is none. `rest` is where other tables lie."""

    grid: Grid
    header_row: int
    headings: list[str]
    roles: Ints
    notices: tuple[Notice, ...]
    rest: tuple[CellRange, ...] = ()
    captions: Captions = Captions()

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.roles == Role.DATA)

    @property
    def area(self) -> CellRange:
        rows = np.flatnonzero((self.roles == Role.HEADER) | (self.roles == Role.DATA))
        first = self.grid.take(rows[:HEAD_ROWS], np.arange(len(self.headings))[: HEAD_CELLS // HEAD_ROWS]) != ""
        used = np.flatnonzero(first.to_numpy().reshape(-1, len(rows[:HEAD_ROWS])).any(axis=1))
        left, right = (int(used[0]), int(used[-1])) if len(used) else (0, 0)
        if len(rows) > HEAD_ROWS or len(self.headings) > HEAD_CELLS // HEAD_ROWS:
            right = len(self.headings) - 1
        return CellRange(int(rows[0]), self.grid.left + left, int(rows[-1]), self.grid.left + right)


def find_layout(grid: Grid, area: CellRange | None, options: ReadOptions, progress: Progress = unreported) -> Layout:
    """The table in the area or, with none, the sheet's readings."""
    first = _first_table(grid, area, options, progress)
    if area or options.header_row is not None or not (blocks := passed_over(grid, options.missing_marks)):
        return first
    *above, (top, _) = blocks
    right = grid.left + int(grid.lengths.max()) - 1
    others = [CellRange(start, grid.left, end, right) for start, end in above]
    if first.rows[0] >= top:  # they count as its preamble, but one that is more than pairs is offered as a table
        wide = (np.count_nonzero(grid.filled_counts[start : end + 1] > 2) > 2 for start, end in above)
        return replace(first, rest=(*compress(others, wide), *first.rest))
    try:
        later = _first_table(grid, CellRange(top), options, unreported)
    except InputError:
        return first
    # Rows with no names of their own, or with the same ones, only go on from the table above.
    names = list(filter(None, later.headings))
    if len(set(names)) < max(2, len(names)) or (first.rows[-1] > top and later.headings == first.headings):
        return first
    return replace(later, rest=(*others, *later.rest))


def _first_table(grid: Grid, area: CellRange | None, options: ReadOptions, progress: Progress) -> Layout:
    """Every row of an area with a last row is taken as given. Otherwise the table's end is looked for."""
    above = grid.row(area.top - 1) if area and 0 < area.top <= len(grid.lengths) else []
    grid = grid.within(area) if area else grid
    if not grid.filled_counts.any():
        if options.cell_range:
            raise InputError(f"The range {area} is empty. Choose cells that hold the table, or clear the range.")
        raise InputError("The table is empty. Choose a file, a sheet or cells that hold rows of data.")
    beside: list[CellRange] = []
    if not (area and area.right is not None):
        spans = side_by_side(grid, _head_rows(grid, np.flatnonzero(grid.filled_counts)))
        if len(spans) > 1:
            beside = [replace(area or CellRange(), left=grid.left + a, right=grid.left + b) for a, b in spans]
            sizes = [grid.within(each).filled_counts.sum() for each in beside]
            # A few remarks at the left are not the table.
            grid = grid.within(beside.pop(next(at for at, size in enumerate(sizes) if 4 * size >= max(sizes))))
    layout = _by_rows(grid, bool(area and area.bottom is not None), options, progress)
    if "".join(above).startswith("#"):  # the range starts within a block of comments
        layout.headings[0] = layout.headings[0].removeprefix("#").lstrip() or layout.headings[0]
    return replace(layout, rest=(*layout.rest, *beside))


def _head_rows(grid: Grid, rows: Ints) -> Ints:
    return rows[: min(HEAD_ROWS, max(20, HEAD_CELLS // int(grid.lengths.max())))]


def _by_rows(grid: Grid, to_the_end: bool, options: ReadOptions, progress: Progress) -> Layout:
    marks, roles = options.missing_marks, np.where(grid.filled_counts > 0, Role.NOTE, Role.OUTSIDE).astype(np.int8)
    head, top, data = _top(grid, options)
    roles[: data[0]] = np.minimum(roles[: data[0]], Role.PREAMBLE)
    roles[: (options.header_row or 1) - 1] = Role.OUTSIDE  # lines above a header that the user has chosen are no guess
    roles[list(top.rows)] = Role.HEADER
    progress(0.3)
    rest: tuple[CellRange, ...] = ()
    if not to_the_end and (end := next_table(grid, data, head, top.header, marks)):
        roles[data[end] :] = Role.OUTSIDE
        rest = (CellRange(int(data[end]), grid.left, None, grid.left + int(grid.lengths.max()) - 1),)
        data = data[:end]
        head = head.first(int(head.rows.searchsorted(data[-1], "right")))
    if top.header is not None:
        data = data[~repeats(grid, data, top.header)]
    progress(0.5)
    kept, notices = _without_summaries(grid, data, head, marks, roles)
    if to_the_end and len(doubtful := np.setdiff1d(data, kept)):
        message = f"The range holds {row_list(doubtful + 1)}, which may be notes or summaries. They were read as data."
        notices = [Notice("possible-totals", message)]
    if not to_the_end:
        *coarser, data = sorted(series_by_step(grid, kept, key_column(head)), key=len)
        for rows in coarser:
            roles[rows] = Role.OUTSIDE
            rest += (CellRange(int(rows[0]), grid.left, int(rows[-1]), grid.left + int(grid.lengths[rows].max()) - 1),)
    roles[data] = Role.DATA
    progress(0.8)
    notices = [*top.notices, *notices, *_skipped(grid, roles, int(data[0]), int(data[-1]))]
    headings = fitted_headings(grid, data, list(top.names), notices)
    header_row = NO_HEADER if top.header is None else top.header + 1
    return Layout(grid, header_row, headings, roles, tuple(notices), rest, top.captions)


def _top(grid: Grid, options: ReadOptions) -> tuple[Survey, Top, Ints]:
    """The first rows, the header among them, and the rows below it that are not comments."""
    rows = np.flatnonzero(grid.filled_counts)
    commented = _comments(grid, rows)
    body = rows[~(commented | unfilled_rows(grid, rows))]
    if options.header_row:
        if options.header_row - 1 not in rows:
            raise InputError(f"Row {options.header_row} is blank or past the end. Choose another header row.")
        body = np.concatenate([[options.header_row - 1], body[body >= options.header_row]])
    head = Survey.of(grid, _head_rows(grid, body), options.missing_marks)
    top = find_header(head, options.header_row)
    # Another table among the first rows must not decide which of this one's columns hold values.
    if end := head.first_table_end(top.first_data):
        head = head.first(end)
        top = find_header(head, options.header_row)
    data = body[top.first_data :]
    if not len(data):
        raise InputError(
            "The table is empty below its header: it has no rows of data. Add some, or say that there is no header."
        )
    header = top.header
    if options.header_row is None and header is None:
        header = _commented_header(grid, rows[commented], int(data[0]))
        if header is not None:
            notice = Notice("doubtful-header", f"The comment in row {header + 1} was read as the header.")
            top = Top(header, (header,), tuple(grid.row(header)), top.first_data, (notice,))
    if header is not None and header in rows[commented]:
        top = replace(top, names=(top.names[0].lstrip("#%/ ") or top.names[0], *top.names[1:]))
    return head, top, data


def _without_summaries(
    grid: Grid, data: Ints, head: Survey, marks: tuple[str, ...], roles: Ints
) -> tuple[Ints, list[Notice]]:
    """The rows of data. The others get their role."""
    roles[data[subtotals := _subtotals(grid, data, head)]] = Role.SUMMARY
    data = data[~subtotals]
    end = find_footer(grid, data, head, marks)
    roles[[row for row in data[end:] if any(map(SUMMARY.fullmatch, grid.row(row)))]] = Role.SUMMARY
    data = data[:end]
    totals, notices = find_totals(grid, data, head, marks)
    roles[data[totals]] = Role.SUMMARY
    data = data[~totals]
    summaries = find_summaries(grid, data, head, marks)
    roles[data[summaries]] = Role.SUMMARY
    data = data[~summaries]
    return (data[: find_footer(grid, data, head, marks)] if summaries[-1] else data), notices


def _comments(grid: Grid, rows: Ints) -> Bools:
    first_cells = grid.take(rows, np.array([0]))
    marked = first_cells.str.contains(COMMENT).to_numpy(writable=True)
    if not marked.any():
        return marked
    lengths, filled = grid.lengths[rows], grid.filled_counts[rows]
    # A full row that starts with "#1", "#ff0000" or "#####" is data; with "#" or "# of cars", a header.
    labelled = first_cells.str.contains("^#(?:[0-9]+|[0-9a-fA-F]{6}|#{3,})$").to_numpy()
    full = (lengths == lengths[-1]) & (filled > 1)
    marked &= ~(labelled & (full | (lengths[-1] == 1)))
    if np.count_nonzero(marked & full) > np.count_nonzero(~marked):
        marked &= ~full
    if marked[0] and full[0] and not marked[1:2].any() and grid.row(int(rows[0]))[0].startswith(("#", "%")):
        marked[0] = not Survey.of(grid, rows[1:2], ()).is_value.any()
    # Within an opening block of comments, "#H2O" is one too.
    opening = np.logical_and.accumulate(first_cells.str.starts_with("#").to_numpy())
    if 2 * np.count_nonzero(marked & opening) > np.count_nonzero(opening):
        marked |= opening & (np.cumsum(marked[::-1] & opening[::-1])[::-1] > 0)
    return np.asarray(marked & ~marked.all())


def _commented_header(grid: Grid, comments: Ints, first_data: int) -> int | None:
    """The last comment above the data, if it has a cell for each column, as numpy and gnuplot write it."""
    above = comments[comments < first_data]
    fits = len(above) and grid.filled_counts[above[-1]] == grid.lengths[first_data]
    return int(above[-1]) if fits and not is_sentence(grid.row(above[-1])) else None


def _subtotals(grid: Grid, data: Ints, head: Survey) -> Bools:
    """A plain "Total" among the rows can be a real level of a category, but not of a number or a date."""
    column = int(np.argmax(head.filled.any(axis=0)))
    pattern = f"{SUBTOTAL}|^(?i:total|sum)\\b" if head.value_columns[column] else SUBTOTAL
    found = grid.take(data, np.array([column])).str.contains(pattern).to_numpy()
    return np.asarray(found & ~found.all())


def _skipped(grid: Grid, roles: Ints, first: int, last: int) -> list[Notice]:
    notices, notes = [], np.flatnonzero(roles == Role.NOTE)
    for part, place, remedy in (
        (np.flatnonzero(roles == Role.PREAMBLE), "above the data", "Set the header row if that is wrong."),
        (notes[(notes > first) & (notes < last)], "among the data", "Comments and headings are not data."),
        (np.flatnonzero(roles == Role.SUMMARY), "as a summary of other rows", "Set the range if that is wrong."),
        (notes[notes > last], "below the data", "Notes are not data."),
    ):
        if len(part):
            text = quoted(" ".join(grid.row(int(part[0]))))
            notices.append(Notice("skipped-rows", f"Skipped {row_list(part + 1)}, {place}: {text}. {remedy}"))
    return notices
