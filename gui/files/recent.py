"""The files that were opened or saved last."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QMenu, QWidget

from ..widgets.controls import action
from ..widgets.texts import menu_text

_KEPT = 8


class RecentMenu(QMenu):
    chosen = Signal(Path)

    def __init__(self, settings: QSettings, parent: QWidget) -> None:
        super().__init__("Open &Recent", parent, toolTipsVisible=True)
        self._settings = settings
        self.aboutToShow.connect(self.fill)
        self.setEnabled(bool(self.paths))

    @property
    def paths(self) -> list[Path]:
        stored = self._settings.value("recent", [], list)
        return [Path(text) for text in stored] if isinstance(stored, list) else []

    @property
    def folder(self) -> Path:
        """Where file dialogs start."""
        return self.paths[0].parent if self.paths else Path.home()

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.absolute(), *self.paths]))[:_KEPT]
        self._settings.setValue("recent", [str(path) for path in paths])
        self.setEnabled(True)

    def fill(self) -> None:
        self.clear()
        for number, path in enumerate(self.paths, 1):
            action(self, f"&{number}  {menu_text(path.name)}", str(path), on_trigger=partial(self.chosen.emit, path))
