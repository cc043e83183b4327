"""A plot as a picture of a fixed size, and that picture as PNG, SVG or PDF."""

from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPen, QPicture
from PySide6.QtSvg import QSvgGenerator

from ...plots.frame import Frame, Layer
from ...plots.plot import Plot
from ...plots.points import Points
from ...widgets.theme import Appearance, Theme

WIDTH, HEIGHT = 800, 500
_MARKERS_A_PICTURE = 400
_DOTS_PER_INCH = 96
_INCHES_PER_METRE = 39.37


class _PageTheme(Theme):
    def pen(self, role: str, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
        """A hairline is one dot of the device, which would all but vanish at 4x or in print."""
        return super().pen(role, width or 0.8, opacity, dashed)


@dataclass(frozen=True, eq=False)
class Figure:
    """A recording that no longer needs its widget, so any thread may turn it into a file."""

    title: str
    pictures: tuple[QPicture, ...]  # several, because playing one holds every other thread up

    def image(self, scale: int) -> QImage:
        image = QImage(WIDTH * scale, HEIGHT * scale, QImage.Format.Format_RGB32)
        self._play(image, scale)
        # So that a document places it at the same size at every scale.
        image.setDotsPerMeterX(round(_DOTS_PER_INCH * scale * _INCHES_PER_METRE))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def png(self, scale: int) -> bytes:
        buffer = QBuffer()
        self.image(scale).save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(_DOTS_PER_INCH)
        generator.setSize(QSize(WIDTH, HEIGHT))
        generator.setViewBox(QRectF(0, 0, WIDTH, HEIGHT))
        generator.setTitle(self.title)
        generator.setDescription("Drawn by Foldlab")
        self._play(generator)
        return bytes(buffer.data().data())

    def pdf(self) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setResolution(_DOTS_PER_INCH)
        writer.setPageSize(QPageSize(QSizeF(WIDTH, HEIGHT) / _DOTS_PER_INCH, QPageSize.Unit.Inch))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(self.title)
        writer.setCreator("Foldlab")
        self._play(writer)
        return bytes(buffer.data().data())

    def _play(self, device: QPaintDevice, scale: int = 1) -> None:
        with QPainter(device) as painter:
            # Playing a picture scales it by the ratio of the two resolutions, which is undone here.
            across = self.pictures[0].logicalDpiX() / device.logicalDpiX()
            down = self.pictures[0].logicalDpiY() / device.logicalDpiY()
            painter.scale(scale * across, scale * down)
            for picture in self.pictures:
                painter.drawPicture(0, 0, picture)


def figure_of(title: str, plot: Plot, light: bool = False) -> Figure:
    """Drawn on a copy, so that neither the window's size nor a hidden tab changes the picture."""
    theme = _PageTheme(dark=plot.theme.dark and not light, scale=1.1)
    appearance = Appearance(theme)
    copy, frame = Plot(appearance), plot.frame
    try:
        copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        copy.setFixedSize(WIDTH, HEIGHT)
        copy.show()
        for axis, original in ((copy.x_axis, plot.x_axis), (copy.y_axis, plot.y_axis)):
            axis.describe(*original.description)
            axis.setPen(theme.pen("muted"))  # its own is a hairline too
            axis.setTextPen(theme.colour("text"))
        copy.set_range((frame.left, frame.right), (frame.bottom, frame.top))
        copy.draw((), plot.legend.keys)
        for _ in range(2):  # the legend's height follows from its width
            copy.centralWidget.layout.activate()
        backdrop, axes, area = QPicture(), QPicture(), QRectF(0, 0, WIDTH, HEIGHT)
        with QPainter(backdrop) as painter:
            painter.fillRect(area, theme.colour("background"))
        with QPainter(axes) as painter:
            copy.scene().render(painter, area, area)
        layers = (_recorded(piece, copy) for layer in plot.painted for piece in _pieces(layer, copy.frame))
        return Figure(title, (backdrop, *layers, axes))
    finally:
        copy.hide()
        copy.deleteLater()


def _pieces(layer: Layer, frame: Frame) -> list[Layer]:
    if not isinstance(layer, Points) or (visible := layer.visible(frame)) is None:
        return [layer]
    runs = (visible[start : start + _MARKERS_A_PICTURE] for start in range(0, len(visible), _MARKERS_A_PICTURE))
    return [Points(layer.x[run], layer.y[run], layer.marker) for run in runs]


def _recorded(layer: Layer, plot: Plot) -> QPicture:
    picture, frame = QPicture(), plot.frame
    with QPainter(picture) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.translate(plot.box.scenePos())
        painter.setClipRect(QRectF(0, 0, frame.width, frame.height))
        layer.paint(painter, frame, plot.theme)
    return picture
