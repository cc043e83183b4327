"""When two texts are one level of a category: 1 and 1.0 are, but 01, which is a code, is neither."""

import re
from collections.abc import Sequence

# 1.000 and 1,500 may hold a thousands mark, so they match only as they are spelled.
_DECIMAL = re.compile(r"(?![-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$)([-+]?(?:0|[1-9][0-9]*))[.,]([0-9]+)")


def level_key(text: str) -> str:
    """A decimal number without its trailing zeros, and any other text as it is."""
    if not (found := _DECIMAL.fullmatch(text)):
        return text
    fraction = found[2].rstrip("0")
    return f"{found[1]}.{fraction}" if fraction else found[1]


def respelled(levels: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    """Each level as `known` spells it, where that has the same number. Distinct levels stay distinct."""
    exact = set(known).intersection(levels)
    if len(exact) == len(levels):
        return tuple(levels)
    free = {level_key(level): level for level in reversed(known) if level not in exact}
    return tuple(level if level in exact else free.pop(level_key(level), level) for level in levels)


def synonyms(levels: Sequence[str]) -> dict[str, str]:
    """For each level that only respells a number, the shortest spelling of that number among the levels."""
    padded = [level for level in levels if level.endswith("0") and _DECIMAL.fullmatch(level)]
    if not padded:
        return {}
    present = set(levels)
    # Versions and sections count on from 1.9 to 1.10, which is then not 1.1.
    if any(level.endswith(".10") and level[0] != "0" and f"{level[:-2]}9" in present for level in padded):
        return {}
    shortest = {level_key(level): level for level in sorted(levels, key=len, reverse=True)}
    return {level: first for level in padded if (first := shortest[level_key(level)]) != level}
