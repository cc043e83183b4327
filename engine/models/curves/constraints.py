"""What the user says about parameters: `b1=250` as a start, or `bottom=0, hill>0, 0<top<100` as constraints."""

import math
import re
from collections.abc import Iterator, Sequence

from ...base.problems import InputError
from ...base.wording import listed
from ...data.formulas.parser import NUMBER

Limits = tuple[float, float]  # equal for a parameter that is fixed
FREE: Limits = (-math.inf, math.inf)

_VALUE = rf"[-+]?{NUMBER}"
_ENTRY = re.compile(rf"(?:({_VALUE})([<>]))?([^\W\d]\w*)(?:([<>=])({_VALUE}))?")
_SPELLINGS = {"−": "-", "≤": "<", "≥": ">", "<=": "<", ">=": ">"}


def starts_in(text: str, names: Sequence[str]) -> dict[str, float]:
    example = f"{names[-1]}=0.5"
    starts = {}
    for name, sign, value in _statements(text, names, "starting value", example):
        if sign != "=":
            raise InputError(f"A starting value is one number, as in {example}. Give bounds as constraints.", "model")
        starts[name] = value
    return starts


def limits_in(text: str, names: Sequence[str]) -> tuple[Limits, ...]:
    """One pair for each name."""
    limits = dict.fromkeys(names, FREE)
    for name, sign, value in _statements(text, names, "constraint", f"{names[0]}=0, {names[0]}>0 or 0<{names[0]}<1"):
        low, high = limits[name]
        limits[name] = low, high = (
            (low if sign == "<" else max(low, value)),
            (high if sign == ">" else min(high, value)),
        )
        if low > high:
            raise InputError(f"No value of “{name}” meets all of its constraints. Change one.", "model")
    return tuple(limits.values())


def _statements(text: str, names: Sequence[str], noun: str, example: str) -> Iterator[tuple[str, str, float]]:
    """Each as a name, one of < = >, and a number."""
    for typed in filter(None, map(str.strip, re.split("[,;]", text))):
        entry = re.sub(r"\s*([<>=≤≥])\s*", r"\1", typed)
        for spelling, meant in _SPELLINGS.items():
            entry = entry.replace(spelling, meant)
        found = _ENTRY.fullmatch(entry)
        if not found or not (found[2] or found[4]) or any(math.isinf(float(found[at] or 0)) for at in (1, 5)):
            raise InputError(f"“{typed}” is not a {noun}. Write it as {example}, with commas between.", "model")
        alike = [name for name in names if name == found[3]] or [n for n in names if n.lower() == found[3].lower()]
        if len(alike) != 1:
            cause = f"The {noun} “{typed}” names no parameter of this curve."
            raise InputError(f"{cause} Use {listed(names, len(names), joiner='or')}.", "model")
        if found[2]:
            yield alike[0], "<" if found[2] == ">" else ">", float(found[1])
        if found[4]:
            yield alike[0], found[4], float(found[5])
