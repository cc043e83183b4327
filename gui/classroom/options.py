"""A question's options as buttons. Each can carry its share of a show of hands, and the tick of the right one."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from engine.teaching.lessons.captions import Piece, Quoted, words_of

from ..widgets.theme import Appearance
from ..widgets.tiles import PaintedButton
from .paragraph import fitted


class Option(Struct, frozen=True):
    words: tuple[Piece, ...] = ()
    chosen: bool = False
    right: bool | None = None  # until the answer is shown
    hands: int | None = None
    share: float = 0.0  # of all the hands
    numbered: bool = True


class OptionButton(PaintedButton):
    def __init__(self, number: int, appearance: Appearance, choose: Callable[[int, int], None]) -> None:
        """`choose` is given the number, and 1 for a click or -1 for a right click."""
        tip = f"Choose it ({number}). When presenting, a click adds a hand and a right click takes one away."
        super().__init__(f"Option {number}", tip, partial(choose, number, 1))
        self._number, self._appearance, self._choose = number, appearance, choose
        self.option = Option()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def show_option(self, option: Option) -> None:
        if option != self.option:
            self.option = option
            states = {"chosen": option.chosen, "right": option.right, f"{option.hands} hands": option.hands is not None}
            self.setText("".join(map(words_of, option.words)))
            self.setAccessibleName(f"Option {self._number}: {self.text()}")
            self.setAccessibleDescription(", ".join(state for state, holds in states.items() if holds))
            self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._choose(self._number, -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, option = self._appearance.theme, self.option
        area, unit = QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 4 * theme.scale
        role = "truth" if option.right else "accent" if option.chosen and option.right is None else "muted"
        if option.chosen and option.right is False:
            role = "problem"
        stressed = option.right or option.chosen
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(role, 0.12 if stressed and option.hands is None else 0.03))
            painter.drawRoundedRect(area, unit, unit)
            if option.share:
                painter.setBrush(theme.colour(role, 0.28))
                painter.drawRoundedRect(area.adjusted(0, 0, (option.share - 1) * area.width(), 0), unit, unit)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            pointed = self.hasFocus() or self.underMouse()
            painter.setPen(theme.pen("text" if pointed else role if stressed else "line", 2 if stressed else 1.3))
            painter.drawRoundedRect(area, unit, unit)
            self._paint_words(painter, area.adjusted(2 * unit, 0, -2 * unit, 0), role)

    def _paint_words(self, painter: QPainter, area: QRectF, role: str) -> None:
        theme, option = self._appearance.theme, self.option
        badge = "✓" if option.right else "✗" if role == "problem" else str(self._number) if option.numbered else ""
        painter.setFont(theme.font(1.05, bold=True))
        painter.setPen(theme.colour(role))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, badge)
        area.setLeft(area.left() + 15 * theme.scale)
        if option.hands is not None:
            count = f"{option.hands:,}"
            painter.setPen(theme.colour("text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, count)
            area.setRight(area.right() - painter.fontMetrics().horizontalAdvance(count + " "))
        pieces = [piece.text if isinstance(piece, Quoted) and not piece.role else piece for piece in option.words]
        words = fitted(pieces, theme, (max(area.width(), 10), area.height() + 2), 1.05)
        words.draw(painter, QPointF(area.left(), area.center().y() - words.height / 2 + 1))
