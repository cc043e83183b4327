"""The page that a class sees: a title, the step's views, its caption and its controls."""

import html
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.lessons.captions import Writer

from ..messages import Message
from ..progress import ProgressStrip
from ..theme import Appearance, Theme
from .caption import Caption
from .control_bar import ControlBar
from .header import Header
from .player import Player
from .views.area import ViewArea

KEYS = {
    "Page Down, Page Up": "next step, previous step",
    "Home, End": "first step, last step",
    "Up, Down": "degree",
    "Right, Left": "fold",
    "N": "new sample, or new shuffle",
    "Space": "play or pause",
    "T": "reveal or seal the test rows",
    "R": "reset this step",
    "Z": "undo",
    "Tab": "go to a slider or button",
    "+, −": "larger, smaller",
    "D": "dark or light",
    "B or .": "blank the screen",
    "F5, Esc": "full screen, leave",
    "?": "this list",
}
_SCALE_AT_720_LINES = 1.5
_SIZES = (0.7, 1.3)
_CAPTION_MS = 50


class Stage(QWidget):
    escaped = Signal()
    present_requested = Signal()

    def __init__(self, player: Player, dark: bool, settings: QSettings) -> None:
        super().__init__()
        self.player, self._settings = player, settings
        player.setParent(self)
        self._size = min(max(_SIZES[0], float(str(settings.value("presenter/size", 1.0, float)))), _SIZES[1])
        self.appearance = Appearance(Theme(dark), self)
        self.header = Header(player, self.toggle_help, self.present_requested.emit, self.escaped.emit)
        self.views = ViewArea(player, self.appearance)
        self.message = Message(self.appearance)
        self.caption, self.controls = Caption(self.appearance), ControlBar(player)
        self.progress = ProgressStrip(player.document.runner, "Fitting…", player.document.cancel)
        player.document.analysed.connect(self.progress.restart)
        self._layout = QVBoxLayout(self)
        for widget in (self.header, self.views, self.progress, self.message, self.caption, self.controls):
            self._layout.addWidget(widget, widget is self.views)
        self.help, self.blank = QLabel(self), QLabel(self)
        self.help.hide()
        self.blank.hide()
        self.blank.setStyleSheet("background: black")
        # Words are set a few times a second, which leaves a drag's frames to the plots.
        self._pace = QTimer(self, singleShot=True, interval=_CAPTION_MS)
        self._pace.timeout.connect(self._write)
        self._written = False
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # its scale follows its size
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Presentation")
        self.setAccessibleDescription("Page Down and Page Up step. The question mark lists every key.")
        player.stepped.connect(self._stepped)
        player.changed.connect(self._changed)
        self.appearance.changed.connect(self._restyle)
        self._stepped()
        self._restyle()

    @property
    def busy(self) -> bool:
        return self.player.busy or self.views.busy or self._pace.isActive()

    def set_presenting(self, presenting: bool) -> None:
        self.header.full_screen.setVisible(not presenting)

    def shut(self) -> None:
        self._pace.stop()
        self.player.close()
        self.views.shut()

    def toggle_help(self) -> None:
        self.help.setVisible(self.help.isHidden())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        action = self._actions().get(event.key())
        if event.key() in (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta):
            event.ignore()
        elif self.blank.isVisible() or (self.help.isVisible() and event.key() == Qt.Key.Key_Escape):
            self.blank.hide()
            self.help.hide()
        elif action and (event.key() == Qt.Key.Key_Z or not event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            action()
        else:
            event.ignore()

    def _actions(self) -> dict[int, Callable[[], object]]:
        player, key = self.player, Qt.Key
        return {
            key.Key_PageDown: partial(player.go, player.index + 1),
            key.Key_PageUp: partial(player.go, player.index - 1),
            key.Key_Home: partial(player.go, 0),
            key.Key_End: partial(player.go, len(player.lesson.steps) - 1),
            key.Key_Up: partial(player.nudge, "degree", 1),
            key.Key_Down: partial(player.nudge, "degree", -1),
            key.Key_Right: partial(player.nudge, "fold", 1),
            key.Key_Left: partial(player.nudge, "fold", -1),
            key.Key_N: player.new_sample,
            key.Key_Space: player.toggle_play,
            key.Key_T: player.reveal,
            key.Key_R: player.reset,
            key.Key_Z: player.document.undo,
            **dict.fromkeys((key.Key_Plus, key.Key_Equal), partial(self._enlarge, 0.1)),
            key.Key_Minus: partial(self._enlarge, -0.1),
            key.Key_D: self._toggle_dark,
            **dict.fromkeys((key.Key_B, key.Key_Period), self.blank.show),
            **dict.fromkeys((key.Key_Question, key.Key_F1), self.toggle_help),
            key.Key_F5: self.present_requested.emit,
            key.Key_Escape: self.escaped.emit,
        }

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rescale()
        self.blank.setGeometry(self.rect())
        self._restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), self.appearance.theme.colour("background"))

    def _enlarge(self, step: float) -> None:
        self._size = min(max(round(self._size + step, 1), _SIZES[0]), _SIZES[1])
        self._settings.setValue("presenter/size", self._size)
        self._rescale()

    def _rescale(self) -> None:
        scale = _SCALE_AT_720_LINES * min(self.width() / 1130, self.height() / 720) * self._size
        self.appearance.change(scale=max(0.8, round(scale * 20) / 20))

    def _toggle_dark(self) -> None:
        self.appearance.change(dark=not self.appearance.theme.dark)

    def _stepped(self) -> None:
        if self.controls.isAncestorOf(self.focusWidget() or self):
            self.setFocus()
        self.help.hide()
        self.header.refresh()
        self.views.rebuild()
        self.controls.rebuild()
        self._written = False
        self._changed()

    def _changed(self) -> None:
        self.views.refresh()
        self.controls.refresh()
        self.message.say("" if self.views.explains(self.player.problem) else self.player.problem)
        if not self._written:
            self._write()
            self.caption.start_afresh()
            self._written = self.player.moment is not None
        elif not self._pace.isActive():
            self._pace.start()

    def _write(self) -> None:
        self.caption.say(Writer(self.player.step, self.player.moment))

    def _restyle(self) -> None:
        theme = self.appearance.theme
        self.setPalette(theme.palette())
        self.message.setFont(theme.font())
        self.progress.setFont(theme.font())
        self._layout.setContentsMargins(*(round(margin * theme.scale) for margin in (14, 7, 14, 8)))
        self._layout.setSpacing(round(5 * theme.scale))
        self.header.restyle(theme)
        self.controls.restyle(theme)
        self.caption.start_afresh()
        rows = (
            f"<tr><td><b>{html.escape(keys)}</b>&nbsp;&nbsp;&nbsp;</td><td>{does}</td></tr>"
            for keys, does in KEYS.items()
        )
        self.help.setText(f"<table cellspacing=4>{''.join(rows)}</table>")
        text, panel = (theme.colour(role).name() for role in ("text", "panel"))
        pixels = min(theme.font(1.15).pixelSize(), max(8, self.height() // 28))
        self.help.setStyleSheet(
            f"font-size: {pixels}px; color: {text}; background: {panel}; border: 2px solid {text}; padding: {pixels}px"
        )
        self.help.adjustSize()
        self.help.move(self.rect().center() - self.help.rect().center())
