"""Pictures of fitted curves and their parts."""

import numpy as np

from engine.base.wording import capitalised, rounded
from engine.project.split_words import method_name
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.knobs import knob
from engine.teaching.lessons.setups import NewRow
from engine.teaching.simulations.bias_variance import Decomposition
from engine.teaching.simulations.held_out import RIVAL_FOLDS
from engine.teaching.simulations.likelihood import Likelihood
from engine.teaching.simulations.matrices import Matrices
from engine.teaching.simulations.shaking import Shaken

from ...plots.frame import Layer
from ...plots.layers import Box, Label, Lines, Sticks
from ...plots.legend import Key
from ...plots.log_scale import LogScale
from ...plots.plot import padded, span_of
from ...plots.points import Marker, Points, marker_for
from .picture import Picture

_PART_ROLES = ("muted", "pin0", "pin2", "validation", "test", "pin3", "pin1")
_THIN = 0.8  # not a hairline, which would vanish on a large screen
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def likelihood(moment: Moment) -> Picture:
    found: Likelihood = moment.result
    top, here, widest = found.log(found.best), found.log(found.line), max(3.1, 1.5 * found.best.sigma)
    sigmas, depth = np.linspace(0.02, 1, 150) * widest, 2.5 * len(found.y)
    shown = np.array([max(here, top - 0.96 * depth)])
    marker = Marker("model", 14, "diamond" if shown[0] == here else "down")
    layers, keys = list[Layer](), list[Key]()
    if "scores" in moment.drawn:
        layers.append(Lines(sigmas, found.log_by_sigma(found.line, sigmas), "model"))
        layers.append(Points(np.array([found.line.sigma]), shown, marker))
        keys.append(Key("This line, at each σ", "model", "line"))
    if "maximum" in moment.drawn:
        layers.insert(0, Lines(np.array([0, widest]), np.full(2, top), "truth", dashed=True))
        keys.append(Key("Maximum", "truth", "dashed"))
    return Picture("σ", (0, widest), "Log-likelihood", (top - depth, top + 0.08 * depth), layers, keys)


def convergence(moment: Moment) -> Picture:
    estimates, limits = moment.result
    rows = np.log10(np.arange(1, estimates.shape[1] + 1))
    span = (0.55, max(3.05, float(rows[-1]) + 0.05))
    layers: list[Layer] = []
    keys = []
    for name, role, path, limit in zip(("Offset", "Slope", "σ"), _PART_ROLES[1:], estimates, limits, strict=False):
        layers += [Lines(np.array(span), np.full(2, limit), "truth", 1.2, dashed=True), Lines(rows, path, role)]
        layers.append(Points(rows[-1:], path[-1:], Marker(role, 10)))
        keys.append(Key(name, role, "line"))
    keys.append(Key("Truth", "truth", "dashed"))
    return Picture("Rows (log scale)", span, "Estimate", padded(limits.min(), limits.max(), 0.55), layers, keys, "log")


def new_row(moment: Moment) -> Picture:
    """The rows as they are, and the model's curve for rows that are like the new one in its other inputs."""
    found: NewRow = moment.result
    analysis, sample, along = moment.analysis, moment.analysis.model.sample, moment.analysis.profile.along
    x, at, prediction = sample.x[:, along], found.inputs[[along]], found.prediction
    grid, inputs = np.linspace(*span_of(x, 0), 100), np.tile(found.inputs, (100, 1))
    inputs[:, along] = grid
    layers: list[Layer] = [
        Points(x, sample.y, marker_for("training", len(x))),
        Lines(grid, analysis.model.fit.predict(inputs), "model", 2.5),
        Sticks(at, prediction.low, prediction.high, "validation", 3),
        Points(at, prediction.values, Marker("validation", 16, "diamond")),
    ]
    keys = [Key("Rows", "training"), Key("The model", "model", "line"), Key("Prediction", "validation", "diamond")]
    titles = [
        analysis.project.table.column(name).title for name in (analysis.project.plotted_input, analysis.project.target)
    ]
    return Picture(titles[0], span_of(x, 0.04), titles[1], span_of(sample.y), layers, keys)


def terms(moment: Moment) -> Picture:
    found: Matrices = moment.result
    total = found.weighted.sum(axis=0)
    layers: list[Layer] = []
    keys = []
    for index, (label, weight) in enumerate(zip(found.labels, found.weights, strict=True)):
        role, dashed = _PART_ROLES[index % len(_PART_ROLES)], index >= len(_PART_ROLES)
        layers.append(Lines(found.grid, found.weighted[index], role, dashed=dashed))
        base, _, power = label.partition("^")
        name = base + power.translate(_SUPERSCRIPTS) if power.isdigit() else label.replace("sqrt(x)", "√x")
        keys.append(Key(rounded(weight, 2) + f" {name}" * (label != "1"), role, "dashed" if dashed else "line"))
    layers.append(Lines(found.grid, total, "model", 3))
    spans = span_of(found.grid, 0.02), span_of(np.append(found.weighted, total))
    x_title = moment.analysis.project.plotted_input
    return Picture(x_title, spans[0], "Weight × feature", spans[1], layers, [*keys, Key("Sum", "model", "line")])


def _shaken(moment: Moment, degree: int) -> Picture:
    found: Shaken = moment.result
    latest, project = int(knob(moment.knobs, "shakes")), moment.analysis.project
    curves, y_span = found.curves[degree], span_of(found.y[0], 0.55)
    layers: list[Layer] = [
        Lines(found.grid, curves[1:latest], "validation", _THIN, 0.85),
        Lines(found.grid, curves[latest], "model"),
        Points(found.x[latest], found.y[latest], Marker("training", 9)),
    ]
    if "scores" in moment.drawn:
        layers.append(Label(found.grid.mean(), y_span[0], f"moves by {rounded(found.movement(degree))}", bold=True))
    keys = [Key(f"Degree {degree}", "model", "line")]
    return Picture(project.plotted_input, span_of(found.grid, 0), project.target, y_span, layers, keys)


def shaken_line(moment: Moment) -> Picture:
    return _shaken(moment, 1)


def shaken_quadratic(moment: Moment) -> Picture:
    return _shaken(moment, 2)


def shaken_model(moment: Moment) -> Picture:
    return _shaken(moment, moment.analysis.complexity)


def many_fits(moment: Moment) -> Picture:
    found: Decomposition = moment.result
    degree, room = min(moment.analysis.complexity, len(found.average) - 1), 2.5 * found.noise**0.5
    layers, keys = list[Layer](), list[Key]()
    if "fits" in moment.drawn:
        layers.append(Lines(found.grid, found.curves[degree], "training", _THIN, 0.85))
        keys.append(Key(f"{found.curves.shape[1]} fits", "training", "thin"))
    if "average" in moment.drawn:
        layers.append(Lines(found.grid, found.average[degree], "model", 4))
        keys.append(Key("Average fit", "model", "line"))
    layers.append(Lines(found.grid, found.truth, "truth", 2.5, dashed=True))
    keys.append(Key("Truth", "truth", "dashed"))
    return Picture("x", span_of(found.grid, 0), "y", (found.truth.min() - room, found.truth.max() + room), layers, keys)


def two_methods(moment: Moment) -> Picture:
    analysis = moment.analysis
    axis, shown, own = analysis.study.axis, analysis.complexity, method_name(analysis.project, analysis.study.split)
    curves = {"validation": np.sqrt(analysis.study.sweep.cv_mse), "pin0": np.sqrt(moment.result.cv_mse)}
    scale, x = LogScale.around(curves["pin0"], [curves["validation"]], False), np.arange(len(axis), dtype=float)
    layers: list[Layer] = [Box(shown - 0.5, shown + 0.5, "model", 0.08)]
    for role, errors in curves.items():
        lowest = [int(np.nanargmin(errors))]
        layers += [
            *scale.series(x, errors, role),
            Points(x[lowest], scale.place(errors)[lowest], Marker(role, 17, "ring")),
        ]
    keys = [
        Key(capitalised(own), "validation"),
        Key(f"Shuffled {RIVAL_FOLDS}-fold", "pin0"),
        Key("Best", "model", "ring"),
    ]
    span = -0.5, len(axis) - 0.5
    return Picture(
        axis.title, span, "RMSE, log scale", scale.span, layers, keys, "steps", axis.ticks, "degree", y_scale="log"
    )
