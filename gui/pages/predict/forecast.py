"""The forecast: its picture, its table and its record."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.outlook import Outlook
from engine.base.problems import InputError
from engine.io.export.grids import write_grid
from engine.sections.answer import verdict_of
from engine.sections.forecast import forecast_grid, record_grid

from ...files.destinations import Destinations
from ...plots.chart import Chart
from ...plots.fit_chart import whole_fit_chart
from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import Line, Text, button, heading, primary_button
from ...widgets.layouts import Slot, column, filling, keep_place, row
from ...widgets.sheet import Sheet
from ...widgets.theme import GAP, TIGHT, WIDE, Appearance, sized
from ..explain.sheet_view import SheetView
from ..explain.view import Work
from ..fit.model_options import RecipeForm
from ..fit.scores import REVEAL_AND_FORECAST

_SIDE_LINES = 27  # the tables' width, in line heights


class ForecastView(SheetView[Chart]):
    reading = "The coming steps, each with a 95% interval, and how each method did from earlier origins."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("Forecast", "The forecast for each step. Ctrl+C copies the selection.")
        self.record = Sheet("Record", "How each method did when it forecast rows that it had not seen.")
        self.plot, self.title = Plot(appearance), Line()
        self.plot.setAccessibleName("The series and its forecast")
        self.title.setFont(sized("lead"))
        self.verdict: Text = Text()
        self.record_title = heading("Record")
        self.horizon = RecipeForm(document, appearance, {"forecast"})
        self.reveal_button = primary_button(*REVEAL_AND_FORECAST, document.reveal)
        super().__init__(document, appearance, self._laid_out(), self.table, self.record)
        self._destinations = Destinations(document)
        self._outlook: Outlook | None = None
        self.save_button = button("Save as CSV…", "Write the forecast and its interval to a new file.", self._save)
        self.footer.addWidget(self.save_button)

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
        if (outlook := analysis.outlook) is None:
            self.explain("This model is not a forecast.")
            return
        self._outlook = outlook
        self.plot.show_chart(chart)
        self.title.setText(f"Forecast of {outlook.title}")
        self.reveal_button.setVisible(bool(outlook.withheld))
        self.table.show_grid(forecast_grid(outlook))
        self.record.show_grid(record_grid(outlook))
        self.record_title.setText(outlook.record_title)
        verdict = verdict_of(analysis)
        self.verdict.say(" ".join([verdict.headline, *verdict.details]))
        self.hint.setText(outlook.basis)
        self.copy_button.setEnabled(True)
        self.save_button.setEnabled(True)

    def explain(self, reason: str) -> None:
        super().explain("")
        self._outlook = None
        self.plot.explain(reason)
        for line in (self.title, self.verdict):
            line.setText("")
        self.reveal_button.hide()
        self.save_button.setEnabled(False)

    def _laid_out(self) -> QWidget:
        line = self.plot.fontMetrics().height()
        keep_place(self.reveal_button)
        self.horizon.setFixedWidth(12 * line)
        self.record.setFixedHeight(4 * (line + 7) + 2 * GAP)
        side = column(row(self.horizon, None, self.reveal_button), self.table, self.record_title, self.record)
        side.setFixedWidth(_SIDE_LINES * line)
        layout = QHBoxLayout(body := QWidget())
        layout.setContentsMargins(0, TIGHT, 0, 0)
        layout.setSpacing(WIDE)
        main = column(self.title, Slot(2, self.verdict), filling(self.plot), spacing=TIGHT)
        layout.addWidget(main, 1)
        layout.addWidget(side)
        return body

    def _save(self) -> None:
        outlook = self._outlook
        try:
            path = self._destinations.ask(self.document.project.source.name, "forecast", ".csv")
        except InputError as error:
            self.report(error)
            return
        if path and outlook:
            self.run_errand(partial(write_grid, path, forecast_grid(outlook)), partial(self._saved, path))

    def _saved(self, path: Path, _: None) -> None:
        self.hint.setText(f"Saved {path.name}.")
