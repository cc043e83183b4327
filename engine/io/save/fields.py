"""Typed reading of JSON that anyone may have written."""

import sys
from collections.abc import Callable, Collection
from typing import Any, TypeVar

T = TypeVar("T")


class Damaged(Exception):
    """Says which part of a file is not as its format requires."""


def well_formed(text: str) -> str:
    """JSON can hold half of a surrogate pair, which nothing can print."""
    return text.encode(errors="replace").decode()


class Field:
    """A JSON value, and the path to it for messages."""

    def __init__(self, value: Any, path: str = "") -> None:
        self._value, self._path = value, path

    def __getitem__(self, key: str) -> "Field":
        self.require(isinstance(self._value, dict), "an object")
        path = f"{self._path}.{key}".lstrip(".")
        if key not in self._value:
            raise Damaged(f"“{path}” is missing")
        return Field(self._value[key], path)

    def names(self) -> list[str]:
        self.require(isinstance(self._value, dict), "an object")
        return list(self._value)

    def items(self) -> list["Field"]:
        self.require(isinstance(self._value, list), "a list")
        return [Field(item, f"{self._path}[{index}]") for index, item in enumerate(self._value)]

    def optional(self, read: Callable[["Field"], T]) -> T | None:
        return None if self._value is None else read(self)

    def text(self) -> str:
        self.require(isinstance(self._value, str), "text")
        return well_formed(self._value)

    def flag(self) -> bool:
        self.require(isinstance(self._value, bool), "true or false")
        return bool(self._value)

    def whole(self, low: int = 0, high: int = 2**31 - 1) -> int:
        self.require(type(self._value) is int and low <= self._value <= high, f"a whole number from {low} to {high}")
        return int(self._value)

    def number(self, low: float = -sys.float_info.max, high: float = sys.float_info.max) -> float:
        self.require(type(self._value) in (int, float) and low <= self._value <= high, "a number in its range")
        return float(self._value)

    def among(self, choices: Collection[str], what: str = "one of the known choices") -> Any:
        self.require(isinstance(self._value, str) and self._value in choices, what)
        return self._value

    def require(self, holds: bool, what: str) -> None:
        if not holds:
            raise Damaged(f"“{self._path or 'the top level'}” is not {what}")
