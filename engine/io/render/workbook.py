"""A document's numbers for a spreadsheet: a sheet for each section, with every digit, and text that stays text."""

import math
import re
from collections.abc import Callable
from functools import cache
from io import BytesIO
from typing import Any

from ...sections.parts import Bullets, Field, Grid, Maths, Section, Words
from .document import Document

_EXCEL_EPOCH = 25_569  # 1970-01-01
_MOST_DECIMALS = 8  # that a cell is formatted to show
_MOST_ROWS, _LONGEST_NAME = 1_000_000, 31
_MOST_ROUNDED = 1_000  # rows of a table whose cells each show the digits that a page does
_COLUMN, _PARAGRAPH = 12, 100  # widths, in letters
_LINE_POINTS, _TALLEST_ROW = 15, 409
_LETTERS_A_WIDTH = 0.9  # of wrapped text, with room for a wider font and for whole words
_DIGITS = re.compile(r"[−-]?[\d,]+(?:\.(\d+))?(e[−+-]?\d+)?")

Styler = Callable[..., Any]  # from a format's properties to the workbook's one such format


def as_workbook(document: Document) -> bytes:
    import xlsxwriter

    with xlsxwriter.Workbook(content := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"title": document.title})
        style: Styler = cache(lambda **properties: book.add_format(properties))
        taken = {"history"}
        for number, chapter in enumerate(document.chapters, 1):
            for section in chapter.sections:
                name = _sheet_name(f"{number} {section.title}" if chapter.title else section.title, taken)
                _write(book.add_worksheet(name), section, chapter.title or document.title, style)
    return content.getvalue()


def _sheet_name(title: str, taken: set[str]) -> str:
    stem = name = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:_LONGEST_NAME].strip() or "Sheet"
    while name.casefold() in taken:
        name = f"{stem[: _LONGEST_NAME - 5]} ({len(taken)})"
        stem = stem[:-1]
    taken.add(name.casefold())
    return name


def _write(sheet: Any, section: Section, title: str, style: Styler) -> None:
    """Only `write_string` takes text, since `write` would make a formula of one that starts with =."""
    widths = _widths([part for part in section.parts if isinstance(part, Grid)])
    while title and sum(widths) < _PARAGRAPH:
        widths.append(_COLUMN)
    for at, width in enumerate(widths):
        sheet.set_column(at, at, width)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    if title:
        sheet.write_string(0, 0, f"{title}: {section.title}", style(bold=True))
    row = 2 if title else 0
    for part in section.parts:
        match part:
            case Words(text) | Maths(text):
                _write_paragraph(sheet, row, text, widths, style)
                row += 2
            case Bullets(items):
                for at, item in enumerate(items):
                    _write_paragraph(sheet, row + at, item, widths, style)
                row += len(items) + 1
            case Grid():
                _write_grid(sheet, row, part, style)
                row += len(part) + 2


def _widths(grids: list[Grid]) -> list[int]:
    widths = [_COLUMN] * max((len(grid.fields) for grid in grids), default=0)
    for grid in grids:
        for at, cells in enumerate(zip(*grid.shown(100), strict=True)):
            widths[at] = max(widths[at], min(max(map(len, cells)) + 3, 60))
    return widths


def _write_paragraph(sheet: Any, row: int, text: str, widths: list[int], style: Styler) -> None:
    """Wrapped over the first few columns. Excel does not fit a row's height to merged cells."""
    count = next((count for count in range(2, len(widths)) if sum(widths[:count]) >= _PARAGRAPH), len(widths))
    wrapped = style(text_wrap=True, valign="top")
    sheet.merge_range(row, 0, row, count - 1, "", wrapped)
    sheet.write_string(row, 0, text, wrapped)
    lines = sum(math.ceil(len(line) / (_LETTERS_A_WIDTH * sum(widths[:count]))) for line in text.splitlines())
    sheet.set_row(row, min(_LINE_POINTS * max(lines, 1), _TALLEST_ROW))


def _write_grid(sheet: Any, top: int, grid: Grid, style: Styler) -> None:
    for at, field in enumerate(grid.fields):
        column, indent = field.column, int(field in grid.after_numbers)
        align = "right" if column.kind == "number" else "left"
        sheet.write_string(top, at, column.name, style(bold=True, bottom=1, align=align, indent=indent))
        days = style(num_format="yyyy-mm-dd hh:mm:ss" if column.kind == "date" and column.has_times else "yyyy-mm-dd")
        whole, words = style(num_format=_fixed(field.decimals)), style(indent=indent)
        for row, value in enumerate(column.values[:_MOST_ROWS].tolist()):
            if value != value:
                continue
            if column.kind == "number":
                is_rounded = field.decimals is None and len(grid) <= _MOST_ROUNDED
                sheet.write_number(
                    top + 1 + row, at, value, style(num_format=_as_shown(field, row)) if is_rounded else whole
                )
            elif column.kind == "date" and value + _EXCEL_EPOCH > 60:  # Excel has no earlier dates that are right
                sheet.write_number(top + 1 + row, at, value + _EXCEL_EPOCH, days)
            else:
                sheet.write_string(top + 1 + row, at, column.text(value), words)


def _as_shown(field: Field, row: int) -> str:
    """The number format that gives a page's digits. The cell keeps them all."""
    text = field.shown(row)
    if bound := re.fullmatch(r"< ([\d.]+)", text):  # a p-value
        return f'[<{bound[1]}]"{text}";General'
    if not (found := _DIGITS.fullmatch(text)):
        return "General"
    digits = f"{0:.{len(found[1] or '')}f}"
    return f"{digits}E+00" if found[2] else f"#,##{digits}" if "," in text else digits


def _fixed(decimals: int | None) -> str:
    return "General" if decimals is None or decimals > _MOST_DECIMALS else f"#,##{0:.{decimals}f}"
