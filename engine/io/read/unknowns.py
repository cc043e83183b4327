"""Readings as they are typed or pasted: bare numbers, or lines such as `Patient 1  0.52  0.55  1:10`."""

import re
from collections.abc import Sequence

from ...base.problems import InputError
from ...data.layouts import is_dilution
from ...data.table import Column
from ...project.project import Unknown
from .cells import PLAIN_NUMBER, parse_numbers
from .wording import quoted

_CELLS = re.compile(r"\t|;|, |  +")
_DILUTION = re.compile(r"(?:1 ?[:/] ?|[x×*] ?)([0-9.,]+)|([0-9.,]+) ?[x×]", re.IGNORECASE)


def parse_readings(text: str, heading: str = "") -> tuple[tuple[float, ...], tuple[Unknown, ...]]:
    """Lines with one name and one dilution are replicates. Under a heading, a column may hold bare dilutions."""
    readings: list[float] = []
    named: dict[tuple[str, float], list[float]] = {}
    lines, diluting = [_cells(line) for line in text.splitlines() if line.strip()], None
    if lines and (lines[0][0].casefold() == heading.casefold() or (lines[1:] and _is_header(lines[0]))):
        diluting = next((at for at, cell in enumerate(lines.pop(0)) if is_dilution(cell)), None)
    for cells in lines:
        if diluting is not None and diluting < len(cells) and PLAIN_NUMBER.fullmatch(cells[diluting]):
            cells[diluting] = f"1:{cells[diluting]}"
        factors = [found[1] or found[2] for cell in cells[1:] if (found := _DILUTION.fullmatch(cell))]
        if not factors and _is_number(cells[0]):
            readings += parse_numbers("\t".join(cells))
            continue
        name, *rest = [cells[0], *(cell for cell in cells[1:] if not _DILUTION.fullmatch(cell))]
        if not (values := parse_numbers("\t".join(rest))):
            raise InputError(
                f"{quoted(name)} has no reading. Write a name, its readings and any dilution: A, 0.52, 1:10."
            )
        dilution = parse_numbers(factors[-1])[0] if factors else 1.0
        if not dilution > 0 or len(factors) > 1:
            raise InputError(f"{quoted(name)} needs one dilution above zero, such as 1:10.")
        named.setdefault((name, dilution), []).extend(values)
    return tuple(readings), tuple(Unknown(name, tuple(own), dilution) for (name, dilution), own in named.items())


def readings_text(y: Column, readings: Sequence[float], unknowns: Sequence[Unknown]) -> str:
    """Text that reads back as the same."""
    lines = [y.text(reading) for reading in readings]
    for each in unknowns:
        is_plain = each.dilution == 1 and not _is_number(each.name)
        lines.append(
            ", ".join([each.name, *map(y.text, each.readings), *([] if is_plain else [f"1:{each.dilution:.12g}"])])
        )
    return "\n".join(lines)


def _cells(line: str) -> list[str]:
    """Bare commas or single spaces part cells only where nothing else does. A whole number may end a name."""
    cells = [cell.strip() for cell in _CELLS.split(line.strip())]
    if len(cells) == 1 and "," in line and not _is_number(line) and not re.search(r" [-+]?[0-9]+,[0-9]+(?: |$)", line):
        cells = [cell.strip() for cell in line.split(",")]
    words = cells[0].split()
    if len(cells) > 1 or _is_number(cells[0]):
        return cells
    first = next((at for at in range(1, len(words)) if _is_number(words[at]) and not words[at].isdigit()), 1)
    return [" ".join(words[:first]), *words[first:]]


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and not any(_is_number(cell) or _DILUTION.fullmatch(cell) for cell in cells)


def _is_number(cell: str) -> bool:
    try:
        return bool(parse_numbers(cell))
    except InputError:
        return False
