"""Tables for the clipboard: tab-separated text, and HTML, which word processors and spreadsheets paste as a table."""

import csv
import io
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.regional import spreadsheet_marks
from ...base.wording import rounded
from ...data.table import Column
from ..escapes import as_text
from ..templating import filled

MOST_COPIED_CELLS = 1_000_000
_MOST_HTML_CELLS = 100_000  # no document holds more, and a spreadsheet takes the text


class Block(Struct, frozen=True):
    columns: Sequence[Column]
    rows: Sequence[int]
    headed: bool = True
    digits: Mapping[str, int] | None = None  # by column, for a document. A spreadsheet gets every digit


class Copied(Struct, frozen=True):
    text: str
    html: str  # empty for one cell, which should paste into a sentence, and for very many


def copied(blocks: Sequence[Block], progress: Progress = unreported) -> Copied:
    count = sum(len(block.columns) * len(block.rows) for block in blocks)
    if count > MOST_COPIED_CELLS:
        raise InputError(f"The clipboard takes at most {MOST_COPIED_CELLS:,} cells. Select fewer, or save as CSV.")
    texts, tables = [], []
    for block in blocks:
        header = [as_text(column.name) for column in block.columns if block.headed]
        rows = []
        for position, row in enumerate(block.rows):
            progress(position / len(block.rows))
            rows.append([_cell(column, row, (block.digits or {}).get(column.name)) for column in block.columns])
        text = io.StringIO()
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        writer.writerows(
            [header] * block.headed + [[_local(kind, exact) for kind, exact, _ in cells] for cells in rows]
        )
        texts.append(text.getvalue())
        tables.append((header, rows))
    return Copied("\n".join(texts), filled("clipboard.html", tables=tables) if 1 < count <= _MOST_HTML_CELLS else "")


def _cell(column: Column, row: int, digits: int | None) -> tuple[str, str, str]:
    """Its kind, its exact text, and its text for reading."""
    value = float(column.values[row])
    exact = column.text(value)
    if column.kind != "number":
        exact = as_text(exact) if column.kind == "category" else exact.replace("T", " ")
    shown = exact if digits is None or not exact else rounded(value, digits).replace("−", "-").replace(",", "")
    return column.kind, exact, _local(column.kind, shown)


def _local(kind: str, text: str) -> str:
    return text if kind == "category" else spreadsheet_marks().number(text)
