"""One case: its inputs, its prediction, what would change it, and why it is what it is."""

from collections.abc import Hashable
from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.explain.what_if import WhatIfs
from engine.base.problems import InputError

from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import Line, Text, button, described, heading
from ...widgets.layouts import column, row
from ...widgets.messages import Message
from ...widgets.task import Task
from ...widgets.theme import GAP, TIGHT, WIDE, Appearance, sized
from .answer import Answer, Case, answer_for
from .form import CaseForm
from .waterfall import Waterfall

SIMILAR = "Fill in the rest from a similar row"
_FORM_LINES = 21  # its width, in line heights
_UNCHANGED = "This is the typical case. Change an input to see how far it moves the prediction."


class CaseView(QWidget):
    """It works only while visible. Every message has a place kept for it, so that nothing moves."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document, self.task = document, Task("Working")
        self.runner = self.task.runner
        self.case, self.answer = Case(), Answer()
        self._what_ifs, self._typed_for = WhatIfs(), document.project.source.identity
        self._asked: Hashable = None
        self._answered: Analysis | None = None
        self._wants_focus = False
        self.typical_button = button("Reset", "Start again from a typical case.", partial(self._set, Case()))
        tip = "Start from the training row that is selected in the sheet or on a plot."
        self.row_button = button("Use selected row", tip, self._use_selected)
        self.origin, self.form = Line(muted=True), CaseForm()
        self.headline, self.interval, self.basis = Line(), Line(), Text(muted=True)
        self.headline.setFont(sized("title"))
        described(self.headline, "Prediction", "The shown model's best guess for these inputs.")
        described(self.interval, "Prediction interval", "95% of new cases like this one should fall in here.")
        self.warning = Message(appearance, "validation", wide=True)
        self.plot, self.why = Plot(appearance), Waterfall(appearance)
        self._lay_out()
        self.task.shown_changed.connect(self._wait)
        self.task.cancel_button.clicked.connect(self._cancelled)
        self.form.edited.connect(self._edited)
        self.form.focused.connect(self._follow)
        document.paced.connect(self._refresh)
        document.selection_changed.connect(self._enable_buttons)

    def focus_first_field(self) -> None:
        """Now or, if the fields are still being worked out, when they arrive."""
        self._wants_focus = self.runner.busy or self._asked is None
        if not self._wants_focus:
            self.form.focus_first_field()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._wants_focus = False

    def _lay_out(self) -> None:
        line = self.fontMetrics().lineSpacing()
        inputs = column(row(self.typical_button, self.row_button, None), self.origin, self.form)
        inputs.setFixedWidth(_FORM_LINES * line)
        notes = column(self.basis, None)
        notes.setFixedHeight(2 * line)
        warnings = column(self.warning, None)
        warnings.setFixedHeight(3 * line + 2 * GAP)
        self._why = column(heading("Why this prediction"), self.why)
        what_if = column(heading("What if one input changes"), self.plot)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, TIGHT, 0, 0)
        grid.setHorizontalSpacing(WIDE)
        grid.addWidget(inputs, 0, 0, 2, 1)
        self.headline.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        grid.addWidget(column(row(self.headline, self.task), self.interval, notes, warnings, spacing=TIGHT), 0, 1, 1, 2)
        for position, part in enumerate((what_if, self._why), 1):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
            grid.addWidget(part, 1, position)
        grid.setColumnStretch(1, 3)
        grid.setColumnStretch(2, 2)

    def _refresh(self) -> None:
        document = self.document
        if self._typed_for != document.project.source.identity and document.project.truth is None:
            self.case, self._typed_for = Case(), document.project.source.identity
            self.form.search.clear()
        analysis = None if document.problem else document.analysis
        if analysis is None:
            self._withdraw(f"There is no fitted model to predict with. {document.problem}" * bool(document.problem))
        elif self.isVisible() and (subject := (analysis.model_key, self.case)) != self._asked:
            if self._answered and self._answered.model_key != subject[0] and document.history.gesture is None:
                self._withdraw("")
            self._asked = subject
            work = partial(answer_for, self._what_ifs, analysis, self.case)
            self.task.start(lambda progress: [work(progress)], partial(self._show, analysis), self._refused)
        self._enable_buttons()

    def _set(self, case: Case) -> None:
        self.case = case
        self._refresh()

    def _edited(self, name: str, text: str) -> None:
        self._set(Case({**self.case.typed, name: text}, self.case.row, name))

    def _follow(self, name: str) -> None:
        self._set(replace(self.case, along=name))

    def _selected(self) -> int | None:
        selection, analysis = self.document.selection, self.document.analysis
        usable = analysis and len(selection) == 1 and selection[0] in analysis.study.split.training_rows
        return int(selection[0]) if usable else None

    def _use_selected(self) -> None:
        self._set(Case(row=self._selected(), along=self.case.along))

    def _enable_buttons(self) -> None:
        self.row_button.setEnabled(self._selected() is not None)

    def _withdraw(self, reason: str) -> None:
        self.task.stop()
        self._asked = None
        self._show(None, Answer(warning=reason))

    def _wait(self, is_slow: bool) -> None:
        """The fields stay, since one may be being typed in."""
        if is_slow and self.runner.awaited:
            self._show(self._answered, Answer(inputs=self.answer.inputs, values=self.answer.values))

    def _cancelled(self) -> None:
        self.headline.setText("No prediction")
        self.warning.say("Cancelled.", {"Start again": self._start_again})

    def _start_again(self) -> None:
        self._asked = None
        self._refresh()

    def _refused(self, problem: InputError) -> None:
        self._withdraw(str(problem))

    def _show(self, analysis: Analysis | None, answer: Answer) -> None:
        self._answered, self.answer = analysis, answer
        self.form.show_case(answer, self.case.typed)
        changed = sum(item.column.name in self.case.typed for item in answer.inputs)
        self.origin.setText(answer.origin and f"From {answer.origin}." + f" You set {changed:,}." * bool(changed))
        self.headline.setText(answer.headline or ("No prediction" if answer.warning else "Working…"))
        self.interval.setText(answer.interval)
        self.basis.say(answer.basis)
        remedy = partial(self._set, replace(self.case, row=answer.similar_row))
        offered = answer.similar_row not in (None, self.case.row)
        self.warning.say(answer.warning, {SIMILAR: remedy} if offered else None)
        if answer.chart:
            self.plot.show_chart(answer.chart)
        else:
            self.plot.explain("This model uses no input." * bool(answer.headline))
        self.why.show_steps(answer.account, _UNCHANGED * bool(answer.chart))
        if self._wants_focus and analysis:
            self._wants_focus = False
            self.form.focus_first_field()
