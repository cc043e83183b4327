"""Numbers and lists as they read in a sentence."""

import math
import re
import unicodedata
from collections.abc import Sequence

from .arrays import Ints

_RIGHT_TO_LEFT = frozenset({"R", "AL", "AN", "RLE", "RLO", "RLI"})


def rounded(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, with no exponent at everyday sizes."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    if 1e-4 <= abs(value) < 1e12:
        magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
        text = f"{value:,.{max(0, digits - 1 - magnitude)}f}"
    else:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        text = f"{mantissa}e{int(exponent)}"
    return text.replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Sequence[object], most: int = 5, total: int = 0, joiner: str = "and") -> str:
    """ "a, b and c", cut short after `most` items. Give `total` if `items` are only the first of that many."""
    words = [str(item) for item in items[:most]]
    if more := max(total, len(items)) - len(words):
        words.append(f"{more:,} more")
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def numbered_rows(rows: Ints) -> str:
    """Rows of a table, counted from 1 as people do: "rows 2 and 4"."""
    return f"row{'s' * (len(rows) > 1)} {listed((rows[:5] + 1).tolist(), total=len(rows))}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the rest of the text alone."""
    return text[:1].upper() + text[1:]


def isolated(text: str) -> str:
    """Users' text for the middle of a line. Right-to-left letters would drag the numbers and signs beside them."""
    if text.isascii() or not any(unicodedata.bidirectional(letter) in _RIGHT_TO_LEFT for letter in text):
        return text
    return f"\u200e\u2068{text}\u2069\u200e"  # the outer marks also keep a line that starts with it left to right


def quoted(name: str) -> str:
    return f"“{isolated(name)}”"


def opening_sentence(text: str) -> str:
    """A full stop inside a quoted name does not end it."""
    found = re.match(r"(?:“[^”]*”|.)*?\.(?= |$)", text, re.DOTALL)
    return found[0] if found else text
