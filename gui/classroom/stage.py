"""The page that a class sees: a title, the step's views, its caption and its controls."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.teaching.lessons.sketches import SKETCHES

from ..widgets.messages import Floating, Message
from ..widgets.progress import ProgressStrip
from ..widgets.theme import Appearance, Theme
from .answering import AnswerBar, NameBar, is_hand_in
from .caption import Caption, remark_on, words_now
from .control_bar import ControlBar, Knob
from .header import Header
from .ink import Ink, Tool
from .keys import KeyList
from .overview import Overview
from .player import Player
from .speaker import SpeakerWindow, projector
from .views.area import ViewArea
from .views.motion import prefers_reduced_motion

_SCALE_AT_720_LINES = 1.5
_SIZES = (0.7, 1.3)
_CAPTION_MS = 50


class Stage(QWidget):
    escaped = Signal()
    present_requested = Signal()
    sequel_requested = Signal()
    named = Signal(str, str)  # a student, with their ID, starts the lesson as homework
    reopen_requested = Signal()
    save_requested = Signal()
    hand_in_requested = Signal()

    def __init__(self, player: Player, dark: bool, settings: QSettings, sequel: str = "", still: bool = False) -> None:
        """`sequel` is the title of the lesson that follows this one, if any. A `still` stage has nothing to press."""
        super().__init__()
        self.player, self._settings, self._sequel, self._still = player, settings, sequel, still
        player.setParent(self)
        self.takes_focus = True  # a preview leaves the keys with its editor
        self._size = min(max(_SIZES[0], float(str(settings.value("presenter/size", 1.0, float)))), _SIZES[1])
        self.appearance = Appearance(Theme(dark), self)
        slots: dict[str, Callable[[], None]] = {
            "back": player.backward,
            "next": self.forward,
            "place": self._toggle_overview,
            "homework": self._homework,
            "save": self.save_requested.emit,
            "pen": partial(self._take, "pen"),
            "present": self.present_requested.emit,
            "keys": self.toggle_help,
            "leave": self.escaped.emit,
        }
        self.header, self.name_bar = Header(player, slots, still), NameBar(self.named.emit, self.reopen_requested.emit)
        self.views, self._under_words = ViewArea(player, self.appearance), QWidget()
        self.views.motion.reduced = still or bool(
            settings.value("presenter/reduced_motion", prefers_reduced_motion(), bool)
        )
        self.caption, self.controls = Caption(self.appearance, still), ControlBar(player)
        self.answer_bar = AnswerBar(player, self.appearance, self, still)
        self.progress = ProgressStrip(player.document.runner, "Fitting…", player.document.cancel)
        for signal in (player.document.analysed, player.document.previewed):
            signal.connect(self.progress.restart)
        parts = self.views, self.progress, self.caption, self._under_words
        self._layout = QVBoxLayout(self)
        for widget in (self.header, self.name_bar, *parts):
            self._layout.addWidget(widget, widget in (self.views, self._under_words))
        self._foot = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._layout.addLayout(self._foot)
        for widget in (self.answer_bar, self.controls):
            self._foot.addWidget(widget, 1)
        for widget in (*self.header.extras, self.controls) if still else ():
            widget.hide()
        # One message at a time, over the views, so that none can squash them.
        self.message, self._news = Message(self.appearance, "training"), ""
        Floating(self.views, self.message)
        self.ink, self.overview = Ink(self, self.appearance), Overview(self, player)
        self.speaker = SpeakerWindow(self, player)
        self.help, self.blank = KeyList(self), QLabel(self)
        self.blank.hide()
        self.blank.setStyleSheet("background: black")
        # Words are set a few times a second, which leaves a drag's frames to the plots.
        self._pace = QTimer(self, singleShot=True, interval=_CAPTION_MS)
        self._pace.timeout.connect(self._write)
        self._written = self._fresh = False
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # its scale follows its size
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Presentation")
        self.setAccessibleDescription(
            "Right and Left, or Page Down and Page Up, step. The question mark lists every key."
        )
        player.stepped.connect(self._stepped)
        player.beaten.connect(self._beaten)
        player.quiz.recorded.connect(self.header.refresh)
        player.changed.connect(self._changed)
        self.appearance.changed.connect(self._restyle)
        self._stepped()
        self._beaten()
        self._changed()

    @property
    def busy(self) -> bool:
        return self.player.busy or self.views.busy or self._pace.isActive()

    def set_presenting(self, presenting: bool) -> None:
        self.header.presenting = presenting
        self.header.refresh()
        self.answer_bar.in_hall = presenting and self.player.quiz.student is None
        self._write()
        self._share_foot()
        if presenting and self.answer_bar.isAncestorOf(self.focusWidget() or self):
            self.setFocus()
        if projector() and not self.player.borrowed and presenting == self.speaker.isHidden():
            self.speaker.toggle()
        if not presenting and self.ink.tool:
            self._take(None)

    def say(self, news: str) -> None:
        """Until the next step."""
        self._news = news
        self._changed()

    def ask_name(self, asking: bool = True) -> None:
        self.name_bar.setVisible(asking)
        for part in (self.views, self.answer_bar, self.controls, self.header.next, self.header.place):
            part.setEnabled(not asking)  # stepping on would reveal answers
        self.name_bar.name.setFocus() if asking else self.setFocus()

    def close(self) -> bool:
        self._pace.stop()
        self.player.close()
        self.views.close()
        self.speaker.close()
        return super().close()

    def toggle_help(self) -> None:
        self.help.show_in(self.appearance.theme) if self.help.isHidden() else self.help.hide()

    def forward(self) -> None:
        """Past the last step it first says so, so that one click too many does not lose the lesson."""
        if self.player.forward():
            return
        ending = "That was the end. Press Esc to leave."
        if self.player.quiz.student:
            if not self.player.quiz.final:
                ending = "That was the end. Ctrl+Enter hands in your answers, and Esc leaves."
        elif self._sequel:
            ending = f"That was the end. Step on again for “{self._sequel}”, or press Esc to leave."
        if self._sequel and self._news == ending and not self.player.quiz.student:
            self.sequel_requested.emit()
        else:
            self.say(ending)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        action, escape = self._actions(shifted).get(event.key()), event.key() == Qt.Key.Key_Escape
        if event.key() in (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta):
            event.ignore()
        elif self.blank.isVisible() or (escape and (self.help.isVisible() or self.ink.tool)):
            self.blank.hide()
            self.help.hide()
            if escape:
                self._take(None)
        elif self.name_bar.isVisible():
            if escape:
                self.escaped.emit() if self.player.source.homework else self.ask_name(False)
        elif event.matches(QKeySequence.StandardKey.Save) and self.player.quiz.student:
            self.save_requested.emit()
        elif is_hand_in(event) and self.player.quiz.student:
            self.hand_in_requested.emit()
        elif action and (event.key() == Qt.Key.Key_Z or not event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            action()
        else:
            event.ignore()

    def _actions(self, shifted: bool) -> dict[int, Callable[[], object]]:
        player, key = self.player, Qt.Key
        folds = shifted or player.borrowed  # the user's own work has no beats to step through
        return {
            key.Key_PageDown: self.forward,
            key.Key_PageUp: player.backward,
            key.Key_Home: partial(player.go, 0),
            key.Key_End: partial(player.go, len(player.lesson.steps) - 1),
            key.Key_Up: partial(self._nudge, 1),
            key.Key_Down: partial(self._nudge, -1),
            key.Key_Right: partial(player.remote.nudge, "fold", 1) if folds else self.forward,
            key.Key_Left: partial(player.remote.nudge, "fold", -1) if folds else player.backward,
            **dict.fromkeys((key.Key_Return, key.Key_Enter), self.answer_bar.commit),
            key.Key_H: self.answer_bar.count_hands,
            key.Key_M: self._toggle_motion,
            key.Key_N: player.remote.new_sample,
            key.Key_Space: player.remote.animation.toggle,
            key.Key_T: player.remote.reveal,
            key.Key_R: player.reset,
            key.Key_Z: player.undo,
            **dict.fromkeys((key.Key_Delete, key.Key_Backspace), player.remote.remove_selected),
            **{key.Key_0 + number: partial(self.answer_bar.press_digit, number) for number in range(10)},
            key.Key_A: player.tell,
            key.Key_O: self._toggle_overview,
            key.Key_P: partial(self._take, "pen"),
            key.Key_L: partial(self._take, "pointer"),
            key.Key_E: self.ink.wipe,
            key.Key_S: self.speaker.toggle,
            **dict.fromkeys((key.Key_Plus, key.Key_Equal), partial(self._enlarge, 0.1)),
            key.Key_Minus: partial(self._enlarge, -0.1),
            key.Key_D: self._toggle_dark,
            **dict.fromkeys((key.Key_B, key.Key_Period), self._blank_out),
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

    def _nudge(self, stops: int) -> None:
        sliders = [name for name, widget in self.controls.widgets.items() if isinstance(widget, Knob)]
        if sliders:
            self.player.remote.nudge("degree" if "degree" in sliders else sliders[0], stops)

    def _toggle_motion(self) -> None:
        motion = self.views.motion
        motion.reduced = not motion.reduced
        self._settings.setValue("presenter/reduced_motion", motion.reduced)
        self.say("Motion is off. M turns it on." if motion.reduced else "Motion is on.")

    def _blank_out(self) -> None:
        self.blank.show()
        self.blank.raise_()

    def _take(self, tool: Tool | None) -> None:
        self.ink.take(tool)
        self.header.pen.setChecked(self.ink.tool == "pen")

    def _toggle_overview(self) -> None:
        if self.name_bar.isHidden():
            self.overview.show_in(self.appearance.theme) if self.overview.isHidden() else self.overview.dismiss()

    def _homework(self) -> None:
        self.hand_in_requested.emit() if self.player.quiz.student else self.ask_name()

    def _enlarge(self, step: float) -> None:
        self._size = min(max(round(self._size + step, 1), _SIZES[0]), _SIZES[1])
        self._settings.setValue("presenter/size", self._size)
        self._rescale()

    def _rescale(self) -> None:
        scale = _SCALE_AT_720_LINES * min(self.width() / 1130, self.height() / 720) * self._size
        self.appearance.change(scale=max(0.6, round(scale * 20) / 20))

    def _toggle_dark(self) -> None:
        self.appearance.change(dark=not self.appearance.theme.dark)

    def _stepped(self) -> None:
        step = self.player.written
        if self.takes_focus and self.name_bar.isHidden() and self.focusWidget():
            self.setFocus()  # or it would pass from a control that is taken away to the header's buttons
        self.ink.turn_to(self.player.index)
        self._under_words.setVisible(not step.views)
        self.caption.setVisible("title" not in step.views and (bool(step.caption) or step.views != ("picture",)))
        self.caption.expect(step)
        self.views.rebuild()
        self.controls.rebuild()
        self._written = False

    def _beaten(self) -> None:
        bar, ask, focused = self.answer_bar, self.player.step.ask, self.focusWidget() or self
        if bar.isAncestorOf(focused) or focused is bar.sketchpad:
            self.setFocus()
        self.help.hide()
        self.overview.dismiss()
        self._news = ""
        self.header.refresh()
        self.views.follow_beat()
        bar.enter(self.views.plot(SKETCHES.get(ask.answer, "")) if ask and ask.kind == "sketch" else None)
        self._share_foot()
        if self.name_bar.isHidden() and self.takes_focus:
            bar.take_focus()
        # The answer comes first, then the controls, and the header last.
        order = [self, *filter(None, [bar.sketchpad]), *bar.parts, *self.controls.focusable, *self.header.extras]
        for first, second in pairwise(each for each in order if each.focusPolicy() != Qt.FocusPolicy.NoFocus):
            self.setTabOrder(first, second)
        self._fresh = True

    def _changed(self) -> None:
        player, problem = self.player, self.player.problem
        self.controls.refresh()
        self._share_foot()
        own = ("" if self.views.explains(problem) else problem) if problem else remark_on(player)
        self.message.say(self._news or own)
        if not self._written:
            self._write()
            self.caption.start_afresh()
            self._written = not player.pending
        elif self._fresh and not player.pending:  # a beat's sentence comes with its numbers
            self._write()
        elif not self._pace.isActive():
            self._pace.start()
        self._fresh = self._fresh and player.pending
        self.views.refresh()

    def _share_foot(self) -> None:
        """Where beats work the sliders, the answer takes their row, and the plots keep their height."""
        bar, step = self.answer_bar, self.player.written
        bar.refresh()
        is_shared = bool(step.beats) or not any(isinstance(widget, Knob) for widget in self.controls.widgets.values())
        self._foot.setDirection(QBoxLayout.Direction.RightToLeft if is_shared else QBoxLayout.Direction.TopToBottom)
        is_challenge = step.ask is not None and step.ask.kind == "challenge"
        self._foot.setStretchFactor(self.controls, 3 if is_challenge else 1)
        if self._still:
            bar.setVisible(step.ask is not None and bool(step.ask.options))
        else:
            bar.setVisible(step.ask is not None and (not is_shared or bar.in_use))
            self.controls.setVisible(not (is_shared and bar.fills_a_row) and "title" not in step.views)

    def _write(self) -> None:
        if not (self._written and self.player.pending):
            self.caption.say(words_now(self.player, self._still, self.takes_focus and not self.header.presenting))

    def _restyle(self) -> None:
        theme = self.appearance.theme
        self.setPalette(theme.palette())
        for widget in (self.message, self.progress):
            widget.setFont(theme.font())
        self._layout.setContentsMargins(*(round(margin * theme.scale) for margin in (14, 7, 14, 8)))
        self._layout.setSpacing(round(5 * theme.scale))
        self.header.restyle(theme)
        for bar in (self.controls, self.answer_bar, self.name_bar):
            bar.restyle(theme)
            bar.setFixedHeight(round(31 * theme.scale))
        top = round(36 * theme.scale)  # the header's buttons stay within the mouse's reach
        self.ink.setGeometry(self.rect().adjusted(0, top, 0, 0))
        self.caption.start_afresh()
        if self.help.isVisible():
            self.help.show_in(theme)
