"""The Fit page: which model, and how good?"""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QWidget

from engine.analysis.metrics import METRIC_TITLES
from engine.project.project import Metric

from ...plots.error_plot import ErrorPlot
from ...plots.fit_plot import FitPlot
from ...plots.plot import Plot
from ...plots.split_strip import SplitStrip
from ...state.document import Document
from ...widgets.controls import Choice, heading
from ...widgets.layouts import Card, Scrolling, column, row
from ...widgets.theme import GAP, TIGHT, Appearance
from ..page import Page
from .data import DataPanel
from .fit_bar import FitBar
from .model import ModelPanel
from .result import ResultPanel
from .validation import ValidationPanel

_LAYOUT_MS = 30
_SIDE_LINES = 21  # a side's width, in line heights
_METRIC_TIP = "MSE is the mean squared error. RMSE is its square root, in y's own units. SSE is the sum, not the mean."


class FitPage(Page):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.data = DataPanel(document, appearance)
        self.model = ModelPanel(document, appearance)
        self.validation = ValidationPanel(document, appearance)
        self.fit_plot = FitPlot(document, appearance)
        self.fit_bar = FitBar(self.fit_plot)
        self.strip = SplitStrip(document, appearance)
        self.error_plot = ErrorPlot(document, appearance)
        self.metric_choice = Choice("Error metric", _METRIC_TIP, self._choose_metric, METRIC_TITLES)
        self.metric_choice.setMaximumWidth(6 * self.fontMetrics().height())
        self.result = ResultPanel(document, appearance)

        sections = self.data, self.model, self.validation
        self._controls = Scrolling(column(*map(Card, sections), None))
        for section in sections:
            section.problem_shown.connect(self._scroll_to)
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        self.splitter.addWidget(Card(self.fit_bar, self.fit_plot, self.strip, margin=TIGHT, spacing=0))
        errors = row(heading("Error"), None, self.metric_choice)
        self.splitter.addWidget(Card(errors, self.error_plot, margin=TIGHT, spacing=0))
        self.splitter.setStretchFactor(0, 3)
        self.splitter.setStretchFactor(1, 2)
        self.splitter.setSizes([390, 250])
        answer = Card(Scrolling(self.result), margin=0)
        for side in (self._controls, answer):
            side.setFixedWidth(_SIDE_LINES * self.fontMetrics().height())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(GAP, GAP, GAP, GAP)
        layout.setSpacing(GAP)
        for widget in (self._controls, self.splitter, answer):
            layout.addWidget(widget)
        document.project_changed.connect(self._show_metric)
        self._show_metric()

    def plots(self) -> dict[str, Plot]:
        return {"Fit": self.fit_plot, "Error": self.error_plot}

    def _scroll_to(self, widget: QWidget) -> None:
        """Once it has been laid out."""
        QTimer.singleShot(_LAYOUT_MS, widget, lambda: self._controls.ensureWidgetVisible(widget))

    def _choose_metric(self, metric: Metric) -> None:
        self.document.edit(replace(self.document.project, metric=metric), "choice of metric")

    def _show_metric(self) -> None:
        self.metric_choice.show_value(self.document.project.metric)
