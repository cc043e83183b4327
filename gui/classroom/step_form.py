"""The words and views of one step of the user's own lesson."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from engine.teaching.lessons.captions import facts_for, problems_in
from engine.teaching.lessons.experiments import PLAIN_VIEWS
from engine.teaching.lessons.lesson import Step
from engine.teaching.lessons.lesson_file import MAX_TEXT, MAX_TITLE, MAX_VIEWS

from ..widgets.controls import Choice, checkbox, described, quietly
from ..widgets.layouts import row
from ..widgets.messages import Message
from ..widgets.theme import Appearance

_VIEW_TITLES = dict(zip(PLAIN_VIEWS, ("Fit", "Folds", "Errors", "Equation"), strict=True))
_USUAL_FACTS = {
    "verdict": "The verdict, in full",
    "test_verdict": "The test error in a sentence, once revealed",
    "degree": "The shown degree",
    "best": "The degree that validates best",
    "one_se": "The simplest degree that is about as good",
    "train_rmse": "Training error (RMSE)",
    "cv_rmse": "Validation error (RMSE)",
    "test_rmse": "Test error (RMSE), once revealed",
    "baseline_rmse": "Error of predicting the mean (RMSE)",
    "rows": "The number of rows",
    "folds": "The number of folds",
    "x": "The name of x",
    "y": "The name of y",
}
_LINES = {
    "title": ("Title", MAX_TITLE, "The heading of this step."),
    "question": ("Question", MAX_TEXT, "Something for the class to answer before you show the next step."),
    "formula": ("Formula", MAX_TEXT, r"Set beside the caption. Write it as in LaTeX: \frac{1}{n} \sum_i \hat{y}_i^2."),
}


class StepForm(QWidget):
    edited = Signal(object)  # the changed step

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._step: Step | None = None
        self.lines = {
            name: described(QLineEdit(maxLength=most), text, tip) for name, (text, most, tip) in _LINES.items()
        }
        for name, line in self.lines.items():
            line.textEdited.connect(partial(self._set, name))
        tip = r"What the step says. {{cv_rmse}} stands for a live number, and \(x^2\) is set as a formula."
        self.caption = described(QPlainTextEdit(tabChangesFocus=True), "Caption", tip)
        self.caption.textChanged.connect(lambda: self._set("caption", self.caption.toPlainText()))
        tip = "A number that is worked out as the step is shown, so it stays true after a new sample."
        self.facts = Choice("Insert a number", tip, self._insert)
        self.views = {
            name: checkbox(title, "Show this view on the step.", partial(self._show_view, name))
            for name, title in _VIEW_TITLES.items()
        }
        self.problems = Message(appearance, "validation")
        self.problems.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        layout = QFormLayout(self)
        layout.setContentsMargins(6, 0, 0, 0)
        layout.addRow("&Title", self.lines["title"])
        layout.addRow("&Caption", self.caption)
        layout.addRow("", self.facts)
        layout.addRow("&Question", self.lines["question"])
        layout.addRow("&Formula", self.lines["formula"])
        layout.addRow("Views", row(*self.views.values(), None))
        layout.addRow(self.problems)

    def show_step(self, step: Step | None) -> None:
        self._step = step
        self.setEnabled(step is not None)
        for name, line in self.lines.items():
            line.setText(getattr(step, name, ""))
        with quietly(self.caption):
            self.caption.setPlainText(step.caption if step else "")
        others = {name: name for name in sorted(facts_for(step) if step else ()) if name not in _USUAL_FACTS}
        self.facts.offer({"": "Insert a number…", **_USUAL_FACTS, **others})
        self.facts.show_value("")
        self._check()

    def _set(self, name: str, value: Any) -> None:
        if self._step is not None:
            self._step = replace(self._step, **{name: value})
            self.edited.emit(self._step)
            self._check()

    def _insert(self, name: str) -> None:
        if name:
            self.caption.insertPlainText(f"{{{{{name}}}}}")
            self.facts.show_value("")
            self.caption.setFocus()

    def _show_view(self, name: str, shown: bool) -> None:
        if self._step is not None:
            self._set("views", (*self._step.views, name) if shown else tuple(v for v in self._step.views if v != name))

    def _check(self) -> None:
        step, views = self._step, self._step.views if self._step else ()
        for name, box in self.views.items():
            box.setChecked(name in views)
            box.setEnabled(len(views) > 1 if name in views else len(views) < MAX_VIEWS)
        if step and len(step.caption) > MAX_TEXT:
            self.problems.say(f"The caption is over {MAX_TEXT:,} characters, so it cannot be saved. Shorten it.")
        else:
            self.problems.say(" ".join(problems_in(step)[:2]) if step else "")
