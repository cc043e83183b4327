"""The speaker's own view: notes, what comes next, and the time. Its keys work the stage."""

import time

from PySide6.QtCore import QMargins, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QScreen
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.teaching.lessons.beats import staged
from engine.teaching.lessons.captions import Writer

from ..widgets.controls import Text, heading
from ..widgets.layouts import Scrolling, column, row
from ..widgets.theme import WIDE, sized
from .player import Player

_MARGIN = 120


def projector() -> QScreen | None:
    """The system's main screen is the speaker's own, so a lesson goes to the other."""
    return next((screen for screen in QGuiApplication.screens() if screen is not QGuiApplication.primaryScreen()), None)


class SpeakerWindow(QWidget):
    def __init__(self, stage: QWidget, player: Player) -> None:
        super().__init__(stage)
        self.hide()
        self._stage, self._player, self._started = stage, player, time.monotonic()
        self.setWindowTitle("Speaker notes")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAutoFillBackground(True)
        self.title, self.clock, self.notes, self.coming = (
            heading(size="title"),
            heading("0:00"),
            Text(),
            Text(muted=True),
        )
        self.title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for words in (self.notes, self.coming):
            words.setFont(sized("lead"))
        column(
            row(self.title, self.clock),
            Scrolling(column(self.notes, None)),
            self.coming,
            holder=self,
            margin=WIDE,
        )
        self._ticker = QTimer(self, interval=500)
        self._ticker.timeout.connect(self._refresh)
        player.beaten.connect(self._refresh)

    def toggle(self) -> None:
        if self.isVisible():
            self.hide()
            return
        # With one screen it lies on the stage, since a window would open behind a lesson that fills that screen.
        self.setWindowFlag(Qt.WindowType.Window, projector() is not None)
        if self.isWindow():
            self.setScreen(screen := QGuiApplication.primaryScreen())
            self.setGeometry(screen.availableGeometry().marginsRemoved(QMargins() + _MARGIN))
        else:
            width, height = self._stage.width(), self._stage.height()
            self.setGeometry(width // 2 - WIDE, height // 9, width // 2, height // 2)
        self.show()
        self.raise_()
        self._ticker.start()
        self._refresh()

    def _refresh(self) -> None:
        if self.isHidden():
            self._ticker.stop()
            return
        player, steps = self._player, self._player.lesson.steps
        self.title.say(f"{player.index + 1} of {len(steps)}: {player.step.title}")
        self.clock.setText("{}:{:02}".format(*divmod(int(time.monotonic() - self._started), 60)))
        self.notes.say(Writer(player.step, player.moment).plain(player.step.notes) or "This step has no notes.")
        self.coming.say(self._next_press())

    def _next_press(self) -> str:
        player = self._player
        if not player.at_question:
            coming = staged(player.written, player.beat + 1)
            return f"Next: {Writer(coming).plain(coming.caption)}"
        if player.asking:
            return "Next: the answer."
        following = player.lesson.steps[player.index + 1 : player.index + 2]
        return f"Next: {following[0].title}" if following else "This is the last step."

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._stage.keyPressEvent(event)
