"""The Export menu. The code that writes each kind of file is imported when it is first used."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from engine.analysis.analysis import Analysis
from engine.base.problems import InputError
from engine.base.progress import Progress, portion
from engine.io.save.atomic import write_bytes

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import action
from ...widgets.progress import BUSY
from ...widgets.texts import menu_text
from .actions import NO_MODEL, Enabler, add_menu
from .destinations import Destinations
from .equation_menu import CopyEquationMenu
from .gathering import Gatherer, Plots

if TYPE_CHECKING:
    from .figure import Figure

__all__ = ["CopyEquationMenu", "ExportMenu"]

_SHARP = 2  # the scale for the clipboard and the report


class ExportMenu(QMenu):
    reported = Signal(str)
    refused = Signal(str)

    def __init__(self, document: Document, plots: Plots, runner: Runner, parent: QWidget | None = None) -> None:
        super().__init__("&Export", parent, toolTipsVisible=True)
        self._document, self._plots, self._runner = document, plots, runner
        self._gatherer = Gatherer(plots, self)
        self._destinations = Destinations(document)
        tip = "One web page with the data, split, plots, chosen model, test error and warnings."
        action(self, "&Report…", tip, "Ctrl+E", self.save_report)
        self.addSeparator()
        tip = "Put a picture of the data and the fitted curve on the clipboard."
        action(self, "&Copy Fit Plot", tip, "Ctrl+Shift+C", partial(self.copy_plot, "Fit"))
        self._plot_menu = add_menu(self, "&Plots", "Any plot as PNG, SVG or PDF, or to the clipboard.")
        self._plot_menu.aboutToShow.connect(self._list_plots)
        self.addSeparator()
        action(self, "&Error Table…", "The training and validation error of each model, as CSV.", "", self.save_errors)
        tip = "Each row with its role, fold, prediction, held-out prediction and residual, as CSV."
        action(self, "R&ows and Predictions…", tip, "", self.save_rows)
        tip = "A script that repeats this analysis with scikit-learn, on the same rows and folds."
        action(self, "Python &Script…", tip, "", self.save_script)
        Enabler(self, document)

    @property
    def busy(self) -> bool:
        return self._gatherer.busy or self._runner.busy

    def save_report(self) -> None:
        from engine.io.export.report import write_report

        def write(path: Path, analysis: Analysis, figures: list["Figure"]) -> None:
            looks = self._document.look_count

            def work(progress: Progress) -> None:
                images: dict[str, bytes] = {}
                for figure in figures:
                    progress(0.8 * len(images) / len(figures))
                    images[figure.title] = figure.png(_SHARP)
                write_report(path, analysis, looks, images, portion(progress, 0.8, 1))

            self._write(path, work)

        if path := self._ask("report", ".html"):
            self._with_figures(list(self._plots()), partial(write, path), light=True)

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

    def save_plot(self, title: str, suffix: str, scale: int = 1) -> None:
        def work(path: Path, figure: "Figure", progress: Progress) -> None:
            content = figure.png(scale) if suffix == ".png" else figure.svg() if suffix == ".svg" else figure.pdf()
            progress(1)
            write_bytes(path, content)

        if path := self._ask(title.lower(), suffix):
            self._with_figure(title, lambda figure: self._write(path, partial(work, path, figure)))

    def copy_plot(self, title: str) -> None:
        def done(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.reported.emit(f"Copied the plot “{title}”.")

        self._with_figure(title, lambda figure: self._runner.submit(lambda _: figure.image(_SHARP), done, self._refuse))

    def _list_plots(self) -> None:
        for old in self._plot_menu.findChildren(QMenu):
            old.deleteLater()
        self._plot_menu.clear()
        for title in self._plots():
            menu = add_menu(self._plot_menu, menu_text(title), "Copy or save this plot.")
            action(menu, "&Copy", "To paste into a slide or a document.", "", partial(self.copy_plot, title))
            menu.addSeparator()
            for scale in range(1, 5):
                tip = "An image that any program opens. 2× suits slides, and 4× suits print."
                action(menu, f"PNG at &{scale}×…", tip, "", partial(self.save_plot, title, ".png", scale))
            for text, suffix, use in (("&SVG…", ".svg", "web pages and editing"), ("&PDF…", ".pdf", "print and LaTeX")):
                action(menu, text, f"Sharp at any size: for {use}.", "", partial(self.save_plot, title, suffix))

    def _with_figures(
        self, titles: list[str], then: Callable[[Analysis, list["Figure"]], None], light: bool = False
    ) -> None:
        def gathered(before: Analysis, figures: list["Figure"]) -> None:
            if self._document.current is not before:  # the plots might show another model, or rows since sealed
                self.refused.emit("The model changed while its plots were being drawn. Export it again.")
            elif self._ready():
                then(before, figures)

        if analysis := self._ready():
            self._gatherer.gather(titles, light, partial(gathered, analysis))

    def _with_figure(self, title: str, then: Callable[["Figure"], None]) -> None:
        blank = f"The plot “{title}” has nothing to show. Open its tab to see why."
        self._with_figures([title], lambda _, figures: then(figures[0]) if figures else self.refused.emit(blank))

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
