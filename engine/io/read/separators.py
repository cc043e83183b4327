"""Find what separates the cells of a text file, from its first lines."""

import csv
import re
from collections import Counter
from itertools import dropwhile

import numpy as np

from .options import ALIGNED, SPACES

MARKS = "\t;|,"
SAMPLE_LINES = 300
SAMPLE_CHARACTERS = 500_000
WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)')
QUOTED_CELL = re.compile(r'(?<![^\n\t;|,])"(?:[^"]++|"")*+"(?![^\n\t;|,])')
COMMENT_LINE = re.compile(r"\s*#(?![0-9]+[\t;|,])")  # "#1001," numbers a row
COMMA_NUMBER = re.compile(r"[-+]?\d[\d.]*,\d+(?:[eE][-+]?\d+)?")
RULE = re.compile(r"[-=_+|: ]+")


def sample_lines(text: str) -> list[str]:
    """The first rows that are neither blank nor comments, each on one line whatever its quoted cells hold."""
    end = text.find("\n", SAMPLE_CHARACTERS)
    text = text if end < 0 else text[:end]
    if '"' in text:
        text = QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), text)
    lines = [line for line in text.split("\n") if line.strip()]
    return ([line for line in lines if not COMMENT_LINE.match(line)] or lines)[:SAMPLE_LINES]


def words(line: str) -> list[str]:
    if '"' not in line:
        return [word for word in line.replace("\t", " ").split(" ") if word]
    return [bare or inside.replace('""', '"') for inside, bare in WORD.findall(line)]


def aligned_starts(lines: list[str]) -> list[int]:
    """Where columns start: after each gap of two or more spaces that runs down all the table's lines."""
    lines = [line for line in lines if "  " in line.strip() and not RULE.fullmatch(line)]
    inked = np.zeros(max(map(len, lines), default=0), bool)
    for line in lines:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le", "replace"), np.uint32) != ord(" ")
    places = np.flatnonzero(inked)
    return [0, *(places[1:][np.diff(places) > 2] - 1).tolist()]


def find_separator(lines: list[str]) -> str | None:
    """The mark that splits most lines into equally many cells, or None for a single column."""
    splits = {mark: _split(lines, mark) for mark in MARKS}
    scores = {mark: _regularity(rows) for mark, rows in splits.items()}
    # Commas and spaces also occur inside cells, so the rarer marks win close calls.
    best = max(scores, key=lambda mark: scores[mark] * (0.7 if mark == "," else 1))
    if scores[","] == 1 and best not in lines[0] and not _has_comma_numbers(splits[best]):
        best = ","  # the other mark is not in the header: it joins a list within a cell
    spaced = [words(line) for line in lines]
    by_spaces = _regularity(spaced)
    if best == "," and _commas_are_in_numbers(spaced, splits[","]):
        return SPACES if by_spaces else None
    if scores[best] >= 0.5 and (best != "\t" or not _tabs_are_padding(splits[best], spaced)):
        return best
    if not any("\t" in line for line in lines) and _is_aligned(lines, spaced):
        return ALIGNED
    if by_spaces >= 0.5 and not _is_one_column(spaced):
        return SPACES
    return best if scores[best] and len(splits[best][0]) > 1 else None


def _split(lines: list[str], mark: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    except csv.Error:
        return [line.split(mark) for line in lines]


def _usual_length(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest length above one, and how many rows have it."""
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    return max(lengths.items(), key=lambda item: item[::-1], default=(1, 0))


def _regularity(rows: list[list[str]]) -> float:
    """From 0 to 1: how many rows are split at all, and how many into the usual number of cells."""
    split = [index for index, row in enumerate(rows) if len(row) > 1]
    if not split:
        return 0.0
    # Unsplit lines at either end may be titles and footnotes, so they count for little.
    inside = split[-1] - split[0] + 1
    outside = (len(rows) - inside) * (0.1 if len(split) > 2 else 1)
    return (len(split) + _usual_length(rows)[1]) / 2 / (inside + outside)


def _has_comma_numbers(rows: list[list[str]]) -> bool:
    return all(any(COMMA_NUMBER.fullmatch(cell) for cell in row) for row in rows[2:])


def _commas_are_in_numbers(spaced: list[list[str]], by_comma: list[list[str]]) -> bool:
    """As in "1,5 2,5", or in a column of decimal commas under a heading that has no comma."""
    with_commas = [word for row in spaced[1:] for word in row if "," in word]
    if not with_commas or not all(COMMA_NUMBER.fullmatch(word.strip("$€£%")) for word in with_commas):
        return False
    return (len(by_comma[0]) == 1 and len(spaced[0]) == len(spaced[-1])) or all(
        len(row) > 1 and all(COMMA_NUMBER.fullmatch(word) for word in row) for row in spaced
    )


def _tabs_are_padding(by_tab: list[list[str]], spaced: list[list[str]]) -> bool:
    """Whether tabs and spaces together line up columns that tabs alone do not give."""
    if len({len(row) for row in spaced}) > 1:
        return False
    if len({len(row) for row in dropwhile(lambda row: len(row) == 1, by_tab)}) == 1 and all(
        " " not in cell.strip() for cell in by_tab[-1]
    ):
        return False  # only the title has none
    return len({len(row) for row in by_tab}) > 1 and len(spaced[0]) != len(by_tab[0])


def _is_aligned(lines: list[str], spaced: list[list[str]]) -> bool:
    """Fixed positions are needed only where cells are blank or hold spaces."""
    table = [row for line, row in zip(lines, spaced, strict=True) if "  " in line.strip()]
    if 2 * len(table) <= len(lines) or len({len(row) for row in table}) == 1:
        return False
    starts = aligned_starts(lines)
    gaps = [re.split(r" {2,}", line.strip()) for line in lines]
    return len(starts) > 1 and len(starts) >= _usual_length(gaps)[0]


def _is_one_column(spaced: list[list[str]]) -> bool:
    """Whether the spaces are inside cells, as in a list of names or of dates with times."""
    if not any(re.fullmatch(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?", word) for word in spaced[-1] + spaced[len(spaced) // 2]):
        return True
    return len(spaced[0]) == 1 and not any(len(row) > 1 and not re.search(r"\d", row[-1]) for row in spaced[1:6])
