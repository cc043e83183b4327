"""A tab bar that makes room instead of scrolling, so that the first tab stays in sight."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QTabBar

_ROOMY_TABS = 4
_LEAST_LINES = 3  # a shortened tab's width, in line heights


class TabBar(QTabBar):
    """When it is crowded only the current tab has a close button, and the others' titles are shortened."""

    def __init__(self) -> None:
        super().__init__()
        self.currentChanged.connect(self.make_room)

    def minimumTabSizeHint(self, index: int) -> QSize:
        whole = self.tabSizeHint(index)
        least = QSize(_LEAST_LINES * self.fontMetrics().height(), whole.height())
        return whole if index in (0, self.currentIndex()) else whole.boundedTo(least)

    def tabRemoved(self, index: int) -> None:
        self.make_room()

    def make_room(self) -> None:
        for index in range(self.count()):
            shown = self.count() <= _ROOMY_TABS or index == self.currentIndex()
            for side in QTabBar.ButtonPosition:
                if close := self.tabButton(index, side):
                    close.setFixedWidth(close.sizeHint().width() * shown)
        self.setElideMode(Qt.TextElideMode.ElideRight)  # which also lays the tabs out again
