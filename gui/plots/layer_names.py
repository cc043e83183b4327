"""A chart's layers by their names in its legend, so that a figure can leave some out."""

from functools import partial

from msgspec.structs import replace

from ..widgets.theme import SHAPES
from .chart import Chart
from .frame import Frame, Layer
from .layers import Band, Box, InView, Lines, Sticks
from .legend import LINE_LOOKS
from .points import Points


def layer_names(chart: Chart) -> list[str]:
    """In the legend's order. A key that stands for no layer of its own is not among them."""
    frame = Frame(*chart.spans[0], *chart.spans[1], 100, 100, *chart.logs)
    used = {name for layer in chart.layers_in(frame) for name in _names_of(layer, chart)}
    return list(dict.fromkeys(key.text for key in chart.keys if key.text in used))


def without(chart: Chart, hidden: frozenset[str]) -> Chart:
    keys = [key for key in chart.keys if key.text not in hidden]
    return replace(chart, layers=[InView(partial(_kept, chart, hidden))], keys=keys) if hidden else chart


def _kept(chart: Chart, hidden: frozenset[str], frame: Frame) -> list[Layer]:
    return [layer for layer in chart.layers_in(frame) if hidden.isdisjoint(_names_of(layer, chart))]


def _names_of(layer: Layer, chart: Chart) -> list[str]:
    """A layer goes with the key that looks like it. In a level's colour, it also goes with the key to its shape."""
    looks: tuple[str, ...]  # the closest first
    if isinstance(layer, Points):
        role, own = layer.marker.role, SHAPES.get(layer.marker.role, "circle")
        looks = (layer.marker.shape or own, "marker", "series")
    elif isinstance(layer, Lines):
        role, looks = layer.role, ("dashed",) * layer.dashed + (*LINE_LOOKS, "series", "marker")
    elif isinstance(layer, Sticks):
        role, looks = layer.role, ("stick", "diamond", "marker", "series")
    elif isinstance(layer, Band | Box):
        role, looks = layer.role, ("band", "square")
    else:
        return []
    names = [key.text for look in looks for key in chart.keys if (key.role, key.look) == (role, look)][:1]
    if role.startswith("level") and looks[0] != "line":
        names += [key.text for key in chart.keys if (key.role, key.look) == ("model", looks[0])]
    return names
