"""Fitting a table to a page."""

import math
import re

from msgspec.structs import replace

from ...sections.parts import Bullets, Field, Grid, Part

MARGIN_MM = 1.2  # on each side of a cell
_FEWEST_POINTS, _MM_A_POINT = 6.0, 0.353
_INDENT_EMS = 0.6  # a margin, in the smallest type
_LONGEST_WORD = 24  # letters; a longer one may break
_MOST_BESIDE_PROSE, _SHORTEST_PROSE = 4, 50  # columns, and letters
# In ems of bold DejaVu Sans, the widest font that a reader's program may put in place of ours.
_EMS = dict.fromkeys(" .,:;()[]'ijlfrtI", 0.45) | dict.fromkeys("mwMW%", 1.05) | dict.fromkeys("−<=+×^", 0.85)


def on_a_page(part: Part) -> list[Part]:
    """A last column of sentences has no room beside many others, so it follows the table as a list."""
    if not isinstance(part, Grid) or len(part.fields) <= _MOST_BESIDE_PROSE + 1:
        return [part]
    *kept, last = part.fields
    if max(map(len, last.column.levels), default=0) < _SHORTEST_PROSE:
        return [part]
    names = [field for field in kept[:2] if field.column.kind != "number"] or kept[:1]
    rows = (row for row in range(len(part)) if not math.isnan(last.column.values[row]))
    # What is said of a parameter once holds for every group.
    if len(names) > 1 and last.column.name == "What it says" and _is_said_once(names[1], last, len(part)):
        names = names[1:]
    said = [_about(", ".join(field.shown(row) for field in names), last.shown(row)) for row in rows]
    return [replace(part, fields=kept), Bullets(said)]


def _is_said_once(names: Field, sentences: Field, count: int) -> bool:
    named = [names.shown(row) for row in range(count) if not math.isnan(sentences.column.values[row])]
    return len(set(named)) == len(named)


def _about(name: str, sentence: str) -> str:
    is_named = set(re.findall(r"\w+", name)) <= set(re.findall(r"\w+", sentence))
    return sentence if is_named else f"{name}: {sentence}"


def measured(grid: Grid, rows: list[list[str]], page_mm: float, most_points: float) -> tuple[float, list[float]]:
    """The type's size, and each column's width in millimetres. The type shrinks before a number or word breaks."""
    whole, least = [], []
    for field, (heading, *cells) in zip(grid.fields, zip(*rows, strict=True), strict=True):
        is_whole = field.column.kind == "number" or field.centred
        unbroken = cells if is_whole else [word[:_LONGEST_WORD] for word in " ".join(cells).split()]
        indent = _INDENT_EMS if field in grid.after_numbers else 0
        whole.append(indent + max(map(_ems, [heading, *cells])))
        least.append(indent + max(map(_ems, ["0", *heading.split(), *unbroken])))
    room = max(page_mm - 2 * MARGIN_MM * len(least), page_mm / 2)
    points = min(max(math.floor(2 * room / (_MM_A_POINT * sum(least))) / 2, _FEWEST_POINTS), most_points)
    share = min(1, max(room / (_MM_A_POINT * points) - sum(least), 0) / max(sum(whole) - sum(least), 1))
    widths = [
        2 * MARGIN_MM + _MM_A_POINT * points * (low + share * (high - low))
        for low, high in zip(least, whole, strict=True)
    ]
    scale = min(page_mm / sum(widths), 1.25)  # a narrow table gets some air
    return points, [width * scale for width in widths]


def _ems(text: str) -> float:
    return sum(_EMS.get(letter, 0.8 if letter.isupper() else 0.71) for letter in text)
