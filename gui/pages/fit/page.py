"""The Fit page: which model, and how good?"""

from functools import cached_property, partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.metrics import METRIC_CHOICES
from engine.project.goals import question_of
from engine.project.project import Metric

from ...plots.error_plot import ErrorPlot
from ...plots.fit_plot import FitPlot
from ...plots.plot import Plot
from ...plots.split_strip import SplitStrip
from ...state.document import Document
from ...widgets.controls import Choice, button, heading
from ...widgets.layouts import Card, Scrolling, column, row
from ...widgets.messages import Floating
from ...widgets.theme import GAP, TIGHT, Appearance
from ..page import Page
from .data import DataPanel
from .effect import EffectPanel
from .fit_bar import FitBar
from .flags import InputFlags
from .forecast import ForecastPanel
from .formulas import FormulaSearch
from .groups import GroupsPanel
from .leaderboard import Leaderboard
from .model import ModelPanel
from .parameters import ParameterPanel
from .result import ResultPanel
from .validation import ValidationPanel

_SIDE_LINES = 21  # a side's width, in line heights
_METRIC_TIP = "MSE is the mean squared error. RMSE is its square root, in y's own units. SSE is the sum, not the mean."


class FitPage(Page):
    view_requested = Signal(str)  # one of Explain's

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.flags = flags = InputFlags(document, self)
        self.data = DataPanel(document, appearance, flags)
        self.leaderboard = Leaderboard(document)
        self.formulas = FormulaSearch(document)
        finders = column(self.leaderboard.find_button, self.formulas.find_button, spacing=TIGHT)
        self.model = ModelPanel(document, appearance, finders)
        self.validation = ValidationPanel(document, appearance)
        self.fit_plot = FitPlot(document, appearance)
        self.fit_bar = FitBar(self.fit_plot)
        self.strip = SplitStrip(document, appearance)
        self.error_plot = ErrorPlot(document, appearance)
        self.metric_choice = Choice("Error metric", _METRIC_TIP, self._choose_metric, METRIC_CHOICES)
        self.metric_choice.setMaximumWidth(6 * self.fontMetrics().height())
        self._prefers_parameters: bool | None = None  # until the user says, the analysis decides
        tip = "Show the parameters, each with its interval."
        self.parameters_button = button("Parameters", tip, partial(self._prefer, True))
        document.loaded.connect(partial(self._prefer, None))
        self.result = ResultPanel(document, appearance, flags)

        sections = self.data, self.model, self.validation
        controls = Scrolling(column(*map(Card, sections), None))
        upper = Card(self.fit_bar, self.fit_plot, self.strip, margin=TIGHT, spacing=0)
        Floating(upper, *(section.problem for section in sections), self.data.generator.problem, *self.model.mistakes)
        titles = row(heading("Error by complexity"), None, self.formulas, self.parameters_button, self.metric_choice)
        titles.setContentsMargins(GAP, TIGHT, TIGHT, 0)
        self.errors = column(titles, self.error_plot, spacing=0)
        self.below = QStackedWidget()  # the errors, or whatever takes their place
        self.below.addWidget(self.errors)
        self.below.addWidget(self.leaderboard)
        self.leaderboard.toggled.connect(self._choose_lower_panel)
        document.project_changed.connect(self._make_way_for_formulas)
        self.leaderboard.reported.connect(self.reported)
        document.paced.connect(self._choose_lower_panel)
        self._choose_lower_panel()
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        for index, (card, share) in enumerate(((upper, 3), (Card(self.below, margin=TIGHT), 2))):
            self.splitter.addWidget(card)
            self.splitter.setStretchFactor(index, share)
        self.splitter.setSizes([390, 250])
        for side in (controls, self.result):
            side.setFixedWidth(_SIDE_LINES * self.fontMetrics().height())
        row(controls, self.splitter, self.result, holder=self, margin=GAP)
        self.result.notes.page_requested.connect(self.page_requested)
        self.fit_bar.map_button.clicked.connect(lambda: self.page_requested.emit("predict/settings"))
        document.project_changed.connect(self._show_metric)
        self._show_metric()

    @cached_property
    def parameters(self) -> ParameterPanel:
        """Like the pages, it is built on first use."""
        self.below.addWidget(panel := ParameterPanel(self.document, self.appearance, partial(self._prefer, False)))
        return panel

    @cached_property
    def groups(self) -> GroupsPanel:
        self.below.addWidget(panel := GroupsPanel(self.document, self.appearance))
        return panel

    @cached_property
    def forecast(self) -> ForecastPanel:
        self.below.addWidget(panel := ForecastPanel(self.document, self.appearance))
        return panel

    @cached_property
    def effect(self) -> EffectPanel:
        self.below.addWidget(panel := EffectPanel(self.document, self.appearance))
        panel.view_requested.connect(self.view_requested)
        return panel

    def results(self) -> list[QWidget]:
        return [self.result, self.below]

    def plots(self) -> dict[str, Plot]:
        plots: dict[str, Plot] = {"Fit": self.fit_plot, "Error": self.error_plot}
        return plots | {"Before and after adjusting": self.effect.plot} if self.document.project.effect else plots

    def _choose_lower_panel(self) -> None:
        analysis = self.document.analysis
        self.metric_choice.setVisible(not (analysis and analysis.response))
        if self.leaderboard.wanted:
            self.below.setCurrentWidget(self.leaderboard)
        elif self.document.project.recipe.family.horizon:
            self.below.setCurrentWidget(self.forecast)
        elif analysis and analysis.project.effect:
            self.below.setCurrentWidget(self.effect)
        elif analysis and analysis.project.group:
            self.below.setCurrentWidget(self.groups)
        else:
            is_measuring = analysis is not None and question_of(analysis.project) == "measure" and _has_terms(analysis)
            self.parameters_button.setVisible(is_measuring)
            wanted = analysis and (_has_no_sweep(analysis) or (is_measuring and self._wants_parameters(analysis)))
            self.below.setCurrentWidget(self.parameters if wanted else self.errors)

    def _wants_parameters(self, analysis: Analysis) -> bool:
        if self._prefers_parameters is None:
            project, is_line = analysis.project, analysis.model.term_count == 2
            return bool(is_line or project.y_error or project.derive or project.recipe.family.has_local_optima)
        return self._prefers_parameters

    def _prefer(self, parameters: bool | None) -> None:
        self._prefers_parameters = parameters
        self._choose_lower_panel()

    def _make_way_for_formulas(self) -> None:
        if self.formulas.task.running:
            self.leaderboard.put_away()

    def _choose_metric(self, metric: Metric) -> None:
        self.document.edit(replace(self.document.project, metric=metric), "choice of metric")

    def _show_metric(self) -> None:
        self.metric_choice.show_value(self.document.project.metric)


def _has_parameters(analysis: Analysis) -> bool:
    return analysis.model.predictor.expression is not None and analysis.model.is_least_squares


def _has_terms(analysis: Analysis) -> bool:
    return analysis.model.has_terms or _has_parameters(analysis)


def _has_no_sweep(analysis: Analysis) -> bool:
    """Then its parameters say more than its errors would."""
    return len(analysis.study.axis) == 1 and _has_parameters(analysis)
