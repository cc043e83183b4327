"""The Predict page: what about this case?"""

from PySide6.QtWidgets import QStackedWidget, QTabBar

from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import described
from ...widgets.layouts import Card, column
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
        column(Card(self.tabs, stack), holder=self, margin=GAP)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)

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

    def close(self) -> bool:
        self.predictions.close()
        return super().close()
