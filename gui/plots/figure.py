"""A chart at a true physical size, as PNG, SVG or PDF. It needs no window, and a worker may ask for it."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPen
from PySide6.QtSvg import QSvgGenerator
from shiboken6 import delete

from engine.base.problems import InputError
from engine.io.export.figures import MM_PER_INCH, FigureKind, FigureStyle

from ..state.runner import on_gui_thread
from ..widgets.theme import Theme
from .chart import Chart, Layout
from .chart_item import ChartView
from .layer_names import without

_POINTS_PER_INCH = 72
_LEAST_PIXELS = 40  # of room for the data, each way


class _PageTheme(Theme, frozen=True):
    family: str = ""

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

    def __init__(self, chart: Chart, style: FigureStyle) -> None:
        style.check()
        self.chart, self.style = _styled(chart, style), style
        self._theme = _PageTheme(dark=style.dark, family=style.font_family)
        self._pixels_per_inch = _POINTS_PER_INCH * self._theme.font().pixelSize() / style.font_points
        self._size = QSizeF(style.width_mm, style.height_mm) * (self._pixels_per_inch / MM_PER_INCH)
        inside = self.layout().inside
        if min(inside.width(), inside.height()) < _LEAST_PIXELS:
            raise InputError("The text leaves no room for the plot. Make the figure larger, or its font smaller.")

    def layout(self, ratio: float = 1.0) -> Layout:
        return Layout(self.chart, self._size.width(), self._size.height(), self._theme, ratio)

    def content(self, kind: FigureKind) -> bytes:
        if kind == "png":  # compressing it is slow, and needs no scene
            return _written(partial(_write_png, self.image()))
        return on_gui_thread(partial(_written, self._write_svg if kind == "svg" else self._write_pdf))

    def image(self, dpi: float | None = None) -> QImage:
        """At another resolution than the style's, it is the same picture, for a preview."""
        dpi = dpi or self.style.dpi
        image = QImage((self._size * (dpi / self._pixels_per_inch)).toSize(), QImage.Format.Format_RGB32)
        on_gui_thread(partial(self._paint, image, dpi))
        image.setDotsPerMeterX(round(1000 * dpi / MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def _write_svg(self, buffer: QBuffer) -> None:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(round(100 * MM_PER_INCH))  # its size is in whole dots: hundredths of a millimetre
        generator.setSize(QSize(round(100 * self.style.width_mm), round(100 * self.style.height_mm)))
        generator.setViewBox(QRectF(0, 0, self._size.width(), self._size.height()))
        generator.setTitle(self._name)
        generator.setDescription("Drawn by Foldlab")
        self._paint(generator, self._pixels_per_inch, self.style.dpi)

    def _write_pdf(self, buffer: QBuffer) -> None:
        writer, size = QPdfWriter(buffer), QSizeF(self.style.width_mm, self.style.height_mm)
        writer.setResolution(self.style.dpi)
        writer.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(self._name)
        writer.setCreator("Foldlab")
        self._paint(writer, self.style.dpi)

    @property
    def _name(self) -> str:
        return self.chart.title or " against ".join(filter(None, [self.chart.y_axis.title, self.chart.x_axis.title]))

    def _paint(self, device: QPaintDevice, dpi: float, image_dpi: float | None = None) -> None:
        layout, scale = self.layout((image_dpi or dpi) / self._pixels_per_inch), dpi / self._pixels_per_inch
        view, page = ChartView(), QRectF(0, 0, self._size.width(), self._size.height())
        try:
            view.plot_item.show_layers(layout, self.chart.layers)
            with QPainter(device) as painter:
                painter.scale(scale, scale)
                painter.setRenderHints(QPainter.RenderHint.LosslessImageRendering | QPainter.RenderHint.Antialiasing)
                painter.fillRect(page.adjusted(0, 0, 2, 2), self._theme.colour("background"))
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


def _styled(chart: Chart, style: FigureStyle) -> Chart:
    x_axis, y_axis = (
        axis if label is None else replace(axis, title=label)
        for axis, label in ((chart.x_axis, style.x_label), (chart.y_axis, style.y_label))
    )
    chart = without(chart, style.hidden)
    keys, note = chart.keys if style.legend else (), chart.note * style.note
    return replace(chart, x_axis=x_axis, y_axis=y_axis, keys=keys, note=note, title=style.title)
