"""Find the notes and totals below a table's last row of data."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from .grid import Grid
from .spellings import spell
from .survey import Survey

TAIL_ROWS = 60
TAIL_CELLS = 200_000
TOTAL = re.compile(
    r"(?:grand |overall |column )?(?:totals?|sum|summe|gesamt|insgesamt|totale|totaal|suma|mean|average|avg|median"
    r"|mittelwert|moyenne|count|min(?:imum)?|max(?:imum)?|std\.? ?dev\.?|stdev|standard deviation)\s*(?::|\(.*\)|all)?",
    re.IGNORECASE,
)
STATISTICS: dict[str, Callable[[Floats], Any]] = {
    "max": np.max,
    "min": np.min,
    "median": np.median,
    "count": len,
    "dev": partial(np.std, ddof=1),
    "mean|av|mittel|moy": np.mean,
}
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
        if _is_total(tail, index, data[: len(data) - len(tail.rows) + index], misplaced):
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


def _is_note(tail: Survey, index: int, usual_count: int, sparse: bool, misplaced: bool) -> bool:
    first = next(text for text in tail.texts(index) if text)
    if usual_count == 1:
        return misplaced and (tail.follows_blank(index) or NOTE.match(first) is not None)
    short = tail.grid.lengths[tail.rows[index]] < usual_count
    worded = NOTE.match(first) is not None and (sparse or misplaced)
    return bool(worded or (sparse and (misplaced or short)) or (tail.follows_blank(index) and (sparse or misplaced)))


def _is_total(tail: Survey, index: int, above: Ints, misplaced: bool) -> bool:
    """A row labelled as a summary, or an unlabelled one whose numbers are the sums of their columns."""
    texts = tail.texts(index)
    words = np.flatnonzero(tail.is_word[index])
    if len(words) and TOTAL.fullmatch(label := texts[words[0]]) and tail.is_value[index].any():
        # "Max" among names and "average" among ratings are data.
        if not misplaced and (len(words) > 1 or (tail.grid.take(above, words[:1]) == label).any()):
            return False
        summed = re.search("tot|sum|samt", label, re.IGNORECASE) is not None
        return misplaced or summed or tail.follows_blank(index) or _summarises(tail, index, above, label)
    unlabelled = not len(words) and (tail.filled[:index].all(axis=0) & ~tail.filled[index]).any()
    return bool(unlabelled and len(above) > 2 and _summarises(tail, index, above))


def _summarises(tail: Survey, index: int, above: Ints, label: str = "") -> bool:
    """Whether the row's first few numbers are the statistic that its label names (else the sum) of those above."""
    statistic = next((found for name, found in STATISTICS.items() if re.search(name, label, re.IGNORECASE)), None)
    columns = np.flatnonzero(np.isfinite(tail.numbers[index]))[:3]
    summaries = [row for row in tail.rows[:index][-len(STATISTICS) - 1 :] if TOTAL.fullmatch(tail.grid.row(row)[0])]
    above = above[~np.isin(above, summaries)]
    for column in columns:
        values = spell(tail.grid.take(above, np.array([column]))).numbers
        values, shown = values[np.abs(values) < 1e150], tail.numbers[index, column]
        if np.count_nonzero(values) < 2:
            return False
        decimals = re.search(r"[.,]([0-9]+)", tail.texts(index)[column])
        rounding = 0.51 * 0.1 ** len(decimals[1]) if statistic and decimals else 0
        rtol = 5e-3 if statistic is np.mean else 1e-6
        if not np.isclose(shown, statistic(values) if statistic else values.sum(), rtol=rtol, atol=rounding):
            return False
    return len(columns) > 0
