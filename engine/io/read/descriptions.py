"""Rows that describe the columns and are no readings: a year, a count, serial numbers, or pairs of settings.

A table's first column is its key. A row that has a label there in place of a key, and whose other cells are unlike
those below them, says something about the columns.
"""

import re

import numpy as np

from ...base.arrays import Bools
from .survey import Survey

LABEL = re.compile(
    r".*:|n|[a-z]*[ _]?year"
    r"|(?:.*[\W_])?(?:title|description|series|ids?|identifier|code|serial|no\.?|obs\.?|count|sample size|notes?|source"
    r"|units?|multiplier|decimals|frequency|type|release|published|updated|comments?|operator|version)(?:[\W_].*)?",
    re.IGNORECASE,
)
# These stand in for a dose or a time of zero, and their readings may well be unlike the others.
CONTROL = re.compile(r"blank|control|ctrl|vehicle|baseline|untreated|mock|none|zero|start|initial|pre|[<>≤≥].*", re.I)
FEWEST_READINGS = 4
FAR = 3  # times the column's range


def is_label(text: str) -> bool:
    return LABEL.fullmatch(text) is not None


def key_column(head: Survey) -> int:
    return int(np.argmax(head.filled[len(head.rows) // 2 :].any(axis=0)))


def descriptions_end(head: Survey, start: int) -> int:
    """The first row from `start` on that is a reading."""
    key = key_column(head)
    if head.value_columns[key]:
        keyed = start + np.flatnonzero(head.is_value[start:, key])
    else:
        labelled = [not (text := head.texts(at)[key]) or is_label(text) for at in range(start, len(head.rows))[:20]]
        keyed = np.arange(start + [*labelled, False].index(False), len(head.rows))
    if len(keyed) < FEWEST_READINGS or keyed[0] == start:
        return start
    body = np.isin(np.arange(len(head.rows)), keyed)
    found = [at for at in range(start, keyed[0]) if _describes(head, at, key, body)]
    if not found:
        return start
    # Among such rows a count can fall within its column's range, but it is still a whole number.
    end = found[-1] + 1
    while end < keyed[0] and head.value_columns[key] and _is_whole(head, end, key):
        end += 1
    return end


def _describes(head: Survey, index: int, key: int, body: Bools) -> bool:
    label, others = head.texts(index)[key], head.value_columns & (np.arange(head.filled.shape[1]) != key)
    columns = np.flatnonzero(others & head.is_value[index] & np.isfinite(head.numbers[body]).any(axis=0))
    numbers, below = head.numbers[index, columns], head.numbers[body][:, columns]
    if head.value_columns[key] and head.is_word[index, key] and not CONTROL.fullmatch(label):
        alike = len(columns) > 1 and np.ptp(numbers) == 0 and _is_whole(head, index, key)
        if is_label(label) or alike or np.isnan(numbers).any() or (others.any() and not len(columns)):
            return True
    elif len(columns) < 2 or (not label and not head.filled[index + 1 :, key].all()):
        return False  # one large number is no sign, and nor is a blank key among others
    if not (len(columns) and _is_whole(head, index, key)):
        return False
    low, high = np.nanmin(below, axis=0), np.nanmax(below, axis=0)
    return bool(np.all(np.maximum(numbers - high, low - numbers) > FAR * (high - low)))


def _is_whole(head: Survey, index: int, key: int) -> bool:
    numbers = head.numbers[index, head.is_value[index]]
    return bool(np.all((numbers == np.round(numbers)) & (numbers > 0))) and not CONTROL.fullmatch(
        head.texts(index)[key]
    )
