"""The error plot, and the views that open beside it on request."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QMenu, QSizePolicy, QTabBar, QTabWidget

from engine.analysis.metrics import METRIC_TITLES
from engine.base.settings import Metric

from ...plots.error_plot import ErrorPlot
from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import Choice, button, described
from ...widgets.layouts import row
from ...widgets.texts import tooltip
from ...widgets.theme import Appearance
from .tab_bar import TabBar
from .view import PlotView, View


@dataclass(frozen=True)
class Entry:
    title: str  # in the menu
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
    "predictions": Entry(
        "Predictions", "Predictions", "Predict the rows of a file.", "..predict.predictions.PredictionsView"
    ),
}
_METRIC_TIP = "MSE is the mean squared error. RMSE is its square root, in y's own units. SSE is the sum, not the mean."


class ViewTabs(QTabWidget):
    """A closed view is kept, hidden and idle, so that closing a tab never waits for its job."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self._bar = TabBar()
        self.setTabBar(self._bar)
        self.setDocumentMode(True)
        self.setTabsClosable(True)
        self.document, self.appearance = document, appearance
        self.views: dict[str, Any] = {}
        self.error_plot = ErrorPlot(document, appearance)
        self.addTab(self.error_plot, "Error")
        self.setTabToolTip(0, tooltip("Error against complexity. Click a complexity to show that model."))
        for side in QTabBar.ButtonPosition:
            self.tabBar().setTabButton(0, side, None)
        self.tabBar().setAccessibleName("Views")
        self.tabBar().setExpanding(False)
        self.setUsesScrollButtons(True)
        self.menu = QMenu("More views", self, toolTipsVisible=True)
        for key, entry in VIEWS.items():
            self.menu.addAction(entry.title, partial(self.open_view, key)).setToolTip(tooltip(entry.tip))
        self.menu.addSeparator()
        self._close_action = self.menu.addAction("Close this view", self._close_current)
        self.metric_choice = Choice("Error metric", _METRIC_TIP, self._choose_metric, METRIC_TITLES)
        self.metric_choice.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.metric_choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.more_button = button("More views", "Residuals, the learning curve, coefficients and other checks.")
        self.more_button.setMenu(self.menu)
        self.setCornerWidget(row(self.metric_choice, self.more_button))
        self.tabCloseRequested.connect(self.removeTab)
        self.currentChanged.connect(self._current_changed)
        document.project_changed.connect(self._show_metric)
        self._show_metric()
        self._current_changed()

    @property
    def open_keys(self) -> list[str]:
        return sorted((key for key, view in self.views.items() if self.indexOf(view) > 0), key=self._position)

    @property
    def busy(self) -> bool:
        return any(view.busy for view in self.views.values() if isinstance(view, View))

    @property
    def sheet_views(self) -> list[Any]:
        """The views that copy and save tables."""
        return [view for view in self.views.values() if hasattr(view, "errand")]

    def open_view(self, key: str) -> None:
        self.setCurrentIndex(self._add(key))

    def restore(self, keys: Iterable[str]) -> None:
        """Open just these tabs, behind the error plot. A key from another version is ignored."""
        self.setCurrentIndex(0)
        while self.count() > 1:
            self.removeTab(1)
        for key in keys:
            if key in VIEWS:
                self._add(key)

    def plots(self) -> dict[str, Plot]:
        """The open plots. One behind another tab may be blank until `bring_up` has let it compute."""
        views = {VIEWS[key].title: self.views[key] for key in self.open_keys}
        return {"Error": self.error_plot} | {title: v.plot for title, v in views.items() if isinstance(v, PlotView)}

    def bring_up(self, plot: Plot) -> None:
        """Show a plot's tab. It is up to date once `busy` is false."""
        self.setCurrentWidget(plot if plot is self.error_plot else plot.parentWidget())

    def predict_file(self) -> None:
        if self._view("predictions").ask():
            self.open_view("predictions")

    def shut_down(self) -> None:
        for view in self.views.values():
            if isinstance(view, View):
                view.shut_down()

    def _view(self, key: str) -> Any:
        if key not in self.views:
            module, name = VIEWS[key].widget.rsplit(".", 1)
            view = self.views[key] = getattr(import_module(module, __package__), name)(self.document, self.appearance)
            view.setParent(self)
            view.setAccessibleName(VIEWS[key].title)
            view.refresh()
        return self.views[key]

    def _position(self, key: str) -> int:
        return self.indexOf(self._view(key))

    def _add(self, key: str) -> int:
        if self._position(key) < 0:
            index = self.addTab(self.views[key], VIEWS[key].tab)
            self.setTabToolTip(index, tooltip(f"{VIEWS[key].tab}: {VIEWS[key].tip}"))
            for side in QTabBar.ButtonPosition:
                if close := self.tabBar().tabButton(index, side):
                    described(close, f"Close {VIEWS[key].tab}", "Close this view. More views opens it again.")
            self._bar.make_room()
        return self._position(key)

    def _close_current(self) -> None:
        self.removeTab(self.currentIndex())

    def _current_changed(self) -> None:
        self._close_action.setEnabled(self.currentIndex() > 0)

    def _choose_metric(self, metric: Metric) -> None:
        self.document.edit(replace(self.document.project, metric=metric), "choice of metric")

    def _show_metric(self) -> None:
        self.metric_choice.show_value(self.document.project.metric)
