"""The page that a class sees: a title, the step's views, its caption and its controls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.teaching.lessons.captions import Writer

from ..widgets.messages import Message
from ..widgets.progress import ProgressStrip
from ..widgets.theme import Appearance, Theme
from .caption import Caption
from .control_bar import ControlBar
from .header import Header
from .keys import KeyList
from .player import Player
from .views.area import ViewArea

_SCALE_AT_720_LINES = 1.5
_SIZES = (0.7, 1.3)
_CAPTION_MS = 50


class Stage(QWidget):
    escaped = Signal()
    present_requested = Signal()
    sequel_requested = Signal()

    def __init__(self, player: Player, dark: bool, settings: QSettings, sequel: str = "") -> None:
        """`sequel` is the title of the lesson that follows this one, if any."""
        super().__init__()
        self.player, self._settings, self._sequel = player, settings, sequel
        player.setParent(self)
        self._size = min(max(_SIZES[0], float(str(settings.value("presenter/size", 1.0, float)))), _SIZES[1])
        self.appearance = Appearance(Theme(dark), self)
        self.header = Header(player, self.forward, self.toggle_help, self.present_requested.emit, self.escaped.emit)
        self.views = ViewArea(player, self.appearance)
        self.message, self.ending = Message(self.appearance), Message(self.appearance, "training")
        self.caption, self.controls = Caption(self.appearance), ControlBar(player)
        self.progress = ProgressStrip(player.document.runner, "Fitting…", player.document.cancel)
        player.document.analysed.connect(self.progress.restart)
        self._layout = QVBoxLayout(self)
        for widget in (self.header, self.views, self.progress, self.message, self.caption, self.ending, self.controls):
            self._layout.addWidget(widget, widget is self.views)
        self.help, self.blank = KeyList(self), QLabel(self)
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

    @property
    def busy(self) -> bool:
        return self.player.busy or self.views.busy or self._pace.isActive()

    def set_presenting(self, presenting: bool) -> None:
        self.header.full_screen.setVisible(not presenting)

    def close(self) -> bool:
        self._pace.stop()
        self.player.close()
        self.views.close()
        return super().close()

    def toggle_help(self) -> None:
        self.help.show_in(self.appearance.theme) if self.help.isHidden() else self.help.hide()

    def forward(self) -> None:
        """Past the last step it first says so, so that one click too many does not lose the lesson."""
        if self.player.index + 1 < len(self.player.lesson.steps):
            self.player.go(self.player.index + 1)
        elif self._sequel and self.ending.text():
            self.sequel_requested.emit()
        else:
            onward = f"Step on again for “{self._sequel}”, or press" if self._sequel else "Press"
            self.ending.say(f"That was the last step. {onward} Esc to leave.")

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
            key.Key_PageDown: self.forward,
            key.Key_PageUp: partial(player.go, player.index - 1),
            key.Key_Home: partial(player.go, 0),
            key.Key_End: partial(player.go, len(player.lesson.steps) - 1),
            key.Key_Up: partial(player.nudge, "degree", 1),
            key.Key_Down: partial(player.nudge, "degree", -1),
            key.Key_Right: partial(player.nudge, "fold", 1),
            key.Key_Left: partial(player.nudge, "fold", -1),
            key.Key_N: player.new_sample,
            key.Key_Space: player.animation.toggle,
            key.Key_T: player.reveal,
            key.Key_R: player.reset,
            key.Key_Z: player.document.undo,
            **dict.fromkeys((key.Key_Plus, key.Key_Equal), partial(self._enlarge, 0.1)),
            key.Key_Minus: partial(self._enlarge, -0.1),
            key.Key_D: self._toggle_dark,
            **dict.fromkeys((key.Key_B, key.Key_Period), self.blank.show),
            key.Key_Question: self.toggle_help,
            key.Key_F5: self.present_requested.emit,
            key.Key_Escape: self.escaped.emit,
        }

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.blank.setGeometry(self.rect())
        before = self.appearance.theme
        self._rescale()
        if self.appearance.theme == before:  # or it has just been restyled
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
        self.ending.clear()
        self.header.refresh()
        self.views.rebuild()
        self.controls.rebuild()
        self._written = False
        self._changed()

    def _changed(self) -> None:
        self.views.refresh()
        self.controls.refresh()
        problem = self.player.problem
        self.message.say(("" if self.views.explains(problem) else problem) if problem else self.player.remark)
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
        for widget in (self.message, self.ending, self.progress):
            widget.setFont(theme.font())
        self._layout.setContentsMargins(*(round(margin * theme.scale) for margin in (14, 7, 14, 8)))
        self._layout.setSpacing(round(5 * theme.scale))
        self.header.restyle(theme)
        self.controls.restyle(theme)
        self.caption.start_afresh()
        if self.help.isVisible():
            self.help.show_in(theme)
