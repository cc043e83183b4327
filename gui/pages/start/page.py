"""The Start page: what do I want to do?"""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from engine.project.sheet import typed_project

from ...files.opening import Opener
from ...files.recent import RecentMenu
from ...state.document import Document
from ...widgets.controls import Text, button, heading, primary_button
from ...widgets.icons import icon
from ...widgets.layouts import Card, Scrolling, column, row
from ...widgets.texts import menu_text
from ...widgets.theme import GAP, PAD, TIGHT, WIDE, Appearance
from ..page import Page
from .gallery import Gallery

_SIDE_LINES = 19  # the left side's width, in line heights


class StartPage(Page):
    def __init__(self, document: Document, appearance: Appearance, opener: Opener, recent: RecentMenu) -> None:
        super().__init__(document, appearance)
        self._opener, self._recent = opener, recent
        self._width = _SIDE_LINES * self.fontMetrics().height()
        self.open_button = primary_button("Open a file…", "A table, a workbook or a saved project.", opener.choose_file)
        self.paste_button = button("Paste cells", "Open cells that you copied in a spreadsheet.", opener.paste, "paste")
        tip = "Type your measurements into a blank sheet."
        self.new_button = button("Type it in", tip, partial(opener.open_example, typed_project), "edit")
        picture = QLabel(pixmap=icon("open").pixmap(2 * WIDE))
        words = (
            heading("Drop a table here"),
            Text("CSV, Excel, SPSS, Stata, Prism, Parquet, JSON or a project", muted=True),
        )
        for label in (picture, *words):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        own = Card(picture, *words, self.open_button, self.paste_button, self.new_button, margin=WIDE)
        own.setProperty("dropZone", True)
        self.recent_buttons: list[QPushButton] = []
        self._none_yet = Text("Files that you open or save appear here.", muted=True)
        self._recent_list = column(self._none_yet, spacing=0)
        titles = column(heading("Your data", "lead"), Text("Nothing leaves this computer.", muted=True), spacing=0)
        side = column(titles, own, Card(heading("Recent work"), self._recent_list, None))
        side.setFixedWidth(self._width)
        self.gallery = Gallery(appearance, opener.open_example)
        column(Scrolling(row(side, self.gallery, margin=WIDE - TIGHT, spacing=WIDE)), holder=self)

    def showEvent(self, event: QShowEvent) -> None:
        for old in self.recent_buttons:
            old.hide()
            old.deleteLater()
        self.recent_buttons = []
        layout = self._recent_list.layout()
        assert layout is not None
        before: QWidget = self.new_button
        for path in self._recent.paths:
            room = self._width - 2 * PAD - WIDE - 2 * GAP
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, room)
            entry = button(menu_text(name), str(path), partial(self._opener.open, path), "file")
            entry.setFlat(True)
            layout.addWidget(entry)
            self.setTabOrder(before, before := entry)
            self.recent_buttons.append(entry)
        self._none_yet.setVisible(not self.recent_buttons)
