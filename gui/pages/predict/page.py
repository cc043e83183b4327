"""The Predict page: what about this case?"""

from msgspec.structs import replace
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.analysis.measure.inverse import can_solve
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
from .forecast import ForecastView
from .predictions import PredictionsView
from .readings import ReadingsView
from .settings import SettingsView


class PredictPage(Page):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.tabs = described(QTabBar(expanding=False), "What to predict", "One case that you type, or a file's rows.")
        self.case, self.predictions = CaseView(document, appearance), PredictionsView(document, appearance)
        self.forecast = ForecastView(document, appearance)
        self.readings = ReadingsView(document, appearance)
        self.settings = SettingsView(document, appearance)
        self._views = {
            "One case": self.case,
            "Forecast": self.forecast,
            "A whole table": self.predictions,
            "Best settings": self.settings,
            "x from y": self.readings,
        }
        self._stack = stack = QStackedWidget()
        for title, view in self._views.items():
            self.tabs.addTab(title)
            stack.addWidget(view)
        settings = declared(Project)
        self.intervals = choice_for(settings["intervals"], self._choose_intervals)
        self.intervals.setFixedWidth(8 * self.fontMetrics().height())
        self.below_zero = checkbox(settings["below_zero"].label, settings["below_zero"].help, self._allow_below_zero)
        self._settings = row(self.below_zero, "Intervals", self.intervals)
        column(Card(row(self.tabs, None, self._settings), stack), holder=self, margin=GAP)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        document.paced.connect(self._show_settings)
        self._show_settings()

    @property
    def writing(self) -> bool:
        return self.predictions.errand.runner.busy or self.forecast.panel.errand.runner.busy

    @property
    def write_failed(self) -> bool:
        return bool(self.predictions.status.text() or self.forecast.panel.status.text())

    def results(self) -> list[QWidget]:
        return [self._stack]

    def plots(self) -> dict[str, Plot]:
        if self.document.project.recipe.family.horizon:
            return {"Forecast": self.forecast.plot}
        others = {"x from y": self.readings.plot, "Contour map": self.settings.plot}
        return {"What if": self.case.plot} | {title: plot for title, plot in others.items() if plot.isVisible()}

    def open_view(self, name: str) -> None:
        if self.tabs.isTabVisible(index := list(self._views.values()).index(getattr(self, name))):
            self.tabs.setCurrentIndex(index)

    def start_predicting(self) -> None:
        if self.tabs.isTabVisible(0):
            self.tabs.setCurrentIndex(0)
            self.case.focus_first_field()

    def _show_settings(self) -> None:
        project, analysis = self.document.project, self.document.analysis
        is_forecast = bool(project.recipe.family.horizon)
        solves = can_solve(analysis) if analysis else self.tabs.isTabVisible(len(self._views) - 1)
        plain = dict.fromkeys((self.case, self.settings), not is_forecast)
        self._offer({**plain, self.forecast: is_forecast, self.predictions: True, self.readings: solves})
        self._settings.setVisible(not is_forecast)
        self.intervals.show_value(project.intervals)
        self.below_zero.setChecked(project.below_zero)
        is_number = not (analysis and analysis.response)  # a chance or a count has only one kind of interval
        stops = analysis is not None and analysis.model.floor == 0
        self.below_zero.setVisible(is_number and (project.below_zero or stops))
        self.intervals.setEnabled(is_number)

    def _offer(self, offered: dict[QWidget, bool]) -> None:
        """If the open tab goes, the first one takes its place."""
        shown = [offered[view] for view in self._views.values()]
        current = self.tabs.currentIndex() if shown[self.tabs.currentIndex()] else shown.index(True)
        for index, is_shown in enumerate(shown):
            if is_shown != self.tabs.isTabVisible(index):  # told again, Qt forgets that the bar needs laying out
                self.tabs.setTabVisible(index, is_shown)
        self.tabs.setCurrentIndex(current)

    def _choose_intervals(self, intervals: Intervals) -> None:
        self.document.edit(replace(self.document.project, intervals=intervals), "choice of intervals")

    def _allow_below_zero(self, allow: bool) -> None:
        self.document.edit(replace(self.document.project, below_zero=allow), "choice of intervals")

    def close(self) -> bool:
        self.predictions.close()
        return super().close()
