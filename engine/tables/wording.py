"""Phrases shared by the messages about a reading."""

from collections.abc import Iterable, Sequence

from ..arrays import Ints

SHOWN = 5


def quoted(text: str, longest: int = 50) -> str:
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= longest else f"“{text[: longest - 1]}…”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(first_items: Iterable[str], total: int) -> str:
    items = list(first_items)
    return ", ".join(items) + (f" and {total - len(items):,} more" if total > len(items) else "")


def row_list(numbers: Sequence[int] | Ints) -> str:
    """For example "row 4" or "rows 4, 5, 6, 7, 9 and 12 more"."""
    return ("row " if len(numbers) == 1 else "rows ") + listed(map(str, numbers[:SHOWN]), len(numbers))
