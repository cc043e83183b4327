"""Choose a plot, style it beside a live preview, and save or copy it."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QSizePolicy, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.io.export.figures import FigureKind
from engine.io.save.atomic import write_bytes
from engine.project.figure_style import MM_PER_INCH, FigureStyle, style_for, with_style

from ...plots.figure import Figure, Subject, style_of
from ...plots.fit_figure import FitFigure
from ...plots.series import Series
from ...state.runner import Runner
from ...widgets.controls import Choice, Text, button, finish_typing, primary_button
from ...widgets.layouts import column, field, row
from ...widgets.progress import ProgressStrip
from ...widgets.theme import PAD, Theme
from .figure_form import FigureForm

Source = Callable[[Progress], Subject]
_FORMATS: dict[FigureKind, str] = {
    "png": "An image that any program opens: for Word, slides and the web.",
    "svg": "A drawing that stays sharp, and that Inkscape or Illustrator can edit.",
    "pdf": "A drawing that stays sharp, with its fonts inside: for journals and LaTeX.",
}


class Preview(QWidget):
    """The figure as large as it fits, or the reason that there is none."""

    resized = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.image, self.message, self._theme = QImage(), "", theme
        self.setAccessibleName("Preview of the figure")
        self.setMinimumSize(320, 240)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def present(self, image: QImage, message: str = "") -> None:
        self.image, self.message = image, message
        self.setAccessibleDescription(message)
        self.update()

    def fitted(self, size: QSizeF) -> QSizeF:
        return size.scaled(self.width() - 2 * PAD, self.height() - 2 * PAD, Qt.AspectRatioMode.KeepAspectRatio)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._theme.colour("line"))
            if self.image.isNull():
                area = self.rect().adjusted(4 * PAD, 0, -4 * PAD, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
                return
            page = QRectF()
            page.setSize(self.fitted(QSizeF(self.image.size())))
            page.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(page, self.image)


class FigureDialog(QDialog):
    """`ask` takes a plot's title and a suffix, and gives where to save it.

    `styles` are the project's, and are updated as the user chooses. Without any, a figure starts on `page`.
    """

    def __init__(
        self,
        sources: Mapping[str, Source],
        first: str,
        styles: tuple[FigureStyle, ...],
        page: FigureStyle,
        theme: Theme,
        ask: Callable[[str, str], Path | None],
        parent: QWidget | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._sources, self._ask, self._title = sources, ask, first
        self.styles, self._page = styles, page
        self._subject: Subject | None = None
        self._painter, self._writer = Runner(self), Runner(self)
        tip = "The plots on show are exported as you have zoomed and coloured them."
        self.plot = Choice("Plot", tip, self._choose, {title: title for title in sources})
        self.plot.show_value(first)
        self.form, self.preview, self.status = FigureForm(), Preview(theme), Text(" ")
        controls = column(field("Plot", self.plot), self.form)
        controls.setFixedWidth(22 * self.fontMetrics().height())
        self.status.setFixedHeight(2 * self.fontMetrics().height() + 2)
        self.status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.copy_button = button("Copy", "Put the image on the clipboard, to paste into a document.", self._copy)
        self.save_buttons = {
            kind: primary_button(f"{kind.upper()}…", tip, partial(self._save, kind)) for kind, tip in _FORMATS.items()
        }
        close = button("Close", "Go back. The style is kept with the project.", self.reject)
        buttons = self.copy_button, *self.save_buttons.values(), close
        for widget in buttons:
            widget.setAutoDefault(False)  # Return finishes a number, and must not also save
        body = QWidget()
        sides = QHBoxLayout(body)
        sides.setContentsMargins(0, 0, 0, 0)
        sides.setSpacing(PAD)
        sides.addWidget(controls)
        sides.addWidget(self.preview, 1)
        drawing = ProgressStrip(self._painter, "Drawing", self.reject)
        column(body, row(self.status, drawing, *buttons), holder=self, margin=PAD)
        self.setStyleSheet(theme.style_sheet())
        self.resize(1040, 600)
        self.form.changed.connect(self._restyled)
        self.form.refused.connect(self.status.setText)
        self.preview.resized.connect(self._redraw)
        self.plot.setFocus()
        self._choose(first)

    @property
    def busy(self) -> bool:
        return self._painter.busy or self._writer.busy

    def done(self, result: int) -> None:
        if self._writer.busy:
            self.status.setText("The figure is still being written. Close this when it is done.")
            return
        self._painter.close()
        self._writer.close()
        super().done(result)

    def _choose(self, title: str) -> None:
        self._title, self._subject = title, None
        self.form.setEnabled(False)
        self._blank("Drawing…")
        self._painter.cancel()
        self._painter.submit(partial(_made, self._sources[title]), self._received, self._refused)

    def _received(self, subject: Subject) -> None:
        self._subject = subject
        self.form.offer(subject, style_of(subject, style_for(self.styles, self._title, self._page)))
        self.form.setEnabled(True)
        self._redraw()

    def _restyled(self) -> None:
        self.styles = with_style(self.styles, self.form.figure_style)
        self._redraw()

    def _redraw(self) -> None:
        if (subject := self._subject) is None:
            return
        style = self.form.figure_style
        pixels = self.preview.fitted(QSizeF(style.width_mm, style.height_mm)).width() * self.devicePixelRatioF()
        dpi = min(pixels / style.width_mm * MM_PER_INCH, style.dpi)  # a coarse figure looks coarse here too
        self._painter.submit(partial(_previewed, subject, style, dpi), partial(self._drawn, style), self._refused)

    def _drawn(self, style: FigureStyle, drawn: tuple[QImage, list[Series]]) -> None:
        self.preview.present(drawn[0])
        self.form.series.offer(drawn[1])
        if not self._writer.busy:
            width, height = style.pixels
            self.status.setText(
                f"{style.width_mm:g} × {style.height_mm:g} mm. As a PNG, {width:,} × {height:,} pixels."
            )
        self._allow(True)

    def _refused(self, problem: InputError) -> None:
        self._blank(str(problem))

    def _blank(self, reason: str) -> None:
        self.preview.present(QImage(), reason)
        self.status.setText("")
        self._allow(False)

    def _allow(self, allowed: bool) -> None:
        for widget in (self.copy_button, *self.save_buttons.values()):
            widget.setEnabled(allowed)

    def _figure(self) -> Callable[[], Figure] | None:
        finish_typing()
        self.form.x_axis.finish()
        self.form.y_axis.finish()
        if self._subject is None or self._writer.busy:
            return None
        return partial(Figure, self._subject, self.form.figure_style)

    def _copy(self) -> None:
        if figure := self._figure():
            self._writer.submit(lambda _: figure().image(), self._copied, self._failed)

    def _copied(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self.status.setText("Copied the figure.")

    def _save(self, kind: FigureKind) -> None:
        try:
            if (figure := self._figure()) and (path := self._ask(self._title.lower(), f".{kind}")):
                self.status.setText(f"Saving “{path.name}”…")
                self._writer.submit(
                    lambda _: write_bytes(path, figure().content(kind)),
                    lambda _: self.status.setText(f"Saved “{path.name}”."),
                    self._failed,
                )
        except InputError as problem:
            self._failed(problem)

    def _failed(self, problem: InputError) -> None:
        self.status.setText(f"Not saved. {problem}")


def _made(source: Source, progress: Progress) -> Subject:
    with pulsing(progress):
        subject = source(progress)
        if isinstance(subject, FitFigure):  # worked out here, since the form will ask
            _ = subject.chart, subject.has_means, subject.result
    return subject


def _previewed(subject: Subject, style: FigureStyle, dpi: float, progress: Progress) -> tuple[QImage, list[Series]]:
    figure = Figure(subject, style)
    return figure.image(dpi), figure.series
