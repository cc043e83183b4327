"""The y and x on which a table opens. A column is judged by its name and its own values, not by how it goes with y.

So no test row is looked at, and the first fit is not the best of many.
"""

import re
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from ..data.layouts import name_and_unit
from ..data.table import Column
from .bookkeeping import bookkeeping_in, is_questionnaire
from .column_names import calendar_part, names_a_unit, words_of

_OUTCOME = re.compile(r"outcome|response|target")
_EVENT = re.compile(r"survived|died|churn(?:ed)?|default(?:ed)?|attrition")
_BOTTOM_LINE = re.compile(r"(?:(?:grand|order|net|gross|total) )?(?:total|sales|revenue)")
_WORTH = re.compile(r"(?:.* )?(?:price|wage|salary)")
_SOLD = re.compile(r"(?:.* )?(?:quantity|qty|demand|units|sold|volume|amount|total|sales|revenue|profit)")
_ELAPSED = re.compile(r"t|time|(?:minute|hour|day|week|month)s?|age|visit")
_OF_THE_CALENDAR = re.compile(r"date|month|quarter|weekday|(?:day|week) ?of ?(?:week|month|year)")
_COLUMNS_AT_EACH_END, _FIRST_ROWS, _FEWEST_ROWS = 200, 2_000, 20


def first_target(columns: Sequence[Column]) -> Column | None:
    """The last column that was measured, unless a name says better. None without a number or a pair of levels."""
    middle = columns[_COLUMNS_AT_EACH_END:-_COLUMNS_AT_EACH_END]
    left_out = {column.name for column in middle if column.name.casefold() != "y"}
    columns = [column for column in columns if column.name not in left_out]
    aside = bookkeeping_in(columns) | _calendar_parts(columns)
    numbers = [column for column in columns if column.kind == "number" and column.name not in aside]
    # Beside what was sold a price is a cause, and of two numbers the first is x.
    seeks_worth = len(numbers) > 2 and not any(_SOLD.fullmatch(_bare(column)) for column in numbers)
    verdict = columns[-1] if len(numbers) > 2 and _is_yes_no(columns[-1]) and not is_questionnaire(columns) else None

    def is_named(column: Column) -> bool:
        name = _bare(column)
        is_pair = len(column.levels or _distinct(column)) == 2
        return is_pair and bool(name == "y" or _OUTCOME.fullmatch(name) or _EVENT.fullmatch(name))

    def unlikeliness(column: Column) -> tuple[bool, ...]:
        name = _bare(column)
        return (
            column.name.casefold() != "y",
            not _varies(column),
            not is_named(column),
            column.name in aside,
            _is_sparse(column),
            not (_BOTTOM_LINE.fullmatch(name) or _OUTCOME.fullmatch(name)),
            not (seeks_worth and _WORTH.fullmatch(name)),
            column.kind == "category" and column is not verdict,
            _was_set(column),
        )

    candidates = [column for column in reversed(columns) if column.kind == "number" or len(column.levels) == 2]
    return min(candidates, key=unlikeliness, default=None)


def first_input(columns: Sequence[Column], target: str) -> Column:
    """The first date or number that says something of a row; else a category of a few levels."""
    aside = bookkeeping_in(columns[:_COLUMNS_AT_EACH_END])
    others = [column for column in columns[:_COLUMNS_AT_EACH_END] if column.name != target]
    is_followed = any(names_a_unit(column.name) and _repeats(column) for column in others)

    def unlikeliness(column: Column) -> tuple[bool, ...]:
        return (
            column.name.casefold() != "x",
            not _varies(column),
            column.kind == "category" and not _repeats(column),
            column.name in aside,
            _is_sparse(column),
            column.kind == "category",
            not (is_followed and (column.kind == "date" or _ELAPSED.fullmatch(_bare(column)))),
            column.kind == "number" and (_counts_rows(column) or len(_distinct(column)) == 2),
        )

    first = min(others, key=unlikeliness)
    if first.kind != "date":
        return first
    # Every order has a day on which it was placed, but not one on which it was paid.
    dates = (column for column in others if column.kind == "date" and unlikeliness(column) == unlikeliness(first))
    return min(dates, key=lambda column: np.count_nonzero(np.isnan(column.values)))


def _bare(column: Column) -> str:
    return words_of(name_and_unit(column.name)[0])


def _present(column: Column) -> Floats:
    values = column.values[:_FIRST_ROWS]
    return values[~np.isnan(values)]


def _distinct(column: Column) -> Floats:
    return np.unique(_present(column))


def _varies(column: Column) -> bool:
    return len(column.values) > 1 and bool(np.fmin.reduce(column.values) < np.fmax.reduce(column.values))


def _is_sparse(column: Column) -> bool:
    """As a refund or a comment is. A few standards among many unknowns are still the x of a plate."""
    return bool(np.isnan(column.values).sum() > (0.5 if column.levels else 0.9) * len(column.values))


def _repeats(column: Column) -> bool:
    return 2 * len(_distinct(column)) <= len(_present(column))


def _counts_rows(column: Column) -> bool:
    values = column.values[:_FIRST_ROWS]
    return len(values) > 2 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _is_yes_no(column: Column) -> bool:
    answers = {level.casefold() for level in column.levels[:3]}
    return answers in ({"yes", "no"}, {"true", "false"}) and not np.isnan(column.values).any()


def _was_set(column: Column) -> bool:
    """As a dose, a visit or a diet's number is: its values repeat equally often, or in blocks, or under such a name."""
    values = _present(column)
    counts = np.unique(values, return_counts=True)[1]
    if len(values) < _FEWEST_ROWS or not 2 < len(counts) <= len(values) / 3:
        return False
    in_blocks = np.count_nonzero(np.diff(values)) == len(counts) - 1 and counts.min() > 2
    return bool(np.ptp(counts) == 0 or in_blocks or _bare(column) in ("dose", "age", "visit", "time"))


def _calendar_parts(columns: Sequence[Column]) -> set[str]:
    """A planet's “year” is a measurement, and a “day” is a part of a date only beside its month."""
    parts = {column.name: calendar_part(column.name) for column in columns}

    def is_part(column: Column) -> bool:
        if parts[column.name] == "year":
            return not ((_present(column) > 3000) | (_present(column) % 1 > 0)).any()
        is_day = parts[column.name] == "day" and "month" in parts.values()
        return is_day or bool(_OF_THE_CALENDAR.fullmatch(_bare(column)))

    return {column.name for column in columns if is_part(column)}
