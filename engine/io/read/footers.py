"""Find the notes below a table's last row of data."""

import re

import numpy as np

from ...base.arrays import Bools, Ints
from .grid import Grid
from .summaries import SUMMARY
from .survey import Survey

TAIL_ROWS = 60
TAIL_CELLS = 200_000
NOTE = re.compile(r"(?:sources?|notes?|quelle|copyright|generated|exported|end of)\b|[*©†(]|.*: ", re.IGNORECASE)


def find_footer(grid: Grid, data: Ints, head: Survey, marks: tuple[str, ...]) -> int:
    """How many of the rows come before the footer; at least one."""
    width = len(head.value_columns)
    tail = Survey.of(grid, data[-min(TAIL_ROWS, max(5, TAIL_CELLS // width)) :], marks, width)
    value_columns = np.zeros(tail.filled.shape[1], bool)
    value_columns[:width] = head.value_columns
    end = len(tail.rows)
    for index in range(end - 1, 0, -1):
        texts = [text for text in tail.texts(index) if text]
        has_values = (tail.is_value[index] & value_columns).any()
        misplaced = (tail.is_word[index] & value_columns).any()
        sparse = len(texts) == 1 or 2 * len(texts) <= head.usual_count
        if _is_called_a_summary(tail, index, data[: len(data) - len(tail.rows) + index], misplaced):
            end = index
        elif has_values:
            # A note can hold the separator and a year, as in "Source: the census, 2020".
            leads = tail.is_word[index, np.argmax(tail.filled[index])]
            short = tail.grid.lengths[tail.rows[index]] < head.usual_count
            signs = (misplaced, short, tail.follows_blank(index), NOTE.match(texts[0]))
            if not leads or sum(map(bool, signs)) < 2:
                break
            end = index
        elif tail.is_word[index].any() and _is_note(tail, index, head.usual_count, sparse, misplaced):
            end = index
        elif not sparse and tail.is_word[index].any():
            break
    return len(data) - len(tail.rows) + end


def unfilled_rows(grid: Grid, rows: Ints) -> Bools:
    """A run that is stopped early leaves the rest of its rows with a time of zero and no readings."""
    unfilled = grid.filled_counts[rows] == 1
    if unfilled.all() or not unfilled.any():
        return np.zeros(len(rows), bool)
    unfilled[unfilled] = grid.take(rows[unfilled], np.array([0])).str.contains("^0+(?::00)+$").to_numpy()
    return np.asarray(unfilled & (np.count_nonzero(unfilled) > 2))


def _is_note(tail: Survey, index: int, usual_count: int, sparse: bool, misplaced: bool) -> bool:
    first = next(text for text in tail.texts(index) if text)
    if usual_count == 1:
        return misplaced and (tail.follows_blank(index) or NOTE.match(first) is not None)
    short = tail.grid.lengths[tail.rows[index]] < usual_count
    worded = NOTE.match(first) is not None and (sparse or misplaced)
    return bool(worded or (sparse and (misplaced or short)) or (tail.follows_blank(index) and (sparse or misplaced)))


def _is_called_a_summary(tail: Survey, index: int, above: Ints, misplaced: bool) -> bool:
    """Its label leaves no doubt, even where the arithmetic does not hold."""
    words = np.flatnonzero(tail.is_word[index])
    if not (len(words) and SUMMARY.fullmatch(label := tail.texts(index)[words[0]]) and tail.is_value[index].any()):
        return False
    # "Max" among names, "SD" among states and "average" among ratings are data.
    if not misplaced and (len(words) > 1 or (tail.grid.take(above, words[:1]) == label).any()):
        return False
    return misplaced or re.search("tot|sum|samt", label, re.IGNORECASE) is not None or tail.follows_blank(index)
