"""A chart at a true physical size, as PNG, SVG or PDF. It needs no window, and a worker may ask for it."""

import math
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPen
from PySide6.QtSvg import QSvgGenerator
from shiboken6 import delete

from engine.base.problems import InputError
from engine.io.export.figures import FigureKind
from engine.project.figure_style import MM_PER_INCH, AxisStyle, FigureStyle

from ..state.runner import on_gui_thread
from ..widgets.theme import Theme
from .axis import Axis
from .chart import Chart
from .chart_item import ChartView
from .fit_figure import FitFigure
from .frame import Span
from .layers import flattened
from .plate import Page, Placed, Plate, arranged
from .points import Points
from .series import Series, restyled, series_of

Subject = Chart | FitFigure
_POINTS_PER_INCH = 72
_LEAST_PIXELS = 30  # of room for the data, each way


class _PageTheme(Theme, frozen=True):
    family: str = ""

    def colour(self, role: str, opacity: float = 1.0) -> QColor:
        """A colour that the user chose is its own role."""
        if not role.startswith("#"):
            return super().colour(role, opacity)
        colour = QColor(role)
        colour.setAlphaF(opacity)
        return colour

    def pen(self, role: str, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
        """A hairline is one dot of the device, which would all but vanish in print."""
        return super().pen(role, width or 0.8, opacity, dashed)

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        font = super().font(size, bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it measures the same at any scale
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        if self.family:
            font.setFamilies([self.family])
        return font


class Figure:
    """A pixel of the chart is sized so that its text has the style's points. Raises InputError if it cannot fit."""

    def __init__(self, subject: Subject, style: FigureStyle) -> None:
        style.check()
        self.style = style = style_of(subject, style)
        self._plain = subject.plate(style) if isinstance(subject, FitFigure) else Plate(subject)
        self.plate = _styled(self._plain, style)
        self._theme = _PageTheme(dark=style.dark, family=style.font_family)
        self._pixels_per_inch = _POINTS_PER_INCH * self._theme.font().pixelSize() / style.font_points
        self._size = QSizeF(style.width_mm, style.height_mm) * (self._pixels_per_inch / MM_PER_INCH)
        if any(min(layout.frame.width, layout.frame.height) < _LEAST_PIXELS for layout, _ in self.parts()):
            raise InputError("The text leaves no room for the plot. Make the figure larger, or its font smaller.")

    @property
    def series(self) -> list[Series]:
        return series_of(self._plain.chart)

    def parts(self, ratio: float = 1.0) -> list[Placed]:
        return arranged(self.plate, Page(self._size, self._theme, ratio), self.style.y.high is None)

    def content(self, kind: FigureKind) -> bytes:
        if kind == "png":  # compressing it is slow, and needs no scene
            return _written(partial(_write_png, self.image()))
        write = partial(self._write_svg if kind == "svg" else self._write_pdf, self._prepared(self.style.dpi))
        return on_gui_thread(partial(_written, write))

    def image(self, dpi: float | None = None) -> QImage:
        """At another resolution than the style's, it is the same picture, for a preview."""
        dpi = dpi or self.style.dpi
        image = QImage((self._size * (dpi / self._pixels_per_inch)).toSize(), QImage.Format.Format_RGB32)
        on_gui_thread(partial(self._paint, self._prepared(dpi), image, dpi))
        image.setDotsPerMeterX(round(1000 * dpi / MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def _prepared(self, dpi: float) -> list[Placed]:
        """With their curves and density images worked out, so that the GUI thread has only to paint."""
        parts = self.parts(dpi / self._pixels_per_inch)
        for layout, layers in parts:
            for layer in flattened(layers, layout.frame):
                if isinstance(layer, Points):
                    layer.prepare(layout.frame, layout.theme)
        return parts

    def _write_svg(self, parts: list[Placed], buffer: QBuffer) -> None:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(round(100 * MM_PER_INCH))  # its size is in whole dots: hundredths of a millimetre
        generator.setSize(QSize(round(100 * self.style.width_mm), round(100 * self.style.height_mm)))
        generator.setViewBox(QRectF(0, 0, self._size.width(), self._size.height()))
        generator.setTitle(self._name)
        generator.setDescription("Drawn by Foldlab")
        self._paint(parts, generator, self._pixels_per_inch)

    def _write_pdf(self, parts: list[Placed], buffer: QBuffer) -> None:
        writer, size = QPdfWriter(buffer), QSizeF(self.style.width_mm, self.style.height_mm)
        writer.setResolution(self.style.dpi)
        writer.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(self._name)
        writer.setCreator("Foldlab")
        self._paint(parts, writer, self.style.dpi)

    @property
    def _name(self) -> str:
        chart = self.plate.chart
        return chart.title or " against ".join(filter(None, [chart.y_axis.title, chart.x_axis.title]))

    def _paint(self, parts: list[Placed], device: QPaintDevice, dpi: float) -> None:
        scale = dpi / self._pixels_per_inch
        view, page = ChartView(), QRectF(0, 0, self._size.width(), self._size.height())
        try:
            with QPainter(device) as painter:
                painter.scale(scale, scale)
                painter.setRenderHints(QPainter.RenderHint.LosslessImageRendering | QPainter.RenderHint.Antialiasing)
                painter.fillRect(page.adjusted(0, 0, 2, 2), self._theme.colour("background"))
                for layout, layers in parts:
                    view.plot_item.show_layers(layout, layers)
                    view.plot_item.print_on(painter)
        finally:
            delete(view)  # a command has no event loop to do it later


def _written(write: Callable[[QBuffer], None]) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def _write_png(image: QImage, buffer: QBuffer) -> None:
    image.save(buffer, "PNG")  # type: ignore[call-overload]


def chart_of(subject: Subject) -> Chart:
    return subject.chart if isinstance(subject, FitFigure) else subject


def style_of(subject: Subject, style: FigureStyle) -> FigureStyle:
    """As much of it as was meant for this subject's axes."""
    chart = chart_of(subject)
    return style.for_axes(chart.x_axis.title, chart.y_axis.title)


def _styled(plate: Plate, style: FigureStyle) -> Plate:
    own = plate.chart
    x_axis, y_axis = _labelled(own.x_axis, style.x), _labelled(own.y_axis, style.y)
    across, up = _limited("x", own.x_axis, own.spans[0], style.x), _limited("y", own.y_axis, own.spans[1], style.y)

    def styled(chart: Chart) -> Chart:
        return replace(restyled(chart, style.series), x_axis=x_axis, y_axis=y_axis, spans=(across, up))

    chart, residuals = styled(own), plate.residuals
    chart = replace(
        chart, keys=chart.keys if style.legend else (), note=own.note if style.note else "", title=style.title
    )
    if residuals:
        residuals = replace(styled(residuals), y_axis=residuals.y_axis, spans=(across, residuals.spans[1]))
    panels = plate.panels if plate.own_scales else list(map(styled, plate.panels))
    return Plate(chart, plate.result, residuals, panels, plate.own_scales)


def _labelled(axis: Axis, style: AxisStyle) -> Axis:
    return axis if style.label is None else replace(axis, title=style.label)


def _limited(name: str, axis: Axis, span: Span, style: AxisStyle) -> Span:
    def place(limit: float | None, own: float) -> float:
        if limit is None or axis.scale != "log":
            return own if limit is None else limit
        if limit == 0 and axis.zero:
            return min(own, axis.zero.place)
        if limit <= 0:
            raise InputError(f"The {name} axis is logarithmic, so it cannot reach {limit:g}. Type a limit above 0.")
        return math.log10(limit)

    low, high = place(style.low, span[0]), place(style.high, span[1])
    if (low, high) != span and not max(1e-12 * abs(high), 1e-290) < high - low < 1e290:
        raise InputError(f"The {name} axis has no room between its limits. Type a lower one first, then a higher one.")
    return low, high
