"""Sines and cosines along the first numeric input, over a polynomial trend."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ..arrays import Floats, Ints
from ..sample import Sample
from ..settings import Model
from ..wording import counted
from .family import Family, Learned, Stage, check_size, curved_input, extreme_rows, level_count, with_straight_lines
from .orthogonal import learn_powers
from .terms import Expansion, Frame, Wave, factor_values

DAYS_PER_YEAR = 365.2425


@dataclass(frozen=True)
class Waves:
    waves: tuple[Wave, ...]

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(wave.harmonic, wave.input) for wave in self.waves]

    def columns(self, x: Floats, count: int) -> Floats:
        return np.array([factor_values(wave, x, {}) for wave in self.waves[:count]]).reshape(count, len(x)).T

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        return [{(wave,): Decimal(1)} for wave in self.waves[:count]]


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
        waves = [wave for n in counts[1:] for wave in (Wave(index, "sin", n, period), Wave(index, "cos", n, period))]
        trend = learn_powers(rows.x, index, model.trend_degree, model.intercept, step=0)
        return with_straight_lines(rows, [trend, Waves(tuple(waves))], kept[1:], counts[-1], model.intercept)

    def signature(rows: Sample, kept: list[int]) -> Ints:
        return extreme_rows(rows.x[:, kept[:1]])

    names = tuple(f"the model with {counted(count, 'harmonic')}" for count in counts)
    stages = (Stage(len(counts), learn, signature),)
    return Family("Number of harmonics", tuple(map(str, counts)), names, stages, model.keep_top)
