"""Repeated samples, and columns of noise, as dots."""

import numpy as np
from msgspec.structs import replace

from engine.base.wording import rounded
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.knobs import knob
from engine.teaching.simulations import leakage as screening
from engine.teaching.simulations.repeats import Repeats

from ...plots.frame import Layer
from ...plots.layers import Box, Label, Lines, Sticks
from ...plots.legend import Key
from ...plots.plot import span_of
from ...plots.points import Marker, Points, marker_for
from .bars import RowTitle
from .picture import Picture

_MOST_DOTS = 300


def _repeats(
    moment: Moment, found: Repeats, role: str, truth_title: str = "True error", highlighted: int | None = None
) -> Picture:
    """A row of dots for each method, one dot for each sample. The rare huge errors lie beyond the axis."""
    rows, few = range(len(found.methods)), found.count < 50
    ends = [float(found.estimates.max() if few else np.quantile(found.estimates, 0.97))]
    widest = 1.1 * max([*ends, *map(found.mean, rows), *map(found.truth, rows)])
    marker = Marker(role, 10 if few else 5, "circle", 0.85 if few else 0.5)
    layers: list[Layer] = []
    for row in rows if "peeking" in moment.drawn else rows[:1]:
        dots, middle = found.estimates[row, :_MOST_DOTS], np.array([-row - 0.71])
        heights = middle + 0.34 * (np.arange(len(dots)) * 0.618 % 1 - 0.5)  # evenly scattered, and steady
        summary = f"mean {rounded(found.mean(row))} ({found.bias(row):+z.1%})"
        if highlighted is not None:
            summary += f", SD {rounded(found.spread(row), 2)}"
        if row == highlighted:
            layers.append(Box(-np.inf, np.inf, "training", 0.13, -row - 1, -row))
        layers += [
            Points(dots, heights, marker),
            Sticks(np.array([found.truth(row)]), middle - 0.22, middle + 0.2, "truth", 4),
            Points(np.array([found.mean(row)]), middle, Marker("model", 13, "diamond")),
            RowTitle(-row - 0.46, found.methods[row], summary.replace("-", "−")),
        ]
    keys = [Key("One sample", role, "circle"), Key(f"Mean of {found.count:,}", "model", "diamond")]
    keys.append(Key(truth_title, "truth", "line"))
    return Picture("Reported MSE", (-0.01 * widest, widest), None, (-len(rows), 0), layers, keys)


def selection(moment: Moment) -> Picture:
    """Each method is set against the true error of the models that it chose, so that one line serves both."""
    found: Repeats = moment.result
    shares = Repeats(
        found.methods, found.estimates / found.truths.mean(axis=1, keepdims=True), np.ones_like(found.truths)
    )
    return replace(_repeats(moment, shares, "test", "A fair report"), x_title="Reported error ÷ true error")


def estimates(moment: Moment) -> Picture:
    return _repeats(moment, moment.result, "validation", highlighted=int(knob(moment.knobs, "method")))


def leakage(moment: Moment) -> Picture:
    return _repeats(moment, moment.result, "validation", "Noise floor")


def predicted(moment: Moment) -> Picture:
    """A model of several inputs, without the partial residuals that its fit plot needs."""
    analysis = moment.analysis
    rows = [("Training" if "roles" in moment.drawn else "Points", "training", analysis.study.sample)]
    if analysis.assessment:
        rows.append(("Test", "test", analysis.assessment.sample))
    span, title = span_of(analysis.study.sample.y), analysis.project.table.column(analysis.project.target).title
    layers: list[Layer] = [Lines(np.array(span), np.array(span), "muted", 1.2, dashed=True)]
    layers += [Points(own.y, analysis.model.fit.predict(own.x), marker_for(role, len(own))) for _, role, own in rows]
    keys = [*(Key(name, role) for name, role, _ in rows), Key("Perfect", "muted", "dashed")]
    return Picture(title, span, "Predicted", span, layers, keys)


def correlations(moment: Moment) -> Picture:
    found: screening.Leakage = moment.result
    columns, kept = np.arange(1.0, len(found.correlations) + 1), np.abs(found.correlations) >= found.weakest_kept
    layers: list[Layer] = [Points(columns, found.correlations, Marker("muted", 4, opacity=0.6))]
    keys = [Key("A column of noise", "muted", "circle")]
    if "scores" in moment.drawn:
        layers.append(Points(columns[kept], found.correlations[kept], Marker("pin0", 9)))
        keys.append(Key(f"The {found.kept} kept", "pin0", "circle"))
    return Picture("Column", span_of(columns, 0.02), "Correlation with y", (-0.5, 0.5), layers, keys)


def _screened(moment: Moment, method: int, name: str) -> Picture:
    found: screening.Leakage = moment.result
    span = span_of(np.array([-1, 1]) * np.abs(np.append(found.y, found.predictions)).max())
    layers: list[Layer] = [
        Lines(np.array(span), np.array(span), "muted", 1.2, dashed=True),
        Points(found.y, found.predictions[method], Marker("validation", 8, opacity=0.85)),
        Label(span[0], span[1], f" MSE {rounded(found.estimates[method, 0])}", lift=-1, bold=True),
    ]
    return Picture("y", span, "Held-out prediction", span, layers, [Key(name, "validation")])


def leaky(moment: Moment) -> Picture:
    return _screened(moment, screening.LEAKY, "Cross-validation")  # to call it leaky would answer the question


def honest(moment: Moment) -> Picture:
    return _screened(moment, screening.HONEST, "With columns chosen in each fold")
