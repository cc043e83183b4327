"""A rectangle of cells, spelled as a spreadsheet spells it."""

import re

from msgspec import Struct

from ...base.problems import InputError
from .wording import quoted

_RANGE = re.compile(r"([A-Z]{0,4})([1-9][0-9]{0,8})?(?::([A-Z]{0,4})([1-9][0-9]{0,8})?)?")


class CellRange(Struct, frozen=True):
    """Rows and columns count from 0, and both ends are inside. An end that is None is open."""

    top: int = 0
    left: int = 0
    bottom: int | None = None
    right: int | None = None

    @classmethod
    def parsed(cls, text: str) -> "CellRange":
        found = _RANGE.fullmatch(re.sub(r"[\s$]", "", text).upper())
        if not found or not any(found.groups()):
            raise InputError(f"{quoted(text)} is not a range. Write one such as B3:D20, or B3:D to run to the end.")
        left, right = (column_number(letters) - 1 if letters else None for letters in found.group(1, 3))
        top, bottom = (int(digits) - 1 if digits else None for digits in found.group(2, 4))
        (top, bottom), (left, right) = _ordered(top, bottom), _ordered(left, right)
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        right = "" if self.right is None else column_letters(self.right)
        end = right + ("" if self.bottom is None else str(self.bottom + 1))
        return f"{column_letters(self.left)}{self.top + 1}" + (f":{end}" if end else "")

    def holds(self, row: int, column: int) -> bool:
        below = self.bottom is not None and row > self.bottom
        beside = self.right is not None and column > self.right
        return row >= self.top and column >= self.left and not (below or beside)


def _ordered(start: int | None, end: int | None) -> tuple[int, int | None]:
    return (start or 0, None) if end is None else (min(start or 0, end), max(start or 0, end))


def column_number(letters: str) -> int:
    """From 1."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def column_letters(index: int) -> str:
    """From 0."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
