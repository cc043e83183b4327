"""Ridge: powers of a fixed degree, with the penalty as the complexity axis.

Inputs are scaled to -1..1 by their range on the fitting rows. Unlike a standard deviation, a range depends on
only two rows, so leave-one-out stays exact with a handful of refits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Annotated, ClassVar, Self

import numpy as np

from ..base.arrays import Floats
from ..base.settings import MAX_DEGREE, Setting, Settings, changed
from ..data.sample import Sample, Variable
from ..linalg.ridge import solve_ridge
from .categories import learn_indicators
from .design import Design, assemble
from .family import Axis, Interactions, Intercept
from .layout import count_terms
from .linear import LinearFamily, LinearPath, check_size
from .terms import Expansion, Frame, in_frame, powers_of, times_line

# Strongest first, so that complexity rises to the right as in every other family.
PENALTIES = tuple(float(f"{lead}e{power}") for power in range(5, -8, -1) for lead in (3, 1))[1:]
MAX_RIDGE_TERMS = 250_000
MAX_RIDGE_RANK = 3_000
_MANY_INPUTS = 20

_DEGREE = Setting(
    "Ridge degree", "Ridge keeps this degree, and validation chooses the penalty.", low=1, high=MAX_DEGREE
)
_SCRIPT = """
from sklearn.linear_model import Ridge

{{ constant("PENALTIES", family.penalties | list) }}


def scaled(x, seen, degree):
    # Powers of x, scaled to -1..1 on the fitting rows.
    centre = {{ "(seen.min() + seen.max()) / 2" if family.intercept else "0" }}
    u = (x - centre) / ((seen - centre).abs().max() or 1)
    return [u**power for power in range(1, degree + 1)]


def terms(X, fitted, complexity):
    return by_degree(X, fitted, {{ family.ridge_degree }}, scaled, every_level=True)


def estimator(complexity):
    return make_pipeline(Terms(complexity), Ridge(PENALTIES[complexity], solver="svd", fit_intercept=INTERCEPT))
"""


@dataclass(frozen=True, eq=False)
class ScaledPowers:
    """Every input to the power 1, then every input to the power 2, and so on."""

    inputs: list[int]
    centres: Floats
    scales: Floats
    degree: int

    @cached_property
    def slots(self) -> list[tuple[int, int]]:
        return [(degree, index) for degree in range(1, self.degree + 1) for index in self.inputs]

    def columns(self, x: Floats, count: int) -> Floats:
        u = (x[:, self.inputs] - self.centres) / self.scales
        powers = np.empty((self.degree, *u.T.shape))
        powers[0] = u.T
        for degree in range(1, self.degree):
            np.multiply(powers[degree - 1], powers[0], out=powers[degree])
        return powers.reshape(len(self.slots), len(x))[:count].T

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        scalings = zip(self.inputs, self.centres.tolist(), self.scales.tolist(), strict=True)
        lines = [in_frame(index, centre, scale, frame) for index, centre, scale in scalings]
        latest = [[Decimal(1)] for _ in self.inputs]
        expansions: list[Expansion] = []
        for _ in range(self.degree):
            latest = [times_line(polynomial, *line) for polynomial, line in zip(latest, lines, strict=True)]
            expansions += map(powers_of, self.inputs, latest)
        return expansions[:count]


class Ridge(LinearFamily, Settings, frozen=True, tag="ridge"):
    ridge_degree: Annotated[int, _DEGREE] = 10
    intercept: Intercept = True
    interactions: Interactions = False

    title: ClassVar[str] = "Ridge (penalised)"
    knob: ClassVar[str] = "Penalty"
    script: ClassVar[str] = _SCRIPT
    penalties: ClassVar[tuple[float, ...]] = PENALTIES

    def axis(self, variables: Sequence[Variable]) -> Axis:
        ticks = tuple(f"{penalty:g}".replace("e-0", "e-") for penalty in PENALTIES)
        return Axis("Penalty λ", ticks, tuple(f"ridge with penalty {tick}" for tick in ticks))

    def design(self, sample: Sample) -> Design:
        degree, inputs = self.ridge_degree, sample.numeric()
        indicators = learn_indicators(sample, 1, self.intercept, every_level=True)
        widths = [[1] * degree] * len(inputs) + [[len(part.levels)] for part in indicators]
        terms = count_terms(widths, degree, self.interactions)[-1]
        most = MAX_RIDGE_TERMS if len(sample) <= MAX_RIDGE_RANK else MAX_RIDGE_RANK
        check_size(len(sample), terms, "Lower the ridge degree, or use fewer inputs.", most)
        low, high = sample.extremes[:, inputs]
        centres = (low + high) / 2 if self.intercept else np.zeros(len(inputs))
        reach = np.maximum(high - centres, centres - low)
        powers = ScaledPowers(inputs, centres, np.where(reach > 0, reach, 1.0), degree)
        return assemble([powers, *indicators], degree, self.intercept, self.interactions)

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        solution = solve_ridge(matrix, sample.y, sample.weights, self.intercept, np.array(PENALTIES))
        return LinearPath(design, solution, len(sample))

    def suited_to(self, variables: Sequence[Variable]) -> Self:
        return changed(self, ridge_degree=1) if len(variables) > _MANY_INPUTS else self
