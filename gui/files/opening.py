"""Every way for data to come in. Until it has been read, the window keeps what it had."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.io.read.formats import SUFFIXES, FormatError
from engine.io.read.options import AUTOMATIC
from engine.io.read.outcome import Reading, SheetError
from engine.io.read.reading import read_table, read_text
from engine.io.save.project_file import SUFFIX
from engine.project.project import Project

from ..state.document import Document
from ..state.runner import Runner
from ..widgets.progress import BUSY
from .arrivals import Arrival, Doubt, Read, fitted, kept_project, read_and_fit, saved_project
from .recent import RecentMenu
from .saving import Saver

TABLES = " ".join(f"*.{suffix}" for suffix in SUFFIXES)
_PASTED = "Pasted cells"


class Opener(QObject):
    opened = Signal()
    refused = Signal(str, object)  # the message, and its remedies

    def __init__(self, document: Document, runner: Runner, saver: Saver, recent: RecentMenu, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._runner, self._saver, self._recent, self._window = document, runner, saver, recent, window
        self.source: Path | None = None
        self._last_read = -1
        self.open_lesson: Callable[[Path], bool] = lambda _: False  # says whether the file was a lesson

    @property
    def reading(self) -> bool:
        """Whether the runner's job is a read, and not another part's write."""
        return self._runner.busy and self._runner.submitted == self._last_read

    def choose_file(self, preview: bool = False) -> None:
        kinds = f"Tables ({TABLES})" if preview else f"Tables and projects ({TABLES} *{SUFFIX})"
        name, _ = QFileDialog.getOpenFileName(self._window, "Open", str(self._recent.folder), f"{kinds};;All files (*)")
        if name:
            self.open(Path(name), preview)

    def open(self, path: Path, preview: bool = False) -> None:
        if path.suffix.lower() == SUFFIX:
            self._submit(partial(saved_project, path), partial(self._arrived, path))
        elif not self.open_lesson(path):
            self._read(path.name, partial(read_table, path), path, preview)

    def take(self, contents: QMimeData) -> None:
        """A dropped or pasted file, or cells from a spreadsheet."""
        if files := [url.toLocalFile() for url in contents.urls() if url.isLocalFile()]:
            self.open(Path(files[0]))
        elif contents.text().strip():
            self._read(_PASTED, partial(read_text, contents.text()), None)
        else:
            self.refused.emit("There are no cells to paste. Copy a block of cells in a spreadsheet first.", None)

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def open_example(self, make: Callable[[], Project]) -> None:
        if self._runner.busy:
            self.refused.emit(BUSY, None)
        else:
            self._replace(Arrival(project := make()), None, project, example=True)

    def recover(self, path: Path, then: Callable[[], object]) -> None:
        self._submit(partial(kept_project, path), lambda arrival: self._replace(arrival, None, None, then=then))

    def _read(self, name: str, read: Read, path: Path | None, preview: bool = False) -> None:
        def work(progress: Progress) -> Arrival | Doubt:
            return Doubt(read(AUTOMATIC, progress)) if preview else read_and_fit(name, read, progress)

        def failed(problem: InputError) -> None:
            offer = partial(self._preview, name, read, path, problem)
            if isinstance(problem, FormatError):
                self.refused.emit(str(problem), None)
            elif preview or (isinstance(problem, SheetError) and len(problem.sheets) > 1):
                offer()
            else:
                readable = path is None or (path.is_file() and path.stat().st_size)
                self.refused.emit(str(problem), {"Import options…": offer} if readable else None)

        def finished(result: Arrival | Doubt) -> None:
            if isinstance(result, Doubt):
                self._preview(name, read, path, result.first)
            else:
                self._arrived(path, result)

        self._submit(work, finished, failed)

    def _preview(self, name: str, read: Read, path: Path | None, first: Reading | InputError) -> None:
        from ..importing.dialog import ImportDialog

        dialog = ImportDialog(name, read, first, self._window)

        def failed(reading: Reading, problem: InputError) -> None:
            self.refused.emit(str(problem), {"Import options…": partial(self._preview, name, read, path, reading)})

        def closed(accepted: int) -> None:
            dialog.deleteLater()
            if accepted and (reading := dialog.reading):
                self._submit(partial(fitted, name, reading), partial(self._arrived, path), partial(failed, reading))

        dialog.finished.connect(closed)
        dialog.open()

    def _submit(
        self,
        work: Callable[[Progress], object],
        on_result: Callable[..., None],
        on_refusal: Callable[[InputError], None] | None = None,
    ) -> None:
        if self._runner.busy:  # it may be a save, which a newer job would cancel
            self.refused.emit(BUSY, None)
        else:
            self._runner.submit(work, on_result, on_refusal or (lambda problem: self.refused.emit(str(problem), None)))
            self._last_read = self._runner.submitted

    def _arrived(self, path: Path | None, arrival: Arrival) -> None:
        self._replace(arrival, path, arrival.project if path else None)

    def _replace(
        self,
        arrival: Arrival,
        path: Path | None,
        kept: Project | None,
        example: bool = False,
        then: Callable[[], object] | None = None,
    ) -> None:
        project_file = path if path and path.suffix.lower() == SUFFIX else None
        saves = self._saver.saves

        def load() -> None:
            if project_file and self._saver.saves != saves:  # the work may just have been saved to this very file
                self.open(project_file)
                return
            self.source = path
            self._document.load(arrival.project, arrival.looks, arrival.analyst)
            self._saver.start_from(kept, project_file, example, arrival.looks, arrival.stamp)
            if path:
                self._recent.remember(path)
            self.opened.emit()
            if then:
                then()

        self._saver.confirm_replacing(load)
