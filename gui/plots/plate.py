"""The charts of one figure, and where each goes on its page."""

import math
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF, QSizeF

from ..widgets.theme import Theme
from .chart import Chart, Head, Layout
from .frame import Layer
from .inset import with_inset
from .layers import InView, Lines
from .points import Points

Placed = tuple[Layout, Sequence[Layer]]
_GAP, _COLUMN_GAP = 10, 18
_RESIDUAL_SHARE = 0.26
_PANEL_ASPECT = 1.35
MOST_LARGE_PANELS, _FINER = 6, 0.68


class Plate(Struct, frozen=True, eq=False):
    """`chart` gives the legend and the axes. Any `panels` are drawn in its place, each under its title and note."""

    chart: Chart
    result: Sequence[str] = ()  # lines of text, set in a free corner of the chart
    residuals: Chart | None = None  # under the chart, along the same x
    panels: Sequence[Chart] = ()
    own_scales: bool = False  # each panel keeps its spans, and numbers its own y axis


class Page(Struct, frozen=True):
    size: QSizeF
    theme: Theme
    ratio: float

    def layout(self, chart: Chart, inside: QRectF | None = None) -> Layout:
        return Layout(chart, self.size.width(), self.size.height(), self.theme, self.ratio, inside)


def arranged(plate: Plate, page: Page, may_grow: bool) -> list[Placed]:
    """`may_grow`: the y axis may be extended, to make room for the result."""
    if plate.panels:
        return _grid(plate, page)
    parts = _stacked(plate.chart, plate.residuals, page)
    if plate.result:
        parts = _stacked(with_inset(plate.chart, plate.result, parts[0][0], may_grow), plate.residuals, page)
    return parts


def _stacked(chart: Chart, residuals: Chart | None, page: Page) -> list[Placed]:
    whole = page.layout(chart)
    if residuals is None:
        return [(whole, chart.layers)]
    residuals = replace(residuals, keys=(), note="", title="")
    chart = replace(chart, x_axis=replace(chart.x_axis, title="", numbered=False))
    upper, lower = QRectF(whole.inside), QRectF(whole.inside)
    lower.setTop(round(lower.bottom() - _RESIDUAL_SHARE * lower.height()))
    upper.setBottom(lower.top() - _GAP)
    thickness = max(page.layout(*each).y_ruler.thickness for each in ((chart, upper), (residuals, lower)))
    parts = []
    for own, area in ((chart, upper), (residuals, lower)):
        area.setLeft(whole.margin + thickness)
        layout = page.layout(own, area)
        layout.y_ruler.thickness = thickness  # so that the two titles line up
        parts.append((layout, own.layers))
    return parts


def _grid(plate: Plate, page: Page) -> list[Placed]:
    """The panels share both axes, which are numbered along the outer edges and titled once."""
    whole, count = page.layout(plate.chart), len(plate.panels)
    whole.x_ruler.title_only = whole.y_ruler.title_only = True
    room = whole.inside

    def panel_size(columns: int) -> float:
        return min(room.width() / columns / _PANEL_ASPECT, room.height() / math.ceil(count / columns))

    columns = max(range(1, count + 1), key=panel_size)
    rows = math.ceil(count / columns)
    across, down = (room.width() + _COLUMN_GAP) / columns, (room.height() + _GAP) / rows
    width = round(across - _COLUMN_GAP)
    heads = [Head(panel, QPointF(), width, page.theme, of_panel=True) for panel in plate.panels]
    heading = max(head.height for head in heads) + 2
    parts: list[Placed] = [(whole, ())]
    for index, panel in enumerate(plate.panels):
        row, column = divmod(index, columns)
        x_axis = replace(panel.x_axis, title="", numbered=index + columns >= count)
        y_axis = replace(panel.y_axis, title="", numbered=column == 0 or plate.own_scales)
        corner = round(room.left() + column * across), round(room.top() + row * down + heading)
        area = QRectF(*corner, width, round(down - _GAP - heading))
        panel = replace(panel, x_axis=x_axis, y_axis=y_axis)
        if plate.own_scales:
            area.setLeft(area.left() + page.layout(panel, area).y_ruler.thickness)
        layout = page.layout(panel, area)
        layout.head = heads[index]
        layout.head.corner = area.topLeft() - QPointF(0, heading)
        parts.append((layout, panel.layers if count <= MOST_LARGE_PANELS else list(map(_finer, panel.layers))))
    return parts


def _finer(layer: Layer) -> Layer:
    """Full-sized marks would smother a small panel."""
    if isinstance(layer, Points):
        return layer.marked(replace(layer.marker, size=_FINER * layer.marker.size))
    if isinstance(layer, InView):
        return InView(lambda frame: list(map(_finer, layer.layers(frame))))
    return replace(layer, width=_FINER * layer.width) if isinstance(layer, Lines) else layer
