"""A chart's layers by their keys in its legend, so that a figure can restyle some, or leave them out."""

from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from engine.project.figure_style import SeriesStyle

from ..widgets.theme import SHAPES
from .chart import Chart
from .frame import Frame, Layer
from .layers import Area, Band, Box, ErrorBars, InView, Lines, Sticks
from .legend import LINE_LOOKS, Key
from .points import Points


class Series(Struct, frozen=True):
    """A key, and what can be chosen for it."""

    name: str
    has_colour: bool
    has_symbol: bool
    has_line: bool


def series_of(chart: Chart) -> list[Series]:
    """In the legend's order."""
    frame = Frame(*chart.spans[0], *chart.spans[1], 100, 100, *chart.logs, zero=chart.x_axis.zero)
    kinds: dict[str, set[type]] = {key.text: set() for key in chart.keys}
    for layer in chart.layers_in(frame):
        for name in _names_of(layer, chart):
            kinds[name].add(type(layer))
    return [Series(name, bool(own), Points in own, Lines in own) for name, own in kinds.items()]


def restyled(chart: Chart, styles: tuple[SeriesStyle, ...]) -> Chart:
    by_name = {style.name: style for style in styles}
    if by_name.keys().isdisjoint(key.text for key in chart.keys):
        return chart
    keys = [_key(key, by_name[key.text]) if key.text in by_name else key for key in chart.keys]
    return replace(chart, layers=[InView(partial(_layers, chart, by_name))], keys=[key for key in keys if key.text])


def _key(key: Key, style: SeriesStyle) -> Key:
    text = "" if style.hidden else key.text if style.text is None else style.text
    return Key(text, style.colour or key.role, key.look, style.symbol or key.symbol, style.pattern or key.pattern)


def _layers(chart: Chart, by_name: dict[str, SeriesStyle], frame: Frame) -> list[Layer]:
    layers = []
    for layer in chart.layers_in(frame):
        styles = [by_name[name] for name in _names_of(layer, chart) if name in by_name]
        if not any(style.hidden for style in styles):
            for style in styles:
                layer = _layer(layer, style)
            layers.append(layer)
    return layers


def _layer(layer: Layer, style: SeriesStyle) -> Layer:
    if isinstance(layer, Points):
        marker = layer.marker
        return layer.marked(replace(marker, role=style.colour or marker.role, shape=style.symbol or marker.symbol))
    if isinstance(layer, Lines):
        layer = replace(layer, pattern=style.pattern or layer.pattern, deep=layer.deep and not style.colour)
    coloured: Any = layer
    return replace(coloured, role=style.colour) if style.colour else layer


def _names_of(layer: Layer, chart: Chart) -> list[str]:
    """A layer goes with the key that looks like it. In a level's colour, it also goes with the key to its shape."""
    looks: tuple[str, ...]  # the closest first
    if isinstance(layer, Points):
        role, looks = layer.marker.role, (layer.marker.symbol, "marker", "series")
    elif isinstance(layer, Lines):
        role, looks = layer.role, (*LINE_LOOKS, "series", "marker")
        looks = ("dashed", *looks) if layer.dashed else looks
    elif isinstance(layer, Sticks | ErrorBars):
        role, looks = layer.role, ("stick", "diamond", "marker", "series")
    elif isinstance(layer, Band | Box | Area):
        role, looks = layer.role, ("band", "square")
    else:
        return []
    names = [key.text for look in looks for key in chart.keys if (key.role, key.look) == (role, look)][:1]
    if role.startswith("level") and looks[0] in (*SHAPES.values(), "dashed"):
        names += [key.text for key in chart.keys if (key.role, key.look) == ("model", looks[0])]
    return names
