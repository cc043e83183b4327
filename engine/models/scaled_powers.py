"""The design that a penalty shrinks: powers of each input, scaled to -1..1 by its range on the fitting rows.

Unlike a standard deviation, a range depends on only two rows, so ridge's leave-one-out stays exact with a few refits.
"""

from decimal import Decimal
from functools import cached_property

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..data.sample import Sample
from .categories import Indicators
from .design import Design, assemble
from .layout import count_terms
from .linear import check_size
from .terms import Expansion, Frame, in_frame, powers_of, times_line

MAX_PENALISED_TERMS = 250_000
MAX_PENALISED_RANK = 3_000
SCALED_SCRIPT = """def scaled(x, seen, degree):
    # Powers of x, scaled to -1..1 on the fitting rows.
    centre = {{ "(seen.min() + seen.max()) / 2" if family.intercept | default(true) else "0" }}
    u = (x - centre) / ((seen - centre).abs().max() or 1)
    return [u**power for power in range(1, degree + 1)]"""


class ScaledPowers(Struct, frozen=True, eq=False, dict=True):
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


def penalised_design(
    sample: Sample, family: str, degree: int, indicators: list[Indicators], intercept: bool, interactions: bool
) -> Design:
    inputs = sample.numeric()
    widths = [[1] * degree] * len(inputs) + [[len(part.levels)] for part in indicators]
    terms = count_terms(widths, degree, interactions)[-1]
    most = MAX_PENALISED_TERMS if len(sample) <= MAX_PENALISED_RANK else MAX_PENALISED_RANK
    check_size(len(sample), terms, f"Lower the {family} degree, or use fewer inputs.", most)
    low, high = sample.extremes[:, inputs]
    centres = (low + high) / 2 if intercept else np.zeros(len(inputs))
    reach = np.maximum(high - centres, centres - low)
    powers = ScaledPowers(inputs, centres, np.where(reach > 0, reach, 1.0), degree)
    return assemble([powers, *indicators], degree, intercept, interactions)
