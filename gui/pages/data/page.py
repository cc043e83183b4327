"""The Data page: is my table right?"""

from ...state.document import Document
from ...widgets.layouts import Card, column
from ...widgets.theme import GAP, Appearance
from ..page import Page
from .table import RowTable


class DataPage(Page):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        self.table = RowTable(document, appearance)
        column(Card(self.table), holder=self, margin=GAP)
