"""The shown model's predictions for the rows of another file."""

from collections.abc import Hashable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFileDialog

from engine.analysis.analysis import Analysis
from engine.analysis.prediction import TablePredictions, predict_table
from engine.analysis.sealed_copies import without_sealed_targets
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import counted
from engine.data.table import Column, Table
from engine.io.export.predictions import write_predictions
from engine.io.export.rows import is_sealed
from engine.io.read.later_files import read_to_predict, with_model_columns
from engine.io.read.options import AUTOMATIC
from engine.io.read.outcome import Reading
from engine.io.read.reading import SheetError

from ...shell.exporting.destinations import Destinations
from ...shell.importing import ImportDialog
from ...state.document import Document
from ...widgets.controls import button
from ...widgets.layouts import column
from ...widgets.messages import Message
from ...widgets.sheet import Field, Sheet
from ...widgets.theme import Appearance
from ..explain.sheet_view import SheetView
from ..explain.view import Work
from .answer import digits_for

_TABLES = "Tables (*.csv *.tsv *.txt *.dat *.xlsx *.xlsm *.xls *.ods);;All files (*)"
_INTERVAL = "The 95% prediction interval: where the row's own value should fall, if the model is right."
_MOST_NOTICES = 3


class PredictionsView(SheetView[TablePredictions]):
    reading = "A prediction and a 95% interval for each row of a file."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("Predictions", "The file's rows, predicted by the shown model. Ctrl+C copies the selection.")
        self.table.verticalHeader().show()
        self.notices = Message(appearance, "validation")
        super().__init__(document, appearance, column(self.table, self.notices), self.table)
        self.dialog: ImportDialog | None = None
        self._path, self._destinations = Path(), Destinations(document)
        self._rows: Table | None = None
        self._predicted: tuple[TablePredictions, str] | None = None
        self.open_button = button("Open…", "Choose a file of rows to predict. It needs the model's inputs.", self.ask)
        self.save_button = button("Save as CSV…", "Write the rows with their predictions to a new file.", self._save)
        self.footer.addWidget(self.open_button)
        self.footer.addWidget(self.save_button)

    def ask(self) -> bool:
        """Ask for a file, and start reading it."""
        name, _ = QFileDialog.getOpenFileName(self.window(), "Predict a table", str(self._path.parent), _TABLES)
        if name:
            project, path = self.document.project, Path(name)
            read = partial(read_to_predict, project, path)
            arrived = partial(self._read, path, read)
            self.run_errand(partial(read, AUTOMATIC), arrived, arrived)
        return bool(name)

    def close(self) -> bool:
        if self.dialog:
            self.dialog.reject()
        return super().close()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study, analysis.complexity, analysis.refitted, is_sealed(analysis), self._rows

    def work(self, analysis: Analysis) -> Work[TablePredictions]:
        return partial(_predicted, analysis, self._rows)

    def present(self, result: TablePredictions, analysis: Analysis) -> None:
        found, project = result.predictions, analysis.project
        digits = digits_for(float(np.abs(analysis.model.sample.y).max()), analysis.model.noise_sd)
        flags = Column("Extrapolated", "category", np.where(result.extrapolated, 0.0, np.nan), ("yes",))
        fields = [
            Field(Column(f"Predicted {project.target}", "number", found.values), digits=digits),
            Field(Column("95% low", "number", found.low), _INTERVAL, digits),
            Field(Column("95% high", "number", found.high), _INTERVAL, digits),
            Field(flags, "An input lies outside the fitted range, where neither prediction nor interval is safe."),
        ]
        inputs = set(project.inputs)
        self.table.show_fields([*fields, *map(Field, sorted(result.table.columns, key=lambda c: c.name not in inputs))])
        messages = [notice.message for notice in result.notices]
        more = [f"… and {counted(len(messages) - _MOST_NOTICES, 'more warning')}."] * (len(messages) > _MOST_NOTICES)
        self.notices.say("\n".join(messages[:_MOST_NOTICES] + more))
        outside = np.count_nonzero(result.extrapolated)
        self.hint.setText(f"{counted(result.table.row_count, 'row')} of {self._path.name}; {outside:,} extrapolated.")
        self._predicted = result, project.target
        self.copy_button.setEnabled(True)
        self.save_button.setEnabled(True)

    def explain(self, reason: str) -> None:
        super().explain(reason)
        self._predicted = None
        self.notices.say("")
        self.save_button.setEnabled(False)

    def _read(self, path: Path, read: "partial[Reading]", outcome: Reading | InputError) -> None:
        if isinstance(outcome, Reading) and not outcome.needs_preview:
            self._use(path, outcome)
        elif isinstance(outcome, Reading) or (isinstance(outcome, SheetError) and len(outcome.sheets) > 1):
            self.dialog = ImportDialog(path.name, read, outcome, self.window())
            self.dialog.finished.connect(partial(self._previewed, path))
            self.dialog.open()
        else:
            self.report(outcome)

    def _previewed(self, path: Path, accepted: int) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog:
            dialog.deleteLater()
            if accepted and dialog.reading:
                self._use(path, dialog.reading)

    def _use(self, path: Path, reading: Reading) -> None:
        self._path, self._rows = path, reading.table
        self.document.originals.add(path)
        self.task.stop()
        self.refresh()

    def _save(self) -> None:
        predicted = self._predicted
        try:
            path = self._destinations.ask(self._path.name, "predicted", ".csv")
        except InputError as error:
            self.report(error)
            return
        if path and predicted:
            self.run_errand(partial(write_predictions, path, *predicted), partial(self._saved, path))

    def _saved(self, path: Path, _: None) -> None:
        self.hint.setText(f"Saved {path.name}.")


def _predicted(analysis: Analysis, rows: Table | None, progress: Progress) -> Iterator[TablePredictions]:
    if rows is None:
        raise InputError("Open a file of rows to predict. It needs a column for each of the model's inputs.")
    try:
        predicted = predict_table(analysis.model, with_model_columns(analysis.project, rows)[0])
    except InputError as error:
        raise InputError(f"The model's inputs no longer match this file, so open it again. {error}") from error
    yield without_sealed_targets(analysis.study, predicted) if is_sealed(analysis) else predicted
