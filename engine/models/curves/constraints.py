"""What the user says about parameters: `b1=250` as a start, or `bottom=0, 0<top<100, ka>ke` as constraints."""

import math
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from ...base.problems import InputError
from ...base.wording import listed
from ...data.formulas.parser import NUMBER

Limits = tuple[float, float]  # equal for a parameter that is fixed
FREE: Limits = (-math.inf, math.inf)
Order = tuple[int, int]  # the smaller parameter, then the larger

_VALUE, _NAME = rf"[-+]?{NUMBER}", r"[^\W\d]\w*"
_SIDE = rf"(?:{_VALUE}|{_NAME})"
_ENTRY = re.compile(rf"{_NAME}={_VALUE}|{_SIDE}(?:[<>]{_SIDE})+")
_SPELLINGS = {"−": "-", "≤": "<", "≥": ">", "<=": "<", ">=": ">"}
_REVERSED = {"<": ">", ">": "<"}


def starts_in(text: str, names: Sequence[str]) -> dict[str, float]:
    example = f"{names[-1]}=0.5"
    starts = {}
    for name, sign, value in _statements(text, names, "starting value", example):
        if sign != "=" or isinstance(value, str):
            raise InputError(f"A starting value is one number, as in {example}. Give bounds as constraints.", "model")
        starts[name] = value
    return starts


def constraints_in(text: str, names: Sequence[str]) -> tuple[tuple[Limits, ...], tuple[Order, ...]]:
    """A pair of limits for each name, and the orders among those that are free."""
    limits = dict.fromkeys(names, FREE)
    below: dict[str, list[str]] = {name: [] for name in names}
    example = f"{names[0]}=0, 0<{names[0]}<1 or {names[0]}>{names[-1] if names[1:] else 0}"
    for name, sign, value in _statements(text, names, "constraint", example):
        if isinstance(value, str):
            smaller, larger = (name, value) if sign == "<" else (value, name)
            below[larger].append(smaller)
        else:
            low, high = limits[name]
            limits[name] = (low if sign == "<" else max(low, value)), (high if sign == ">" else min(high, value))
    try:
        rising = list(TopologicalSorter(below).static_order())
    except CycleError as error:
        raise InputError(f"“{error.args[1][0]}” would have to exceed itself. Change a constraint.", "model") from None
    pairs = [(smaller, larger) for larger in rising for smaller in below[larger]]
    for smaller, larger in pairs + pairs[::-1]:  # floors pass upwards, then ceilings downwards
        limits[larger] = max(limits[larger][0], limits[smaller][0]), limits[larger][1]
        limits[smaller] = limits[smaller][0], min(limits[smaller][1], limits[larger][1])
    for name, (low, high) in limits.items():
        if low > high:
            raise InputError(f"No value of “{name}” meets all of its constraints. Change one.", "model")
    free = [pair for pair in pairs if all(limits[name][0] < limits[name][1] for name in pair)]
    return tuple(limits.values()), tuple((names.index(smaller), names.index(larger)) for smaller, larger in free)


def parameter_named(typed: str, names: Sequence[str], place: str) -> str:
    """In any case, where that leaves no doubt. `place` is where it was typed, as a sentence's subject."""
    alike = [name for name in names if name == typed] or [name for name in names if name.lower() == typed.lower()]
    if len(alike) != 1:
        raise InputError(f"{place} names no parameter of this curve. Use {listed(names, 12, joiner='or')}.", "model")
    return alike[0]


def _statements(text: str, names: Sequence[str], noun: str, example: str) -> Iterator[tuple[str, str, float | str]]:
    """Each as a name, one of < = >, and a number or another name."""
    for typed in filter(None, map(str.strip, re.split("[,;]", text))):
        entry = re.sub(r"\s*([<>=≤≥])\s*", r"\1", typed)
        for spelling, meant in _SPELLINGS.items():
            entry = entry.replace(spelling, meant)
        mistake = InputError(f"“{typed}” is not a {noun}. Write it as {example}, with commas between.", "model")
        if not _ENTRY.fullmatch(entry):
            raise mistake
        parts = re.split("([<>=])", entry)
        sides = [
            float(side) if re.fullmatch(_VALUE, side) else parameter_named(side, names, f"The {noun} “{typed}”")
            for side in parts[::2]
        ]
        for (left, right), sign in zip(pairwise(sides), parts[1::2], strict=True):
            if {left, right} & {math.inf, -math.inf}:
                raise mistake
            if isinstance(left, str):
                yield left, sign, right
            elif isinstance(right, str):
                yield right, _REVERSED[sign], left
            else:
                raise mistake
