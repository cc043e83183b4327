"""Where one table ends and another begins: below it, or beside it."""

import re
from itertools import pairwise

import numpy as np

from ...base.arrays import Bools, Ints
from .grid import Grid, matches
from .summaries import SUMMARY
from .survey import Survey

MOST_BREAKS = 60
LOOKED_AT = 12  # rows after a break
MOST_COLUMNS = 500  # of a sheet whose blocks are compared
MOST_PERIODS = 20_000
FEW_ROWS = 5
WORD_WORTH = 0.2
YEAR, QUARTER = r"(?:1[6-9]|20)[0-9]{2}", r"[Qq][1-4]"
STARTS_LIKE_A_VALUE = r"^[^\p{L}0-9]{0,3}[0-9]"
PAGE = re.compile(r"\b(?:page|seite|continued|cont'd)\b", re.IGNORECASE)


def side_by_side(grid: Grid, rows: Ints) -> list[tuple[int, int]]:
    """The first and last column of each table. An empty column parts two, unless it is only a spacer within one."""
    width = int(grid.lengths.max())
    filled = (grid.take(rows, np.arange(width)) != "").to_numpy().reshape(width, -1)
    used = np.flatnonzero(filled.any(axis=1))
    groups = np.split(used, 1 + np.flatnonzero(np.diff(used) > 1))
    spans = [(int(group[0]), int(group[-1])) for group in groups]
    if not 1 < len(spans) <= MOST_BREAKS:
        return [(0, width - 1)]
    every = np.flatnonzero(grid.filled_counts)
    tables, (before, names) = spans[:1], _outline(grid, every, *spans[0])
    for (_, gap), span in pairwise(spans):
        own, own_names = _outline(grid, every, *span)
        parted = not (grid.take(every, np.array([gap + 1])) != "").any()
        # A spacer's two sides share their header and their rows. One may run on, with notes or sums.
        differs = len(own) and len(before) and (own[0] != before[0] or abs(len(own) - len(before)) > 2)
        if parted and (differs or (len(names) > 1 and names[0] == own_names[0])):
            tables.append(span)
            before, names = own, own_names
        else:
            tables[-1] = tables[-1][0], span[1]
            before, names = (before, names) if len(before) else (own, own_names)
    return tables


def _outline(grid: Grid, rows: Ints, first: int, last: int) -> tuple[Ints, list[str]]:
    """The rows in which several of these columns are filled, and the cells of the first such row."""
    columns = np.arange(first, last + 1)[:20]
    full = rows[(grid.take(rows, columns) != "").to_numpy().reshape(len(columns), -1).sum(axis=0) > 1]
    return full, grid.take(full[:1], columns).to_list() or [""]


def next_table(grid: Grid, data: Ints, head: Survey, header: int | None, marks: tuple[str, ...]) -> int | None:
    """How many of the rows come before another table, or a trailing block of another shape."""
    columns = np.flatnonzero(head.value_columns)[:8]
    gaps = grid.filled_counts[data - 1] == 0
    gaps &= 3 * np.count_nonzero(gaps) < len(data)  # some files are double-spaced
    wordy = _wordy(grid, data, columns)
    if header is not None:
        wordy |= repeats(grid, data, header)
    breaks = 1 + np.flatnonzero(gaps[1:] | (wordy[1:] & ~wordy[:-1]))
    for start in np.unique(np.concatenate([breaks[:MOST_BREAKS], breaks[-MOST_BREAKS:]])).tolist():
        after = Survey.of(grid, data[start : start + LOOKED_AT], marks, len(head.value_columns))
        if start > 1 and _starts_a_table(after, head, header, bool(gaps[start]), data[:start]):
            return int(start)
    return None


def _wordy(grid: Grid, data: Ints, columns: Ints) -> Bools:
    """The rows with no value in any of these columns."""
    places = np.arange(len(data) if len(columns) else 0)
    for column in columns:
        places = places[~grid.take(data[places], np.array([column])).str.contains(STARTS_LIKE_A_VALUE).to_numpy()]
    wordy = np.zeros(len(data), bool)
    wordy[places] = True
    return wordy


def _starts_a_table(after: Survey, head: Survey, header: int | None, apart: bool, before: Ints) -> bool:
    grid, width = after.grid, len(head.value_columns)
    counts, misplaced = after.filled.sum(axis=1), (after.is_word[:, :width] & head.value_columns).sum(axis=1) > 0
    again = repeats(grid, after.rows, header) if header is not None else np.zeros(len(counts), bool)
    valued = after.is_value.any(axis=1) & ~again
    if np.count_nonzero(valued) < 2 - again.any() or SUMMARY.fullmatch(next(filter(None, after.texts(0)))):
        return False
    first = int(np.argmax(valued))
    titles = [
        " ".join(after.texts(index)) for index in range(first) if counts[index] == 1 and after.is_word[index].any()
    ]
    if any(map(PAGE.search, titles)):
        return False
    if again[:first].any():  # joined files repeat their header, with nothing between
        return apart or bool(titles)
    distinct = [len({after.texts(index)[at] for at in np.flatnonzero(after.is_word[index])}) for index in range(first)]
    names = any(misplaced[index] and count == counts[index] > 1 for index, count in enumerate(distinct))
    if names and (apart or titles or head.value_columns.all() or counts[first] != head.usual_count):
        return True
    if not apart:
        return False
    if titles:  # a heading within one table is followed by new keys
        key = np.array([np.argmax(after.filled[first])])
        return bool(misplaced[0] or grid.take(before[:1], key)[0] == grid.take(after.rows[first : first + 1], key)[0])
    block = np.cumsum([after.follows_blank(index) for index in range(len(counts))]) == 0
    widths = grid.filled_counts[before[-LOOKED_AT:]]
    other_shape = (counts < widths.min()) | (counts > widths.max())
    summaries = [any(map(SUMMARY.fullmatch, after.texts(index))) for index in range(len(counts))]
    # Several rows that fill other columns than any row did so far.
    odd = (other_shape & (misplaced | (grid.lengths[after.rows] != grid.lengths[before[-1]]))) & ~np.array(summaries)
    return bool(np.count_nonzero(block & valued) > 1 and (odd[block].all() or (misplaced & odd)[block].sum() > 1))


def repeats(grid: Grid, data: Ints, header: int) -> Bools:
    """Copies of the header further down, left by joining files or by page breaks."""
    found = np.zeros(len(data), bool)
    if grid.filled_counts[header] > 1:
        headings = grid.row(header)
        places = np.arange(len(data))
        for column in np.flatnonzero([bool(text) for text in headings])[:20]:
            places = places[(grid.take(data[places], np.array([column])) == headings[column]).to_numpy()]
        found[places] = True
    return found & ~found.all()


def passed_over(grid: Grid, marks: tuple[str, ...]) -> list[tuple[int, int]]:
    """The first and last row of each block down to the readings, which come last. Empty if they come first anyway.

    Blank rows part the blocks. Settings, a layout or a short summary give way to a block with far more in it.
    """
    rows = np.flatnonzero(grid.filled_counts)
    blocks = np.split(rows, 1 + np.flatnonzero(np.diff(rows) > 1)[:MOST_BREAKS])
    blocks = [block for block in blocks if len(block) > 1]
    if len(blocks) < 2 or int(grid.lengths.max()) > MOST_COLUMNS:
        return []
    samples = [np.append(block[:1], block[1:][-LOOKED_AT:]) for block in blocks]
    survey, ends = Survey.of(grid, np.concatenate(samples), marks), np.cumsum(list(map(len, samples)))
    spans = [(end - len(sample), end) for sample, end in zip(samples, ends, strict=True)]
    settings = np.array([_is_settings(survey, *span) for span in spans])
    shares = np.where(settings, WORD_WORTH, [_share_of_readings(survey, *span) for span in spans])
    worth = shares * [grid.filled_counts[block].sum() for block in blocks]
    long = np.array([len(block) > FEW_ROWS for block in blocks])
    valued = np.array([_surplus_of_values(survey, *span).max() > 0 for span in spans])
    if (long & valued & ~settings).any():  # then a block of words alone is a layout or a key, however large
        worth *= valued
    readings = (shares >= 0.5) & long
    chosen = int(np.argmax(readings | ((4 * worth >= worth.max()) & ~(settings & readings.any()))))
    return [(int(block[0]), int(block[-1])) for block in blocks[: chosen + 1]] if chosen else []


def _is_settings(survey: Survey, top: int, end: int) -> bool:
    """A name, a value and perhaps a unit in each row. The values are of several kinds, or have no name of their own."""
    values, words = survey.is_value[top + 1 : end].sum(axis=0), survey.is_word[top + 1 : end].sum(axis=0)
    used = np.flatnonzero(values + words)
    if not 2 <= len(used) <= 3 or values[np.delete(used, 1)].any():
        return False
    unnamed = survey.is_value[top].any() or survey.texts(top)[used[1]].casefold() in ("value", "setting", "wert")
    return bool(unnamed or 4 * words[used[1]] >= values[used[1]])


def _share_of_readings(survey: Survey, top: int, end: int) -> float:
    """How much of a block is columns of one kind. A word counts for less than a value."""
    surplus, filled = _surplus_of_values(survey, top, end), (survey.is_value | survey.is_word)[top + 1 : end].sum()
    return float(np.where(surplus > 0, surplus, -WORD_WORTH * surplus).sum() / max(1, filled))


def _surplus_of_values(survey: Survey, top: int, end: int) -> Ints:
    """Over words, in each column of a block below its first row."""
    return np.asarray(survey.is_value[top + 1 : end].sum(axis=0) - survey.is_word[top + 1 : end].sum(axis=0))


def series_by_step(grid: Grid, data: Ints, key: int) -> list[Ints]:
    """The rows of each, where one series is given by year and then again by quarter or by month."""
    if len(data) > MOST_PERIODS or not re.fullmatch(f"{YEAR}|.*{QUARTER}.*", grid.take(data[:1], np.array([key]))[0]):
        return [data]
    keys = grid.take(data, np.array([key]))
    years = keys.str.extract(f"({YEAR})").cast(float).to_numpy()
    yearly, quarterly = matches(keys, f"^{YEAR}$", QUARTER)
    starts = 1 + np.flatnonzero(np.diff(yearly) | np.diff(quarterly))
    again = len(starts) <= 2 and not np.isnan(years).any() and np.all(years[starts] < years[starts - 1])
    return np.split(data, starts) if again else [data]
