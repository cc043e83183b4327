"""Split text into a grid of cells, a piece at a time."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
import polars as pl

from ...base.problems import InputError, Notice
from ..escapes import ESCAPED
from .grid import Block, Grid, visible
from .limits import check_shape
from .options import ALIGNED, SPACES
from .separators import MARKS, SAMPLE_LINES, aligned_starts, find_separator, sample_lines, words
from .text_source import NotTextError

# Control characters that stand for the ends of cells and rows once quotes have been resolved.
CELL_END, ROW_END = "\x1f", "\x1e"
# Instruments fill out a field of fixed width with zero bytes.
PADDING = re.compile(r"(?<!\0)\0++(?=[\r\n\t,;]|\Z)")
CONTROL = re.compile(r"[\x01-\x08\x0e-\x1d]")
PADDED = Notice(
    "zero-padding", "Zero bytes at the ends of cells were ignored. If the file was cut short, check its last row."
)
MOST_STRAY_QUOTES = 5


def split_text(pieces: Iterable[str], separator: str | None, notices: list[Notice]) -> tuple[Grid, str | None]:
    """The cells, and the separator used (None for a single column)."""
    if separator not in (None, ALIGNED) and (len(separator or "") != 1 or separator in ('"', "\n", "\r")):
        raise InputError("The separator must be one character, and not a quote or a line end. Try a comma or a tab.")
    texts = _whole_lines(pieces, notices)
    first = next(texts, "")
    if declared := re.match(r'"?sep=([^"\n])"?\n', first, re.IGNORECASE):  # Excel's way to state the separator
        separator, first = separator or declared[1], first[declared.end() - 1 :]
    lines = sample_lines(first)
    separator = separator or (find_separator(lines) if lines else None)
    texts = chain([first] if first else [], texts)
    if separator == SPACES:
        return Grid.of(_joined(map(_spaced_cells, text[:-1].split("\n"))) for text in texts), separator
    if separator == ALIGNED:
        spans = [slice(*span) for span in pairwise([*aligned_starts(lines), None])]
        return Grid.of(_joined(_aligned_cells(line, spans) for line in t[:-1].split("\n")) for t in texts), separator
    return Grid.of(_delimited(texts, separator or CELL_END, notices)), separator


def split_again(grid: Grid, notices: list[Notice]) -> tuple[Grid, str | None] | None:
    """A spreadsheet that expects another separator puts each row in one cell, and then saves it that way."""
    if len(grid.lengths) < 2 or grid.filled_counts.max() > 1:
        return None
    cells = grid.take(np.arange(len(grid.lengths)), np.array([0]))
    sample = list(filter(None, cells.head(SAMPLE_LINES)))
    separator = find_separator(sample) if sample else None
    if (
        separator not in tuple(MARKS)
        or not all(separator in line for line in sample)
        or not re.search(r"[^\W\d]", sample[0])
    ):
        return None
    rows = ("\n".join(cells.slice(start, 10_000)) + "\n" for start in range(0, len(cells), 10_000))
    return split_text(rows, separator, notices)


def _whole_lines(pieces: Iterable[str], notices: list[Notice]) -> Iterator[str]:
    """Texts that each end with a line feed, whatever line ends the file has."""
    held: list[str] = []
    for piece in pieces:
        if "\0" in piece and piece.strip("\0") and not CONTROL.search(piece):
            piece = PADDING.sub("", piece)
            notices += [PADDED] * (PADDED not in notices)
        if "\0" in piece or CELL_END in piece or ROW_END in piece:
            raise NotTextError(
                "The file holds zero bytes or other control characters, so it is damaged or not a table in text. "
                "Save it as CSV (UTF-8) or as xlsx."
            )
        # A last carriage return may be half of a pair.
        end = max(piece.rfind("\n"), piece.rfind("\r", 0, -1)) + 1
        if end:
            yield _tidied("".join([*held, piece[:end]]))
            held = []
        held.append(piece[end:])
        check_shape(1, max(map(held[-1].count, MARKS)))
        if len(held) > 64:
            raise InputError("One line of the file is over 64 MB long. Save the table with one row to a line.")
    if rest := "".join(held).rstrip("\x1a"):  # old programs end a file with Ctrl-Z
        yield _tidied(rest + "\n")


def _tidied(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return visible(text)


def _spaced_cells(line: str) -> list[str]:
    """A comment mark stays with the first word, so that "# x y" has as many cells as the rows below it."""
    line = line.lstrip()
    return words("#" + line[1:].lstrip() if line.startswith("#") else line)


def _aligned_cells(line: str, spans: list[slice]) -> list[str]:
    """A line that runs across the gaps is split at its own gaps, so that no cell is cut in two."""
    if any(" " not in line[span.start - 1 : span.start + 1] for span in spans[1:] if span.start < len(line)):
        return re.split(r" {2,}", line.strip())
    return [line[span].strip().strip('"') for span in spans]


def _delimited(texts: Iterable[str], separator: str, notices: list[Notice]) -> Iterator[Block]:
    unfinished, rows_done, lines_done = "", 0, 0
    for text in texts:
        text = unfinished + text
        if '"' in text:
            rows, unfinished, strays = _unquoted(text, separator, rows_done)
            notices += [
                _stray_quote(lines_done + first, lines_done + last) for first, last in strays[:MOST_STRAY_QUOTES]
            ]
            if not rows:
                continue
            block = _block(ROW_END.join(rows), CELL_END, ROW_END)
        else:
            block = _block(text[:-1], separator, "\n")
        rows_done, lines_done = rows_done + len(block.lengths), lines_done + text.count("\n") - unfinished.count("\n")
        yield block
    if unfinished:
        raise _open_quote(rows_done + 1)


def _unquoted(text: str, separator: str, rows_done: int) -> tuple[list[str], str, list[tuple[int, int]]]:
    """The complete rows; the text of a last row whose quoted cell goes on; and the lines that stray quotes span."""
    lines = [line + "\n" for line in text.split("\n")]  # ends with one extra, blank line
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[str] = []
    start, strays = 0, []
    try:
        for row in reader:
            end = reader.line_num
            if end == len(lines):
                break
            if end > start + 1 and (own := _rows_of_their_own(lines[start:end], separator)):
                rows += own
                strays.append((start + 1, end))
            else:
                if end > start + 1:  # the strict reader notices two opening quotes
                    next(csv.reader(lines[start:end], delimiter=separator, skipinitialspace=True, strict=True))
                rows.append(CELL_END.join(row))
            start = end
    except csv.Error as error:
        raise _open_quote(rows_done + len(rows) + 1) from error
    return rows, "".join(lines[start:-1]), strays


def _rows_of_their_own(lines: list[str], separator: str) -> list[str]:
    """The lines as rows, if most after the first have its number of cells, with numbers in the same places."""
    rows = [[cell.strip('"') for cell in line[:-1].split(separator)] for line in lines]
    shapes = [[bool(re.fullmatch(r"\s*[-+]?[0-9][-0-9.,:/ eE]*", cell)) for cell in row] for row in rows]
    alike = len(rows[0]) > 1 and any(shapes[0]) and 2 * shapes[1:].count(shapes[0]) >= len(rows) - 1
    return list(map(CELL_END.join, rows)) if alike else []


def _stray_quote(first: int, last: int) -> Notice:
    message = (
        f"A quotation mark in line {first} would swallow the rows down to line {last} into one cell. "
        "They were read as rows. Check them, and remove the stray mark."
    )
    return Notice("swallowed-rows", message)


def _open_quote(row: int) -> InputError:
    return InputError(
        f"Row {row} has a quotation mark that is not closed, or a cell of over {csv.field_size_limit():,} characters. "
        "Correct that row in a text editor."
    )


def _joined(rows: Iterable[list[str]]) -> Block:
    return _block(ROW_END.join(map(CELL_END.join, rows)), CELL_END, ROW_END)


def _block(text: str, cell_end: str, row_end: str) -> Block:
    rows = pl.Series([text]).str.split(row_end).explode().str.split(cell_end)
    cells = rows.explode()
    cells = cells.gather(np.arange(len(cells)))  # a tight copy: splitting reserves twenty times the text's size
    padded = not text.isascii() or any(space in text for space in {" ", "\t", "\n"} - {cell_end, row_end})
    cells = cells.str.strip_chars() if padded else cells
    return Block(cells.str.replace(ESCAPED, "${1}") if "'" in text else cells, rows.list.len().to_numpy())
