"""Find the table within a grid: its header, and which rows are data rather than titles, units, notes or totals."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.problems import InputError, Notice
from ...base.progress import Progress
from ...base.wording import listed
from .footers import find_footer
from .grid import Grid
from .headers import find_header
from .options import NO_HEADER, ReadOptions
from .survey import Survey
from .totals import find_totals
from .wording import quoted, row_list

COMMENT = r"^(?:#(?:[^A-Z]|[A-Z][a-z]|[A-Z]+(?:[ :=]|$)|$)|//|% )"
SUBTOTAL = r"^(?i:sub[- ]?total|grand total|zwischensumme)\b"
HEAD_ROWS = 300
HEAD_CELLS = 200_000
MOST_GAPS = 30


@dataclass(frozen=True, eq=False)
class Layout:
    """`headings` has one text per column, blank where there is none; `rows` are indices into the grid."""

    header_row: int
    headings: list[str]
    rows: Ints
    notices: tuple[Notice, ...]


def find_layout(grid: Grid, options: ReadOptions, progress: Progress) -> Layout:
    rows = np.flatnonzero(grid.filled_counts)
    if not len(rows):
        raise InputError("The table is empty. Choose a file, a sheet or cells that hold rows of data.")
    commented = _comments(grid, rows)
    progress(0.2)
    body = rows[~commented]
    if options.header_row:
        if options.header_row - 1 not in rows:
            raise InputError(f"Row {options.header_row} is blank or past the end. Choose another header row.")
        body = np.concatenate([[options.header_row - 1], body[body >= options.header_row]])
    head_rows = min(HEAD_ROWS, max(20, HEAD_CELLS // int(grid.lengths.max())))
    head = Survey.of(grid, body[:head_rows], options.missing_marks)
    top = find_header(head, options.header_row)
    header, data, notices = top.header, body[top.first_data :], list(top.notices)
    if options.header_row is None and header is None and len(data):
        header = _commented_header(grid, rows[commented], int(data[0]))
        if header is not None:
            notices = [Notice("doubtful-header", f"The comment in row {header + 1} was read as the header.")]
    headings = [] if header is None else grid.row(header)
    if header is not None and header in rows[commented]:
        headings[0] = headings[0].lstrip("#%/ ") or headings[0]
    if not len(data):
        raise InputError(
            "The table is empty below its header: it has no rows of data. Add some, or say that there is no header."
        )
    data = data[~_repeats(grid, data, header)]
    progress(0.4)
    end = _next_table(grid, data, head, options.missing_marks)
    if end:
        start, names = data[end[0]], int(data[end[1]]) + 1
        message = (
            f"Another table seems to start in row {start + 1}, and was left out. To read it, set header row {names}."
        )
        notices.append(Notice("several-tables", message))
        data, rows = data[: end[0]], rows[rows < start]
    data = data[~_subtotals(grid, data, head)]
    data = data[: find_footer(grid, data, head, options.missing_marks)]
    progress(0.6)
    totals, about_totals = find_totals(grid, data, head, options.missing_marks)
    data, notices = data[~totals], notices + about_totals
    progress(0.8)
    skipped = np.zeros(len(grid.lengths), bool)
    skipped[rows] = True
    skipped[data] = False
    skipped[[row for row in (header, top.units) if row is not None]] = False
    # Lines above a header that the user has chosen are no guess.
    skipped[: options.header_row or 0] = False
    notices += _skipped(grid, np.flatnonzero(skipped), int(data[0]), int(data[-1]))
    headings = _fitted(grid, data, headings, notices)
    return Layout(NO_HEADER if header is None else header + 1, headings, data, tuple(notices))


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
    return np.asarray(marked & ~marked.all())


def _commented_header(grid: Grid, comments: Ints, first_data: int) -> int | None:
    """The last comment above the data, if it has a cell for each column, as numpy and gnuplot write it."""
    above = comments[comments < first_data]
    return int(above[-1]) if len(above) and grid.filled_counts[above[-1]] == grid.lengths[first_data] else None


def _repeats(grid: Grid, data: Ints, header: int | None) -> Bools:
    """Copies of the header further down, left by joining files or by page breaks."""
    repeats = np.zeros(len(data), bool)
    if header is not None and grid.filled_counts[header] > 1:
        headings = grid.row(header)
        columns = np.flatnonzero([bool(text) for text in headings])
        places = np.arange(len(data))
        for column in columns[:20]:
            places = places[(grid.take(data[places], np.array([column])) == headings[column]).to_numpy()]
        repeats[places] = True
    return repeats & ~repeats.all()


def _next_table(grid: Grid, data: Ints, head: Survey, marks: tuple[str, ...]) -> tuple[int, int] | None:
    """Where another table starts and has its header: after a blank row, new names stand above more values."""
    gaps = 1 + np.flatnonzero(grid.filled_counts[data[1:] - 1] == 0)
    for start in gaps[:MOST_GAPS].tolist() if 3 * len(gaps) < len(data) else ():
        names = start + int(grid.filled_counts[data[start]] == 1)  # past a title
        if names + 2 < len(data):
            top = Survey.of(grid, data[names : names + 3], marks, len(head.value_columns))
            words = {top.texts(0)[column] for column in np.flatnonzero(top.is_word[0])}
            misplaced = (top.is_word[0, : len(head.value_columns)] & head.value_columns).any()
            all_names = len(words) == np.count_nonzero(top.filled[0]) > 1
            if misplaced and all_names and top.is_value[1:].any(axis=1).all():
                return start, names
    return None


def _subtotals(grid: Grid, data: Ints, head: Survey) -> Bools:
    """A plain "Total" among the rows can be a real level of a category, but not of a number or a date."""
    column = int(np.argmax(head.filled.any(axis=0)))
    pattern = f"{SUBTOTAL}|^(?i:total|sum)\\b" if head.value_columns[column] else SUBTOTAL
    found = grid.take(data, np.array([column])).str.contains(pattern).to_numpy()
    return np.asarray(found & ~found.all())


def _skipped(grid: Grid, rows: Ints, first: int, last: int) -> list[Notice]:
    notices = []
    for part, place, remedy in (
        (rows[rows < first], "above the data", "Set the header row if that is wrong."),
        (rows[(rows > first) & (rows < last)], "among the data", "Comments, subtotals and headings are not data."),
        (rows[rows > last], "below the data", "Notes and totals are not data."),
    ):
        if len(part):
            text = quoted(" ".join(grid.row(int(part[0]))))
            notices.append(Notice("skipped-rows", f"Skipped {row_list(part + 1)}, {place}: {text}. {remedy}"))
    return notices


def _fitted(grid: Grid, data: Ints, headings: list[str], notices: list[Notice]) -> list[str]:
    """One heading for each column, after reporting rows whose cells may have slipped sideways."""
    lengths = grid.lengths[data]
    width = max(int(lengths.max()), len(headings))
    if len(headings) + 1 == width == lengths.min() and all(headings) and _has_row_names(grid, data, width):
        message = "The header is one name short, so the first column was read as row labels. Check the column names."
        notices.append(Notice("doubtful-header", message))
        return ["", *headings]
    named = max((place + 1 for place, text in enumerate(headings) if text), default=0)
    expected = named or int(np.bincount(lengths).argmax())
    longer = data[lengths > expected]
    if len(longer):
        extra = (grid.take(longer, np.arange(expected, width)) != "").to_numpy().reshape(-1, len(longer))
        # A blank heading is still a heading: only cells past the header's end can have slipped.
        longer = longer[extra[max(0, len(headings) - expected) :].any(axis=0)]
    for odd, fault in ((data[lengths < expected], "fewer"), (longer, "more")):
        if len(odd):
            message = (
                f"There are {fault} than {expected} cells in {row_list(odd + 1)}. They were read from the left; "
                "check that each is in the right column."
            )
            notices.append(Notice("ragged-rows", message))
    return headings + [""] * (width - len(headings))


def _has_row_names(grid: Grid, data: Ints, width: int) -> bool:
    """R and pandas print a label before each row, and no heading above the labels."""
    labels = grid.take(data, np.array([0]))
    if labels.n_unique() < len(data) or (grid.take(data, np.array([width - 1])) == "").any():
        return False
    counting = labels.head(3).to_list() in (["0", "1", "2"], ["1", "2", "3"])
    return counting or not re.search(r"^[-+.\d]", labels[0])


def distinct_names(headings: dict[int, str], has_header: bool) -> tuple[list[str], list[Notice]]:
    """A name for each column, given each one's place and heading."""
    wanted = [" ".join(text.split()) for text in headings.values()]
    taken, seen, names, changes = set(wanted), Counter[str](), [], []
    for count, (place, text) in enumerate(zip(headings, wanted, strict=True), 1):
        seen[text] += 1
        name = text
        if not text or seen[text] > 1:
            name = f"{text} ({seen[text]})" if text else f"column {count}"
            while name in taken:
                name += "′"
            taken.add(name)
            changes.append(f"column {place + 1} is called {quoted(name)}")
        names.append(name)
    if not changes or not has_header:
        return names, []
    message = f"Some column names are blank or repeated, so {listed(changes)}."
    return names, [Notice("renamed-columns", message)]
