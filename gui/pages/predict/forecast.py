"""The forecast with room to spare: its picture, beside its table, its groups and its record."""

from collections.abc import Hashable

from PySide6.QtWidgets import QHBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.sections.answer import verdict_of
from engine.sections.forecast.words import forecast_title, interval_note

from ...plots.chart import Chart
from ...plots.fit_chart import whole_fit_chart
from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import Line, Text, primary_button
from ...widgets.layouts import Slot, column, filling, keep_place, row
from ...widgets.theme import TIGHT, WIDE, Appearance, sized
from ..explain.view import View, Work
from ..fit.forecast import ForecastPanel
from ..fit.model_options import RecipeForm
from ..fit.scores import REVEAL_AND_FORECAST


class ForecastView(View[Chart]):
    reading = "The coming steps, each with a 95% interval, and how each method did from earlier origins."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.panel = ForecastPanel(document, appearance)
        self.plot, self.title = Plot(appearance), Line()
        self.plot.setAccessibleName("The series and its forecast")
        self.title.setFont(sized("lead"))
        self.verdict: Text = Text()
        self.horizon = RecipeForm(document, appearance, {"forecast"})
        self.reveal_button = primary_button(*REVEAL_AND_FORECAST, document.reveal)
        super().__init__(document, self._laid_out())

    def subject(self, analysis: Analysis) -> Hashable:
        project = analysis.project
        view = analysis.fold and analysis.fold.index, project.colour_by, project.log_x, project.log_y
        return analysis.study, analysis.complexity, analysis.refitted, analysis.assessment is None, view

    def work(self, analysis: Analysis) -> Work[Chart]:
        return lambda _: [whole_fit_chart(analysis)]

    def refresh(self, *, even_if_hidden: bool = False) -> None:
        self.horizon.show_only(["forecast"] if self.document.project.recipe.family.horizon else [])
        super().refresh(even_if_hidden=even_if_hidden)

    def present(self, chart: Chart, analysis: Analysis) -> None:
        if (found := analysis.forecast) is None:
            self.explain("This model is not a forecast.")
            return
        self.plot.show_chart(chart)
        self.title.setText(forecast_title(analysis, found))
        self.reveal_button.setVisible(bool(found.withheld))
        verdict = verdict_of(analysis)
        self.verdict.say(" ".join([verdict.headline, *verdict.details]))
        self.hint.setText(interval_note(found))

    def explain(self, reason: str) -> None:
        self.plot.explain(reason)
        for line in (self.title, self.verdict):
            line.setText("")
        self.reveal_button.hide()

    def close(self) -> bool:
        self.panel.close()
        return super().close()

    def _laid_out(self) -> QWidget:
        keep_place(self.reveal_button)
        self.horizon.setFixedWidth(12 * self.plot.fontMetrics().height())
        layout = QHBoxLayout(body := QWidget())
        layout.setContentsMargins(0, TIGHT, 0, 0)
        layout.setSpacing(WIDE)
        layout.addWidget(column(self.title, Slot(3, self.verdict), filling(self.plot), spacing=TIGHT), 1)
        layout.addWidget(column(row(self.horizon, None, self.reveal_button), filling(self.panel)), 1)
        return body
