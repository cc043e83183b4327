"""The Predict page: what about this case?"""

from dataclasses import replace

from PySide6.QtWidgets import QStackedWidget, QTabBar

from engine.base.settings import declared
from engine.project.project import Intervals, Project

from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import checkbox, described
from ...widgets.layouts import Card, column, row
from ...widgets.settings_form import choice_for
from ...widgets.theme import GAP, Appearance
from ..page import Page
from .case import CaseView
from .predictions import PredictionsView


class PredictPage(Page):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.tabs = described(QTabBar(expanding=False), "What to predict", "One case that you type, or a file's rows.")
        self.case, self.predictions = CaseView(document, appearance), PredictionsView(document, appearance)
        stack = QStackedWidget()
        for title, view in (("One case", self.case), ("A whole table", self.predictions)):
            self.tabs.addTab(title)
            stack.addWidget(view)
        settings = declared(Project)
        self.intervals = choice_for(settings["intervals"], self._choose_intervals)
        self.intervals.setFixedWidth(8 * self.fontMetrics().height())
        self.below_zero = checkbox(settings["below_zero"].label, settings["below_zero"].help, self._allow_below_zero)
        column(Card(row(self.tabs, None, self.below_zero, "Intervals", self.intervals), stack), holder=self, margin=GAP)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        document.paced.connect(self._show_settings)
        self._show_settings()

    @property
    def writing(self) -> bool:
        return self.predictions.errand.runner.busy

    @property
    def write_failed(self) -> bool:
        return bool(self.predictions.status.text())

    def plots(self) -> dict[str, Plot]:
        return {"What if": self.case.plot}

    def start_predicting(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.case.focus_first_field()

    def _show_settings(self) -> None:
        project, analysis = self.document.project, self.document.analysis
        self.intervals.show_value(project.intervals)
        self.below_zero.setChecked(project.below_zero)
        self.below_zero.setVisible(project.below_zero or (analysis is not None and analysis.model.floor == 0))

    def _choose_intervals(self, intervals: Intervals) -> None:
        self.document.edit(replace(self.document.project, intervals=intervals), "choice of intervals")

    def _allow_below_zero(self, allow: bool) -> None:
        self.document.edit(replace(self.document.project, below_zero=allow), "choice of intervals")

    def close(self) -> bool:
        self.predictions.close()
        return super().close()
