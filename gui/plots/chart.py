"""A plot as plain data, and where its parts go at a given size. The screen and every figure are drawn from this."""

from collections.abc import Sequence

from msgspec import Struct
from PySide6.QtCore import QRectF

from ..widgets.theme import Theme
from .axis import Axis, LevelRuler, UprightRuler
from .frame import Frame, Layer, Span
from .heat_map import HeatMap
from .layers import InView
from .legend import Key, Legend
from .lettering import metrics_of, wrapped
from .points import Group

_MARGIN, _RIGHT_MARGIN = 5, 14
_BAR_WIDTH = 12
TITLE_SIZE = 1.15


class Chart(Struct, frozen=True, eq=False):
    """It holds no widget, so any thread may make one. Later layers lie on top."""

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


class ColourBar(Struct, frozen=True, eq=False):
    heat_map: HeatMap
    ruler: UprightRuler
    area: QRectF


class Layout:
    """Everything around the layers, measured without a widget. `ratio` is the device's dots to a pixel."""

    def __init__(self, chart: Chart, width: float, height: float, theme: Theme, ratio: float = 1.0) -> None:
        self.theme, self.width, self.height = theme, width, height
        self.margin = margin = _MARGIN * theme.scale
        room, title_metrics = width - 2 * margin, metrics_of(theme, TITLE_SIZE, True)
        self.titles = wrapped(chart.title, title_metrics, room, 3)
        self.legend_top = margin + len(self.titles) * title_metrics.height() + margin * bool(self.titles)
        self.legend = Legend(chart.keys, chart.note, room, theme)
        top, right = round(self.legend_top + self.legend.height + margin), round(width - _RIGHT_MARGIN * theme.scale)
        bottom = round(height - 3 * metrics_of(theme).height())
        self.colour_bar = None
        if heat_map := heat_map_of(chart.layers):
            ruler = UprightRuler(Axis(heat_map.title), heat_map.span, bottom - top, theme)
            bar = _BAR_WIDTH * theme.scale
            right = round(width - margin - ruler.thickness - 2 * bar)
            self.colour_bar = ColourBar(heat_map, ruler, QRectF(right + bar, top, bar, 0))
        for _ in range(2):  # each axis takes room from the other
            self.y_ruler = UprightRuler(chart.y_axis, chart.spans[1], bottom - top, theme)
            left = round(margin + self.y_ruler.thickness)
            self.x_ruler = LevelRuler(chart.x_axis, chart.spans[0], right - left, theme, left, height)
            bottom = round(height - self.x_ruler.thickness - margin / 2)
        self.inside = QRectF(left, top, max(right - left, 1), max(bottom - top, 1))
        if self.colour_bar:
            self.colour_bar.area.setHeight(self.inside.height())
        size = self.inside.size().toTuple()
        self.frame = Frame(*chart.spans[0], *chart.spans[1], *size, *chart.logs, ratio, chart.x_axis.zero)


def heat_map_of(layers: Sequence[Layer]) -> HeatMap | None:
    return next((layer for layer in layers if isinstance(layer, HeatMap)), None)
