"""The Explain page: why, and can I trust it?"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from msgspec import Struct
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.checks.influence import has_influence
from engine.analysis.checks.replicates import has_replicates
from engine.analysis.explain.penalty_path import has_penalty_path
from engine.sections.registry import TOPICS
from engine.sections.topic import Topic

from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import described, heading
from ...widgets.layouts import Card, column
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, Appearance
from ..page import Page
from .section_view import SectionView


class Entry(Struct, frozen=True):
    tab: str
    title: str
    question: str
    widget: str | Topic  # "module.Class", imported on first use to keep the launch quick; or the section to show
    applies: Callable[[Analysis], bool] | None = None  # if given, the tab is there only where this holds
    suits_forecasts: bool = True


def _has_amounts(analysis: Analysis) -> bool:
    """A miss of a yes or no shows nothing in a plot."""
    return not (analysis.response and analysis.response.yes)


VIEWS = {
    "matters": Entry(
        "What matters",
        "Effect",
        "Which inputs drive the prediction, and how?",
        ".matters.MattersView",
        suits_forecasts=False,
    ),
    "penalties": Entry(
        "Penalty path",
        "Penalty path",
        "Which terms grow as the penalty is relaxed?",
        ".penalties.PenaltiesView",
        lambda analysis: has_penalty_path(analysis.model),
    ),
    "actual": Entry(
        "Accuracy",
        "Predicted against actual",
        "How close does each prediction come?",
        ".diagnostics.ActualView",
        _has_amounts,
    ),
    "residuals": Entry(
        "Residuals",
        "Residuals against fitted",
        "Is there a pattern in what the model misses?",
        ".diagnostics.ResidualsView",
        _has_amounts,
    ),
    "qq": Entry(
        "Q-Q",
        "Normal Q-Q",
        "Do the misses look like normal noise?",
        ".diagnostics.QuantilesView",
        lambda analysis: analysis.response is None,
    ),
    "unusual": Entry(
        "Unusual rows",
        "Unusual rows",
        "Which rows pull the fit most?",
        ".unusual.UnusualView",
        lambda analysis: has_influence(analysis.model),
    ),
    "replicates": Entry(
        "Replicates",
        "Replicates",
        "Does the curve pass as near the means as it should?",
        ".replicates.ReplicatesView",
        has_replicates,
    ),
    "learning": Entry("Learning curve", "Learning curve", "Would more rows help?", ".learning.LearningView"),
    "shuffles": Entry(
        "Shuffles",
        "Shuffles",
        "Would another shuffle change the answer?",
        ".shuffles.ShufflesView",
        lambda analysis: analysis.project.effect is None,
        suits_forecasts=False,
    ),
    "compare": Entry(
        "Compare", "Compare", "Which of the pinned models does best on the same folds?", ".compare.CompareView"
    ),
}


_OWN_VIEWS = {"calls": ".calls.CallsView"}  # for the sections that have controls


def _entries() -> dict[str, Entry]:
    """Every section that asks a question follows the first view."""
    sections = {
        own.key: Entry(own.name, own.name, own.question, _OWN_VIEWS.get(own.key, own), own.applies)
        for own in TOPICS
        if own.question
    }
    return {"matters": VIEWS["matters"], **sections, **VIEWS}


class ExplainPage(Page):
    """A tab for each view. A view is built when first shown, and works only while it is."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.entries, self.views = _entries(), dict[str, Any]()
        self.tabs = described(QTabBar(expanding=False), "Views", "Ways to check the model.")
        self.question, self.stack = heading(size="lead"), QStackedWidget()
        for entry in self.entries.values():
            self.tabs.setTabToolTip(self.tabs.addTab(entry.tab), tooltip(entry.question))
        column(Card(self.tabs, self.question, self.stack), holder=self, margin=GAP)
        self.tabs.currentChanged.connect(self._show_current)
        document.analysed.connect(self._offer_views)
        self._offer_views()

    @property
    def open_key(self) -> str:
        return list(self.entries)[self.tabs.currentIndex()]

    def open_view(self, key: str) -> Any:
        self.tabs.setCurrentIndex(list(self.entries).index(key))
        self._show_current()
        return self.views[key]

    def results(self) -> list[QWidget]:
        return [self.stack]

    def plots(self) -> dict[str, Plot]:
        return {self.entries[key].title: plot for key, view in self.views.items() for plot in view.findChildren(Plot)}

    def showEvent(self, event: QShowEvent) -> None:
        self._show_current()

    def _offer_views(self) -> None:
        analysis = self.document.analysis
        is_forecast = bool(analysis and analysis.forecast)
        offered = [
            (entry.applies is None or (analysis is not None and entry.applies(analysis)))
            and (entry.suits_forecasts or not is_forecast)
            for entry in self.entries.values()
        ]
        current = self.tabs.currentIndex() if offered[self.tabs.currentIndex()] else offered.index(True)
        for index in sorted(range(len(offered)), key=lambda index: index != current):
            if offered[index] != self.tabs.isTabVisible(index):
                self.tabs.setTabVisible(index, offered[index])
            self.tabs.setCurrentIndex(current)

    def _show_current(self) -> None:
        key = self.open_key
        if key not in self.views:
            view = self.views[key] = self._made(self.entries[key].widget)
            view.setAccessibleName(self.entries[key].title)
            self.stack.addWidget(view)
            view.refresh()
        self.question.say(self.entries[key].question)
        self.stack.setCurrentWidget(self.views[key])

    def _made(self, widget: str | Topic) -> Any:
        if isinstance(widget, Topic):
            return SectionView(self.document, self.appearance, widget)
        module, name = widget.rsplit(".", 1)
        return getattr(import_module(module, __package__), name)(self.document, self.appearance)
