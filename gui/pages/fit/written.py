"""The model as a person reads it: its equation or, where that would say nothing, what drives y."""

import html
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.analysis import Analysis
from engine.analysis.equations.equation import DATE_UNIT, equation_of
from engine.analysis.equations.styles import render
from engine.analysis.explain.effects import Effect
from engine.analysis.inference.model import FittedModel
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.sections.drivers import (
    MOST_WRITTEN_TERMS,
    effect_in_brief,
    is_better_said_in_words,
    leading_effects,
)
from engine.sections.equation import equations_of, labelled
from engine.sections.findings import Findings
from engine.sections.forecast.words import brief_lines
from engine.sections.term_words import ratio_lines

from ...widgets.controls import Text, heading
from ...widgets.layouts import Scrolling, column
from ...widgets.task import Task

_LEAST_LINES, _MOST_EFFECTS, _MOST_RATIOS = 2, 4, 12


class WrittenModel(Scrolling):
    """Lay out its `title` too."""

    def __init__(self) -> None:
        text, notes, task = Text(), Text(muted=True), Task("Working")
        super().__init__(column(text, notes, task, None))
        self.title, self.text, self.notes = heading("Equation"), text, notes
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.text.setAccessibleName("Equation")
        self.setMinimumHeight(_LEAST_LINES * self.fontMetrics().height())
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.task = task
        task.cancel_button.clicked.connect(self._cancelled)
        self._written: object = None

    def show_analysis(self, analysis: Analysis) -> None:
        by_group = analysis.project.recipe.grouping in ("shifted", "separate")
        in_words = is_better_said_in_words(analysis) and not by_group
        subject = (
            (analysis.study, analysis.complexity, analysis.refitted, analysis.board) if in_words else analysis.model
        )
        if subject == self._written:
            return
        self._written = subject
        self.task.stop()
        self.title.setText("Forecast" if analysis.forecast else "What drives y" if in_words else "Equation")
        if analysis.forecast:
            self._say(_paragraphs(map(html.escape, brief_lines(analysis, analysis.forecast))), "")
        elif in_words:
            self._say("", "Measuring what matters…")
            self.task.start(partial(_drivers, analysis), self._show_drivers, self._refused)
        elif by_group:
            self._show_groups(analysis.model)
        else:
            self._show_equation(analysis.model)

    def _show_equation(self, model: FittedModel) -> None:
        equation = equation_of(model, refine=False)
        ratios = _paragraphs(map(html.escape, ratio_lines(model, _MOST_RATIOS)))
        self._say(
            ratios + self._spaced(render(equation, "html")), " ".join(n for n in equation.notes if DATE_UNIT not in n)
        )

    def _show_groups(self, model: FittedModel) -> None:
        lines = [labelled(*each)[1] for each in equations_of(model, MOST_WRITTEN_TERMS, refine=False).items()]
        self._say(self._spaced("<br>".join(lines)), "" if lines else "This model has no short equation.")

    def _spaced(self, rich_text: str) -> str:
        line = self.fontMetrics().height() + 4  # or the first line's exponents lose their tops
        return f'<div style="line-height: {line}px">{rich_text}</div>'

    def _show_drivers(self, effects: list[Effect]) -> None:
        lines = [f"<b>{html.escape(own.input.column.name)}</b> {html.escape(effect_in_brief(own))}" for own in effects]
        more = "Explain has every input." if lines else "No input clearly lowers the error on held-out rows."
        self._say(_paragraphs(lines), more)

    def _cancelled(self) -> None:
        self._say("", "Cancelled. Explain measures what matters when you open it.")

    def _refused(self, problem: InputError) -> None:
        self._say("", str(problem))

    def _say(self, rich_text: str, notes: str) -> None:
        self.text.say(rich_text)
        self.notes.say(notes)


def _drivers(analysis: Analysis, progress: Progress) -> list[list[Effect]]:
    with pulsing(progress):
        return [leading_effects(Findings(analysis), _MOST_EFFECTS)]


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f'<div style="margin-bottom: 3px">{line}</div>' for line in lines)
