"""A copy of the unsaved project, offered back if the program did not close properly."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import json
from PySide6.QtCore import QObject

from engine.analysis.seal.looks import Looks
from engine.base.progress import Progress
from engine.io.save.atomic import write_bytes
from engine.io.save.journal import Journal
from engine.io.save.project_file import SUFFIX, Stamp
from engine.project.project import Project

from ..state.document import Document
from .saving import Saver
from .shelf import Keeper, Shelf, Work, abandoned

_COPY, _ORIGIN = f"work{SUFFIX}", "origin.json"
_Origin = tuple[str | None, Stamp | None]


class Recovery(Keeper):
    def __init__(self, document: Document, saver: Saver, folder: Path, parent: QObject) -> None:
        super().__init__(folder, _COPY, self._unsaved, parent)
        self._document, self._saver, self._folder = document, saver, folder
        self._journal = Journal()
        document.paced.connect(self.schedule)
        saver.changed.connect(self.schedule)

    def abandoned(self) -> Shelf | None:
        return abandoned(self._folder, _COPY)

    def supersede(self, recovered: Shelf) -> None:
        """The work takes up its project file again, as that was when last opened or saved."""
        with suppress(OSError, ValueError):
            path, stamp = json.decode((recovered.folder / _ORIGIN).read_bytes(), type=_Origin)
            self._saver.start_from(None, Path(path) if path else None, stamp=stamp)
        super().supersede(recovered)

    def _unsaved(self) -> Work:
        origin = str(self._saver.path) if self._saver.path else None, self._saver.stamp
        work = self._document.to_save, self._document.looks, origin
        return (work, partial(self._write, *work)) if self._saver.modified else None

    def _write(self, project: Project, looks: Looks, origin: _Origin, path: Path, progress: Progress) -> None:
        # Without an origin, a crash between the two writes cannot tie other work to this file.
        path.with_name(_ORIGIN).unlink(missing_ok=True)
        self._journal.write(project, looks, path, progress)
        with suppress(UnicodeError):  # a path that is not text
            write_bytes(path.with_name(_ORIGIN), json.encode(origin))
