"""Sines and cosines along the first numeric input, over a polynomial trend."""

from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.settings import Model
from ..base.wording import counted
from ..data.sample import Sample
from .family import Family, Learned, Stage, check_size, curved_input, extreme_rows, level_count, with_straight_lines
from .orthogonal import distinct_values, learn_powers
from .terms import Expansion, Frame, Wave

DAYS_PER_YEAR = 365.2425


@dataclass(frozen=True)
class Waves:
    """A sine, then a cosine, for each harmonic."""

    input: int
    harmonics: int
    period: float

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(column // 2 + 1, self.input) for column in range(2 * self.harmonics)]

    def columns(self, x: Floats, count: int) -> Floats:
        harmonics = np.arange(1, (count + 1) // 2 + 1)[:, None]
        phases = 2 * np.pi * harmonics * (x[:, self.input] % self.period) / self.period
        return np.stack([np.sin(phases), np.cos(phases)], axis=1).reshape(2 * len(phases), len(x))[:count].T

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        waves = (Wave(self.input, "cos" if at % 2 else "sin", at // 2 + 1, self.period) for at in range(count))
        return [{(wave,): Decimal(1)} for wave in waves]


def fourier_family(model: Model, sample: Sample) -> Family:
    inputs = sample.numeric()
    curved_input(sample, inputs, "Fourier terms")
    lines = min(len(inputs), model.keep_top or len(inputs))
    terms = 2 * model.max_complexity + model.trend_degree + lines + level_count(sample)
    check_size(len(sample), terms, "Use fewer harmonics, inputs or categories.")
    counts = range(model.max_complexity + 1)

    def learn(rows: Sample, kept: list[int]) -> Learned:
        index = kept[0]
        span = float(np.ptp(rows.x[:, index]))
        yearly = rows.variables[index].kind == "date" and span >= DAYS_PER_YEAR
        period = model.period or (DAYS_PER_YEAR if yearly else span or 1.0)
        trend = learn_powers(rows.x, index, model.trend_degree, model.intercept, step=0)
        waves = Waves(index, counts[-1], period)
        design, matrix = with_straight_lines(rows, [trend, waves], kept[1:], counts[-1], model.intercept)
        # Past one period, phases that differ only by rounding are one: monthly rows have twelve.
        phases = rows.x[:, index] if span <= period else np.round(rows.x[:, index] % period / period, 8) % 1
        spare = len(distinct_values(phases, design.sizes[-1] + 2)) - design.sizes[0] - 2
        return replace(design, independent_to=min(max(spare // 2, 0), counts[-1])), matrix

    def signature(rows: Sample, kept: list[int]) -> Ints:
        return extreme_rows(rows.x[:, kept[:1]])

    names = tuple(f"the model with {counted(count, 'harmonic')}" for count in counts)
    stages = (Stage(len(counts), learn, signature),)
    return Family("Number of harmonics", tuple(map(str, counts)), names, stages, model.keep_top)
