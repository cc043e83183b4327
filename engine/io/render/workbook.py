"""A document's numbers for a spreadsheet: a sheet for each section, with every digit, and text that stays text."""

import re
from io import BytesIO
from typing import Any

from ...sections.parts import Bullets, Grid, Maths, Section, Words
from .document import Document

_EXCEL_EPOCH = 25_569  # 1970-01-01
_MOST_DECIMALS = 8  # that a cell is formatted to show
_MOST_ROWS, _LONGEST_NAME = 1_000_000, 31


def as_workbook(document: Document) -> bytes:
    import xlsxwriter

    with xlsxwriter.Workbook(content := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"title": document.title})
        styles = {
            "bold": {"bold": True},
            "right": {"bold": True, "align": "right"},
            "date": {"num_format": "yyyy-mm-dd"},
        }
        styles["time"] = {"num_format": "yyyy-mm-dd hh:mm:ss"}
        for places in range(_MOST_DECIMALS + 1):
            styles[f"{places} decimals"] = {"num_format": f"#,##{0:.{places}f}"}
        formats, taken = {name: book.add_format(style) for name, style in styles.items()}, {"history"}
        for number, chapter in enumerate(document.chapters, 1):
            for section in chapter.sections:
                name = _sheet_name(f"{number} {section.title}" if chapter.title else section.title, taken)
                _write(book.add_worksheet(name), section, chapter.title or document.title, formats)
    return content.getvalue()


def _sheet_name(title: str, taken: set[str]) -> str:
    stem = name = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:_LONGEST_NAME].strip() or "Sheet"
    while name.casefold() in taken:
        name = f"{stem[: _LONGEST_NAME - 5]} ({len(taken)})"
        stem = stem[:-1]
    taken.add(name.casefold())
    return name


def _write(sheet: Any, section: Section, title: str, formats: dict[str, Any]) -> None:
    """Only `write_string` takes text, since `write` would make a formula of one that starts with =."""
    if title:
        sheet.write_string(0, 0, f"{title}: {section.title}", formats["bold"])
    row, widths = 2 if title else 0, dict[int, int]()
    for part in section.parts:
        match part:
            case Words(text) | Maths(text):
                sheet.write_string(row, 0, text)
                row += 2
            case Bullets(items):
                for at, item in enumerate(items):
                    sheet.write_string(row + at, 0, item)
                row += len(items) + 1
            case Grid():
                _write_grid(sheet, row, part, formats)
                for at, cells in enumerate(zip(*part.shown(100), strict=True)):
                    widths[at] = max(widths.get(at, 12), min(max(map(len, cells)) + 2, 60))
                row += len(part) + 2
    for at, width in widths.items():
        sheet.set_column(at, at, width)


def _write_grid(sheet: Any, top: int, grid: Grid, formats: dict[str, Any]) -> None:
    for at, field in enumerate(grid.fields):
        column = field.column
        sheet.write_string(top, at, column.name, formats["right" if column.kind == "number" else "bold"])
        for row, value in enumerate(column.values[:_MOST_ROWS].tolist(), top + 1):
            if value != value:
                continue
            if column.kind == "number":
                sheet.write_number(row, at, value, formats.get(f"{field.decimals} decimals"))
            elif column.kind == "date" and value + _EXCEL_EPOCH > 60:  # Excel has no earlier dates that are right
                sheet.write_number(row, at, value + _EXCEL_EPOCH, formats["time" if column.has_times else "date"])
            else:
                sheet.write_string(row, at, column.text(value))
