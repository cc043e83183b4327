"""The answer: a verdict, the errors, the equation and the notes. Each has a place of its own, and keeps it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.project import edits
from engine.sections.answer import verdict_of
from engine.sections.verdict import Verdict, change_since

from ...state.document import Document
from ...widgets.controls import Text, button, heading, menu_button
from ...widgets.layouts import Card, Slot, keep_place, row
from ...widgets.theme import GAP, TIGHT, Appearance
from .flags import InputFlags
from .notes import Notes
from .scores import Scores
from .written import WrittenModel

_VERDICT_LINES, _ESTIMATE_LINES = 10, 15  # an estimate has more to say, and the test rows' room to say it in


class ResultPanel(QWidget):
    """The window gives the Copy button its menu."""

    pinned = Signal()

    def __init__(self, document: Document, appearance: Appearance, flags: InputFlags) -> None:
        super().__init__()
        self.document = document
        self._shown: Analysis | None = None
        self._before: Analysis | None = None
        self._verdict: Verdict | None = None
        self.headline, self.details, self.term = heading(size="lead"), Text(), Text(muted=True)
        self.scores = Scores(document, appearance)
        self.written = WrittenModel()
        self.copy_button = menu_button("Copy", "Copy the equation as text, or for Excel, Python or LaTeX.")
        self.pin_button = button(
            "Pin", "Keep this model, to compare it with others on the same folds.", self.pin, "pin"
        )
        self.notes = Notes(document, appearance, flags)
        titles = row(self.written.title, None, self.pin_button, self.copy_button, spacing=TIGHT)
        titles.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._of_model = Card(self.scores), Card(titles, self.written)
        self._verdict_slot = Slot(_VERDICT_LINES, self.headline, self.details, self.term)
        verdict = Card(self._verdict_slot)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        for part, stretch in ((verdict, 0), (self._of_model[0], 0), (self._of_model[1], 1), (self.notes, 100)):
            layout.addWidget(part, stretch)
        for card in self._of_model:
            keep_place(card)
        document.paced.connect(self.refresh)
        self.refresh()

    def pin(self) -> None:
        if analysis := self.document.current:
            self.document.edit(edits.with_pin(analysis.asked, analysis.complexity, analysis.project.recipe), "pin")
            self.pinned.emit()

    def refresh(self) -> None:
        document, analysis = self.document, self.document.analysis
        for part in self._of_model:
            part.setVisible(analysis is not None)
        self.setEnabled(analysis is None or document.problem is None)
        if analysis:
            verdict = self._verdict_of(analysis)
            self.headline.say(verdict.headline)
            self.details.say(" ".join(verdict.details))
            self.term.say(self._change_to(analysis) or verdict.term)
            self.scores.show_analysis(analysis)
            self._verdict_slot.set_lines(_VERDICT_LINES if self.scores.has_test_part else _ESTIMATE_LINES)
            self.written.show_analysis(analysis)
        else:
            self._shown = None
            self.term.say("")
            self.headline.say("There is no model yet." if document.problem else "")
            self.details.say("Add points to the plot, and the model appears here." if document.sketching else "")

    def _verdict_of(self, analysis: Analysis) -> Verdict:
        if self._verdict is None or analysis is not self._shown:
            self._verdict = verdict_of(analysis)
        return self._verdict

    def _change_to(self, analysis: Analysis) -> str:
        """Against the model before this study, for as long as the same candidate is shown."""
        before, self._shown = self._shown, analysis
        if before is None or before.study is not analysis.study:
            self._before = before
        elif before.complexity != analysis.complexity:
            self._before = None
        return change_since(self._before, analysis) if self._before and analysis.project.goal == "predict" else ""
