"""A step's words, with its formulas set among them and beside them."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QWidget

from engine.teaching.lessons.captions import Piece, Writer
from engine.teaching.lessons.maths import Atom, Node

from ..widgets.theme import Appearance, Theme
from .typeset import Box, typeset

_TEXT_SIZE, _FORMULA_SIZE = 1.16, 1.3
_FORMULA_SHARE = 0.46  # of the width, at most
_HEIGHT_SHARE = 0.3  # of the stage, at most; longer text is made smaller
_LONGEST_STRESSED = 40  # a computed number or name is bold, but not a whole sentence
_GAP = "\u00a0"  # stands in for a formula, and is stretched to its width


class Paragraph:
    """Qt breaks the lines, so that any script wraps properly. Formulas are drawn into gaps left for them."""

    def __init__(self, pieces: Sequence[Piece], font: QFont, width: float, role: str) -> None:
        self.role, self._boxes = role, list[tuple[int, Box]]()
        text, length, formats = "", 0, []
        for piece in pieces:
            style, words = QTextCharFormat(), _GAP
            if isinstance(piece, str):
                words = piece.replace("\n", "\u2028")
            elif isinstance(piece, Atom):
                words = piece.text
                stressed = piece.kind == "value" and len(words) <= _LONGEST_STRESSED
                style.setFontWeight(QFont.Weight.Bold if stressed else font.weight())
            else:
                self._boxes.append((length, box := typeset(piece, font.pixelSize())))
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
        self.height = 0.0
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            boxes = [box for at, box in self._boxes if 0 <= at - line.textStart() < line.textLength()]
            ascent = max([line.ascent(), *(box.ascent for box in boxes)])
            line.setPosition(QPointF(0, self.height + ascent - line.ascent()))
            self.height += ascent + max([line.descent(), *(box.descent for box in boxes)]) + 0.1 * font.pixelSize()
        layout.endLayout()

    def draw(self, painter: QPainter, top: float, theme: Theme) -> None:
        painter.setPen(theme.colour(self.role))
        self._layout.draw(painter, QPointF(0, top))
        for at, box in self._boxes:
            line = self._layout.lineForTextPosition(at)
            left = min(line.cursorToX(at)[0], line.cursorToX(at + 1)[0])  # type: ignore[index]
            box.draw(painter, QPointF(left, top + line.y() + line.ascent()), theme.colour(self.role))


class Caption(QWidget):
    """Within a step it only ever grows, so that the plots hold still while its numbers change."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self._words: tuple[list[Piece], list[Piece], Node | None] = ([], [], None)
        self.paragraphs: list[Paragraph] = []
        self._formula, self._formula_room = Box(), 0.0
        self.text_pixels = self.formula_pixels = 0
        self.setAccessibleName("Caption")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        appearance.changed.connect(self.start_afresh)

    def say(self, writer: Writer) -> None:
        step = writer.step
        formula = writer.formula(step.formula) if step.formula else None
        if (words := (writer.pieces(step.caption), writer.pieces(step.question), formula)) != self._words:
            self._words = words
            self.setAccessibleDescription(" ".join(map(writer.plain, (step.caption, step.question))).strip())
            self._arrange()

    def start_afresh(self) -> None:
        self._formula_room = 0
        self._arrange(least_height=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.start_afresh()

    def _arrange(self, least_height: int | None = None) -> None:
        theme, (caption, question, formula) = self._appearance.theme, self._words
        most = max(_HEIGHT_SHARE * (self.parentWidget() or self).height(), 40)
        self._formula = Box()
        if formula is not None:
            size = theme.font(_FORMULA_SIZE).pixelSize()
            box = typeset(formula, size)
            fit = min(1, _FORMULA_SHARE * self.width() / (box.width or 1), most / (box.height + size / 2))
            self.formula_pixels = int(size * fit)
            self._formula = box if fit == 1 else typeset(formula, self.formula_pixels)
            self._formula_room = max(self._formula_room, self._formula.width + size * 1.2)
        width = max(self.width() - self._formula_room, 50)
        for shrink in range(20, 5, -1):
            share = _TEXT_SIZE * shrink / 20
            self.paragraphs = [
                Paragraph(caption, theme.font(share), width, "text"),
                Paragraph(question, theme.font(share, bold=True), width, "training"),
            ]
            self.text_pixels = theme.font(share).pixelSize()
            if (height := sum(paragraph.height for paragraph in self.paragraphs)) <= most:
                break
        height = max(height, self._formula.height + 8)
        self.setFixedHeight(max(round(height), self.height() if least_height is None else least_height))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, top, formula = self._appearance.theme, 0.0, self._formula
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for paragraph in self.paragraphs:
                paragraph.draw(painter, top, theme)
                top += paragraph.height
            left = self.width() - self._formula_room + self.formula_pixels
            formula.draw(
                painter, QPointF(left, (self.height() - formula.height) / 2 + formula.ascent), theme.colour("text")
            )
