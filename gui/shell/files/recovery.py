"""A copy of the unsaved project, offered back if the program did not close properly."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from engine.analysis.looks import Looks
from engine.base.progress import Progress
from engine.io.save.project_file import SUFFIX, save_project
from engine.project.project import Project

from ...state.document import Document
from .saving import Saver
from .shelf import Keeper, Shelf, Work, abandoned

_COPY = f"work{SUFFIX}"


class Recovery(Keeper):
    def __init__(self, document: Document, saver: Saver, folder: Path, parent: QObject) -> None:
        super().__init__(folder, _COPY, self._unsaved, parent)
        self._document, self._saver, self._folder = document, saver, folder
        document.paced.connect(self.schedule)
        saver.changed.connect(self.schedule)

    def abandoned(self) -> Shelf | None:
        return abandoned(self._folder, _COPY)

    def _unsaved(self) -> Work:
        work = self._document.project, self._document.looks
        return (work, partial(_write, *work)) if self._saver.modified else None


def _write(project: Project, looks: Looks, path: Path, progress: Progress) -> None:
    save_project(path, project, looks, progress)
