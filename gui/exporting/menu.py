"""The Export menu. The code that writes each kind of file is imported when it is first used."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEventLoop, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from engine.analysis import Analysis
from engine.problems import InputError
from engine.progress import Progress, portion
from engine.storage.atomic import check_not_source, write_bytes

from ..controls import action, menu_text
from ..document import Document
from ..plots.plot import Plot
from ..runner import Runner
from .actions import NO_MODEL, Enabler, add_menu
from .equation_menu import CopyEquationMenu

if TYPE_CHECKING:
    from .figure import Figure

__all__ = ["CopyEquationMenu", "ExportMenu"]

_KINDS = {
    ".html": "Web page",
    ".csv": "CSV table",
    ".py": "Python script",
    ".png": "PNG image",
    ".svg": "SVG drawing",
    ".pdf": "PDF drawing",
}
_SHARP = 2  # the scale for the clipboard and the report
_BUSY = "Another file is still being read or written. Wait for it, or cancel it."


class ExportMenu(QMenu):
    reported = Signal(str)
    refused = Signal(str)

    def __init__(
        self, document: Document, plots: Callable[[], Mapping[str, Plot]], runner: Runner, parent: QWidget | None = None
    ) -> None:
        super().__init__("&Export", parent, toolTipsVisible=True)
        self.protected: set[Path] = set()  # files that must never be written
        self._document, self._plots, self._runner = document, plots, runner
        self._folder: Path | None = None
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

    def save_report(self) -> None:
        from engine.exports.report import write_report

        if (path := self._ask("report", ".html")) and (analysis := self._ready()):
            looks, figures = self._document.look_count, []
            for title in self._plots():
                # Plots are drawn on this thread, so the window gets a turn after each.
                figures.append(self._figure(title, light=True))
                QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

            def work(progress: Progress) -> None:
                images: dict[str, bytes] = {}
                for figure in filter(None, figures):
                    progress(0.8 * len(images) / len(figures))
                    images[figure.title] = figure.png(_SHARP)
                write_report(path, analysis, looks, images, portion(progress, 0.8, 1))

            if self._ready():
                self._write(path, work)

    def save_errors(self) -> None:
        from engine.exports.errors import write_errors

        if (path := self._ask("errors", ".csv")) and (analysis := self._ready()):
            self._write(path, partial(write_errors, path, analysis))

    def save_rows(self) -> None:
        from engine.exports.rows import is_sealed, write_rows

        if (path := self._ask("rows", ".csv")) and (analysis := self._ready()):
            remark = ", with the sealed test rows left blank" * is_sealed(analysis)
            self._write(path, partial(write_rows, path, analysis), remark)

    def save_script(self) -> None:
        from engine.exports.script import write_script

        def done(data: Path) -> None:
            self.reported.emit(f"Saved the script, and beside it “{data.name}”, which it reads.")

        if (path := self._ask("analysis", ".py")) and (analysis := self._ready()):
            self._runner.submit(partial(write_script, path, analysis), done, self._refuse)

    def save_plot(self, title: str, suffix: str, scale: int = 1) -> None:
        if (path := self._ask(title.lower(), suffix)) and (figure := self._figure_or_refusal(title)):

            def work(progress: Progress) -> None:
                content = figure.png(scale) if suffix == ".png" else figure.svg() if suffix == ".svg" else figure.pdf()
                progress(1)
                write_bytes(path, content)

            self._write(path, work)

    def copy_plot(self, title: str) -> None:
        def done(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.reported.emit(f"Copied the plot “{title}”.")

        if figure := self._figure_or_refusal(title):
            self._runner.submit(lambda _: figure.image(_SHARP), done, self._refuse)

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

    def _figure(self, title: str, light: bool = False) -> "Figure | None":
        from .figure import figure_of

        plot = self._plots().get(title)
        return figure_of(title, plot, light) if plot is not None and plot.layers else None

    def _figure_or_refusal(self, title: str) -> "Figure | None":
        if not self._ready():
            return None
        if (figure := self._figure(title)) is None:
            self.refused.emit(f"The plot “{title}” has nothing to show yet. Open its tab, and wait for it.")
        return figure

    def _ready(self) -> Analysis | None:
        """The analysis to export. Without one, or while the runner is busy, the user is told."""
        analysis = self._document.current
        if analysis is None or self._runner.busy:
            self.refused.emit(_BUSY if analysis else NO_MODEL)
            return None
        return analysis

    def _ask(self, what: str, suffix: str) -> Path | None:
        if not self._ready():
            return None
        stem = Path(self._document.project.source.name.replace("/", " ")).stem
        name = re.sub(r"[\W_]+", "-", f"{stem[:60]} {what}").strip("-") + suffix
        folder = self._folder or next((source.parent for source in self.protected), Path.home())
        kind = f"{_KINDS[suffix]} (*{suffix})"
        chosen, _ = QFileDialog.getSaveFileName(self.parentWidget(), "Export", str(folder / name), kind)
        if not chosen:
            return None
        path = Path(chosen)
        try:
            if path.suffix.lower() != suffix:
                path = Path(chosen + suffix)
                if os.path.lexists(path):  # the dialog asked about another name
                    raise InputError(f"“{path.name}” already exists. Choose it by its full name to replace it.")
            check_not_source(path, self.protected)
        except InputError as error:
            self._refuse(error)
            return None
        self._folder = path.parent
        return path

    def _write(self, path: Path, work: Callable[[Progress], None], remark: str = "") -> None:
        self._runner.submit(work, lambda _: self.reported.emit(f"Saved “{path.name}”{remark}."), self._refuse)

    def _refuse(self, error: InputError) -> None:
        self.refused.emit(str(error))
