"""A copy of unsaved work in a folder of its own, which outlasts a crash."""

import secrets
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.base.problems import InputError
from engine.base.progress import Progress

from ..state.runner import Runner

_PAUSE_MS, _RETRY_MS = 1000, 5000

# Unsaved work as a value to compare, and how to write it to a path; None if all is saved.
Work = tuple[object, Callable[[Path, Progress], None]] | None


class Shelf:
    """One window's folder. Its lock tells other windows that the owner is still running."""

    def __init__(self, copy: Path) -> None:
        self.folder, self.copy = copy.parent, copy
        self._lock = QLockFile(str(self.folder.with_suffix(".lock")))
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


def abandoned(folder: Path, name: str) -> Shelf | None:
    """The latest work left by a window that has gone. It is claimed, so that no other window offers it."""
    copies = sorted(folder.glob(f"*/{name}"), key=lambda copy: -copy.stat().st_mtime)
    return next((shelf for shelf in map(Shelf, copies) if shelf.claim()), None)


class Keeper(QObject):
    """Call `schedule` whenever the work may have changed."""

    refused = Signal(str)

    def __init__(self, folder: Path, name: str, work: Callable[[], Work], parent: QObject) -> None:
        super().__init__(parent)
        self.shelf, self._work = Shelf(folder / secrets.token_hex(8) / name), work
        self._copied: object = None
        self._superseded: list[Shelf] = []
        self._warned = False
        self.runner = Runner(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep_now)

    def schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_PAUSE_MS)

    def supersede(self, recovered: Shelf) -> None:
        """Recovered work stays where it was until this window holds its own copy."""
        self._superseded.append(recovered)
        self.keep_now()

    def keep_now(self) -> None:
        if self.runner.busy:
            self.schedule()
            return
        state, write = self._work() or (None, None)
        if state == self._copied:
            return
        if write is None:
            shutil.rmtree(self.shelf.folder, ignore_errors=True)
            self._written(None)
            return
        try:
            self.shelf.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self._failed(InputError(f"{error.strerror}."))
            return
        self.shelf.claim()
        self.runner.submit(partial(write, self.shelf.copy), lambda _: self._written(state), self._failed)

    def close(self) -> None:
        """The user has saved the work, or let it go."""
        self._timer.stop()
        self.runner.close()
        self.shelf.remove()
        self._written(None)

    def _written(self, state: object) -> None:
        self._copied = state
        while self._superseded:
            self._superseded.pop().remove()

    def _failed(self, problem: InputError) -> None:
        self._timer.start(_RETRY_MS)
        if not self._warned:
            self._warned = True
            self.refused.emit(f"The copy that guards against a crash could not be kept, so save often. {problem}")
