"""A copy of unsaved work, offered back if the program did not close properly."""

import secrets
import shutil
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.analysis.looks import Looks
from engine.base.problems import InputError
from engine.io.save.project_file import SUFFIX, save_project
from engine.project.project import Project

from ...state.document import Document
from ...state.runner import Runner
from .saving import Saver

_COPY = f"work{SUFFIX}"
_PAUSE_MS = 1500
_CELLS_PER_MS = 500  # a large table is copied less often


class Shelf:
    """One window's folder. Its lock tells other windows that the owner is still running."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.copy = folder, folder / _COPY
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process has gone

    @property
    def when(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.copy.stat().st_mtime))

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


class Recovery(QObject):
    refused = Signal(str)

    def __init__(self, document: Document, saver: Saver, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._saver, self._folder = document, saver, folder
        self._shelf = Shelf(folder / secrets.token_hex(8))
        self._copied: tuple[Project, Looks] | None = None
        self._superseded: list[Shelf] = []
        self._warned = False
        self.runner = Runner(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep_now)
        document.paced.connect(self._schedule)
        saver.changed.connect(self._schedule)

    def abandoned(self) -> Shelf | None:
        """The latest work left by a window that has gone. It is claimed, so that no other window offers it."""
        copies = sorted(self._folder.glob(f"*/{_COPY}"), key=lambda copy: -copy.stat().st_mtime)
        shelves = (Shelf(copy.parent) for copy in copies if copy != self._shelf.copy)
        return next((shelf for shelf in shelves if shelf.claim()), None)

    def supersede(self, recovered: Shelf) -> None:
        """Recovered work stays where it was until this window holds its own copy."""
        self._superseded.append(recovered)
        self.keep_now()

    def keep_now(self) -> None:
        if self.runner.busy:
            self._schedule()
            return
        work = (self._document.project, self._document.looks) if self._saver.modified else None
        if work == self._copied:
            return
        self._copied = work
        if work is None:
            self._shelf.copy.unlink(missing_ok=True)
            self._drop_superseded()
            return
        try:
            self._shelf.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self._failed(InputError(f"{error.strerror}."))
            return
        self._shelf.claim()
        self.runner.submit(
            partial(save_project, self._shelf.copy, *work), lambda _: self._drop_superseded(), self._failed
        )

    def close(self) -> None:
        """The user has saved the work, or let it go."""
        self._timer.stop()
        self.runner.close()
        self._shelf.remove()
        self._drop_superseded()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            table = self._document.project.table
            self._timer.start(_PAUSE_MS + table.row_count * len(table.columns) // _CELLS_PER_MS)

    def _drop_superseded(self) -> None:
        while self._superseded:
            self._superseded.pop().remove()

    def _failed(self, problem: InputError) -> None:
        if not self._warned:
            self._warned = True
            self.refused.emit(f"The copy that guards against a crash could not be kept, so save often. {problem}")
