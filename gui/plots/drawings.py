"""Charts of the plain values that a section gives."""

import numpy as np

from engine.analysis.optimum.surface import Surface
from engine.sections.parts import Drawing, Forest, Graph, Trace

from .axis import Axis
from .chart import Chart
from .contour_chart import contour_chart
from .explanations import effect_chart
from .frame import Layer, placed, span_of
from .layers import Band, ErrorBars, Lines, Sticks
from .legend import Key
from .points import Marker, Points

_DODGE = 0.4  # of the distance between two levels
_WIDE_RATIO = 3.0  # between the ends of an axis of ratios, past which it is logarithmic


def chart_of(drawing: Drawing) -> Chart:
    if isinstance(drawing, Forest):
        return forest_chart(drawing)
    if isinstance(drawing, Surface):
        return contour_chart(drawing)
    return graph_chart(drawing) if isinstance(drawing, Graph) else effect_chart(drawing)


def forest_chart(forest: Forest) -> Chart:
    values, low, high = (np.array(each, float) for each in (forest.values, forest.low, forest.high))
    heights, ends = np.arange(len(values))[::-1].astype(float), np.concatenate([values, low, high])
    faint, layers = np.array(forest.faint or [False] * len(values), bool), list[Layer]()
    if forest.null is not None:
        ends = np.append(ends, forest.null)
        layers.append(Sticks(np.array([forest.null]), np.array([-np.inf]), np.array([np.inf]), "muted", dashed=True))
    for role, own in (("muted", faint), ("accent", ~faint)):
        if own.any():
            layers.append(ErrorBars(values[own], heights[own], role, x_low=low[own], x_high=high[own], width=2))
            layers.append(Points(values[own], heights[own], Marker(role, 9, "circle")))
    ends = ends[np.isfinite(ends) & ((ends > 0) | (forest.null != 1))]
    is_log = bool(forest.null == 1 and ends.max() > _WIDE_RATIO * ends.min())
    across = Axis(f"{forest.title}, log scale", "log") if is_log else Axis(forest.title)
    spans = span_of(placed(ends, is_log)), (-0.6, len(values) - 0.4)
    return Chart(across, Axis("", "category", tuple(reversed(forest.names))), spans, layers, logs=(is_log, False))


def graph_chart(graph: Graph) -> Chart:
    series = [trace for trace in graph.traces if trace.look in ("line", "points")]
    layers, keys = list[Layer](), []
    for trace in graph.traces:
        role, shift = "muted" if trace.look == "guide" else "validation", 0.0
        if trace in series:
            at = series.index(trace)
            role = f"level{at}" if len(series) > 1 else "accent"
            shift = _DODGE * ((at + 0.5) / len(series) - 0.5) if graph.x_names else 0
        layers += _layers(trace, role, shift, is_joined=bool(graph.x_names))
        looks = {"line": "line", "points": "circle", "guide": "dashed", "mark": "diamond"}
        keys.append(Key(trace.name, role, looks[trace.look]))
    heights = [values for trace in graph.traces for values in (trace.y, trace.low, trace.high) if values is not None]
    across = span_of(np.concatenate([trace.x for trace in graph.traces]), 0.03)
    spans = (-0.5, len(graph.x_names) - 0.5) if graph.x_names else across, span_of(np.concatenate(heights), 0.04)
    return Chart(Axis(graph.x_title, graph.x_kind, graph.x_names), Axis(graph.y_title), spans, layers, keys)


def _layers(trace: Trace, role: str, shift: float, is_joined: bool) -> list[Layer]:
    x, y, low, high = trace.x + shift, trace.y, trace.low, trace.high
    if trace.look == "guide":
        return [Lines(x, y, role, 1.2, dashed=True)]
    if trace.look == "mark":
        return [Points(x, y, Marker(role, 13, "diamond"))]
    if trace.look == "points":
        joins: list[Layer] = [Lines(x, y, role, 1.2, 0.6)] if is_joined else []
        return [*joins, ErrorBars(x, y, role, low, high), Points(x, y, Marker(role, 8, "circle"))]
    bands: list[Layer] = [] if low is None or high is None else [Band(x, low, high, role, 0.14)]
    return [*bands, Lines(x, y, role, 2.4)]
