"""x from y: paste readings, and get the x that each stands for."""

from collections.abc import Hashable

import numpy as np
from msgspec.structs import replace
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPlainTextEdit

from engine.analysis.analysis import Analysis
from engine.analysis.measure.inverse import solutions_of
from engine.analysis.measure.unknowns import measured, unknowns_of
from engine.base.problems import InputError
from engine.io.read.unknowns import parse_readings, readings_text
from engine.project.project import Unknown
from engine.sections.interval_words import interval_basis
from engine.sections.parts import Grid
from engine.sections.readings import readings_grid
from engine.sections.unknowns import METHOD, unknowns_grid

from ...plots.chart import Chart
from ...plots.fit_chart import whole_fit_chart
from ...plots.fit_curves import Overlays
from ...plots.frame import Layer
from ...plots.layers import Lines
from ...plots.legend import Key
from ...plots.plot import Plot
from ...plots.points import Marker, Points
from ...state.document import Document
from ...widgets.controls import described, heading, quietly
from ...widgets.layouts import column, filling, row
from ...widgets.messages import Message
from ...widgets.sheet import Sheet
from ...widgets.theme import WIDE, Appearance
from ..explain.sheet_view import SheetView
from ..explain.view import Work

_ENTRY_LINES, _TABLE_LINES = 15, 17  # its width and its height, in line heights
_MOST_DRAWN = 200
_TIP = "Values of y, or lines with a name, its replicates and any dilution. You can paste cells from a spreadsheet."

Solved = tuple[Grid, Chart]


class ReadingsView(SheetView[Solved]):
    reading = "The limits are where the 95% prediction band meets the reading."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.entry = described(QPlainTextEdit(), "Readings", _TIP)
        self.entry.setPlaceholderText(
            "A reading on each line, or a name, replicates and any dilution:\n\nP1, 0.52, 0.55, 1:10"
        )
        self.entry.setTabChangesFocus(True)
        self.mistake = Message(appearance)
        self.table = Sheet("x from y", "The x for each reading, with 95% limits. Ctrl+C copies the selection.")
        self.table.horizontalHeader().setStretchLastSection(True)
        self.plot = Plot(appearance)
        self.plot.setAccessibleName("The readings on the curve")
        typed, line = column(heading("Readings"), self.entry, self.mistake), self.entry.fontMetrics().height()
        typed.setFixedWidth(_ENTRY_LINES * line)
        self.table.setFixedHeight(_TABLE_LINES * line)
        super().__init__(
            document, appearance, row(typed, column(self.table, filling(self.plot)), spacing=WIDE), self.table
        )
        self._typed: tuple[tuple[float, ...], tuple[Unknown, ...]] = (), ()
        self.entry.textChanged.connect(self._read)

    def refresh(self, *, even_if_hidden: bool = False) -> None:
        project = self.document.project
        if (typed := (project.readings, project.unknowns)) != self._typed:  # by undo, or another project
            self._typed = typed
            with quietly(self.entry):
                self.entry.setPlainText(readings_text(project.table.column(project.target), *typed))
            self.mistake.clear()
        super().refresh(even_if_hidden=even_if_hidden)

    def subject(self, analysis: Analysis) -> Hashable:
        project = analysis.project
        return analysis.model_key, project.readings, project.unknowns, project.log_x, project.log_y, project.colour_by

    def work(self, analysis: Analysis) -> Work[Solved]:
        return lambda _: [_solved(analysis)]

    def present(self, result: Solved, analysis: Analysis) -> None:
        grid, chart = result
        self.plot.show_chart(chart)
        self.hint.setText(f"{METHOD if grid.name == 'Unknowns' else self.reading} {interval_basis(analysis.model)}")
        self.copy_button.setEnabled(len(grid) > 0)
        if len(grid):
            self.table.show_to_the_edge(grid)
        else:
            y, x = (field.column.name for field in grid.fields[:2])
            self.table.explain(f"Give readings of {y}, to get the {x} for each.")

    def explain(self, reason: str) -> None:
        super().explain(reason)
        self.plot.explain("")

    def hideEvent(self, event: QHideEvent) -> None:
        self.document.end_gesture()
        super().hideEvent(event)

    def _read(self) -> None:
        project = self.document.project
        try:
            self._typed = parse_readings(self.entry.toPlainText(), project.target)
        except InputError as error:
            self.mistake.say(str(error))
        else:
            self.mistake.clear()
            self.document.edit(
                replace(project, readings=self._typed[0], unknowns=self._typed[1]), "readings", gesture="readings"
            )


def _solved(analysis: Analysis) -> Solved:
    """Beside named samples, a bare reading is one with no name."""
    readings, chart = (
        analysis.project.readings,
        whole_fit_chart(analysis, Overlays(fold_curves=False, prediction_band=True)),
    )
    if unknowns := unknowns_of(analysis):
        samples = measured(analysis, [*unknowns, *(Unknown("", (reading,)) for reading in readings)])
        grid, places = unknowns_grid(analysis, samples), [each.on_the_curve for each in samples]
    else:
        found = solutions_of(analysis, readings)
        grid, places = readings_grid(analysis, found), [(each.y, each.value, each.low, each.high) for each in found]
    return grid, _marked(chart, places[:_MOST_DRAWN]) if places else chart


def _marked(chart: Chart, places: list[tuple[float, float, float, float]]) -> Chart:
    y, x, low, high = np.array(places).T
    ends = np.column_stack([np.fmin(low, x), np.fmax(high, x), np.full(len(x), np.nan)]).ravel()
    marks: list[Layer] = [
        Lines(ends, np.repeat(y, 3), "validation", 3),
        Points(x, y, Marker("validation", 11, "diamond")),
    ]
    return replace(chart, layers=[*chart.layers, *marks], keys=[*chart.keys, Key("Readings", "validation", "diamond")])
