"""The prediction over two inputs as filled contours, with the rows and the best settings on it."""

import numpy as np
import pyqtgraph as pg

from engine.analysis.explain.what_if import Input
from engine.analysis.optimum.optimum import Optimum
from engine.analysis.optimum.surface import Surface
from engine.base.arrays import Floats

from .chart import Chart
from .explanations import input_axis, level_places
from .frame import Layer, Span, span_of
from .heat_map import HeatMap
from .layers import ErrorBars, Lines
from .legend import Key
from .points import Group, Marker, Points, marker_for

_BAND = np.array([-0.4999, 0.4999])  # a level's strip, around its place


def contour_chart(surface: Surface) -> Chart:
    across, up, z = surface.across, surface.up, surface.z
    x, y = _grid(across, surface.x), _grid(up, surface.y)
    z = z.repeat(len(y) // len(z), axis=0).repeat(len(x) // z.shape[1], axis=1)
    usual = marker_for("model", len(surface.rows))
    marker = Marker("model", usual.size - 2, "circle", usual.opacity)
    points = Points(_placed(across, surface.points[:, 0]), _placed(up, surface.points[:, 1]), marker)
    layers: list[Layer] = [HeatMap(x, y, z, surface.target.title), points]
    keys = [Key("Rows", "model", "circle")]
    if optimum := surface.optimum:
        marks, named = _marks(surface, optimum)
        layers, keys = layers + marks, keys + named
    spans = _span(across, x), _span(up, y)
    groups = [Group("Training", "model", surface.rows, points)]
    return Chart(input_axis(across), input_axis(up), spans, layers, keys, groups=groups)


def optimum_name(optimum: Optimum) -> str:
    return {"max": "Highest", "min": "Lowest"}.get(str(optimum.aim), "On target" if optimum.reached else "Nearest")


def _marks(surface: Surface, optimum: Optimum) -> tuple[list[Layer], list[Key]]:
    axes, limits = (surface.across, surface.up), {own.input.index: (own.low, own.high) for own in optimum.settings}
    x, y = (_placed(item, optimum.case[[item.index]]) for item in axes)
    (left, right), (bottom, top) = (np.array(limits.get(item.index, (np.nan, np.nan)))[:, None] for item in axes)
    layers: list[Layer] = []
    keys = [Key(optimum_name(optimum), "validation", "diamond")]
    if not isinstance(optimum.aim, str) and optimum.reached and not (surface.across.levels or surface.up.levels):
        layers.append(_contour(surface, optimum.aim))
        keys.append(Key("The same value", "model", "line"))
    elif np.isfinite([left, bottom]).any():
        layers.append(ErrorBars(x, y, "model", bottom, top, left, right))
        keys.append(Key("95% limits of where it lies", "model", "thin"))
    rim, diamond = Marker("background", 15, "diamond"), Marker("validation", 11, "diamond")
    return [*layers, Points(x, y, rim), Points(x, y, diamond)], keys


def _contour(surface: Surface, level: float) -> Lines:
    """pyqtgraph gives short segments, counted in cells from half a cell before the first."""
    ends = np.array(pg.isocurve(surface.z.T, level), float).reshape(-1, 2, 2) - 0.5
    broken = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    x, y = (np.interp(at, np.arange(len(own)), own) for at, own in zip(broken.T, (surface.x, surface.y), strict=True))
    return Lines(x, y, "model", 1.8)


def _grid(item: Input, values: Floats) -> Floats:
    return (np.arange(len(values))[:, None] + _BAND).ravel() if item.levels else values


def _placed(item: Input, values: Floats) -> Floats:
    return level_places(item, values) if item.levels else values


def _span(item: Input, grid: Floats) -> Span:
    return span_of(grid, 0 if item.levels else 0.025)
