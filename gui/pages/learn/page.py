"""The Learn page: how does this work?"""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.teaching.lessons.catalogue import list_lessons
from resources import LESSONS

from ...classroom.classroom import Classroom
from ...state.document import Document
from ...widgets.controls import Text, heading
from ...widgets.layouts import Scrolling, column
from ...widgets.theme import GAP, TIGHT, WIDE, Appearance
from ...widgets.tiles import Tile, cover
from ..page import Page

_COLUMNS = 5
# By lesson. Each also has a drawing of that name in resources/covers.
_QUESTIONS = {
    "likelihood": "Why square the errors?",
    "matrices": "One formula finds every weight.",
    "features": "How can a linear model bend?",
    "overfitting": "When a perfect fit is a bad one.",
    "generalisation": "How will it do on new rows?",
    "train-validate-test": "Three sets, with three jobs.",
    "k-fold": "Every row takes a turn.",
    "leave-one-out": "As many folds as rows.",
    "estimates": "Validation has errors too.",
    "bias-variance": "Two ways to be wrong.",
    "future": "Shuffling flatters a forecast.",
    "leakage": "How to predict pure noise.",
    "recipe": "Split, choose, assess, predict.",
    "penalties": "Keep the terms, and shrink them.",
    "splines": "Better shapes than powers.",
    "more-data": "When more rows are not more data.",
    "outliers": "How one point moves a line.",
    "double-descent": "More weights than rows.",
}


class LearnPage(Page):
    def __init__(self, document: Document, appearance: Appearance, classroom: Classroom) -> None:
        super().__init__(document, appearance)
        self._classroom = classroom
        self.tiles: dict[str, Tile] = {}
        self._lessons = list_lessons(LESSONS)
        for number, entry in enumerate(self._lessons, 1):
            start = partial(classroom.start, entry.name, resume=True)
            self.tiles[entry.name] = Tile(f"{number}. {entry.title}", _QUESTIONS[entry.name], appearance, start)
        self.tiles["file"] = Tile("Open a lesson file", "Play one that someone saved.", appearance, classroom.open)
        self.tiles["own"] = Tile("Write your own", "Turn your fits into steps.", appearance, classroom.edit)
        grid = QGridLayout(gallery := QWidget())
        grid.setContentsMargins(0, GAP, 0, 0)
        grid.setSpacing(GAP)
        for place, (name, tile) in enumerate(self.tiles.items()):
            tile.show_picture(cover(name))
            grid.addWidget(tile, *divmod(place, _COLUMNS))
        words = Text("Live lessons of a few minutes each. Each carries on where you left it.", muted=True)
        content = column(heading("Learn", "title"), words, gallery, margin=WIDE - TIGHT, spacing=TIGHT)
        column(Scrolling(content), holder=self)

    def showEvent(self, event: QShowEvent) -> None:
        for entry in self._lessons:
            tile = self.tiles[entry.name]
            tile.progress = self._classroom.progress(entry.name)
            tile.setAccessibleDescription(f"{tile.progress:.0%} seen")
