"""One input's label, field and error."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from ...widgets.controls import Choice, Text, described
from .answer import Input


class InputField(QWidget):
    """It can be given another input, so that a few fields serve thousands."""

    def __init__(self, on_edit: Callable[[str, str], None]) -> None:
        super().__init__()
        self.name = ""
        self._on_edit = on_edit
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.line = QLineEdit()
        self.choice = Choice("", "", self._edited)
        self.error = Text(bold=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for widget, position in ((self.label, 0), (self.line, 1), (self.choice, 1)):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(widget, 0, position)
        grid.addWidget(self.error, 1, 0, 1, 2)
        grid.setColumnStretch(0, 4)
        grid.setColumnStretch(1, 5)
        self.line.textEdited.connect(self._edited)

    def show_input(self, item: Input, typed: str | None, error: str) -> None:
        self.name = name = item.column.name
        self.line.setVisible(not item.levels)
        self.choice.setVisible(bool(item.levels))
        if item.levels:
            described(self.choice, name, f"The {name} to predict for. It starts at the commonest one.")
            self.choice.offer(dict(zip(item.levels, item.levels, strict=True)))
            self.choice.show_value(typed if typed in item.levels else item.typical_text)
        else:
            described(self.line, name, f"The {name} to predict for. The model was fitted on {item.range_text}.")
            text = item.typical_text if typed is None else typed
            if text != self.line.text():
                self.line.setText(text)
                self.line.setCursorPosition(0)
        self.label.setToolTip((self.choice if item.levels else self.line).toolTip())
        self.error.say(error and f"⚠ {error}")
        self._elide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._elide()

    def _elide(self) -> None:
        self.label.setText(self.fontMetrics().elidedText(self.name, Qt.TextElideMode.ElideMiddle, self.label.width()))

    def _edited(self, text: str) -> None:
        self._on_edit(self.name, text)
