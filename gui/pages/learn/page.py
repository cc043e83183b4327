"""The Learn page: how does this work?"""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.teaching.lessons.catalogue import Entry, list_lectures, list_lessons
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
    "model-evaluation": "From maximum likelihood to k-fold, with Page Down alone.",
    "cross-validation": "From overfitting to k-fold.",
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
        self._classroom, self._appearance = classroom, appearance
        self.tiles: dict[str, Tile] = {}
        lectures, lessons = list_lectures(LESSONS), list_lessons(LESSONS)
        self._lessons = lectures + lessons
        for entry in lectures:
            self._add(entry, f"Lecture: {entry.title}")
        self.tiles["file"] = Tile("Open a file", "A lesson, or homework.", appearance, classroom.open)
        self.tiles["own"] = Tile("Write your own", "A lesson, or a playlist.", appearance, classroom.edit)
        for number, entry in enumerate(lessons, 1):
            self._add(entry, f"{number}. {entry.title}")
        grid = QGridLayout(gallery := QWidget())
        grid.setContentsMargins(0, GAP, 0, 0)
        grid.setSpacing(GAP)
        place = 0
        for name, tile in self.tiles.items():
            width = 1 if place else 2  # the full lecture leads, and the first row is then full
            tile.show_picture(cover(name))
            grid.addWidget(tile, *divmod(place, _COLUMNS), 1, width)
            place += width
        words = Text("Two whole lectures, and lessons of a few minutes. Each carries on where you left it.", muted=True)
        content = column(heading("Learn", "title"), words, gallery, margin=WIDE - TIGHT, spacing=TIGHT)
        column(Scrolling(content), holder=self)

    def _add(self, entry: Entry, title: str) -> None:
        start = partial(self._classroom.start, entry.name, resume=True)
        self.tiles[entry.name] = Tile(title, _QUESTIONS[entry.name], self._appearance, start)

    def showEvent(self, event: QShowEvent) -> None:
        for entry in self._lessons:
            tile = self.tiles[entry.name]
            tile.progress = self._classroom.progress(entry.name)
            tile.setAccessibleDescription(f"{tile.progress:.0%} seen")
