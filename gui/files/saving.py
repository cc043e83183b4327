"""Saving the project, and asking before unsaved work is dropped."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.looks import Looks
from engine.problems import InputError
from engine.project import Project, table_digest
from engine.storage.project_file import SUFFIX, save_project
from engine.study import study_key

from ..document import Document
from ..progress import BUSY
from ..runner import Runner
from .recent import RecentMenu

Button = QMessageBox.StandardButton


class Saver(QObject):
    changed = Signal()  # `path` or `modified` may have
    reported = Signal(str)
    refused = Signal(str)

    def __init__(self, document: Document, runner: Runner, recent: RecentMenu, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._runner, self._recent, self._window = document, runner, recent, window
        self.start_from(document.project, example=True)

    def start_from(self, kept: Project | None, path: Path | None = None, example: bool = False) -> None:
        """`kept` is what could be had again without saving, or None where this is the only copy."""
        self.path, self._kept, self._example = path, kept, example
        self._looks = self._document.look_count
        self.changed.emit()

    @property
    def modified(self) -> bool:
        """Before the first save, only looking at another degree or metric is not yet work."""
        project, kept = self._document.project, self._kept
        if kept is None or self._document.look_count > self._looks:
            return True
        return project != kept if self.path else study_key(project) != study_key(kept)

    @property
    def only_explored(self) -> bool:
        """An example whose rows are untouched, which another example may replace without a question."""
        project = self._document.project
        marked = project.excluded or project.deleted or project.pins
        return self._example and not marked and table_digest(project.table) == project.source.identity

    def confirm(self, then: Callable[[], object]) -> None:
        """Do `then` once the work is saved, or the user has let it go."""
        if not self.modified:
            then()
            return
        question = f"<qt>Save your work on “{html.escape(self._document.project.source.name)}”?</qt>"
        choices = Button.Save | Button.Discard | Button.Cancel
        answer = QMessageBox.question(self._window, "Unsaved work", question, choices, Button.Save)
        if answer == Button.Save:
            self.save(then)
        elif answer == Button.Discard:
            then()

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.path:
            self._write(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        stem = Path(self._document.project.source.name.replace("/", " ").replace("*", " ")).stem
        start = self.path or self._recent.folder / f"{stem}{SUFFIX}"
        name, _ = QFileDialog.getSaveFileName(self._window, "Save project", str(start), f"Foldlab projects (*{SUFFIX})")
        if not name:
            return
        # The suffix is added, never swapped, so that no table can be written over.
        path = Path(name if name.lower().endswith(SUFFIX) else name + SUFFIX)
        if path != Path(name) and path != self.path and path.exists():
            self.refused.emit(f"“{path.name}” already exists. Choose it by that name to replace it, or another name.")
        else:
            self._write(path, then)

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        if self._runner.busy:
            self.refused.emit(BUSY)
            return
        project, looks = self._document.project, self._document.looks
        saved = partial(self._saved, path, project, looks, then)
        self._runner.submit(partial(save_project, path, project, looks), saved, self._refuse)

    def _saved(self, path: Path, project: Project, looks: Looks, then: Callable[[], object] | None, _: None) -> None:
        self.path, self._kept, self._example, self._looks = path, project, False, len(looks.at(project))
        self._recent.remember(path)
        self.changed.emit()
        self.reported.emit(f"Saved {path.name}.")
        if then:
            self.confirm(then)  # there may be edits from while it was being written

    def _refuse(self, problem: InputError) -> None:
        self.refused.emit(f"{problem} Your work is still here.")
