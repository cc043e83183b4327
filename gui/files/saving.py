"""Saving the project, and asking before unsaved work is dropped."""

import html
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.analysis.seal.looks import Looks
from engine.analysis.study import study_key
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.data.synthetic import TRUTHS
from engine.io.save.project_file import SUFFIX, Stamp, load_project, save_project, stamp_of
from engine.models.curves.shapes import shape_named
from engine.models.registry import family_settings
from engine.project.edits import model_settings
from engine.project.project import Project, table_digest

from ..state.document import Document
from ..state.runner import Runner
from ..widgets.controls import finish_typing
from ..widgets.progress import BUSY
from .recent import RecentMenu

Button = QMessageBox.StandardButton


class Saver(QObject):
    changed = Signal()  # `path` or `modified` may have
    reported = Signal(str)
    refused = Signal(str, object)  # the message, and its remedies

    def __init__(self, document: Document, runner: Runner, recent: RecentMenu, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._runner, self._recent, self._window = document, runner, recent, window
        self.saves = 0
        self.start_from(document.project, example=True)

    def start_from(
        self,
        kept: Project | None,
        path: Path | None = None,
        example: bool = False,
        looks: Looks | None = None,
        stamp: Stamp | None = None,
    ) -> None:
        """`kept` is what could be had again without saving, or None for the only copy. `looks` are its file's."""
        self.path, self.stamp, self._kept, self._example = path, stamp, kept, example
        self._looks = looks or self._document.looks
        self.changed.emit()

    def recalled(self, looks: Looks) -> None:
        """Looks from the ledger are not work to be saved, until there is a project file that lacks them."""
        if self.path is None:
            self._looks |= looks

    @property
    def on_example(self) -> bool:
        identity = self._document.project.source.identity
        return bool(self._example and self._kept and self._kept.source.identity == identity)

    @property
    def modified(self) -> bool:
        """Before the first save, only looking at another degree or metric is not yet work."""
        project, kept, looks = self._document.project, self._kept, self._document.looks
        if kept is None or looks.at(project) - self._looks.at(project):
            return True
        if self.path:
            dealings = {(each.was_redealt(project), each.openings(project)) for each in (looks, self._looks)}
            saved = self._document.to_save if self._document.current else replace(project, refitted=kept.refitted)
            return saved != kept or len(dealings) > 1
        return study_key(project) != study_key(kept) or _typed(project) != _typed(kept)

    def confirm_replacing(self, then: Callable[[], object]) -> None:
        """As `confirm`, but an example that was only explored goes without a question."""
        finish_typing()
        if self._example and self._kept and not _worked_on(self._document.project, self._kept):
            then()
        else:
            self.confirm(then)

    def confirm(self, then: Callable[[], object]) -> None:
        """Do `then` once the work is saved, or the user has let it go."""
        finish_typing()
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
        if self.path is None:
            self.save_as(then)
        elif stamp_of(self.path) in (None, self.stamp):
            self._write(self.path, then)
        else:
            cause = f"“{self.path.name}” has been changed by another window or program. Saving would undo that."
            remedies = {
                "Save a copy…": partial(self.save_as, then),
                "Replace it": partial(self._write, self.path, then),
            }
            self.refused.emit(cause, remedies)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        stem = Path(self._document.project.source.name.replace("/", " ").replace("*", " ")).stem
        start = self.path or self._recent.folder / f"{stem}{SUFFIX}"
        name, _ = QFileDialog.getSaveFileName(self._window, "Save project", str(start), f"Foldlab projects (*{SUFFIX})")
        if not name:
            return
        # The suffix is added, never swapped, so that no table can be written over.
        path = Path(name if name.lower().endswith(SUFFIX) else name + SUFFIX)
        if path != Path(name) and path != self.path and path.exists():
            self.refused.emit(
                f"“{path.name}” already exists. Choose it by that name to replace it, or another name.", None
            )
        else:
            self._write(path, then)

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        if self._runner.busy:
            self.refused.emit(BUSY, None)
            return
        project, known = self._document.to_save, self.stamp if path == self.path else None
        work = partial(_written, path, project, self._document.looks, known)
        self._runner.submit(work, partial(self._saved, path, project, then), self._refuse)

    def _saved(
        self, path: Path, project: Project, then: Callable[[], object] | None, written: tuple[Looks, Stamp | None]
    ) -> None:
        looks, self.stamp = written
        self._document.add_looks(looks)
        self.path, self._kept, self._example, self._looks = path, project, False, looks
        self.saves += 1
        self._recent.remember(path)
        self.changed.emit()
        self.reported.emit(f"Saved {path.name}.")
        if then:
            self.confirm(then)  # there may be edits from while it was being written

    def _refuse(self, problem: InputError) -> None:
        self.refused.emit(f"{problem} Your work is still here.", None)


def _written(
    path: Path, project: Project, looks: Looks, known: Stamp | None, progress: Progress
) -> tuple[Looks, Stamp | None]:
    """Looks that another window recorded in the file still count, even where its edits are replaced."""
    if known and stamp_of(path) not in (None, known):
        with suppress(InputError):
            looks |= load_project(path, progress)[1]
    save_project(path, project, looks, progress)
    return looks, stamp_of(path)


def _typed(project: Project) -> set[object]:
    """Whatever the user wrote in themselves. The name of a shape is only a click."""
    settings = model_settings(project)
    written = {settings[name] for name, setting in family_settings().items() if setting.holds in ("formulas", "values")}
    formula = "" if shape_named(settings["curve"]) else settings["curve"]
    own = (
        project.readings,
        project.seek.aim,
        project.seek.held,
        project.unknowns,
        project.derive,
        project.weights,
        project.filter,
        project.title,
        project.other_tabs,
        project.figures,
    )
    return set(filter(None, [*written, formula, *own, *(column.formula for column in project.table.computed)]))


def _worked_on(project: Project, example: Project) -> bool:
    """Whether it holds something that a few clicks would not bring back."""
    simulated = project.source.synthetic
    typed = _typed(project) - _typed(example) or (simulated and simulated.truth not in TRUTHS.values())
    marked = project.excluded or project.deleted or project.pins
    return bool(typed or marked) or table_digest(project.table) != project.source.identity
