"""Where a student commits to an answer, and where homework asks for a name."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QWidget

from engine.base.problems import InputError
from engine.io.read.cells import parse_numbers
from engine.teaching.lessons.lesson_file import MAX_OPTIONS, MAX_TITLE
from engine.teaching.lessons.questions import MOST_SKETCH_POINTS

from ..plots.plot import Plot
from ..widgets.controls import described
from ..widgets.theme import Theme
from .control_bar import stage_button, style_sheet
from .player import Player

_INVITATIONS = {
    "choice": "Your answer:",
    "number": "Your answer:",
    "sketch": "Draw it on the plot, then",
    "challenge": "When you have it,",
}


class Sketchpad(QWidget):
    """A stroke over a plot, kept in the plot's own units."""

    def __init__(self, plot: Plot, on_stroke: Callable[[], None]) -> None:
        super().__init__(plot)
        self._plot, self._on_stroke = plot, on_stroke
        self.points: list[tuple[float, float]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Sketch")
        plot.installEventFilter(self)
        self.setGeometry(plot.rect())
        self.show()

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(np.ravel(self.points[:: len(self.points) // MOST_SKETCH_POINTS + 1]).round(9).tolist())

    def keep(self, values: tuple[float, ...]) -> None:
        """It then only shows this, and the plot has the mouse again."""
        self.points = list(zip(values[::2], values[1::2], strict=False))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._plot.rect())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.points = []
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.points.append(self._plot.frame.data(self._plot.pixel_at(event.position())))
            self.update()
            self._on_stroke()

    def paintEvent(self, event: QPaintEvent) -> None:
        places: list[QPointF] = [self._plot.position_of(*point) for point in self.points]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(self._plot.arrangement.inside)
            painter.setPen(self._plot.theme.pen("test", 3))
            painter.drawPolyline(places)


class _Bar(QWidget):
    def lay_out(self, *widgets: QWidget) -> None:
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self._layout.addWidget(widget)
        self._layout.addStretch(1)

    def restyle(self, theme: Theme) -> None:
        self.setStyleSheet(style_sheet(theme))
        self._layout.setSpacing(round(7 * theme.scale))


class AnswerBar(_Bar):
    """It is there only until the answer is in."""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.sketchpad: Sketchpad | None = None
        self.invitation, self.mistake = QLabel(), QLabel(textFormat=Qt.TextFormat.PlainText)
        self.mistake.setMinimumWidth(1)
        self.options = [
            stage_button(f" {number} ", f"Option {number}", f"Commit to it ({number}).", partial(self.choose, number))
            for number in range(1, MAX_OPTIONS + 1)
        ]
        self.number = described(QLineEdit(maxLength=30), "Your answer", "A number. Enter commits to it.")
        self.number.returnPressed.connect(self.commit)
        self.commit_button = stage_button(
            "Commit", "Commit", "Give this as your answer, and see if it is right.", self.commit
        )
        self.tell_button = stage_button(
            "Just tell me", "Show the answer", "Show it without an answer (A).", player.tell
        )
        self.lay_out(self.invitation, *self.options, self.number, self.commit_button, self.tell_button, self.mistake)

    def enter(self, sketched_on: Plot | None) -> None:
        player, ask = self._player, self._player.step.ask
        if self.sketchpad:
            self.sketchpad.hide()
            self.sketchpad.deleteLater()
        self.sketchpad = Sketchpad(sketched_on, self.mistake.clear) if sketched_on else None
        if self.sketchpad and not player.asking:
            self.sketchpad.keep(response.values if (response := player.responses[player.index]) else ())
        self.setVisible(player.asking)
        self.number.clear()
        self.mistake.clear()
        if ask:
            self.invitation.setText(_INVITATIONS[ask.kind])
            for at, option in enumerate(self.options):
                option.setVisible(ask.kind == "choice" and at < len(ask.options))
            self.number.setVisible(ask.kind == "number")
            self.commit_button.setVisible(ask.kind != "choice")
            self.tell_button.setVisible(not player.student)

    def choose(self, number: int) -> None:
        if self.options[number - 1].isVisible():
            self._player.commit((float(number),))

    def commit(self) -> None:
        try:
            self._player.commit(self._values())
        except InputError as error:
            self.mistake.setText(str(error))

    def _values(self) -> tuple[float, ...]:
        if self.number.isVisible():
            if len(numbers := parse_numbers(self.number.text())) != 1:
                raise InputError("Type one number first.")
            return numbers
        if self.sketchpad and len(self.sketchpad.points) < 2:
            raise InputError("Drag across the plot first.")
        return self.sketchpad.values if self.sketchpad else ()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self.number.setFixedWidth(round(100 * theme.scale))


class NameBar(_Bar):
    def __init__(self, on_name: Callable[[str], None]) -> None:
        super().__init__()
        self._on_name = on_name
        tip = "Your sample comes from your name, and each answer is final. Give the same name to carry on later."
        self.name = described(QLineEdit(maxLength=MAX_TITLE), "Your name", tip)
        self.name.returnPressed.connect(self._start)
        self.lay_out(
            QLabel("Your full name:"), self.name, stage_button("Start", "Start the homework", tip, self._start)
        )
        self.hide()

    def _start(self) -> None:
        if name := " ".join(self.name.text().split()):
            self._on_name(name)
