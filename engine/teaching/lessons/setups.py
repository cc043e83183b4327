"""From what is on the stage to the arguments of each simulation."""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...analysis.inference.prediction import Predictions, predict
from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.synthetic import Synthetic
from ...models.polynomial import Polynomial
from ..simulations import cost, geometry, shaking
from ..simulations.descent import Descent, descent
from ..simulations.likelihood import Likelihood, NoisyLine, likelihood, running_estimates
from .controls import NEW_INPUTS, new_input
from .knobs import Knobs, knob


class Run(Struct, frozen=True):
    """A simulation with its arguments. Equal runs give equal results, so one that is under way need not restart."""

    simulation: Callable[..., Iterator[Any]]
    arguments: tuple[Hashable, ...]

    def __iter__(self) -> Iterator[Any]:
        return self.simulation(*self.arguments)


class NewRow(Struct, frozen=True, eq=False):
    inputs: Floats
    prediction: Predictions


def source_of(analysis: Analysis) -> Synthetic:
    if analysis.project.truth is None:
        raise InputError("This view draws new samples, so it needs simulated data. Choose a generated sample.")
    return analysis.project.truth


def seed_of(analysis: Analysis) -> int:
    return (analysis.project.truth or analysis.project.validation).seed


def degree_of(analysis: Analysis) -> int:
    """Simulations fit polynomials of their own, which would misrepresent any other model."""
    recipe, variables = analysis.project.recipe, analysis.study.sample.variables
    is_curve = isinstance(recipe.family, Polynomial) and recipe.family.intercept and recipe.scale is None
    if not (is_curve and len(variables) == 1 and variables[0].kind != "category" and not analysis.study.sample.gappy):
        raise InputError("This view is for a polynomial in one input, with an offset. Choose that model.")
    return analysis.complexity


def top_degree(analysis: Analysis) -> int:
    return max(degree_of(analysis), len(analysis.study.axis) - 1)


def _pairs(analysis: Analysis) -> tuple[Floats, Floats]:
    if len(analysis.study.sample) < 3 or np.ptp(analysis.profile.x) == 0 or np.ptp(analysis.study.sample.y) == 0:
        raise InputError("This view needs at least 3 points, in which x and y both vary. Add or move some.")
    return analysis.profile.x, analysis.study.sample.y


def hand_line(analysis: Analysis, knobs: Knobs) -> Likelihood:
    line = NoisyLine(*(knob(knobs, name) for name in ("offset", "slope", "sigma")))
    return likelihood(*_pairs(analysis), None if knob(knobs, "snap") else line)


def convergence(analysis: Analysis, _knobs: Knobs) -> tuple[Floats, Floats]:
    """The estimates after each row, and the values that they tend to."""
    source = source_of(analysis)
    x, shares = source.quadrature()
    slope, offset = np.polyfit(x, source.true_values(x), 1, w=np.sqrt(shares))
    limits = [offset, slope, math.sqrt(source.true_mse(offset + slope * x))]
    return running_estimates(*_pairs(analysis)), np.array(limits).round(9)


def new_row(analysis: Analysis, knobs: Knobs) -> NewRow:
    inputs = analysis.study.sample.typical.copy()
    for index, dial in filter(None, (new_input(analysis, knobs, position) for position in range(len(NEW_INPUTS)))):
        inputs[index] = dial.value
    return NewRow(inputs, predict(analysis.model, inputs[None]))


def shakes(analysis: Analysis, knobs: Knobs) -> shaking.Shaken:
    (x, y), degree = _pairs(analysis), max(2, degree_of(analysis))
    return shaking.shaken(x, y, degree, knob(knobs, "shake"), bool(knob(knobs, "sideways")), seed_of(analysis))


def pull(analysis: Analysis, _knobs: Knobs) -> geometry.Pull:
    return geometry.pull_of(*_pairs(analysis))


def descents(analysis: Analysis, knobs: Knobs) -> Descent:
    return descent(source_of(analysis), *_pairs(analysis), int(knob(knobs, "waves")), bool(knob(knobs, "penalised")))


def timing(analysis: Analysis, knobs: Knobs) -> Run:
    source = replace(source_of(analysis), rows=int(knob(knobs, "timed_rows")))
    return Run(cost.timed_validation, (source, degree_of(analysis)))
