"""Inline messages: a problem or a warning, with buttons for its remedy."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from .controls import Text, button
from .layouts import column
from .theme import GAP, PAD, RADIUS, TIGHT, WIDE, Appearance

Remedies = Mapping[str, Callable[[], object]]
_FLOATING_LINES = 52  # its width, in line heights


class Message(QWidget):
    """It takes no room while empty. `role` is its theme colour; a `wide` one has its buttons beside the text."""

    def __init__(self, appearance: Appearance, role: str = "problem", wide: bool = False) -> None:
        super().__init__()
        self._appearance, self._role = appearance, role
        self._remedies: Remedies = {}
        self.label = Text()
        self.buttons: dict[str, QPushButton] = {}
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom, self)
        self._layout.setContentsMargins(GAP, TIGHT + 2, GAP, TIGHT + 2)
        self._layout.setSpacing(GAP if wide else TIGHT)
        self._layout.addWidget(self.label, int(wide))  # stretched downward, it would take the room of a table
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
        self._layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignLeft)
        return widget

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(self._role, 0, 0.4))
            for ground in (theme.colour("background"), theme.colour(self._role, 0.1)):
                painter.setBrush(ground)
                painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), RADIUS - 2, RADIUS - 2)


class Floating(QWidget):
    """Holds messages over the foot of another widget, so that nothing moves when one appears."""

    def __init__(self, over: QWidget, *messages: Message) -> None:
        super().__init__(over)
        self._over, self._messages = over, messages
        column(*messages, holder=self)
        for watched in (over, *messages):
            watched.installEventFilter(self)
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kinds = QEvent.Type
        # Not as a message is resized: Qt would drop the size that it got meanwhile, and leave its words no room.
        resized = event.type() == kinds.Resize and watched is self._over
        if resized or event.type() in (kinds.ShowToParent, kinds.HideToParent, kinds.LayoutRequest):
            self._place()
        return False

    def _place(self) -> None:
        self.setVisible(not all(message.isHidden() for message in self._messages))
        width = min(self._over.width() - 2 * PAD, _FLOATING_LINES * self.fontMetrics().height())
        height = self.heightForWidth(width)
        self.setGeometry((self._over.width() - width) // 2, self._over.height() - height - WIDE, width, height)
        self.raise_()
