"""Rows that summarise the rows above them, found by their arithmetic whether they are labelled or not."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from .grid import Grid
from .spellings import spell
from .survey import Survey

SUMMARY = re.compile(
    r"(?:grand |overall |column )?(?:totals?|sum|summe|gesamt|insgesamt|totale|totaal|suma|mean|average|avg|median"
    r"|mittelwert|moyenne|count|min(?:imum)?|max(?:imum)?|std?\.? ?dev\.?|standard (?:deviation|error)|variance"
    r"|s\.?d\.?|s\.?e\.?m\.?|std|stabw|%? ?(?:cv|rsd) ?%?)\s*(?::|=|\(.*\)|all)?",
    re.IGNORECASE,
)
PERSON = r"(?i)^(?:max|min)$"  # also names, so the number must be that very statistic
MOST_ROWS, COLUMNS, MOST_RUNS = 10, 6, 60
# How unlikely by chance a match must be: in a row like any other, and in one that already looks different.
_BY_ITSELF, _SET_APART = 1e-4, 0.05


def find_summaries(grid: Grid, data: Ints, head: Survey, marks: tuple[str, ...]) -> Bools:
    """At the foot of the table, or of each group of its rows."""
    found, places = (
        np.zeros(len(data), bool),
        np.flatnonzero(head.value_columns & np.isfinite(head.numbers).any(axis=0)),
    )
    if not len(places):
        return found
    columns = [_numbers(grid, data, place, marks) for place in places[:COLUMNS]]
    gaps = grid.filled_counts[data - 1] == 0
    gaps &= 3 * np.count_nonzero(gaps) < len(data)
    labelled = _labelled(grid, data, head, columns)
    odd = gaps | labelled
    for column in columns:
        if 10 * np.count_nonzero(empty := np.isnan(column)) < len(data) + 20:
            odd |= empty
    breaks = 1 + np.flatnonzero(gaps[1:] | (labelled[:-1] & ~labelled[1:]))
    since_summary = since_break = 0
    for end in [*breaks[:MOST_RUNS].tolist(), len(data)]:
        for start in dict.fromkeys([since_break, since_summary]):
            if count := summary_count([column[start:end] for column in columns], odd[start:end], labelled[start:end]):
                found[end - count : end], since_summary = True, end
                break
        since_break = end
    if found.any() and not found[-1]:  # a grand total, below those of the groups
        rest = np.flatnonzero(~found)
        count = summary_count([column[rest] for column in columns], odd[rest], labelled[rest])
        found[rest[len(rest) - count :]] = True
    return found


def _numbers(grid: Grid, data: Ints, place: int, marks: tuple[str, ...]) -> Floats:
    found = spell(grid.take(data, np.array([place])), marks)
    return np.where(found.missing, np.nan, min(found.point, found.comma, key=lambda values: np.isnan(values).sum()))


def _labelled(grid: Grid, data: Ints, head: Survey, columns: Sequence[Floats]) -> Bools:
    """A label stands at the left, or just past the last column of values."""
    labelled = np.zeros(len(data), bool)
    first, last = int(np.argmax(head.filled.any(axis=0))), int(np.flatnonzero(head.value_columns)[-1])
    for column in {first, first + 1, last + 1}:
        cells = grid.take(data, np.array([column]))
        found = cells.str.contains(f"(?i)^{SUMMARY.pattern}$").to_numpy(writable=True)
        for row in np.flatnonzero(cells.str.contains(PERSON).to_numpy())[-MOST_RUNS:].tolist():
            extreme = np.fmax if cells[row].lower() == "max" else np.fmin
            end = np.flatnonzero(~found[:row])[-1:] + 1  # other summaries may lie between
            found[row] = len(end) and columns[0][row] in extreme.accumulate(columns[0][: end[0]][::-1])[1:]
        labelled |= found & (2 * np.count_nonzero(found) <= len(data))
    return labelled


def summary_count(columns: Sequence[Floats], odd: Bools, labelled: Bools) -> int:
    """How many of the last rows are statistics of the others. `odd` rows are set apart, labelled, or lack a cell."""
    rows = len(odd)
    earliest = max(2 if labelled.any() else 3, rows - MOST_ROWS)
    sums = [_Sums(column, earliest) for column in columns]
    for start in range(earliest, rows):
        chances = []
        for row in range(start, rows):
            chances.append(_chance(sums, start, row, bool(odd[start : row + 1].any())))
            if math.isnan(chances[-1]) and not (row > start and labelled[row]):
                break
        else:
            limit = math.inf if labelled[start] else _SET_APART if odd[start] else _BY_ITSELF
            if np.nanprod(chances) < limit and (labelled[start] or chances[0] < 0.5):
                return rows - start
    return 0


class _Sums:
    """A column's statistics down to any of its last few rows, for one pass over the rest."""

    def __init__(self, values: Floats, earliest: int) -> None:
        self.values, self._earliest = values, earliest
        self._top: tuple[float, Floats] | None = None

    def statistics(self, end: int, by_order: bool) -> dict[str, float]:
        if self._top is None:
            top = _usable(self.values[: self._earliest])
            centre = float(top[0]) if len(top) else 0.0
            self._top = centre, _moments(top - centre)
        centre, moments = self._top
        count, first, second = (moments + _moments(_usable(self.values[self._earliest : end]) - centre)).tolist()
        if count < 2:
            return {}
        mean, variance = centre + first / count, max(0.0, second - first**2 / count) / (count - 1)
        sd = math.sqrt(variance)
        found = {"sum": mean * count, "mean": mean, "sd": sd, "variance": variance, "count": count}
        found |= {"sem": sd / math.sqrt(count), "population sd": sd * math.sqrt(1 - 1 / count)}
        found |= {"cv": 100 * sd / mean} if mean else {}
        if by_order:
            found |= dict(
                zip(("min", "median", "max"), np.quantile(_usable(self.values[:end]), [0, 0.5, 1]), strict=True)
            )
        return found


def _usable(values: Floats) -> Floats:
    return values[np.abs(values) < 1e140]


def _moments(values: Floats) -> Floats:
    return np.array([len(values), values.sum(), values @ values])


def _chance(sums: list[_Sums], start: int, row: int, by_order: bool) -> float:
    """How likely a row of data is to equal one statistic in every column as well as this does; NaN if it does not."""
    chances: dict[str, float] | None = None
    for column in sums:
        shown = float(column.values[row])
        if not abs(shown) < 1e140 or not (found := column.statistics(start, by_order)):
            continue
        digit = 10.0 ** min(0, int(Decimal(repr(shown)).normalize().as_tuple().exponent))
        matching = [name for name, value in found.items() if abs(shown - value) <= 0.51 * digit + 1e-9 * abs(value)]
        own = {name: _by_chance(name, shown, digit, found) for name in matching}
        chances = own if chances is None else {name: chances[name] * own[name] for name in own if name in chances}
        if not chances:
            break
    return min((chances or {}).values(), default=math.nan)


def _by_chance(name: str, shown: float, digit: float, found: dict[str, float]) -> float:
    """The share of the column's spread that rounds to this number, and less the further out it lies."""
    if name in ("min", "median", "max") or shown == 0 or not found["sd"]:
        return 1.0
    distance = abs(shown - found["mean"]) / found["sd"]
    return min(1.0, digit / (2.5 * found["sd"]) / (1 + max(0.0, distance - 2)) ** 2)
