"""The open analysis, repeated on each table in a folder. The table fills as the files are done."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import counted
from engine.io.batch import FileResult, by_file, by_result, run_batch
from engine.io.export.clipboard import Block, copied
from engine.project.project import Project

from ...widgets.controls import Choice, button, primary_button
from ...widgets.layouts import column, filling, row
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.task import Task
from ...widgets.theme import GAP, PAD

_LAYOUTS = {"file": "A row for each file", "result": "A row for each result"}


class BatchDialog(QDialog):
    save_requested = Signal()

    def __init__(self, project: Project, paths: Sequence[Path], parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Repeated on {paths[0].parent.name}")
        self.paths = paths
        self._results: Sequence[FileResult] = ()
        self.count = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.layout_choice = Choice("Layout", "How the results are laid out.", lambda _: self._show(), _LAYOUTS)
        self.table = Sheet("Results", "The results of each file. Ctrl+C copies the selection.")
        self.table.copy_requested.connect(self._copy)
        self.task = Task("Fitting")
        tip = "Copy the whole table, to paste in Excel."
        self.copy_button = button("Copy", tip, lambda: self._copy(self.table.block()))
        self.save_button = primary_button("Save…", "Save the table as CSV, with every digit.", self.save_requested.emit)
        buttons = row(
            self.task, None, button("Close", "Close this table.", self.reject), self.copy_button, self.save_button
        )
        column(
            row(self.count, None, self.layout_choice),
            filling(self.table),
            buttons,
            holder=self,
            margin=PAD,
            spacing=GAP,
        )
        self.resize(self.screen().availableSize().boundedTo(QSize(1100, 640)) * 0.95)
        self.finished.connect(self.task.runner.close)
        self.task.runner.stream(partial(_growing, project, paths), self._received, self._refused)
        self._show()

    def _received(self, results: Sequence[FileResult]) -> None:
        self._results = results
        self._show()

    def _show(self) -> None:
        done, failed = len(self._results), sum(bool(each.problem) for each in self._results)
        count = counted(done, "file") if done == len(self.paths) else f"{done:,} of {counted(len(self.paths), 'file')}"
        self.count.setText(f"{count} done; {failed:,} failed, and the table says why." if failed else f"{count} done.")
        for control in (self.copy_button, self.save_button):
            control.setEnabled(done > 0)
        if done:
            self.table.show_grid((by_file if self.layout_choice.value == "file" else by_result)(self._results))

    def _refused(self, problem: InputError) -> None:
        self.count.setText(str(problem))

    def _copy(self, block: Block) -> None:
        try:
            put_on_clipboard(copied([block]))
        except InputError as error:
            self._refused(error)


def _growing(project: Project, paths: Sequence[Path], progress: Progress) -> Iterator[tuple[FileResult, ...]]:
    results: tuple[FileResult, ...] = ()
    for result in run_batch(project, paths, progress):
        yield (results := (*results, result))
