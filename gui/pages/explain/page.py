"""The Explain page: why, and can I trust it?"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar

from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import described
from ...widgets.layouts import Card, column
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, Appearance
from ..page import Page
from .view import PlotView


@dataclass(frozen=True)
class Entry:
    title: str
    tab: str
    tip: str
    widget: str  # "module.Class", imported on first use to keep the launch quick


VIEWS = {
    "residuals": Entry("Residuals against fitted", "Residuals", "What the model misses.", ".diagnostics.ResidualsView"),
    "qq": Entry("Normal Q-Q", "Q-Q", "Whether the noise looks normal.", ".diagnostics.QuantilesView"),
    "actual": Entry(
        "Predicted against actual", "Actual", "How close each prediction comes.", ".diagnostics.ActualView"
    ),
    "learning": Entry("Learning curve", "Learning", "Whether more rows would help.", ".learning.LearningView"),
    "shuffles": Entry(
        "Would another shuffle change the answer?",
        "Shuffles",
        "How often each model wins when the folds are dealt again.",
        ".shuffles.ShufflesView",
    ),
    "coefficients": Entry(
        "Coefficients", "Coefficients", "Standard errors, intervals, R², AIC and BIC.", ".coefficients.CoefficientsView"
    ),
    "compare": Entry("Compare", "Compare", "Pinned models, scored on the same folds.", ".compare.CompareView"),
}


class ExplainPage(Page):
    """A tab for each view. A view is built when first shown, and works only while it is."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.views: dict[str, Any] = {}
        self.tabs = described(QTabBar(expanding=False), "Views", "Ways to check the model.")
        self.stack = QStackedWidget()
        for entry in VIEWS.values():
            self.tabs.setTabToolTip(self.tabs.addTab(entry.tab), tooltip(entry.tip))
        column(Card(self.tabs, self.stack), holder=self, margin=GAP)
        self.tabs.currentChanged.connect(self._show_current)

    def open_view(self, key: str) -> Any:
        self.tabs.setCurrentIndex(list(VIEWS).index(key))
        self._show_current()
        return self.views[key]

    def plots(self) -> dict[str, Plot]:
        return {VIEWS[key].title: view.plot for key, view in self.views.items() if isinstance(view, PlotView)}

    def showEvent(self, event: QShowEvent) -> None:
        self._show_current()

    def _show_current(self) -> None:
        key = list(VIEWS)[self.tabs.currentIndex()]
        if key not in self.views:
            module, name = VIEWS[key].widget.rsplit(".", 1)
            view = self.views[key] = getattr(import_module(module, __package__), name)(self.document, self.appearance)
            view.setAccessibleName(VIEWS[key].title)
            self.stack.addWidget(view)
            view.refresh()
        self.stack.setCurrentWidget(self.views[key])
