"""Any section, as a tab: its words and tables. The last note stands under them."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.base.progress import Progress, pulsing
from engine.sections.findings import Findings
from engine.sections.parts import Bullets, Grid, Maths, Section, Words
from engine.sections.topic import Topic

from ...state.document import Document
from ...widgets.controls import Text
from ...widgets.sheet import Sheet
from ...widgets.theme import GAP, Appearance
from .sheet_view import SheetView
from .view import Work

_MOST_FITTED_ROWS = 6  # a table with no more is as tall as its rows, and leaves the room to the others


class SectionView(SheetView[Section]):
    def __init__(self, document: Document, appearance: Appearance, topic: Topic) -> None:
        self.topic, self.words = topic, Text()
        self._column = QVBoxLayout(body := QWidget())
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(GAP)
        self._column.addWidget(self.words)
        self._sheets: list[Sheet] = []
        super().__init__(document, appearance, body)
        self._sheet(0)

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.model_key, analysis.project.effect, analysis.entry

    def work(self, analysis: Analysis) -> Work[Section]:
        return partial(_section, self.topic, analysis)

    def present(self, result: Section, analysis: Analysis) -> None:
        said, notes = _words(result)
        self.words.say("\n".join(said))
        self.words.setVisible(bool(said))
        grids = result.grids
        for at in range(max(len(grids), len(self._sheets))):
            self._sheet(at).setVisible(at < len(grids))
        for at, grid in enumerate(grids):
            self._show(self._sheets[at], grid, fills=len(grid) > _MOST_FITTED_ROWS or grid is max(grids, key=len))
        self.sheets = tuple(self._sheets[: len(grids)])
        self.copy_button.setEnabled(bool(grids))
        self.hint.setText(" ".join(notes))

    def explain(self, reason: str) -> None:
        self.sheets = (self._sheets[0],)
        super().explain(reason)
        self.words.hide()
        for at, sheet in enumerate(self._sheets):
            sheet.setVisible(not at)
        self._fill(self._sheets[0], True)

    def _sheet(self, at: int) -> Sheet:
        if at == len(self._sheets):
            self._sheets.append(
                sheet := Sheet(self.topic.name, "Point at a heading for its meaning. Ctrl+C copies every digit.")
            )
            sheet.copy_requested.connect(self._copy_cells)
            self._column.addWidget(sheet, 1)
        return self._sheets[at]

    def _show(self, sheet: Sheet, grid: Grid, fills: bool) -> None:
        sheet.setAccessibleName(grid.name)
        sheet.horizontalHeader().setStretchLastSection(grid.fields[-1].column.kind == "category")
        sheet.show_grid(grid)
        self._fill(sheet, fills)

    def _fill(self, sheet: Sheet, fills: bool) -> None:
        rows = sheet.horizontalHeader().sizeHint().height() + sheet.model().rowCount() * sheet.rowHeight(0)
        sheet.setMinimumHeight(0 if fills else rows)
        sheet.setMaximumHeight(2**24 - 1 if fills else rows)
        sheet.setHorizontalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAsNeeded if fills else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )


def _section(topic: Topic, analysis: Analysis, progress: Progress) -> list[Section]:
    with pulsing(progress):
        return [topic.section(Findings(analysis))]


def _words(section: Section) -> tuple[list[str], list[str]]:
    said, notes = list[str](), list[str]()
    for part in section.parts:
        match part:
            case Words(text, "note"):
                notes.append(text)
            case Words(text) | Maths(text):
                said.append(text)
            case Bullets(items):
                said += [f"• {item}" for item in items]
    return said, notes
