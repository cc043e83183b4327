"""The top of the stage: where we are, and the mouse's way to step and leave."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ..widgets.theme import Theme
from .control_bar import stage_button, style_sheet
from .player import Player

Slot = Callable[[], None]


class _Titles(QWidget):
    """The step's title and, where there is room after it, the lesson's."""

    def __init__(self) -> None:
        super().__init__()
        self.step, self.lesson, self.theme = "", "", Theme()

    def paintEvent(self, event: QPaintEvent) -> None:
        sizes = (self.theme.font(size / 100, bold=True) for size in range(140, 95, -5))
        fitting = (font for font in sizes if QFontMetrics(font).horizontalAdvance(self.step) < self.width())
        font, small = next(fitting, self.theme.font(bold=True)), self.theme.font(0.85)
        title = QFontMetrics(font).elidedText(self.step, Qt.TextElideMode.ElideRight, self.width())
        used = QFontMetrics(font).horizontalAdvance(title + "00") + QFontMetrics(small).horizontalAdvance(self.lesson)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(self.theme.colour("text"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, title)
            if used < self.width():
                painter.setFont(small)
                painter.setPen(self.theme.colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, self.lesson)


class Header(QWidget):
    """`slots` has what each button does, by the button's name here."""

    def __init__(self, player: Player, slots: Mapping[str, Slot]) -> None:
        super().__init__()
        self._player, self.titles, self.presenting = player, _Titles(), False
        self.back = stage_button("‹", "Previous step", "Previous step (Page Up).", slots["back"])
        self.place = stage_button("", "All steps", "Jump to any step (O).", slots["place"])
        self.next = stage_button("›", "Next step", "Next step (Page Down).", slots["next"])
        tip = "Answer its questions on a sample of your own, and save one file to hand in."
        self.homework = stage_button("Homework", "Homework", tip, slots["homework"])
        self.pen = stage_button("Pen", "Pen", "Draw on the screen (P). E wipes it, and L is a pointer.", slots["pen"])
        self.pen.setCheckable(True)
        self.full_screen = stage_button("Present", "Present", "Fill the screen (F5).", slots["present"])
        self.keys = stage_button("?", "Keys", "List the keys (?).", slots["keys"])
        self.leave = stage_button("×", "Leave", "Leave full screen, or go back to your own work (Esc).", slots["leave"])
        self.extras = self.back, self.next, self.homework, self.pen, self.full_screen, self.keys, self.leave
        self._layout = layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.titles, self.back, self.place, *self.extras[1:]):
            layout.addWidget(widget, widget is self.titles)

    def refresh(self) -> None:
        player, count = self._player, len(self._player.lesson.steps)
        self.titles.step, self.titles.lesson = player.step.title, player.lesson.title
        self.titles.setAccessibleName(player.step.title)
        self.titles.update()
        self.place.setText(f"{player.index + 1}/{count}")
        self.back.setEnabled(player.index > 0)
        done = f"Save answers ({len(player.answers.responses)}/{len(player.lesson.asked)})"
        self.homework.setText(done if player.student else "Homework")
        if not self.back.isHidden():
            self.homework.setVisible(bool(player.lesson.asked) and not self.presenting)
            self.full_screen.setVisible(not (self.presenting or player.student))
            self.pen.setVisible(self.presenting)

    def restyle(self, theme: Theme) -> None:
        self.titles.theme = theme
        self._layout.setSpacing(round(5 * theme.scale))
        self.titles.setMinimumHeight(QFontMetrics(theme.font(1.4)).height() + 2)
        self.setStyleSheet(style_sheet(Theme(theme.dark, theme.scale * 0.85)))
        self.place.setStyleSheet(f"font-size: {theme.font(1.1).pixelSize()}px; font-weight: bold; padding: 1px 6px")
        self.titles.update()
