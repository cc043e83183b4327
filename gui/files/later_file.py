"""Choosing and reading a file that goes with the open project: to predict, to replace its data, or to append."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.io.read.options import AUTOMATIC, ReadOptions
from engine.io.read.outcome import Reading, SheetError
from engine.project.project import Project

from ..importing import ImportDialog
from ..state.document import Document
from .opening import TABLES

Read = Callable[[Project, Path, ReadOptions, Progress], Reading]
Use = Callable[[Path, Reading], None]
# Runs work off the GUI thread, and hands on its result or its refusal.
Run = Callable[[Callable[[Progress], Reading], Callable[[Reading], None], Callable[[InputError], None]], None]


class LaterFile:
    """A doubtful reading is previewed first."""

    def __init__(self, document: Document, owner: QWidget, run: Run, refuse: Callable[[InputError], None]) -> None:
        self._document, self._owner, self._run, self._refuse = document, owner, run, refuse
        self._folder = Path()
        self.dialog: ImportDialog | None = None

    def ask(self, title: str, read: Read, use: Use) -> bool:
        kinds = f"Tables ({TABLES});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._owner.window(), title, str(self._folder), kinds)
        if name:
            path = Path(name)
            self._folder, reading = path.parent, partial(read, self._document.project, path)
            arrived = partial(self._arrived, path, reading, use)
            self._run(partial(reading, AUTOMATIC), arrived, arrived)
        return bool(name)

    def close(self) -> None:
        if self.dialog:
            self.dialog.reject()

    def _arrived(self, path: Path, read: "partial[Reading]", use: Use, outcome: Reading | InputError) -> None:
        self._document.originals.add(path)
        if isinstance(outcome, Reading) and not outcome.needs_preview:
            use(path, outcome)
        elif isinstance(outcome, Reading) or (isinstance(outcome, SheetError) and len(outcome.sheets) > 1):
            self.dialog = ImportDialog(path.name, read, outcome, self._owner.window())
            self.dialog.finished.connect(partial(self._previewed, path, use))
            self.dialog.open()
        else:
            self._refuse(outcome)

    def _previewed(self, path: Path, use: Use, accepted: int) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog:
            dialog.deleteLater()
            if accepted and dialog.reading:
                use(path, dialog.reading)
