"""The Export menu. The code that writes each kind of file is imported when it is first used."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.base.progress import Progress, portion
from engine.project.figure_style import FigureStyle, style_for
from engine.project.goals import tab_titles, title_of
from engine.project.tabs import every_tab

from ...files.destinations import Destinations
from ...plots.chart import Chart
from ...plots.fit_figure import FitFigure
from ...plots.fit_plot import FitPlot
from ...plots.plot import Plot
from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import action
from ...widgets.progress import BUSY
from .actions import NO_MODEL, Enabler
from .equation_menu import CopyEquationMenu

if TYPE_CHECKING:
    from engine.io.export.report import Contents
    from engine.sections.findings import Findings

    from .batch_dialog import BatchDialog
    from .figure_dialog import FigureDialog
    from .report_dialog import ReportDialog

__all__ = ["CopyEquationMenu", "ExportMenu"]

Plots = Callable[[], Mapping[str, Plot]]


class ExportMenu(QMenu):
    reported = Signal(str)
    refused = Signal(str)

    def __init__(self, document: Document, plots: Plots, runner: Runner, parent: QWidget | None = None) -> None:
        super().__init__("&Export", parent, toolTipsVisible=True)
        self._document, self._plots, self._runner = document, plots, runner
        self._page = FigureStyle()  # the latest size and font, for a project that has no figure yet
        self.figure_dialog: FigureDialog | None = None
        self.report_dialog: ReportDialog | None = None
        self.batch_dialog: BatchDialog | None = None
        self._report: tuple[Contents | None, str] = None, ".docx"  # as last chosen
        self._destinations = Destinations(document)
        tip = "The question, answer, figures, method and limits, with every change that was made to the data."
        action(self, "&Report…", f"{tip} As Word, PDF, a web page or Excel.", "Ctrl+E", self.open_report)
        self.addSeparator()
        tip = "Any plot at the size and in the font that you choose: PNG, SVG, PDF or the clipboard."
        action(self, "&Figure…", tip, "Ctrl+Shift+E", self.open_figure)
        tip = "Put a picture of the data and the fitted curve on the clipboard."
        action(self, "&Copy Fit Plot", tip, "Ctrl+Shift+C", self.copy_fit)
        self.addSeparator()
        action(self, "&Error Table…", "The training and validation error of each model, as CSV.", "", self.save_errors)
        tip = "Each row with its role, fold, prediction, held-out prediction and residual, as CSV."
        action(self, "R&ows and Predictions…", tip, "", self.save_rows)
        tip = "A script that repeats this analysis with scikit-learn, on the same rows and folds."
        action(self, "Python &Script…", tip, "", self.save_script)
        tip = "Repeat this analysis on each table in a folder, and get the results as one table."
        self.batch = action(self, "Repea&t on a Folder…", tip, "", self.open_batch)
        Enabler(self, document)

    @property
    def busy(self) -> bool:
        previewing = any(dialog and dialog.task.runner.busy for dialog in (self.report_dialog, self.batch_dialog))
        return self._runner.busy or previewing or bool(self.figure_dialog and self.figure_dialog.busy)

    def close_dialogs(self) -> None:
        """Their workers must end before the window does."""
        for dialog in filter(None, (self.report_dialog, self.figure_dialog, self.batch_dialog)):
            dialog.reject()

    def open_batch(self) -> None:
        from engine.io.batch import tables_in

        from .batch_dialog import BatchDialog

        start = next((str(source.parent) for source in self._document.originals), "")
        if not (self._ready() and (folder := QFileDialog.getExistingDirectory(self.parentWidget(), "Tables", start))):
            return
        try:
            paths = tables_in(Path(folder))
        except InputError as error:
            self.refused.emit(str(error))
            return
        self._document.originals.update(paths)  # so that no export replaces one
        self.batch_dialog = BatchDialog(self._document.decided, paths, self.parentWidget())
        self.batch_dialog.save_requested.connect(self._save_batch)
        self.batch_dialog.finished.connect(self._batch_closed)
        self.batch_dialog.open()

    def _save_batch(self) -> None:
        from engine.io.export.csv_file import save_csv

        if self.batch_dialog and (path := self._ask("results", ".csv")):
            self._write(path, partial(save_csv, path, self.batch_dialog.table.block().columns))

    def _batch_closed(self) -> None:
        dialog, self.batch_dialog = self.batch_dialog, None
        if dialog:
            dialog.deleteLater()

    def open_report(self) -> None:
        from engine.io.export.report import Contents

        from .report_dialog import ReportDialog

        if analysis := self._ready():
            (contents, suffix), tabs = self._report, every_tab(analysis.asked)
            gather = partial(_gathered, analysis, self._document.looks)
            names = tab_titles(tabs)
            self.report_dialog = ReportDialog(
                names, analysis.asked.tab, gather, contents or Contents(), suffix, self.parentWidget()
            )
            self.report_dialog.finished.connect(self._report_closed)
            self.report_dialog.open()

    def _report_closed(self, accepted: int) -> None:
        """Its sections and format are kept for the next report, but not its title."""
        from engine.io.export.report import save_report

        from ...plots.press import QtPress

        dialog, self.report_dialog = self.report_dialog, None
        if dialog:
            self._report, report = (replace(dialog.contents, title=""), dialog.format.value), dialog.report
            dialog.deleteLater()
            if accepted and report and (path := self._ask("report", self._report[1])):
                self._write(path, partial(save_report, path, report, QtPress()))

    def save_errors(self) -> None:
        from engine.io.export.errors import write_errors

        if (path := self._ask("errors", ".csv")) and (analysis := self._ready()):
            self._write(path, partial(write_errors, path, analysis))

    def save_rows(self) -> None:
        from engine.io.export.rows import is_sealed, write_rows

        if (path := self._ask("rows", ".csv")) and (analysis := self._ready()):
            remark = ", with the sealed test rows left blank" * is_sealed(analysis)
            self._write(path, partial(write_rows, path, analysis), remark)

    def save_script(self) -> None:
        from engine.io.export.script import write_script

        def done(data: Path) -> None:
            self.reported.emit(f"Saved the script, and beside it “{data.name}”, which it reads.")

        if (path := self._ask("analysis", ".py")) and (analysis := self._ready()):
            self._runner.submit(partial(write_script, path, analysis), done, self._refuse)

    def open_figure(self) -> None:
        from ...plots.catalogue import CHARTS
        from .figure_dialog import FigureDialog, Source

        if (analysis := self._drawn()) is None:
            return
        entries = [entry for entry in CHARTS.values() if entry.applies(analysis)]
        sources: dict[str, Source] = {entry.title: partial(entry.exported, analysis) for entry in entries}
        plots = self._plots()
        shown = {title: plot for title, plot in plots.items() if plot.layers}
        sources |= {title: partial(_given, _exported(plot)) for title, plot in shown.items()}
        first = next((title for title, plot in shown.items() if plot.isVisible()), "Fit")
        ask = partial(self._destinations.ask, analysis.project.source.name)
        styles, theme = analysis.project.figures, plots["Fit"].theme
        self.figure_dialog = FigureDialog(sources, first, styles, self._page, theme, ask, self.parentWidget())
        self.figure_dialog.finished.connect(self._figure_closed)
        self.figure_dialog.open()

    def copy_fit(self) -> None:
        from ...plots.figure import Figure

        def done(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.reported.emit("Copied the fit plot.")

        if analysis := self._drawn():
            subject, style = _exported(self._plots()["Fit"]), style_for(analysis.project.figures, "Fit", self._page)
            self._runner.submit(lambda _: Figure(subject, style).image(), done, self._refuse)

    def _figure_closed(self) -> None:
        if dialog := self.figure_dialog:
            self._page, self.figure_dialog = dialog.styles[-1] if dialog.styles else self._page, None
            self._document.keep_figures(dialog.styles)
            dialog.deleteLater()

    def _drawn(self) -> Analysis | None:
        """The analysis, once the plots show it: until then they might show another model, or rows since sealed."""
        if any(runner.busy for runner in self._document.findChildren(Runner)):
            self.refused.emit("The plots are still being drawn. Export again in a moment.")
            return None
        return self._ready()

    def _ready(self) -> Analysis | None:
        """The analysis to export. Without one, or while busy, the user is told."""
        analysis = self._document.current
        if analysis is None or self.busy:
            self.refused.emit(BUSY if analysis else NO_MODEL)
            return None
        return analysis

    def _ask(self, what: str, suffix: str) -> Path | None:
        # A value that was still being typed is fitted while the dialog is open.
        if not self._document.runner.busy and not self._ready():
            return None
        try:
            return self._destinations.ask(self._document.project.source.name, what, suffix)
        except InputError as error:
            self._refuse(error)
            return None

    def _write(self, path: Path, work: Callable[[Progress], None], remark: str = "") -> None:
        self._runner.submit(work, lambda _: self.reported.emit(f"Saved “{path.name}”{remark}."), self._refuse)

    def _refuse(self, error: InputError) -> None:
        self.refused.emit(str(error))


def _exported(plot: Plot) -> Chart | FitFigure:
    return plot.exported if isinstance(plot, FitPlot) else plot.chart


def _given(subject: Chart | FitFigure, progress: Progress) -> Chart | FitFigure:
    return subject


def _gathered(shown: Analysis, looks: Looks, progress: Progress) -> "list[Findings]":
    """Every tab's. One that cannot be fitted stops the report, and is named."""
    from engine.io.export.report import findings_of

    found, tabs = [], every_tab(shown.asked)
    for at, tab in enumerate(tabs):
        try:
            analysis = (
                shown
                if at == shown.asked.tab
                else analyse(tab, portion(progress, at / len(tabs), (at + 1) / len(tabs)))
            )
        except InputError as error:
            raise InputError(f"The tab “{title_of(tab)}” cannot be fitted. {error}") from error
        found.append(findings_of(looks.disclosed(analysis), len(looks.at(tab))))
    return found
