"""The top of the stage: where we are, and the mouse's way to step and leave."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from ..widgets.theme import Theme
from .control_bar import stage_button, style_sheet
from .player import Player

Slot = Callable[[], None]


class _Titles(QWidget):
    """The step's title and, where there is room after it, the lesson's. Under them, a dash for each beat."""

    def __init__(self) -> None:
        super().__init__()
        self.step, self.lesson, self.theme = "", "", Theme()
        self.beats = 0, 0  # those played, and all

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
            unit = self.theme.scale
            for beat in range(self.beats[1] if self.beats[1] > 1 else 0):
                dash = QRectF(1 + beat * 15 * unit, self.height() - 2 * unit, 12 * unit, 2 * unit)
                painter.fillRect(dash, self.theme.colour("accent" if beat < self.beats[0] else "line"))


class Header(QWidget):
    """`slots` has what each button does, by the button's name here."""

    def __init__(self, player: Player, slots: Mapping[str, Slot], still: bool) -> None:
        super().__init__()
        self._still = still
        self._player, self.titles, self.presenting = player, _Titles(), False
        self.back = stage_button("‹", "Back", "Back (Page Up, or Left).", slots["back"])
        self.place = stage_button("", "All steps", "Jump to any step (O).", slots["place"])
        self.next = stage_button("›", "On", "On (Page Down, or Right).", slots["next"])
        tip = "Answer its questions on a sample of your own, and save one file to hand in."
        self.homework = stage_button("Homework", "Homework", tip, slots["homework"])
        tip = "Write your answers so far to a file, to carry on from it on any computer (Ctrl+S)."
        self.save = stage_button("Save…", "Save my answers", tip, slots["save"])
        self.student = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.student.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.student.setAccessibleName("Student")
        self.pen = stage_button("Pen", "Pen", "Draw on the screen (P). E wipes it, and L is a pointer.", slots["pen"])
        self.pen.setCheckable(True)
        self.full_screen = stage_button("Present", "Present", "Fill the screen (F5).", slots["present"])
        self.keys = stage_button("?", "Keys", "List the keys (?).", slots["keys"])
        self.leave = stage_button("×", "Leave", "Leave full screen, or go back to your own work (Esc).", slots["leave"])
        self.extras = self.back, self.next, self.save, self.homework, self.pen, self.full_screen, self.keys, self.leave
        self._layout = layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.titles, self.student, self.back, self.place, *self.extras[1:]):
            layout.addWidget(widget, widget is self.titles)

    def refresh(self) -> None:
        player, step, student = self._player, self._player.written, self._player.quiz.student
        # A lesson's title often gives its questions away.
        lesson = "" if step.ask and not player.answer_shown else player.lesson.title
        self.titles.step, self.titles.lesson = ("", "") if "title" in step.views else (step.title, lesson)
        presses = 0 if self._still else step.last_beat + 1 + (step.ask is not None and not player.fixed)
        self.titles.beats = player.beat + 1 + player.answer_shown, presses
        self.titles.setAccessibleName(step.title)
        self.titles.update()
        self.place.setText(f"{player.index + 1}/{len(player.lesson.steps)}")
        self.back.setEnabled(player.index > 0 or player.beat > 0 or player.answer_shown)
        self.student.setVisible(student is not None)
        self.homework.setText("Homework")
        if student:
            self.titles.lesson = ""
            self.student.setText(f"{student.student[:24]}\n{student.id[:24]}")
            done = f"{len(player.quiz.answers.responses)}/{len(player.lesson.marked)}"
            self.homework.setText("Handed in" if player.quiz.final else f"Hand in {done}…")
        if not self.back.isHidden():
            self.save.setVisible(student is not None and not self.presenting)
            self.homework.setVisible(bool(player.lesson.marked) and not self.presenting)
            self.full_screen.setVisible(not (self.presenting or student))
            self.pen.setVisible(self.presenting)

    def restyle(self, theme: Theme) -> None:
        self.titles.theme = theme
        self._layout.setSpacing(round(5 * theme.scale))
        self.titles.setMinimumHeight(QFontMetrics(theme.font(1.4)).height() + round(5 * theme.scale))
        self.setStyleSheet(style_sheet(Theme(theme.dark, theme.scale * 0.85)))
        self.student.setStyleSheet(f"font-size: {theme.font(0.75).pixelSize()}px")
        self.place.setStyleSheet(f"font-size: {theme.font(1.1).pixelSize()}px; font-weight: bold; padding: 1px 6px")
        self.titles.update()
