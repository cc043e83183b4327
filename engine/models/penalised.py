"""Ridge: powers of a fixed degree, with the penalty as the complexity axis.

Inputs are scaled to -1..1 by their range on the fitting rows. Unlike a standard deviation, a range depends on
only two rows, so leave-one-out stays exact with a handful of refits.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.settings import Model
from ..data.sample import Sample
from .categories import learn_indicators
from .design import Part, assemble
from .family import Family, Learned, Stage, check_size, extreme_rows
from .layout import count_terms
from .terms import Expansion, Frame, in_frame, powers_of, times_line

# Strongest first, so that complexity rises to the right as in every other family.
PENALTIES = tuple(float(f"{lead}e{power}") for power in range(5, -8, -1) for lead in (3, 1))[1:]
MAX_RIDGE_TERMS = 250_000
MAX_RIDGE_RANK = 3_000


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


def ridge_family(model: Model, sample: Sample) -> Family:
    degree = model.ridge_degree
    numeric = min(len(sample.numeric()), model.keep_top or len(sample.variables))
    levels = [[len(part.levels)] for part in learn_indicators(sample, 1, True, every_level=True)]
    terms = count_terms([[1] * degree] * numeric + levels, degree, model.interactions)[-1]
    most = MAX_RIDGE_TERMS if len(sample) <= MAX_RIDGE_RANK else MAX_RIDGE_RANK
    check_size(len(sample), terms, "Lower the ridge degree, or use fewer inputs.", most)

    def learn(rows: Sample, inputs: list[int]) -> Learned:
        low, high = rows.extremes[:, inputs]
        centres = (low + high) / 2 if model.intercept else np.zeros(len(inputs))
        reach = np.maximum(high - centres, centres - low)
        powers = ScaledPowers(inputs, centres, np.where(reach > 0, reach, 1.0), degree)
        parts: list[Part] = [powers, *learn_indicators(rows, 1, model.intercept, every_level=True)]
        design = assemble(parts, degree, model.intercept, model.interactions)
        return design, design.matrix(rows.x)

    def signature(rows: Sample, inputs: list[int]) -> Ints:
        return extreme_rows(rows.x[:, inputs])

    ticks = tuple(f"{penalty:g}".replace("e-0", "e-") for penalty in PENALTIES)
    names = tuple(f"ridge with penalty {tick}" for tick in ticks)
    stages = (Stage(len(PENALTIES), learn, signature, PENALTIES),)
    return Family("Penalty λ", ticks, names, stages, model.keep_top)
