"""The answer: a verdict, the errors, the equation and any warnings."""

import html
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.equations.equation import DATE_UNIT, equation_of
from engine.analysis.equations.styles import render
from engine.analysis.looks import REDEALT
from engine.analysis.model import FittedModel
from engine.base.settings import values_of
from engine.project import edits

from ...state.document import Document
from ...widgets.controls import Text, button, menu_button
from ...widgets.layouts import column, row
from ...widgets.messages import Message
from ...widgets.theme import PAD, Appearance, Theme
from .scores import Scores

_MOST_TERMS = 45
_MOST_WARNINGS = 6
_LONG_HEADLINE = 70


class ResultPanel(QWidget):
    """The window gives the Copy button its menu."""

    pinned = Signal()

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document = document
        self._written: FittedModel | None = None
        self.stale, self.invitation = Message(appearance), Text(muted=True)
        self.headline, self.details = Text(bold=True), Text()
        self.scores = Scores(document, appearance)
        self.equation, self.equation_notes = Text(), Text(muted=True)
        self.equation.setTextFormat(Qt.TextFormat.RichText)
        self.equation.setAccessibleName("Equation")
        self.copy_button = menu_button("Copy", "Copy the equation as text, or for Excel, Python or LaTeX.")
        self.warnings = [Message(appearance, "validation") for _ in range(_MOST_WARNINGS)]
        self.pin_button = button(
            "Pin to compare", "Keep this model, to compare it with others on the same folds.", self.pin
        )
        self._answer = column(
            column(self.headline, self.details),
            self.scores,
            row(self.pin_button, None),
            *self.warnings,
            column(row(Text("Equation", bold=True), None, self.copy_button), self.equation, self.equation_notes),
            spacing=12,
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(PAD, PAD, PAD, PAD)
        layout.addWidget(self.stale)
        layout.addWidget(self.invitation)
        layout.addWidget(self._answer)
        layout.addStretch(1)
        document.paced.connect(self.refresh)
        self.refresh()

    def pin(self) -> None:
        if analysis := self.document.current:
            self.document.edit(edits.with_pin(analysis.project, analysis.complexity), "pin")
            self.pinned.emit()

    def refresh(self) -> None:
        document, analysis = self.document, self.document.analysis
        sketching = document.sketching
        self._answer.setVisible(analysis is not None)
        self._answer.setEnabled(document.problem is None)
        if document.problem and analysis:
            cause = "The last change cannot be fitted; see the left panel. These results are from before it."
            self.stale.say(cause, {"Undo the change": document.undo} if document.history.past else None)
        else:
            self.stale.say("There is no model yet; see the left panel." if document.problem and not sketching else "")
        self.invitation.say("Add points to the plot, and the model appears here." if sketching else "")
        if analysis:
            self.headline.say(analysis.verdict.headline)
            self.headline.setFont(Theme().font(1.3 if len(self.headline.text()) < _LONG_HEADLINE else 1, bold=True))
            self.details.say(" ".join(analysis.verdict.details))
            self.scores.show_analysis(analysis)
            self._show_warnings(analysis)
            if analysis.model is not self._written:
                self._show_equation(analysis.model)

    def _show_equation(self, model: FittedModel) -> None:
        self._written, terms = model, model.term_count
        if not model.has_terms:
            self.equation.say("It has none. Use Predict, or export the script.")
            self.equation_notes.say("")
        elif terms > _MOST_TERMS:
            self.equation.say(html.escape(f"It has {terms:,} terms. Copy it, or see Coefficients on the Explain page."))
            self.equation_notes.say("")
        else:
            equation = equation_of(model, refine=False)
            line = self.fontMetrics().height() + 4  # or the first line's exponents lose their tops
            self.equation.say(f'<div style="line-height: {line}px">{render(equation, "html")}</div>')
            self.equation_notes.say(" ".join(note for note in equation.notes if DATE_UNIT not in note))

    def _show_warnings(self, analysis: Analysis) -> None:
        remedies = {
            advice.notice: {advice.action: partial(self._follow, values_of(advice.validation))}
            for advice in analysis.study.advice
        }
        notices = [notice for notice in analysis.notices if notice != REDEALT]  # that one stands beside the score
        for message, notice in zip(self.warnings, notices, strict=False):
            message.say(notice.message, remedies.get(notice))
        for message in self.warnings[len(notices) :]:
            message.clear()

    def _follow(self, settings: dict[str, object]) -> None:
        self.document.edit(edits.with_validation(self.document.project, **settings), "change of split")
