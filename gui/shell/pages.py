"""The pages, each built and wired on first use so that the launch stays short."""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from ..classroom.classroom import Classroom, Sight
from ..files.opening import Opener
from ..files.recent import RecentMenu
from ..pages.fit.page import FitPage
from ..pages.page import Page
from ..plots.plot import Plot
from ..state.document import Document
from ..widgets.controls import finish_typing
from ..widgets.theme import Appearance

if TYPE_CHECKING:
    from ..pages.data.page import DataPage
    from ..pages.explain.page import ExplainPage
    from ..pages.learn.page import LearnPage
    from ..pages.predict.page import PredictPage
    from ..pages.start.page import StartPage

P = TypeVar("P", bound=Page)

# Each page's name, which is also its icon's, and the question that it answers.
PAGES = {
    "start": "Open your own table, or try an example.",
    "data": "Is my table right? See, correct and filter its rows.",
    "fit": "Which model, and how good is it?",
    "explain": "Why does the model say this, and can I trust it?",
    "predict": "What about this case? Predict one, or a whole table.",
    "learn": "How does this work? Short lessons, and your own.",
}
# The view of a step that stands for each tab of Explain.
_EXPLAINED = {
    "terms": "equation",
    **{key: key for key in ("actual", "residuals", "qq", "learning", "penalties")},
}


class Pages(QStackedWidget):
    turned = Signal(str)
    reported = Signal(str)
    refused = Signal(str, object)

    def __init__(
        self, document: Document, appearance: Appearance, opener: Opener, recent: RecentMenu, classroom: Classroom
    ) -> None:
        super().__init__()
        self._shared = document, appearance
        self._opener, self._recent, self._classroom = opener, recent, classroom
        self.built: list[Page] = []
        self.current = "fit"
        self.fit = self._adopt(FitPage(*self._shared))
        self.fit.result.pinned.connect(self._compare)
        self.fit.view_requested.connect(self.explain_with)
        self.fit.data.filter_button.clicked.connect(self._filter)

    @cached_property
    def start(self) -> "StartPage":
        from ..pages.start.page import StartPage

        return self._adopt(StartPage(*self._shared, self._opener, self._recent))

    @cached_property
    def data(self) -> "DataPage":
        from ..pages.data.page import DataPage

        page = DataPage(*self._shared, self.fit.flags)
        page.table.menu_requested.connect(page.document.row_menu_requested.emit)
        return self._adopt(page)

    @cached_property
    def explain(self) -> "ExplainPage":
        from ..pages.explain.page import ExplainPage

        return self._adopt(ExplainPage(*self._shared))

    @cached_property
    def predict(self) -> "PredictPage":
        from ..pages.predict.page import PredictPage

        return self._adopt(PredictPage(*self._shared))

    @cached_property
    def learn(self) -> "LearnPage":
        from ..pages.learn.page import LearnPage

        return self._adopt(LearnPage(*self._shared, self._classroom))

    @property
    def busy(self) -> bool:
        return any(page.busy for page in self.built)

    def turn_to(self, place: str) -> None:
        """A page's name, or that and one of its views, as in "predict/settings"."""
        finish_typing()
        name, _, view = place.partition("/")
        if view:
            getattr(self, name).open_view(view)
        self.current = name
        self.setCurrentWidget(getattr(self, name))
        self.turned.emit(name)

    def grey_results(self, outdated: bool) -> None:
        for page in self.built:
            page.grey_results(outdated)

    def plots(self) -> dict[str, Plot]:
        return {title: plot for page in self.built for title, plot in page.plots().items()}

    def sight(self) -> Sight:
        views: tuple[str, ...] | None = ()
        if self.current == "explain":
            view = _EXPLAINED.get(self.explain.open_key)
            views = ("fit", view) if view else None
        elif self.current == "predict":
            views = ("prediction",) if self.predict.case.isVisible() else None
        return Sight(self.fit.fit_plot.overlays, self.fit.fit_plot.zoomed, views)

    def start_predicting(self) -> None:
        self.turn_to("predict")
        self.predict.start_predicting()

    def close(self) -> bool:
        for page in self.built:
            page.close()
        return super().close()

    def _filter(self) -> None:
        self.turn_to("data")
        self.data.filter_button.setChecked(True)

    def _compare(self) -> None:
        self.explain_with("compare")

    def explain_with(self, view: str) -> None:
        self.explain.open_view(view)
        self.turn_to("explain")

    def _adopt(self, page: P) -> P:
        self.built.append(page)
        self.addWidget(page)
        page.reported.connect(self.reported)
        page.refused.connect(self.refused)
        page.page_requested.connect(self.turn_to)
        return page
