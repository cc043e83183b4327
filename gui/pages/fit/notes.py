"""Suggestions and warnings: one sentence each, with the button that acts on it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.seal.looks import looks_notice
from engine.base.wording import counted
from engine.sections.notes.note import Note
from engine.sections.notes.notes import notes_on
from engine.sections.notes.suggestions import suggestions_for

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import Line, described
from ...widgets.layouts import Scrolling, column, row
from ...widgets.messages import Message
from ...widgets.popover import Popover
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, TIGHT, Appearance
from .flags import InputFlags


class Notes(QWidget):
    """They rise from the foot of the page and a new one goes on top, so that no button moves from under the mouse."""

    page_requested = Signal(str)

    def __init__(self, document: Document, appearance: Appearance, flags: InputFlags) -> None:
        super().__init__()
        self._document, self._appearance, self._flags = document, appearance, flags
        self.shown: dict[str, Message] = {}  # by kind
        self._runner = Runner(self)
        self._suggestions: list[Note] = []
        self._asked: object = None
        self._answered: Analysis | None = None
        self.title = Line(muted=True)
        self.full_text = described(QPlainTextEdit(readOnly=True), "Every note in full", "Each cause and its remedy.")
        self.full_text.setMinimumHeight(20 * self.fontMetrics().height())
        tip = "Read every warning behind these notes."
        self.in_full = Popover("Read in full", "Notes in full", tip, self.full_text, lines=32)
        self.in_full.setFlat(True)
        self._list = QVBoxLayout(holder := QWidget())
        self._list.setContentsMargins(0, 0, 0, 0)
        self._list.setSpacing(TIGHT)
        self._scrolling = Scrolling(holder)
        self._scrolling.setMinimumHeight(1)
        self._footer = row(self.title, None, self.in_full)
        self._footer.setContentsMargins(GAP, 0, 0, 0)
        column(self._scrolling, self._footer, holder=self, spacing=0)
        document.project_changed.connect(self._forget)
        document.paced.connect(self._ask)
        document.paced.connect(self._refresh)
        flags.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """No taller than its notes, which leaves the rest to the equation."""
        self._list.invalidate()
        self.setMaximumHeight(max(self._list.heightForWidth(self.width()), 0) + self._footer.sizeHint().height())

    def _forget(self) -> None:
        self._runner.cancel()
        self._asked = None

    def _ask(self) -> None:
        """The last suggestions stay until the next are ready, so that they do not flicker."""
        document, analysis = self._document, self._document.current
        if document.analysis is None:
            self._suggestions, self._asked, self._answered = [], None, None
        elif analysis and analysis.model is not self._asked and document.history.gesture is None:
            self._asked, found = analysis.model, partial(self._suggested, analysis)
            self._runner.submit(partial(suggestions_for, analysis), found, lambda _: found([]))

    def _suggested(self, analysis: Analysis, suggestions: list[Note]) -> None:
        self._answered, self._suggestions = analysis, suggestions
        self._refresh()

    def _refresh(self) -> None:
        analysis, looks = self._document.analysis, looks_notice(self._document.look_count)
        notes = notes_on(analysis, self._flags.by_name, [looks] if looks else []) if analysis else []
        notes = [*self._suggestions, *notes] if analysis else []
        for kind in self.shown.keys() - {note.kind for note in notes}:
            old = self.shown.pop(kind)
            old.hide()
            self._list.removeWidget(old)
            old.deleteLater()
        for note in reversed(notes):
            if note.kind not in self.shown:
                self.shown[note.kind] = Message(
                    self._appearance, "accent" if note in self._suggestions else _role(note)
                )
                self._list.insertWidget(0, self.shown[note.kind])
            message = self.shown[note.kind]
            message.say(note.sentence, {note.action: partial(self._follow, note)} if note.action else None)
            message.setToolTip(tooltip(note.messages[0] if note.messages else note.sentence))
        self.title.setText(counted(len(notes), "note"))
        self.setVisible(bool(notes))
        self._fit()
        if (
            text := "\n\n".join(said for note in notes for said in note.messages or [note.sentence])
        ) != self.full_text.toPlainText():
            self.full_text.setPlainText(text)

    def _follow(self, note: Note) -> None:
        analysis = self._answered if note in self._suggestions else self._document.analysis
        if analysis and analysis.asked == self._document.project:  # or the remedy would take back a newer edit
            self._document.edit(note.remedy or analysis.asked, "suggested change")
            if note.page:
                self.page_requested.emit(note.page)


def _role(note: Note) -> str:
    if note.kind.startswith("decided-"):
        return "faint"
    return "test" if note.kind.startswith("test-") else "validation" if note.remedy else "faint"
