"""The controls that a step asks for, and no others."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSlider, QWidget

from engine.teaching.lessons.controls import CONTROLS, Dial
from engine.teaching.lessons.data import is_simulated

from ..widgets.controls import described, quietly
from ..widgets.texts import menu_text
from ..widgets.theme import Theme
from .player import Player

_LONGEST_TITLE = 20


def style_sheet(theme: Theme) -> str:
    """Native sliders and buttons keep their size whatever the font, so these are drawn to the scale."""
    text, line, panel, accent, background = (
        theme.colour(role).name() for role in ("text", "line", "panel", "training", "background")
    )
    unit = max(2, round(2.5 * theme.scale))
    return f"""
        * {{ font-size: {theme.font().pixelSize()}px; color: {text}; }}
        QPushButton {{ background: {panel}; border: 2px solid {line}; border-radius: {unit}px;
                       padding: {unit}px {2 * unit}px; outline: none; }}
        QPushButton:checked, QPushButton:pressed {{ background: {accent}; color: {background}; }}
        QPushButton:focus, QPushButton:hover {{ border-color: {text}; }}
        QPushButton:disabled {{ color: {line}; }}
        QSlider {{ min-height: {8 * unit}px; }}
        QSlider::groove {{ height: {2 * unit}px; border-radius: {unit}px; background: {line}; }}
        QSlider::handle {{ width: {6 * unit}px; margin: -{2 * unit}px 0; border-radius: {3 * unit}px;
                           background: {accent}; }}
        QSlider::handle:focus {{ background: {text}; }}
        QLineEdit {{ background: {background}; border: 2px solid {line}; border-radius: {unit}px; padding: {unit}px; }}
        QLineEdit:focus {{ border-color: {text}; }}
        QLabel#value {{ font-weight: bold; }}
    """


def stage_button(text: str, name: str, tip: str, on_click: Callable[[], object]) -> QPushButton:
    """A click leaves the keyboard with the stage, so that Space and the arrows keep their meaning."""
    widget = described(QPushButton(text), name, tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


class _Slider(QSlider):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()  # a clicker always steps the lesson
        else:
            super().keyPressEvent(event)


class Knob(QWidget):
    """A title, its value and a slider."""

    def __init__(self, player: Player, name: str) -> None:
        super().__init__()
        self._player, self._name = player, name
        self.title, self.value = (QLabel(textFormat=Qt.TextFormat.PlainText) for _ in range(2))
        self.slider = described(_Slider(Qt.Orientation.Horizontal), name, CONTROLS[name].tip)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.value.setObjectName("value")
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderReleased.connect(player.end_gesture)
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.title, self.value, self.slider):
            self._layout.addWidget(widget, widget is self.slider)

    def refresh(self) -> None:
        dial = self._player.dial(self._name)
        self.setVisible(dial is not None)
        if dial is not None:
            self.title.setText(dial.title if len(dial.title) <= _LONGEST_TITLE else dial.title[:_LONGEST_TITLE] + "…")
            self.value.setText(dial.text)
            self._layout.setSpacing(self.title.fontMetrics().height() // 3)
            self.value.setFixedWidth(self._widest_value(dial))  # or the slider would shift under the mouse
            self.slider.setAccessibleName(dial.title)
            with quietly(self.slider):
                self.slider.setRange(0, len(dial.stops) - 1)
                self.slider.setPageStep(max(1, len(dial.stops) // 10))
                self.slider.setValue(dial.position)

    def _widest_value(self, dial: Dial) -> int:
        self.value.ensurePolished()
        return max(map(self.value.fontMetrics().horizontalAdvance, (dial.text, *dial.extremes))) + 4

    def _moved(self, position: int) -> None:
        if dial := self._player.dial(self._name):
            self._player.turn(self._name, dial.stops[min(position, len(dial.stops) - 1)])
            if not self.slider.isSliderDown():
                self._player.end_gesture()


class ControlBar(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player, self._theme, self._styled = player, Theme(), Theme(scale=0)
        self.widgets: dict[str, Knob | QPushButton] = {}
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    @property
    def focusable(self) -> list[QWidget]:
        return [widget.slider if isinstance(widget, Knob) else widget for widget in self.widgets.values()]

    def rebuild(self) -> None:
        while item := self._layout.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        self.widgets = {name: self._make(name) for name in self._player.step.controls}
        knobs = [widget for widget in self.widgets.values() if isinstance(widget, Knob)]
        for knob in knobs:
            self._layout.addWidget(knob, 1)
        self._layout.addStretch(len(knobs) < 2)
        for widget in self.widgets.values():
            if widget not in knobs:
                self._layout.addWidget(widget)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self.refresh()

    def refresh(self) -> None:
        player, analysis = self._player, self._player.document.analysis
        for name, widget in self.widgets.items():
            if isinstance(widget, Knob):
                widget.refresh()
            elif name == "play":
                widget.setChecked(player.remote.animation.playing)
                widget.setText("Pause" if player.remote.animation.playing else "Play")
                widget.setMinimumWidth(widget.fontMetrics().horizontalAdvance("0Pause00"))
            elif name == "reveal":
                widget.setVisible(bool(analysis and len(analysis.study.split.test_rows)))
                widget.setChecked(bool(analysis and analysis.assessment))
            elif name in CONTROLS and (dial := player.dial(name)):
                widget.setText(f"{'☑' if dial.value else '☐'} {menu_text(dial.title)}")
                widget.setAccessibleName(dial.title)
                widget.setChecked(bool(dial.value))
        self._fit()

    def _fit(self) -> None:
        """Smaller than the rest of the stage, where that is the only way to fit on one row."""
        texts = [
            f"{w.title.text()}{'0' * 15}" if isinstance(w, Knob) else f"{w.accessibleName()}0000"
            for w in self.widgets.values()
        ]
        font = self._theme.font()
        room = (
            0.95 * (self.parentWidget() or self).width() / (QFontMetrics(font).horizontalAdvance("".join(texts)) or 1)
        )
        theme = Theme(self._theme.dark, self._theme.scale * min(1, room))
        if theme != self._styled:
            self._styled = theme
            self.setStyleSheet(style_sheet(theme))
            self._layout.setSpacing(round(11 * theme.scale))
            self.restyle(self._theme)

    def _make(self, name: str) -> Knob | QPushButton:
        player = self._player
        if name in CONTROLS and not CONTROLS[name].switch:
            return Knob(player, name)
        if name == "sample":
            text = "New sample" if is_simulated(player.document.project, player.step.data) else "Shuffle"
            return stage_button(
                text, text, "See what holds when chance falls differently (N).", player.remote.new_sample
            )
        if name == "shuffle":
            return stage_button(
                "Another split", "Another split", "Deal the same rows again (N).", player.remote.shuffle
            )
        if name == "play":
            widget = stage_button(
                "Play", "Play or pause", "Run through it step by step (Space).", player.remote.animation.toggle
            )
        elif name == "reveal":
            widget = stage_button(
                "Reveal test", "Reveal test", "Score the model on the test rows (T).", player.remote.reveal
            )
        else:
            widget = stage_button("", name, CONTROLS[name].tip, lambda: player.remote.flip(name))
        widget.setCheckable(True)
        return widget
