"""Formulas laid out as boxes of glyphs and strokes. Text is drawn, never read as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from engine.teaching.lessons.maths import Atom, Fraction, Grid, Marked, Node, Row, Scripts

_AXIS = 0.3  # the height of a minus sign, in ems; fractions and brackets centre on it
_SCRIPT = 0.72
_ROOM = {"operator": 0.2, "relation": 0.28, "large": 0.12, "function": 0.12}


@dataclass(frozen=True)
class Box:
    """The origin is at the left end of the baseline."""

    width: float = 0
    ascent: float = 0
    descent: float = 0
    parts: tuple[tuple[float, float, "Box"], ...] = ()
    text: tuple[str, QFont] | None = None
    stroke: tuple[QPainterPath, float] | None = None

    @property
    def height(self) -> float:
        return self.ascent + self.descent

    def draw(self, painter: QPainter, origin: QPointF, colour: QColor) -> None:
        if self.text:
            painter.setPen(colour)
            painter.setFont(self.text[1])
            painter.drawText(origin, self.text[0])
        if self.stroke:
            pen = QPen(colour, self.stroke[1], Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
            painter.strokePath(self.stroke[0].translated(origin), pen)
        for x, y, part in self.parts:
            part.draw(painter, origin + QPointF(x, y), colour)


def typeset(node: Node, size: float, tight: bool = False) -> Box:
    """`size` is the font's, in pixels. `tight` is for scripts, which have no room around their signs."""
    match node:
        case Atom(text, kind):
            return _large(text, size) if kind == "large" else _glyphs(text, round(size), kind == "variable")
        case Row(items):
            return _row(items, size, tight)
        case Fraction(above, below):
            return _fraction(typeset(above, size * 0.92, tight), typeset(below, size * 0.92, tight), size)
        case Scripts():
            return _scripts(node, size, tight)
        case Marked(mark, inner):
            return _marked(mark, typeset(inner, size, tight), size)
        case Grid():
            return _grid(node, size)


def _joined(parts: Sequence[tuple[float, float, Box]], width: float | None = None) -> Box:
    ascent = max((part.ascent - y for _, y, part in parts), default=0)
    descent = max((part.descent + y for _, y, part in parts), default=0)
    reach = max((x + part.width for x, _, part in parts), default=0)
    return Box(reach if width is None else width, ascent, descent, tuple(parts))


def _stroke(size: float, *points: tuple[float, float], curved: bool = False) -> Box:
    first, *rest = (QPointF(*point) for point in points)
    path = QPainterPath(first)
    if curved:
        path.quadTo(*rest)
    else:
        for point in rest:
            path.lineTo(point)
    bounds = path.boundingRect()
    return Box(bounds.right(), -bounds.top(), bounds.bottom(), stroke=(path, max(1.0, size * 0.06)))


@lru_cache(maxsize=2048)
def _glyphs(text: str, size: int, italic: bool) -> Box:
    font = QFont(["Cambria", "DejaVu Serif", "Times New Roman"], italic=italic)
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(max(size, 1))
    metrics = QFontMetricsF(font)
    ink = metrics.tightBoundingRect(text)
    return Box(max(metrics.horizontalAdvance(text), ink.right()), -ink.top(), ink.bottom(), text=(text, font))


def _large(text: str, size: float) -> Box:
    sign = _glyphs(text, round(size * 1.5), False)
    return _joined([(0, (sign.ascent - sign.descent) / 2 - _AXIS * size, sign)])


def _kind(node: Node) -> str:
    return _kind(node.base) if isinstance(node, Scripts) else node.kind if isinstance(node, Atom) else "variable"


def _row(items: Sequence[Node], size: float, tight: bool) -> Box:
    parts: list[tuple[float, float, Box]] = []
    x, before = 0.0, "relation"
    for item in items:
        kind = _kind(item)
        signed = kind == "operator" and before in ("relation", "comma", "operator")  # as in −1
        room = 0 if tight or signed else _ROOM.get(kind, 0) * size
        x += room * bool(parts)
        parts.append((x, 0.0, box := typeset(item, size, tight)))
        x, before = x + box.width + room + (kind == "comma" and not tight) * 0.25 * size, kind
    return _joined(parts, x)


def _fraction(above: Box, below: Box, size: float) -> Box:
    width, axis, gap = max(above.width, below.width) + 0.4 * size, -_AXIS * size, 0.18 * size
    top = ((width - above.width) / 2, axis - gap - max(above.descent, 0), above)
    bottom = ((width - below.width) / 2, axis + gap + max(below.ascent, 0.6 * size), below)
    return _joined([top, bottom, (0, 0, _stroke(size, (0.1 * size, axis), (width - 0.1 * size, axis)))], width)


def _scripts(node: Scripts, size: float, tight: bool) -> Box:
    base = typeset(node.base, size, tight)
    below, above = (typeset(part or Row(()), size * _SCRIPT, True) for part in (node.below, node.above))
    if _kind(node.base) == "large" or node.base in (Atom("min", "function"), Atom("max", "function")):
        width, gap = max(base.width, below.width, above.width), 0.12 * size
        heights = (0, base.descent + gap + below.ascent, -base.ascent - gap - above.descent)
        return _joined(
            [((width - box.width) / 2, y, box) for box, y in zip((base, below, above), heights, strict=True)]
        )
    drop, lift = max(0.22 * size, base.descent - 0.05 * size), max(0.42 * size, base.ascent - 0.38 * size)
    parts = [(base.width, y, box) for box, y in ((below, drop), (above, -lift)) if box.width]
    return _joined([(0, 0, base), *parts], base.width + max(below.width, above.width) + 0.05 * size)


def _marked(mark: str, inner: Box, size: float) -> Box:
    top, middle = -inner.ascent - 0.14 * size, inner.width / 2 + 0.06 * size
    if mark in ("hat", "bar"):
        half, rise = max(0.2 * size, inner.width * 0.3), 0.16 * size * (mark == "hat")
        sign = _stroke(size, (middle - half, top), (middle, top - rise), (middle + half, top))
        return _joined([(0, 0, inner), (0, 0, sign)], inner.width)
    if mark == "sqrt":
        bottom, lead = max(inner.descent, 0) + 0.05 * size, 0.6 * size
        hook = [(0.05 * size, bottom - 0.35 * size), (0.17 * size, bottom - 0.42 * size), (0.33 * size, bottom)]
        sign = _stroke(size, *hook, (lead - 0.05 * size, top), (lead + inner.width + 0.1 * size, top))
        return _joined([(lead, 0, inner), (0, 0, sign)])
    top, bottom, side = min(top, -0.8 * size), max(inner.descent + 0.14 * size, 0.2 * size), 0.42 * size
    width, parts = inner.width + 2 * side, [(side, 0.0, inner)]
    for tip, back in ((0.33 * size, 0.1 * size), (width - 0.33 * size, width - 0.1 * size)):
        if mark == "(":
            sign = _stroke(size, (tip, top), (2 * back - tip, (top + bottom) / 2), (tip, bottom), curved=True)
        else:
            sign = _stroke(size, (tip, top), (back, top), (back, bottom), (tip, bottom))
        parts.append((0, 0, sign))
    return _joined(parts, width)


def _grid(grid: Grid, size: float) -> Box:
    """A matrix has brackets, and its numbers line up on the right. Lines of a formula line up on the left."""
    rows = [[typeset(cell, size) for cell in row] for row in grid.rows]
    widths = [max(box.width for box in column) + 0.8 * size for column in zip(*rows, strict=True)]
    parts, y = [], 0.0
    for row in rows:
        y += max(0.75 * size, *(box.ascent for box in row))
        for index, box in enumerate(row):
            parts.append((sum(widths[: index + 1]) - 0.8 * size - box.width if grid.matrix else 0, y, box))
        y += max(0.15 * size, *(box.descent for box in row)) + (0.35 if grid.matrix else 0.55) * size
    heads = len(widths) * grid.headed
    body = _joined(parts[heads:])
    shift = (body.ascent - body.descent) / 2 - _AXIS * size
    body = _joined([(0, shift, body)])
    if not grid.matrix:
        return body
    return _joined(
        [
            (0, 0, _marked("[", body, size)),
            *((x + 0.42 * size, y + shift - 0.2 * size, box) for x, y, box in parts[:heads]),
        ]
    )
