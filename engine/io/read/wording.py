"""How messages about a reading cite the file's text and rows."""

from collections.abc import Sequence

from ...base.arrays import Ints
from ...base.wording import listed

SHOWN = 5


def quoted(text: str, longest: int = 50) -> str:
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= longest else f"“{text[: longest - 1]}…”"


def row_list(numbers: Sequence[int] | Ints) -> str:
    """For example "row 4" or "rows 4, 5, 6, 7, 9 and 12 more"."""
    return ("row " if len(numbers) == 1 else "rows ") + listed(list(numbers[:SHOWN]), total=len(numbers))
