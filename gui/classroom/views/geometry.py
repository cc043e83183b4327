"""Fits as shapes: the bowl of the squared error, a centred line, a plane, and the waves of double descent."""

import numpy as np

from engine.base.arrays import Floats
from engine.base.wording import rounded
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.knobs import knob
from engine.teaching.simulations.descent import Descent
from engine.teaching.simulations.geometry import Plane
from engine.teaching.simulations.likelihood import Likelihood
from engine.teaching.simulations.matrices import Matrices

from ...plots.frame import Layer, padded, span_of
from ...plots.layers import Area, Box, Label, Lines, Sticks
from ...plots.legend import Key
from ...plots.log_scale import LogScale
from ...plots.points import Marker, Points
from .picture import Picture

_CONTOURS = 1.5, 2.5, 5, 10, 20, 40  # times the least error
_TILT = np.radians(18)


def surface(moment: Moment) -> Picture:
    found: Likelihood = moment.result
    least, line, best = found.sse(found.best), found.line, found.best
    layers: list[Layer] = [Area(*found.contour(times * least), "validation", 0.13) for times in _CONTOURS]
    layers += [
        Lines(*found.contour(found.sse(line)), "model", 1.2),
        Points(np.array([line.slope]), np.array([line.offset]), Marker("model", 14, "diamond")),
    ]
    keys = [Key("The line", "model", "diamond"), Key("Less error", "validation", "band")]
    if "maximum" in moment.drawn:
        layers.insert(-1, Points(np.array([best.slope]), np.array([best.offset]), Marker("truth", 20, "circle")))
        keys.append(Key("Least error", "truth", "circle"))
    # Whole numbers, so that the view holds still while a point is dragged.
    slopes, offsets = ((float(np.floor(each.min())), float(np.ceil(each.max()))) for each in found.contour(10 * least))
    return Picture("Slope", slopes, "Offset", offsets, layers, keys, drags=("slope", "offset"))


def centred(moment: Moment) -> Picture:
    found: Matrices = moment.result
    x, project = found.design[:, -1], moment.analysis.project
    reach = 1.2 * float(np.abs(moment.analysis.profile.x).max())
    ends, offset = np.array([-reach, reach]), found.weights[:1] * (len(found.weights) > 1)
    layers: list[Layer] = [
        Sticks(np.zeros(1), np.array([-np.inf]), np.array([np.inf]), "muted"),
        Points(x, found.y, Marker("training", 9)),
    ]
    keys = []
    if "line" in moment.drawn:
        layers.insert(1, Lines(ends, offset + found.weights[-1] * ends, "model", 2.5))
        layers.append(Points(np.zeros(1), offset, Marker("validation", 14, "diamond")))
        keys.append(Key(f"Offset {rounded(offset[0])}", "validation", "diamond"))
    if "average" in moment.drawn:
        layers.insert(0, Lines(ends, np.full(2, found.y.mean()), "truth", 1.5, dashed=True))
        keys.append(Key("Mean of y", "truth", "dashed"))
    if knob(moment.knobs, "centre"):
        keys.append(Key(f"{project.plotted_input} less its mean", "training"))
    return Picture(
        project.plotted_input, (-0.6 * reach, reach), project.target, span_of(np.append(found.y, 0), 0.12), layers, keys
    )


def plane(moment: Moment) -> Picture:
    found: Plane = moment.result
    angle, project = np.radians(knob(moment.knobs, "turn")), moment.analysis.project
    across = np.array([np.cos(angle), np.sin(angle), 0])
    up = np.array([-np.sin(angle) * np.sin(_TILT), np.cos(angle) * np.sin(_TILT), np.cos(_TILT)])

    def strokes(lines: Floats, role: str, width: float, opacity: float = 1) -> Lines:
        ended = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 3)
        return Lines(ended @ across, ended @ up, role, width, opacity)

    floor = np.array([[-1.0, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, -1]])
    leftmost = floor[np.argmin(floor @ across)]
    rim = found.mesh[[0, 0, len(found.mesh) // 2 - 1, len(found.mesh) // 2 - 1], [0, -1, -1, 0]]
    layers: list[Layer] = [
        strokes(floor[None], "muted", 1.2),
        strokes(np.array([[leftmost, leftmost * [1, 1, -1]]]), "muted", 1.2),
        Area(rim @ across, rim @ up, "model", 0.1),
        strokes(found.mesh, "model", 0.7, 0.6),
        strokes(np.stack([found.points, found.feet], axis=1), "validation", 1.1),
        Points(found.points @ across, found.points @ up, Marker("training", 7)),
    ]
    for axis, name in enumerate(project.inputs):  # on the nearer of its two edges
        edges = np.array([[0, side, -1] if axis == 0 else [side, 0, -1] for side in (-1.25, 1.25)])
        middle = edges[np.argmin(edges @ up)]
        layers.append(Label(float(middle @ across), float(middle @ up), name, lift=-0.4))
    layers.append(Label(float(leftmost @ across), float(leftmost * [1, 1, -1] @ up), project.target, lift=0.6))
    keys = [Key("Rows", "training"), Key("The fit", "model", "band"), Key("Residuals", "validation", "thin")]
    # Room for the plane's corners at every angle, so that the view holds still while it turns.
    heights, swing = rim[:, 2] * np.cos(_TILT), np.sqrt(2) * np.sin(_TILT) + 0.05
    span = min(-1.6, float(heights.min() - swing)), max(1.5, float(heights.max() + swing))
    return Picture(None, (-2.1, 2.1), None, span, layers, keys, turns="turn")


def waves(moment: Moment) -> Picture:
    found: Descent = moment.result
    sample = moment.analysis.study.sample
    layers: list[Layer] = [
        Lines(found.grid, found.truth, "truth", dashed=True),
        Lines(found.grid, found.curve, "model", 2.5),
        Points(sample.x[:, 0], sample.y, Marker("training", 9)),
    ]
    keys = [Key(f"{found.waves[found.shown]} weights", "model", "line"), Key("Truth", "truth", "dashed")]
    return Picture("x", span_of(found.grid, 0.02), "y", span_of(sample.y, 0.4), layers, keys)


def descent(moment: Moment) -> Picture:
    found: Descent = moment.result
    x, rows, least = np.arange(len(found.waves), dtype=float), len(moment.analysis.study.sample), found.true_mse.min()
    scale, exact = LogScale(np.log10(least) - 0.8, np.log10(least) + 2.2), float(np.interp(rows, found.waves, x))
    layers: list[Layer] = [Box(found.shown - 0.5, found.shown + 0.5, "model", 0.1)]
    layers.append(Sticks(np.array([exact]), np.array([-np.inf]), np.array([np.inf]), "muted", 1.2, dashed=True))
    layers += [*scale.series(x, found.train_mse, "training"), *scale.series(x, found.true_mse, "truth")]
    keys = [Key("Training", "training"), Key("True error", "truth"), Key("A weight a row", "muted", "dashed")]
    span, names = padded(0, len(x) - 1, 0.03), list(map(str, found.waves))
    return Picture("Weights", span, "MSE, log scale", scale.span, layers, keys, "steps", names, "waves", y_scale="log")
