"""Inline messages: a problem or a warning, with buttons for its remedy."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from .controls import Text, button
from .theme import Appearance

Remedies = Mapping[str, Callable[[], object]]


class Message(QWidget):
    """It takes no room while empty. `role` is its theme colour; a `wide` one has its buttons beside the text."""

    def __init__(self, appearance: Appearance, role: str = "problem", wide: bool = False) -> None:
        super().__init__()
        self._appearance, self._role = appearance, role
        self._remedies: Remedies = {}
        self.label = Text()
        self.buttons: dict[str, QPushButton] = {}
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom, self)
        self._layout.setContentsMargins(10, 5, 6, 5)
        self._layout.addWidget(self.label, 1)
        self.hide()

    def text(self) -> str:
        return self.label.text()

    def say(self, text: str, remedies: Remedies | None = None) -> None:
        """`remedies` maps each button's text to what it does."""
        self._remedies = remedies or {}
        if list(self._remedies) != list(self.buttons):
            for old in self.buttons.values():
                old.hide()
                old.deleteLater()
            self.buttons = {name: self._add_button(name) for name in self._remedies}
        self.label.say(text)
        self.setVisible(bool(text))

    def clear(self) -> None:
        self.say("")

    def _add_button(self, name: str) -> QPushButton:
        widget = button(name, name, lambda: self._remedies[name]())
        self._layout.addWidget(widget)
        return widget

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(self._role, 0.12))
            painter.fillRect(QRect(0, 0, 3, self.height()), theme.colour(self._role))
