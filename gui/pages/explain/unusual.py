"""The rows that pull the fit most, and what leaving each out would change."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.checks.influence import Influence, most_influential
from engine.base.progress import Progress, pulsing
from engine.data.table import Column, Table, text_column
from engine.project import edits
from engine.sections.check_words import without_row_sentence
from engine.sections.parts import Field

from ...state.document import Document
from ...widgets.controls import button
from ...widgets.sheet import Sheet
from ...widgets.theme import Appearance
from .sheet_view import SheetView
from .view import Work

_MOST_ROWS, _MOST_INPUTS = 10, 3
_MEASURES = {
    "cooks_distance": ("Cook's distance", "How far all the fitted values would move without it. Over 0.5 is a lot."),
    "residual": ("Miss, in SE", "Its residual, in standard errors. Beyond ±3 is rare by chance."),
    "leverage": ("Leverage", "From 0 to 1: how unusual its inputs are, and so how hard it can pull."),
}

Found = list[tuple[Influence, str]]


class UnusualView(SheetView[Found]):
    reading = "No row is left out unless you say so. Check one against its source first: it may be the finding."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("Unusual rows", "The rows with the most influence. Choose one to select it on every plot.")
        self.table.setSelectionBehavior(Sheet.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setStretchLastSection(True)
        super().__init__(document, appearance, self.table, self.table)
        self._rows = np.empty(0, int)
        self.table.selectionModel().selectionChanged.connect(self._select)
        tip = "Exclude the chosen rows. The report lists them, and Undo brings them back."
        self.exclude_button = button("Leave out", tip, self._exclude)
        self.robust_button = button("Fit robustly", "Keep every row, but let far ones count for less.", self._be_robust)
        self.exclude_button.setEnabled(False)
        self.footer.addWidget(self.exclude_button)
        self.footer.addWidget(self.robust_button)

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.model_key

    def work(self, analysis: Analysis) -> Work[Found]:
        return partial(_found, analysis)

    def present(self, result: Found, analysis: Analysis) -> None:
        project = analysis.project
        self._rows = np.array([each.row for each, _ in result], int)
        if not result:
            self.explain("The fit is exact, or has no terms, so no row stands out.")
            return
        names = [*project.inputs[: _MOST_INPUTS * (len(project.inputs) <= _MOST_INPUTS)], project.target]
        fields = [Field(Column("Row", "number", self._rows + 1.0))]
        fields += map(Field, Table(tuple(map(project.table.column, names))).take(self._rows).columns)
        for key, (title, tip) in _MEASURES.items():
            fields.append(Field(Column(title, "number", np.array([getattr(each, key) for each, _ in result])), tip, 2))
        self.table.show_fields(
            [*fields, Field(text_column("  If it were left out", ["  " + said for _, said in result]))]
        )
        self.copy_button.setEnabled(True)

    def _chosen(self) -> list[int]:
        return sorted(int(self._rows[index.row()]) for index in self.table.selectionModel().selectedRows())

    def _select(self) -> None:
        self.exclude_button.setEnabled(bool(self._chosen()))
        self.document.select(np.array(self._chosen(), int))

    def _exclude(self) -> None:
        if self.document.current and (rows := self._chosen()):
            self.table.clearSelection()
            self.document.edit(edits.with_excluded(self.document.project, rows, reason="unusual row"), "exclusion")

    def _be_robust(self) -> None:
        self.document.edit(edits.with_model(self.document.project, loss="huber"), "robust fit")


def _found(analysis: Analysis, progress: Progress) -> Iterator[Found]:
    rows, changes = most_influential(analysis, _MOST_ROWS), list[str]()
    for each in rows:
        yield list(zip(rows, changes + [""] * len(rows), strict=False))
        with pulsing(progress) as report:
            report(len(changes) / len(rows))
            changes.append(without_row_sentence(analysis, each.row))
    yield list(zip(rows, changes, strict=True))
