"""A plot as plain data, and where its parts go at a given size. The screen and every figure are drawn from this."""

from collections.abc import Sequence

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ..widgets.theme import Theme
from .axis import Axis, LevelRuler, UprightRuler
from .frame import Frame, Layer, Span
from .layers import InView
from .legend import Key, Legend
from .lettering import metrics_of, wrapped
from .points import Group

_MARGIN, _RIGHT_MARGIN = 5, 14
_TITLE_SIZE = 1.15


class Chart(Struct, frozen=True, eq=False):
    """It holds no widget, so any thread may make or draw one. Later layers lie on top."""

    x_axis: Axis
    y_axis: Axis
    spans: tuple[Span, Span]
    layers: Sequence[Layer]
    keys: Sequence[Key] = ()
    note: str = ""
    logs: tuple[bool, bool] = (False, False)  # whether the frame takes logarithms of the layers' x, and of their y
    groups: Sequence[Group] = ()  # the points among the layers that are rows of the table
    title: str = ""

    def layers_in(self, frame: Frame) -> list[Layer]:
        """With those that depend on the view worked out."""
        return [one for layer in self.layers for one in (layer.layers(frame) if isinstance(layer, InView) else [layer])]


class Layout:
    """Everything around the layers. `ratio` is the device's dots to a pixel."""

    def __init__(self, chart: Chart, width: float, height: float, theme: Theme, ratio: float = 1.0) -> None:
        self._theme, self._width, self._margin = theme, width, _MARGIN * theme.scale
        margin, room, title_metrics = self._margin, width - 2 * self._margin, metrics_of(theme, _TITLE_SIZE, True)
        self._titles = wrapped(chart.title, title_metrics, room, 3)
        self._legend_top = margin + len(self._titles) * title_metrics.height() + margin * bool(self._titles)
        self.legend = Legend(chart.keys, chart.note, room, theme)
        top, right = round(self._legend_top + self.legend.height + margin), round(width - _RIGHT_MARGIN * theme.scale)
        bottom = round(height - 3 * metrics_of(theme).height())
        for _ in range(2):  # each axis takes room from the other
            self.y_ruler = UprightRuler(chart.y_axis, chart.spans[1], bottom - top, theme)
            left = round(margin + self.y_ruler.thickness)
            self.x_ruler = LevelRuler(chart.x_axis, chart.spans[0], right - left, theme, left, height)
            bottom = round(height - self.x_ruler.thickness - margin / 2)
        self.inside = QRectF(left, top, max(right - left, 1), max(bottom - top, 1))
        self.y_ruler.length = self.inside.height()
        size = self.inside.size().toTuple()
        self.frame = Frame(*chart.spans[0], *chart.spans[1], *size, *chart.logs, ratio, chart.x_axis.zero)

    def paint_margins(self, painter: QPainter) -> None:
        theme, metrics = self._theme, metrics_of(self._theme, _TITLE_SIZE, True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(_TITLE_SIZE, True))
        painter.setPen(theme.colour("text"))
        for index, text in enumerate(self._titles):
            painter.drawText(QPointF(self._margin, self._margin + metrics.ascent() + index * metrics.height()), text)
        self.legend.paint(painter, QPointF(self._margin, self._legend_top))
        self.y_ruler.paint(painter, self.inside)
        if self.x_ruler.thickness:
            self.x_ruler.paint(painter, self.inside, self._width)

    def paint_layers(self, painter: QPainter, layers: Sequence[Layer]) -> None:
        painter.save()
        painter.setClipRect(self.inside)
        painter.translate(self.inside.topLeft())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in layers:
            layer.paint(painter, self.frame, self._theme)
        painter.restore()
