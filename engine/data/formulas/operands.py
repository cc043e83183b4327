"""Numbers, dates and texts in a row formula, and how they compare.

A condition is 1 where it holds, 0 where it fails, and NaN where a gap leaves it unknown.
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats
from ...base.wording import listed
from ..levels import respelled
from ..table import SECONDS_PER_DAY, Column, Kind
from .parser import NUMBER, FormulaError

COMPARISONS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
GAP_WORDS = ("missing", "empty", "blank", "null", "na", "nan")
HOLDS = {"number": "numbers", "date": "dates", "category": "text"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d)?))?)?)?")


class Operand(Struct, frozen=True, eq=False):
    """A value for each row, typed at characters `start` to `end`. A constant holds a single value."""

    column: Column
    start: int
    end: int
    literal: str | None = None  # a typed value, which means what the column beside it makes of it
    is_condition: bool = False

    @property
    def kind(self) -> Kind:
        return self.column.kind

    @property
    def values(self) -> Floats:
        return self.column.values

    def mistake(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)


def compared(operator: str, left: Operand, right: Operand, strict: bool) -> Floats:
    """If `strict`, a level that the column lacks is a mistake. Otherwise it matches no row."""
    if left.literal is not None and right.literal is None:
        return compared(_MIRRORED.get(operator, operator), right, left, strict)
    if operator in ("=", "!="):
        same = among(left, [right], strict)
        return same if operator == "=" else 1 - same
    if left.kind == "category":
        raise left.mistake(
            f"“{left.column.name}” is text, which has no order. Use =, != or in (…), or change its kind."
        )
    ours, theirs = _aligned(left, right)
    return _known(COMPARISONS[operator](ours, theirs), ours, theirs)


def among(left: Operand, options: Sequence[Operand], strict: bool) -> Floats:
    found: Floats = np.zeros(left.values.shape)
    codes = []
    for option in options:
        if left.kind == "category" and option.literal is not None and (matches := _codes(left.column, option.literal)):
            codes += matches
        elif option.literal is not None and option.literal.strip().lower() in ("", *GAP_WORDS):
            found = either(found, np.isnan(left.values).astype(float))
        elif left.kind == "category" and option.literal is not None:
            if strict:
                raise option.mistake(_unknown_level(left.column, option.literal))
            codes.append(-1)
        else:
            ours, theirs = _aligned(left, option)
            found = either(found, _known(ours == theirs, ours, theirs))
    return either(found, _known(np.isin(left.values, codes), left.values)) if codes else found


def containing(left: Operand, part: Operand) -> Floats:
    if left.kind != "category":
        raise left.mistake(f"“{left.column.name}” holds {HOLDS[left.kind]}, not text. Compare it with =, < or >.")
    if part.literal is None:
        raise part.mistake('Put the text to look for in quotes, as in contains "north".')
    wanted = part.literal.casefold()
    codes = [code for code, level in enumerate(left.column.levels) if wanted in level.casefold()]
    return _known(np.isin(left.values, codes), left.values)


def either(left: Floats, right: Floats) -> Floats:
    return np.where((left == 1) | (right == 1), 1.0, left + right)


def both(left: Floats, right: Floats) -> Floats:
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def chosen(condition: Floats, yes: Operand, no: Operand) -> Column:
    """As in a spreadsheet, an empty text is a gap of any kind."""
    yes, no = (
        replace(own, column=replace(own.column, kind=other.kind)) if own.literal == "" else own
        for own, other in ((yes, no), (no, yes))
    )
    if yes.kind != no.kind:
        raise no.mistake(f"One result is {HOLDS[yes.kind]} and the other {HOLDS[no.kind]}. Make them the same kind.")
    other = no.column.with_levels(yes.column.levels)
    values = np.where(np.isnan(condition), np.nan, np.where(condition == 1, yes.values, other.values))
    return replace(other, values=values)


def moment_of(text: str, start: int, end: int) -> np.datetime64:
    """Its unit is as fine as the text: a year, month, day, minute or second."""
    if found := _YEAR_FIRST.fullmatch(text.strip()):
        *parts, time = found.groups()
        try:
            return np.datetime64("-".join(part.zfill(2) for part in parts if part) + (f"T{time}" if time else ""))
        except ValueError:
            raise FormulaError(f"“{text}” is not in the calendar. Write year, month, day.", start, end) from None
    raise FormulaError(f"“{text}” is not a date with the year first. Write one such as 2024-01-31.", start, end)


def days_of(moment: np.datetime64) -> float:
    return float(moment.astype("datetime64[s]").astype(float) / SECONDS_PER_DAY)


def moments_of(days: Floats) -> np.typing.NDArray[np.datetime64]:
    """A gap becomes the first day of 1970."""
    return np.round(np.nan_to_num(days) * SECONDS_PER_DAY).astype(np.int64).astype("datetime64[s]")


def _aligned(left: Operand, right: Operand) -> tuple[Floats, Floats]:
    """Both sides as numbers that can be compared."""
    if right.literal is not None and left.kind == "date":
        # A typed date is a whole period: day = 2024 is any day of that year, and <= 2024-01-31 includes its evening.
        moment = moment_of(right.literal, right.start, right.end)
        periods = moments_of(left.values).astype(moment.dtype).astype(float)
        return np.where(np.isnan(left.values), np.nan, periods), np.array(moment.astype(float))
    if right.literal is not None and left.kind == "number" and re.fullmatch(f"[-+]?{NUMBER}", right.literal.strip()):
        return left.values, np.array(float(right.literal))
    if left.kind != right.kind:
        cause = f"“{left.column.name}” holds {HOLDS[left.kind]}, so it cannot be compared with {HOLDS[right.kind]}."
        raise right.mistake(f"{cause} Compare it with {HOLDS[left.kind]}, or change its kind.")
    return left.values, right.column.with_levels(left.column.levels).values


def _known(holds: Bools, *sides: Floats) -> Floats:
    return np.where(np.isnan(sum(sides)), np.nan, holds)


def _codes(column: Column, text: str) -> list[int]:
    """The level as typed or, failing that, in any letter case."""
    if (known := respelled([text], column.levels)[0]) in column.levels:
        return [column.levels.index(known)]
    wanted = text.strip().casefold()
    return [code for code, level in enumerate(column.levels) if level.casefold() == wanted]


def _unknown_level(column: Column, text: str) -> str:
    close = get_close_matches(text, column.levels[:5000], 1)
    levels = listed([f"“{level}”" for level in column.levels[:8]] or ["a gap"], 8, len(column.levels), "or")
    remedy = f"Did you mean “{close[0]}”?" if close else f"Use {levels}, in quotes."
    return f"“{text}” is not a level of “{column.name}”. {remedy}"
