"""The Predict page: what about this case?"""

from PySide6.QtWidgets import QHBoxLayout

from ...state.document import Document
from ...widgets.controls import heading
from ...widgets.layouts import Card
from ...widgets.theme import GAP, Appearance
from ..page import Page
from .form import PredictForm
from .predictions import PredictionsView


class PredictPage(Page):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.form, self.predictions = PredictForm(document), PredictionsView(document, appearance)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(GAP, GAP, GAP, GAP)
        layout.setSpacing(GAP)
        layout.addWidget(Card(heading("One case"), self.form, None), 1)
        layout.addWidget(Card(heading("A table"), self.predictions), 2)
        self.form.table_requested.connect(self.predictions.ask)

    @property
    def busy(self) -> bool:
        return super().busy or self.form.busy

    @property
    def writing(self) -> bool:
        return self.predictions.errand.runner.busy

    @property
    def write_failed(self) -> bool:
        return bool(self.predictions.status.text())

    def start_predicting(self) -> None:
        self.form.focus_first_field()

    def close(self) -> bool:
        self.form.close()
        self.predictions.close()
        return super().close()
