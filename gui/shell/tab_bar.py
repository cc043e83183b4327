"""The project's analyses, as tabs. With one there are none to show, only the button that adds another."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QTabBar, QToolButton, QWidget

from engine.base.problems import InputError
from engine.project import tabs
from engine.project.goals import tab_titles, title_of

from ..state.document import Document
from ..widgets.controls import action, described, finish_typing, quietly
from ..widgets.layouts import row
from ..widgets.texts import menu_text, tooltip
from ..widgets.theme import TIGHT


class AnalysisTabs(QWidget):
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        bar = QTabBar(expanding=False, tabsClosable=True, drawBase=False, elideMode=Qt.TextElideMode.ElideMiddle)
        self.bar = described(bar, "Analyses", "Each tab is another analysis of this table. Double-click to rename one.")
        self.bar.currentChanged.connect(self._show)
        self.bar.tabCloseRequested.connect(self._close)
        self.bar.tabBarDoubleClicked.connect(self._rename)
        tip = "Start another analysis of this table, as a copy of this one."
        self.new_action = action(self, "New &Tab", tip, "Ctrl+Shift+T", self._add)
        self._of_several = [
            action(self, "Next Ta&b", "Show the next analysis.", "Ctrl+Tab", self._show_next),
            action(self, "Rena&me Tab…", "Give this analysis a title, for its tab and its report.", "", self._rename),
            action(self, "C&lose Tab", "Close this analysis. Undo brings it back.", "Ctrl+W", self._close),
        ]
        self.new_action.setIconText("+")
        self.new_button = QToolButton(autoRaise=True)
        self.new_button.setDefaultAction(self.new_action)
        self.new_button.setAccessibleName("New tab")
        row(self.bar, self.new_button, holder=self, spacing=TIGHT)
        self._titles: list[str] = []
        document.project_changed.connect(self._refresh)
        self._refresh()

    @property
    def menu_actions(self) -> list[QAction]:
        return [self.new_action, *self._of_several]

    def _refresh(self) -> None:
        project = self._document.project
        titles = tab_titles(tabs.every_tab(project)) if project.other_tabs else []
        with quietly(self.bar):
            while self.bar.count() > len(titles):
                self.bar.removeTab(len(titles))
            for at, title in enumerate(titles if titles != self._titles else ()):
                if at == self.bar.count():
                    self.bar.addTab("")
                self.bar.setTabText(at, menu_text(title))
                self.bar.setTabToolTip(at, tooltip(title))
            self.bar.setCurrentIndex(project.tab)
        self._titles = titles
        self.bar.setVisible(bool(titles))
        for each in self._of_several:
            each.setEnabled(bool(titles))

    def _add(self) -> None:
        finish_typing()
        try:
            self._document.edit(tabs.with_new_tab(self._document.project), "new tab")
        except InputError as error:
            self.refused.emit(str(error))

    def _show(self, at: int) -> None:
        """Looking at another tab is no edit, so it is no step to undo."""
        finish_typing()
        self._document.amend(tabs.with_tab_shown(self._document.project, at))

    def _show_next(self) -> None:
        self._show((self._document.project.tab + 1) % self.bar.count())

    def _close(self, at: int | None = None) -> None:
        project = self._document.project
        self._document.edit(tabs.without_tab(project, project.tab if at is None else at), "closing of a tab")

    def _rename(self, at: int | None = None) -> None:
        project = self._document.project
        if (at := project.tab if at is None else at) >= 0:
            title, accepted = QInputDialog.getText(self, "Rename", "Title:", text=title_of(tabs.every_tab(project)[at]))
            if accepted:
                self._document.edit(tabs.with_tab_title(self._document.project, at, title), "title")
