"""The frame shared by the input panels."""

from PySide6.QtWidgets import QWidget

from ...state.document import Document
from ...widgets.controls import heading
from ...widgets.layouts import column
from ...widgets.messages import Message, Remedies
from ...widgets.theme import Appearance


class Section(QWidget):
    """A titled panel that redraws from the Document. The page floats its `problem` over the plot."""

    def __init__(self, title: str, topic: str, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document, self.topic = document, topic
        self.heading = heading(title)
        self.problem = Message(appearance, wide=True)
        document.paced.connect(self._follow)

    def lay_out(self, *widgets: QWidget) -> None:
        column(*widgets, holder=self, spacing=6)
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def _follow(self) -> None:
        document = self.document
        problem = None if document.sketching else document.problem
        if problem and problem.topic == self.topic:
            stale = " These results are from before that change." * (document.analysis is not None)
            remedies: Remedies = {"Undo the change": document.undo} if document.history.past else {}
            self.problem.say(f"{problem}{stale}", remedies)
        else:
            self.problem.clear()
        self.refresh()
