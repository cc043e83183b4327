"""Sections as lists and dicts, for JSON. Numbers have every digit, and an empty cell is None."""

from collections.abc import Iterable
from typing import Any

from ...data.table import Column
from ...sections.parts import Bullets, Maths, Section, Words


def as_plain(sections: Iterable[Section]) -> dict[str, Any]:
    return {
        section.key: {"title": section.title, "text": _text(section), "tables": _tables(section)}
        for section in sections
    }


def cells_of(column: Column) -> list[float | str | None]:
    values = column.values.tolist()
    return [None if value != value else value if column.kind == "number" else column.text(value) for value in values]


def _text(section: Section) -> list[str]:
    said: list[str] = []
    for part in section.parts:
        match part:
            case Words(text) | Maths(text):
                said.append(text)
            case Bullets(items):
                said += items
    return said


def _tables(section: Section) -> dict[str, Any]:
    return {grid.name: {field.column.name: cells_of(field.column) for field in grid.fields} for grid in section.grids}
