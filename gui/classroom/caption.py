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

from engine.teaching.lessons.captions import Maths, Piece, Quoted, Writer, words_of
from engine.teaching.lessons.questions import Mark

from ..widgets.theme import Appearance, Theme
from .typeset import Formula, typeset

_TEXT_SIZE, _FORMULA_SIZE = 1.16, 1.3
_FORMULA_SHARE = 0.46  # of the width, at most
_HEIGHT_SHARE = 0.3  # of the stage, at most; longer text is made smaller
_ALONE_SIZE, _ALONE_SHARE = 1.25, 0.76
_LONGEST_STRESSED = 40  # a computed number or name is bold, but not a whole sentence
_GAP = "\u00a0"  # stands in for a formula, and is stretched to its width


class Paragraph:
    """Qt breaks the lines, so that any script wraps properly. Formulas are drawn into gaps left for them."""

    def __init__(self, pieces: Sequence[Piece], font: QFont, width: float, role: str) -> None:
        self.role, self._boxes = role, list[tuple[int, Formula]]()
        text, length, formats = "", 0, []
        for piece in pieces:
            style, words = QTextCharFormat(), _GAP
            if isinstance(piece, str):
                words = piece.replace("\n", "\u2028")
            elif isinstance(piece, Quoted):
                words = piece.text
                style.setFontWeight(QFont.Weight.Bold if len(words) <= _LONGEST_STRESSED else font.weight())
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
        self.height = 0.0
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            boxes = [box for at, box in self._boxes if 0 <= at - line.textStart() < line.textLength()]
            ascent = max([line.ascent(), *(box.ascent for box in boxes)])
            line.setPosition(QPointF(0, self.height + ascent - line.ascent()))
            self.height += ascent + max([line.descent(), *(box.descent for box in boxes)]) + 0.1 * font.pixelSize()
        layout.endLayout()

    def draw(self, painter: QPainter, corner: QPointF, theme: Theme) -> None:
        painter.setPen(theme.colour(self.role))
        self._layout.draw(painter, corner)
        for at, box in self._boxes:
            line = self._layout.lineForTextPosition(at)
            left = min(line.cursorToX(at)[0], line.cursorToX(at + 1)[0])  # type: ignore[index]
            box.draw(painter, corner + QPointF(left, line.y() + line.ascent()), theme.colour(self.role))


def question_pieces(writer: Writer, between: str = "\u2003 ") -> list[Piece]:
    """With any options, numbered."""
    step, pieces = writer.step, writer.pieces(writer.step.question)
    for number, option in enumerate(step.ask.options if step.ask and step.ask.kind == "choice" else (), 1):
        pieces += ["\n" if number == 1 else between, f"({number}){_GAP}", *writer.pieces(option)]
    return pieces if step.question else []


class Caption(QWidget):
    """Within a step it only ever grows, so that the plots hold still while its numbers change."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self._words: tuple[list[Piece], list[Piece], str, Maths | None] = ([], [], "training", None)
        self.paragraphs: list[Paragraph] = []
        self._formula, self._formula_room = Formula(), 0.0
        self._alone = False  # the step has no views, so the words have the stage
        self.text_pixels = self.formula_pixels = 0
        self.setAccessibleName("Caption")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        appearance.changed.connect(self.start_afresh)

    def say(self, writer: Writer, mark: Mark | None = None) -> None:
        """The feedback on an answer takes the question's place."""
        step, self._alone = writer.step, not writer.step.views
        caption, formula = writer.pieces(step.caption), writer.formula(step.formula) if step.formula else ""
        caption += ["\n", formula] if formula and isinstance(formula, str) else []
        asked = (
            (writer.pieces(mark.feedback), "truth" if mark.right else "pin0")
            if mark
            else (question_pieces(writer), "training")
        )
        if (words := (caption, *asked, formula if isinstance(formula, Maths) else None)) != self._words:
            self._words = words
            self.setAccessibleDescription(
                "".join(map(words_of, [*caption, " ", *asked[0], " ", words[3] or ""])).strip()
            )
            self._arrange()

    def start_afresh(self) -> None:
        self._formula_room = 0
        self._arrange(least_height=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.start_afresh()

    def _arrange(self, least_height: int | None = None) -> None:
        theme, (caption, question, role, formula), alone = self._appearance.theme, self._words, self._alone
        most = max((_ALONE_SHARE if alone else _HEIGHT_SHARE) * (self.parentWidget() or self).height(), 40)
        self._formula, larger = Formula(), _ALONE_SIZE if alone else 1
        if formula:
            size, unit = theme.font(_FORMULA_SIZE * larger).pixelSize(), typeset(formula.latex, 1)
            room = (self.width(), most / 2) if alone else (_FORMULA_SHARE * self.width(), most)
            self.formula_pixels = int(min(size, room[0] / (unit.width or 1), room[1] / (unit.height + 0.5)))
            self._formula = typeset(formula.latex, self.formula_pixels)
            self._formula_room = 0 if alone else max(self._formula_room, self._formula.width + size * 1.2)
        width, below = max(self.width() - self._formula_room, 50), alone * (self._formula.height + self.formula_pixels)
        for shrink in range(20, 5, -1):
            share = _TEXT_SIZE * larger * shrink / 20
            self.paragraphs = [
                Paragraph(caption, theme.font(share), width, "text"),
                Paragraph(question, theme.font(share, bold=role == "training"), width, role),
            ]
            self.text_pixels = theme.font(share).pixelSize()
            if (height := sum(paragraph.height for paragraph in self.paragraphs) + below) <= most:
                break
        height = max(height, self._formula.height + 8)
        self.setFixedHeight(max(round(height), self.height() if least_height is None else least_height))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, top, formula = self._appearance.theme, 0.0, self._formula
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            for paragraph in self.paragraphs:
                paragraph.draw(painter, QPointF(0, top), theme)
                top += paragraph.height
            origin = QPointF(
                self.width() - self._formula_room + self.formula_pixels, (self.height() - formula.height) / 2
            )
            if self._alone:
                origin = QPointF((self.width() - formula.width) / 2, top + 0.9 * self.formula_pixels)
            formula.draw(painter, origin + QPointF(0, formula.ascent), theme.colour("text"))
