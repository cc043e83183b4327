"""What both menus are made of."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from ...state.document import Document
from ...widgets.texts import tooltip

NO_MODEL = "There is no fitted model to export. Wait for the fit, or correct the problem that stops it."


def add_menu(parent: QMenu, text: str, tip: str) -> QMenu:
    menu = QMenu(text, parent, toolTipsVisible=True)
    parent.addMenu(menu).setToolTip(tooltip(tip))
    return menu


class Enabler(QObject):
    """Keeps a menu's entries enabled only while the analysis is of the project as it stands."""

    def __init__(self, menu: QMenu, document: Document) -> None:
        super().__init__(menu)
        self._menu, self._document = menu, document
        document.paced.connect(self._update)
        self._update()

    def _update(self) -> None:
        enabled = self._document.current is not None
        for action in self._menu.actions():
            action.setEnabled(enabled)
