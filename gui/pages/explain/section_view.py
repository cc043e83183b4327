"""Any section, as a tab: its words and tables, above its pictures. The last note stands under them."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.io.export.report import Contents, write_report
from engine.sections.findings import Findings
from engine.sections.parts import Bullets, Drawing, Grid, Maths, Picture, Section, Words
from engine.sections.registry import TOPICS
from engine.sections.topic import Topic

from ...files.destinations import Destinations
from ...plots.drawings import chart_of
from ...plots.plot import Plot
from ...plots.press import QtPress
from ...state.document import Document
from ...widgets.controls import Text, button, described
from ...widgets.sheet import Sheet
from ...widgets.theme import GAP, Appearance
from .sheet_view import SheetView
from .view import Work

_MOST_PICTURES = 3
_MOST_FITTED_ROWS = 6  # a table with no more is as tall as its rows, and leaves the room to the others


class SectionView(SheetView[Section]):
    def __init__(self, document: Document, appearance: Appearance, topic: Topic) -> None:
        self.topic, self.words = topic, Text()
        self._column = QVBoxLayout(tables := QWidget())
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(GAP)
        self._column.addWidget(self.words)
        self._sheets: list[Sheet] = []
        self.appearance, self.plots, self._destinations = appearance, list[Plot](), Destinations(document)
        self._pictures = QHBoxLayout(pictures := QWidget())
        self._pictures.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(pictures)
        self._picture_holder = pictures
        super().__init__(document, appearance, tables)
        tip = "Save just this as a Word document, to put in a paper."
        self.word_button = button("Save for Word…", tip, self._save_for_word)
        self.footer.addWidget(self.word_button)
        self._sheet(0)

    def subject(self, analysis: Analysis) -> Hashable:
        project = analysis.project
        return analysis.model_key, project.effect, analysis.entry, project.randomised, project.threshold

    def work(self, analysis: Analysis) -> Work[Section]:
        return partial(_section, self.topic, analysis)

    def present(self, result: Section, analysis: Analysis) -> None:
        said, notes = _words(result)
        self.words.say("\n".join(said))
        self.words.setVisible(bool(said))
        grids = result.grids
        for at in range(max(len(grids), len(self._sheets))):
            self._sheet(at).setVisible(at < len(grids))
        drawings = [part.subject for part in result.parts if isinstance(part, Picture)]
        self._draw([drawing for drawing in drawings if not isinstance(drawing, str)][:_MOST_PICTURES])
        for at, grid in enumerate(grids):
            is_spare = grid is max(reversed(grids), key=len) and self._picture_holder.isHidden()
            self._show(self._sheets[at], grid, fills=len(grid) > _MOST_FITTED_ROWS or is_spare)
        self.word_button.setEnabled(bool(result.parts))
        self.sheets = tuple(self._sheets[: len(grids)])
        self.copy_button.setEnabled(bool(grids))
        self.hint.setText(" ".join(notes))

    def explain(self, reason: str) -> None:
        self.sheets = (self._sheets[0],)
        super().explain(reason)
        self.words.hide()
        self.word_button.setEnabled(False)
        self._draw([])
        for at, sheet in enumerate(self._sheets):
            sheet.setVisible(not at)
        self._fill(self._sheets[0], True)

    def _draw(self, drawings: list[Drawing]) -> None:
        while len(self.plots) < len(drawings):
            self.plots.append(described(Plot(self.appearance), self.topic.name, "The same result, as a picture."))
            self._pictures.addWidget(self.plots[-1])
        for at, plot in enumerate(self.plots):
            plot.setVisible(at < len(drawings))
            if at < len(drawings):
                plot.show_chart(chart_of(drawings[at]))
        self._picture_holder.setVisible(bool(drawings))
        self._column.setStretchFactor(self._picture_holder, 1)

    def _save_for_word(self) -> None:
        if (analysis := self.document.current) is None:
            return
        try:
            path = self._destinations.ask(analysis.project.source.name, self.topic.name.lower(), ".docx")
        except InputError as problem:
            self.report(problem)
            return
        if path:
            contents = Contents(left_out=frozenset(topic.key for topic in TOPICS if topic is not self.topic))
            work = partial(write_report, path, [Findings(analysis)], QtPress(), contents)
            self.run_errand(work, lambda _: self.document.reported.emit(f"Saved “{path.name}”."))

    def _sheet(self, at: int) -> Sheet:
        if at == len(self._sheets):
            self._sheets.append(
                sheet := Sheet(self.topic.name, "Point at a heading for its meaning. Ctrl+C copies every digit.")
            )
            sheet.copy_requested.connect(self._copy_cells)
            self._column.insertWidget(self._column.indexOf(self._picture_holder), sheet, 1)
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
