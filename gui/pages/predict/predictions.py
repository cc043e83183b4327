"""The shown model's predictions for the rows of another file."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.inference.prediction import TablePredictions, predict_table
from engine.analysis.seal.scoring import score_of
from engine.analysis.seal.sealed_copies import without_sealed_targets
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import capitalised, counted
from engine.data.phrases import digits_for
from engine.data.read_as import NOT_READ
from engine.data.table import Column, Table
from engine.io.export.predictions import count_columns, write_predictions
from engine.io.export.rows import is_sealed
from engine.io.read.later_files import read_to_predict, with_model_columns
from engine.io.read.outcome import Reading
from engine.sections.interval_words import interval_basis
from engine.sections.parts import Field
from engine.sections.predictions import score_sentences

from ...files.destinations import Destinations
from ...files.later_file import LaterFile
from ...state.document import Document
from ...widgets.controls import Text, button
from ...widgets.layouts import column
from ...widgets.messages import Message
from ...widgets.sheet import Sheet
from ...widgets.theme import Appearance
from ..explain.sheet_view import SheetView
from ..explain.view import Work

_INTERVAL = "The 95% prediction interval: where the row's own value should fall, if the model is right."
_MOST_NOTICES = 3

Scored = tuple[TablePredictions, str]  # with the error in words, where the table holds y


class PredictionsView(SheetView[Scored]):
    reading = "A prediction and a 95% interval for each row of a file. If the file holds y, it is scored too."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("Predictions", "The file's rows, predicted by the shown model. Ctrl+C copies the selection.")
        self.table.verticalHeader().show()
        self.score = Text(bold=True)
        self.notices = Message(appearance, "validation")
        super().__init__(document, appearance, column(self.score, self.table, self.notices), self.table)
        self.later_file = LaterFile(document, self, self.run_errand, self.report)
        self._path, self._destinations = Path(), Destinations(document)
        self._rows: Table | None = None
        self._read_as = NOT_READ
        self._predicted: tuple[TablePredictions, str] | None = None
        self.open_button = button("Open…", "Choose a file of rows to predict. It needs the model's inputs.", self.ask)
        self.save_button = button("Save as CSV…", "Write the rows with their predictions to a new file.", self._save)
        self.footer.addWidget(self.open_button)
        self.footer.addWidget(self.save_button)

    def ask(self) -> bool:
        """Ask for a file, and start reading it."""
        return self.later_file.ask("Predict a table", read_to_predict, self._use)

    def close(self) -> bool:
        self.later_file.close()
        return super().close()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.model_key, is_sealed(analysis), self._rows

    def work(self, analysis: Analysis) -> Work[Scored]:
        return partial(_predicted, analysis, self._rows)

    def present(self, scored: Scored, analysis: Analysis) -> None:
        result, score = scored
        self.score.say(score)
        found, project = result.predictions, analysis.project
        digits = digits_for(float(np.abs(analysis.model.sample.y).max()), analysis.model.cv_mse**0.5)
        digits, tip = (3, interval_basis(analysis.model)) if result.response else (digits, _INTERVAL)
        flags = Column("Extrapolated", "category", np.where(result.extrapolated, 0.0, np.nan), ("yes",))
        fields = [
            Field(Column(capitalised(result.heading(project.target)), "number", found.values), digits=digits),
            Field(Column("95% low", "number", found.low), tip, digits),
            Field(Column("95% high", "number", found.high), tip, digits),
            *(Field(own, digits=digits) for own in count_columns(result)),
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
        self.score.say("")
        self.save_button.setEnabled(False)

    def _use(self, path: Path, reading: Reading) -> None:
        self._path, self._rows, self._read_as = path, reading.table, reading.read_as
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
            write = partial(write_predictions, path, *predicted, read_as=self._read_as)
            self.run_errand(write, partial(self._saved, path))

    def _saved(self, path: Path, _: None) -> None:
        self.hint.setText(f"Saved {path.name}.")


def _predicted(analysis: Analysis, rows: Table | None, progress: Progress) -> Iterator[Scored]:
    if rows is None:
        raise InputError("Open a file of rows to predict. It needs a column for each of the model's inputs.")
    try:
        predicted = predict_table(analysis.model, with_model_columns(analysis.project, rows)[0], analysis.response)
    except InputError as error:
        raise InputError(f"The model's inputs no longer match this file, so open it again. {error}") from error
    score = ""
    if predicted.table.find(analysis.project.target):
        with suppress(InputError):  # the notices say why, where that matters
            score = " ".join(score_sentences(analysis, score_of(analysis, predicted)))
    yield without_sealed_targets(analysis.study, predicted) if is_sealed(analysis) else predicted, score
