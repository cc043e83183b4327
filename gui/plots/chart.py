"""A plot as plain data, and where its parts go at a given size. The screen and every figure are drawn from this."""

from collections.abc import Sequence

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF

from ..widgets.theme import Theme
from .axis import Axis, LevelRuler, UprightRuler
from .frame import Frame, Layer, Span
from .heat_map import HeatMap
from .layers import flattened
from .legend import Key, Legend
from .lettering import metrics_of, wrapped
from .points import Group

_MARGIN, _RIGHT_MARGIN = 5, 14
_BAR_WIDTH = 12
_TITLE_SIZE, _PANEL_TITLE_SIZE = 1.15, 0.92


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
        return flattened(self.layers, frame)


class ColourBar(Struct, frozen=True, eq=False):
    heat_map: HeatMap
    ruler: UprightRuler
    area: QRectF


class Head:
    """The title, the legend and the note, `width` wide."""

    def __init__(self, chart: Chart, corner: QPointF, width: float, theme: Theme, of_panel: bool = False) -> None:
        self.corner, self.title_size = corner, _PANEL_TITLE_SIZE if of_panel else _TITLE_SIZE
        metrics = metrics_of(theme, self.title_size, True)
        self.titles = wrapped(chart.title, metrics, width, 1 if of_panel else 3)
        gap = _MARGIN * theme.scale if self.titles and not of_panel else 0
        self.legend_down = len(self.titles) * metrics.height() + gap
        self.legend = Legend(() if of_panel else chart.keys, chart.note, width, theme)
        self.height = self.legend_down + self.legend.height


class Layout:
    """Everything around the layers, measured without a widget. `ratio` is the device's dots to a pixel.

    The data gets what room is left, unless it is given an area `inside`, as one panel of several is.
    """

    def __init__(
        self, chart: Chart, width: float, height: float, theme: Theme, ratio: float = 1.0, inside: QRectF | None = None
    ) -> None:
        self.theme, self.width, self.height = theme, width, height
        self.margin = margin = _MARGIN * theme.scale
        self.head = Head(chart, QPointF(margin, margin), width - 2 * margin, theme)
        self.colour_bar: ColourBar | None = None
        if inside is None:
            inside = self._room_for(chart)
        else:
            self.y_ruler = UprightRuler(chart.y_axis, chart.spans[1], inside.height(), theme)
            self.x_ruler = LevelRuler(chart.x_axis, chart.spans[0], inside.width(), theme, inside.left(), height)
        self.inside, size = inside, (max(inside.width(), 1), max(inside.height(), 1))
        self.frame = Frame(*chart.spans[0], *chart.spans[1], *size, *chart.logs, ratio, chart.x_axis.zero)

    def _room_for(self, chart: Chart) -> QRectF:
        theme, margin = self.theme, self.margin
        top, right = round(self.head.height + 2 * margin), round(self.width - _RIGHT_MARGIN * theme.scale)
        bottom = round(self.height - 3 * metrics_of(theme).height())
        if heat_map := heat_map_of(chart.layers):
            ruler = UprightRuler(Axis(heat_map.title), heat_map.span, bottom - top, theme)
            bar = _BAR_WIDTH * theme.scale
            right = round(self.width - margin - ruler.thickness - 2 * bar)
            self.colour_bar = ColourBar(heat_map, ruler, QRectF(right + bar, top, bar, 0))
        for _ in range(2):  # each axis takes room from the other
            self.y_ruler = UprightRuler(chart.y_axis, chart.spans[1], bottom - top, theme)
            left = round(margin + self.y_ruler.thickness)
            self.x_ruler = LevelRuler(chart.x_axis, chart.spans[0], right - left, theme, left, self.height)
            bottom = round(self.height - self.x_ruler.thickness - margin / 2)
        inside = QRectF(left, top, max(right - left, 1), max(bottom - top, 1))
        if self.colour_bar:
            self.colour_bar.area.setHeight(inside.height())
        return inside


def heat_map_of(layers: Sequence[Layer]) -> HeatMap | None:
    return next((layer for layer in layers if isinstance(layer, HeatMap)), None)
