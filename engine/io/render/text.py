"""Sections as plain text, for a terminal."""

from collections.abc import Iterable

from ...sections.parts import Bullets, Grid, Maths, Part, Section, Words


def as_text(sections: Iterable[Section]) -> str:
    blocks = (
        [section.title, "-" * len(section.title), *filter(None, map(_text, section.parts))] for section in sections
    )
    return "\n\n".join("\n".join(block) for block in blocks)


def _text(part: Part) -> str:
    match part:
        case Words(text) | Maths(text):
            return text
        case Bullets(items):
            return "\n".join(f"- {item}" for item in items)
        case Grid():
            return _aligned(part) + "\n"
    return ""


def _aligned(grid: Grid) -> str:
    rows = grid.shown()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [str.rjust if field.column.kind == "number" else str.ljust for field in grid.fields]
    lines = ("  ".join(side(cell, width) for side, cell, width in zip(sides, row, widths, strict=True)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)
