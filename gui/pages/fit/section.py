"""The frame shared by the input panels."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...state.document import Document
from ...widgets.controls import heading
from ...widgets.messages import Message
from ...widgets.theme import Appearance


class Section(QWidget):
    """A titled panel that redraws from the Document, and shows the problems of its own topic."""

    problem_shown = Signal(QWidget)

    def __init__(self, title: str, topic: str, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document, self.topic = document, topic
        self.heading = heading(title)
        self.problem = Message(appearance)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(5)
        document.paced.connect(self._follow)

    def lay_out(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.body.addWidget(widget)
        self._follow()

    def refresh(self) -> None:
        raise NotImplementedError

    def _follow(self) -> None:
        problem = None if self.document.sketching else self.document.problem
        text = str(problem) if problem and problem.topic == self.topic else ""
        if text and text != self.problem.text():
            self.problem_shown.emit(self.problem)
        self.problem.say(text)
        self.refresh()
