"""Wrapped text, with formulas set among its words."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption

from engine.teaching.lessons.captions import Piece, Quoted

from ..widgets.theme import Theme
from .typeset import Formula, typeset

_LONGEST_STRESSED = 40  # a computed number or name is bold, but not a whole sentence
_GAP = "\u00a0"  # stands in for a formula, and is stretched to its width


class Paragraph:
    """Qt breaks the lines, so that any script wraps properly. Formulas are drawn into gaps left for them."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        theme: Theme,
        width: float,
        size: float = 1,
        role: str = "text",
        bold: bool = False,
    ) -> None:
        self._theme, self._role, self._boxes = theme, role, list[tuple[int, Formula]]()
        font = theme.font(size, bold)
        text, length, formats = "", 0, []
        for piece in pieces:
            style, words = QTextCharFormat(), _GAP
            if isinstance(piece, str):
                words = piece.replace("\n", "\u2028")
            elif isinstance(piece, Quoted):
                words = piece.text
                if piece.role:
                    style.setForeground(theme.colour(piece.role))
                if len(words) <= _LONGEST_STRESSED and piece.role != "muted":
                    style.setFontWeight(QFont.Weight.Bold)
            else:
                self._boxes.append((length, box := typeset(piece.latex, font.pixelSize(), inline=True)))
                style.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
                style.setFontLetterSpacing(box.width - QFontMetricsF(font).horizontalAdvance(_GAP))
            span = QTextLayout.FormatRange()
            span.start, span.length, span.format = length, len(words.encode("utf-16-le", "replace")) // 2, style
            formats.append(span)
            text, length = text + words, length + span.length
        self.text = text
        self._layout = layout = QTextLayout(text, font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setFormats(formats)
        layout.setCacheEnabled(True)
        self.width = self.height = 0.0
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            self.width = max(self.width, line.naturalTextWidth())
            boxes = [box for at, box in self._boxes if 0 <= at - line.textStart() < line.textLength()]
            ascent = max([line.ascent(), *(box.ascent for box in boxes)])
            line.setPosition(QPointF(0, self.height + ascent - line.ascent()))
            self.height += ascent + max([line.descent(), *(box.descent for box in boxes)]) + 0.1 * font.pixelSize()
        layout.endLayout()

    def draw(self, painter: QPainter, corner: QPointF) -> None:
        painter.setPen(self._theme.colour(self._role))
        self._layout.draw(painter, corner)
        for at, box in self._boxes:
            line = self._layout.lineForTextPosition(at)
            left = min(line.cursorToX(at)[0], line.cursorToX(at + 1)[0])  # type: ignore[index]
            box.draw(painter, corner + QPointF(left, line.y() + line.ascent()), self._theme, self._role)


def fitted(
    pieces: Sequence[Piece],
    theme: Theme,
    room: tuple[float, float],
    size: float,
    role: str = "text",
    bold: bool = False,
) -> Paragraph:
    """At that size, or as much smaller as it takes to fit a width and a height."""
    for shrink in range(20, 7, -1):
        if (paragraph := Paragraph(pieces, theme, room[0], size * shrink / 20, role, bold)).height <= room[1]:
            break
    return paragraph
